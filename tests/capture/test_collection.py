import numpy as np
import pytest

from fvgui.capture.collection import collect
from fvgui.capture.images import read_image
from fvgui.domain.person import Label
from fvgui.evaluation.survey import survey_folder

IMAGE = np.random.default_rng(0).integers(0, 4096, (24, 32), np.uint16)


def save(folder, person, visit=1):
    return collect(folder, Label.parse(person, "left-index"), visit, IMAGE)


def test_saves_losslessly_and_never_over_an_earlier_image(tmp_path):
    first, second = save(tmp_path, "Zoë", 2), save(tmp_path, "Zoë", 2)
    first.unlink()
    assert save(tmp_path, "Zoë", 2) == tmp_path / "Zoë/left-index/visit-2/003.png"
    assert np.array_equal(read_image(second), IMAGE)


@pytest.mark.parametrize(
    ("person", "folder"),
    [
        ("a/b", "a%2Fb"),
        ("..", "%2E%2E"),
        ("<b>x", "%3Cb%3Ex"),
        ("Con", "%43on"),
        ("李雷", "李雷"),
        ("5%", "5%25"),
    ],
)
def test_a_name_stays_one_folder_however_it_is_spelled(tmp_path, person, folder):
    assert save(tmp_path, person).parents[2] == tmp_path / folder
    assert save(tmp_path, f" {person.upper()} ") == tmp_path / folder / "left-index/visit-1/002.png"


def test_evaluate_reads_what_was_collected(tmp_path):
    for person in ("Zoë", "a/b", ".."):
        for visit in (1, 1, 2):
            save(tmp_path, person, visit)
    found = survey_folder(tmp_path)
    assert (found.people, found.skipped) == (3, {})
    assert [[entry.visit for entry in finger.entries] for finger in found.fingers] == [["1", "1", "2"]] * 3
