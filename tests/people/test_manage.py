import csv
import json
import os

import numpy as np
import pytest

from fvgui.capture.images import read_image
from fvgui.domain.errors import FvguiError
from fvgui.domain.person import Finger, Label
from fvgui.domain.verdict import Claim
from fvgui.people.people import NameTaken
from fvgui.vault.errors import NotEnrolled
from fvgui.vault.key import Key
from fvgui.vault.sealed_lines import SealedLines
from tests.fingers import ANA, BEN, BLACK, contents, enrol, file_of, image, present


def test_delete_leaves_nothing_of_the_finger_even_for_the_key(people):
    for person, finger in (("Ana", 1), ("Ana", 2), (None, 1), ("Ben", 2)):
        present(people, person, finger)
    people.decide(people.extract(BLACK), Claim("Ana"))
    assert people.delete("ana").labels == [ANA]
    files = {path.name for path, content in contents(people.path).items() if content}
    [imprint] = (people.path / "imprints").iterdir()
    assert files == {
        "vault.h5",
        "roster.log",
        "attempts.log",
        "changes.log",
        file_of(people, BEN).name,
        imprint.name,
    }
    assert [each.owner for each in people.glass().imprints] == [BEN]
    for name in ("roster.log", "attempts.log"):
        lines = SealedLines(people.path / name, Key.from_code(people.access.recovery_code()))
        assert [entry["person"] for entry in lines.newest_first()] == ["Ben"]
        assert len(lines.path.read_bytes().split()) == 1
    assert [verdict.person for verdict in people.recent()] == ["Ben"]


def test_no_erased_template_stays_in_view_as_the_nearest_to_a_stranger(people):
    assert present(people, None, 9).reference is not None
    people.delete("Ana")
    assert people.recent() == []


def test_deleting_one_finger_keeps_the_persons_other(people):
    ring = Label("Ana", Finger.LEFT_RING)
    enrol(people, ring, 3)
    present(people, "Ana", 1)
    present(people, "Ana", 3)
    people.delete("Ana", ANA.finger)
    assert people.listing().labels == [ring, BEN]
    assert [attempt.finger for attempt in people.attempts()] == [ring.finger]
    with pytest.raises(NotEnrolled):
        people.delete("Ana", ANA.finger)


@pytest.mark.parametrize("name", ["Zoë O'Neil", "李雷", "a/b", "..", "<b>x", "=1+1", "ANA"])
def test_any_name_is_stored_shown_and_exported_as_text(people, tmp_path, name):
    present(people, "Ana", 1)
    people.rename("Ana", name)
    assert set(people.listing().labels) == {Label(name, ANA.finger), BEN}
    assert present(people, f" {name.upper()} ", 1, 4).person == name
    people.export_log(tmp_path / "log.csv")
    with (tmp_path / "log.csv").open(encoding="utf-8-sig", newline="") as file:
        assert [row["claimed"] for row in csv.DictReader(file)] == ["'=1+1" if name == "=1+1" else name] * 2
    people.export(name, tmp_path / "out")
    assert json.loads((tmp_path / "out/left-index/record.json").read_text("utf-8"))["person"] == name


@pytest.mark.skipif(os.name != "posix", reason="file modes")
def test_what_is_exported_in_the_open_is_for_its_owner_only(people, tmp_path):
    (tmp_path / "out").mkdir(mode=0o755)
    people.export("Ana", tmp_path / "out")
    people.export_log(tmp_path / "log.csv")
    assert [(tmp_path / name).stat().st_mode & 0o077 for name in ("out/left-index", "log.csv")] == [0, 0]


def test_two_people_become_one_only_on_request(people):
    with pytest.raises(NameTaken):
        people.rename("Ana", "ben")
    people.rename("Ana", "ben", merge=True)
    assert people.listing().labels == [Label("Ben", ANA.finger), BEN]


def test_no_correction_overwrites_a_finger(people):
    enrol(people, Label("Ana", BEN.finger), 3)
    before = contents(people.path)
    with pytest.raises(FvguiError, match="Both have a right middle"):
        people.rename("Ana", "Ben", merge=True)
    with pytest.raises(FvguiError, match="already enrolled"):
        people.relabel(ANA, BEN.finger)
    assert contents(people.path) == before


def test_a_relabelled_finger_keeps_its_history_and_its_log(people):
    present(people, "Ana", 1)
    new = people.relabel(ANA, Finger.RIGHT_INDEX)
    assert people.listing().labels == [new, BEN]
    assert len(people.record(new).history) == 2
    assert people.attempts()[0].finger is Finger.RIGHT_INDEX


def test_export_holds_the_very_images_and_template(people, tmp_path):
    present(people, "Ana", 1)
    people.export("Ana", tmp_path / "out")
    folder = tmp_path / "out" / "left-index"
    assert np.array_equal(read_image(folder / "enrolled-2.png"), image(1, 1))
    assert np.array_equal(read_image(folder / "learned-1.png"), image(1, 3))
    with np.load(folder / "template" / "current.npz") as arrays:
        assert np.array_equal(arrays["bits"], people.reference(ANA).bits)
    with pytest.raises(FvguiError, match="inside the vault"):
        people.export("Ana", people.path / "out")
