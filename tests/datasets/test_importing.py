"""Importing with reader processes, as a large folder is."""

import pytest

from fvgui.capture.images import write_image
from fvgui.datasets import importing
from fvgui.datasets.progress import Progress
from fvgui.datasets.survey import survey_folder
from fvgui.people.people import People
from tests.data_sets import collection
from tests.fingers import image, marked


@pytest.fixture
def with_processes(monkeypatch):
    monkeypatch.setattr(importing, "IMAGES_WORTH_A_PROCESS", 1)


def templates(people):
    records = map(people.register.record, people.listing().labels)
    return {each.summary.label: each.summary.reference.current for each in records}


def test_processes_give_the_same_vault_and_a_cancelled_import_goes_on(tmp_path, engine, request):
    folder = collection(tmp_path / "set", visits=(2, 1))
    (folder / "p0/left-index/visit-1/3.png").write_text("not an image")
    write_image(folder / "p1/left-index/visit-2/9.png", image(3, 0))
    alone, shared = (People(tmp_path / name, engine) for name in ("alone", "shared"))
    expected = importing.import_set(alone, survey_folder(folder))
    assert (len(expected.enrolled), expected.images, len(expected.left_out)) == (4, 12, 2)

    request.getfixturevalue("with_processes")
    after_one = Progress(is_cancelled=lambda: bool(shared.listing().cards))
    first = importing.import_set(shared, survey_folder(folder), after_one)
    assert (first.is_complete, len(first.enrolled)) == (False, 1)
    rest = importing.import_set(shared, survey_folder(folder))
    assert (rest.is_complete, rest.known, rest.left_out) == (True, 3, expected.left_out)
    assert first.enrolled + rest.enrolled == expected.enrolled
    for label, features in templates(alone).items():
        assert (templates(shared)[label].bits == features.bits).all()


@pytest.mark.usefixtures("with_processes")
def test_processes_divide_out_the_marks_that_the_vault_has_learned(tmp_path, engine):
    for finger in range(10, 24):
        (home := tmp_path / f"set/p{finger}/left-index/visit-1").mkdir(parents=True)
        write_image(home / "1.png", marked(finger))
    people = People(tmp_path / "vault", engine)
    done = importing.import_set(people, survey_folder(tmp_path / "set"))
    assert templates(people)[done.enrolled[-1]].imprints > 0
