import csv
import json
import os
from collections import Counter

import numpy as np
import pytest

from fvgui.capture.images import read_image
from fvgui.domain.errors import FvguiError
from fvgui.domain.person import Finger, Label
from fvgui.domain.verdict import Claim
from fvgui.people.register import NameTaken, SimilarName
from fvgui.vault.errors import NotEnrolled
from tests.fingers import ANA, BEN, BLACK, contents, enrol, image, present, store_of


def test_delete_leaves_nothing_of_the_finger_even_for_the_key(people):
    for person, finger in (("Ana", 1), ("Ana", 2), (None, 1), ("Ben", 2)):
        present(people, person, finger)
    people.decide(people.extract(BLACK), Claim("Ana"))
    assert people.delete(Claim("ana")).labels == [ANA]
    folders = [path.parent.name for path, content in contents(people.path).items() if content]
    assert Counter(folders) == {"vault": 3, "people": 2, "names": 2, "fingers": 1, "imprints": 1}
    ben = people.study.get("Ben").person.id
    assert [each.owner.person_id for each in people.recognition.glass().imprints] == [ben]
    log = store_of(people).files.attempts
    assert ([entry["person_id"] for entry in log.newest_first()], len(log.path.read_bytes().split())) == (
        [ben],
        1,
    )
    assert [verdict.person for verdict in people.logs.recent()] == ["Ben"]


def test_no_erased_template_stays_in_view_as_the_nearest_to_a_stranger(people):
    assert present(people, None, 9).reference is not None
    people.delete(Claim("Ana"))
    assert people.logs.recent() == []


def test_deleting_one_finger_keeps_the_persons_other(people):
    ring = Label("Ana", Finger.LEFT_RING)
    enrol(people, ring, 3)
    present(people, "Ana", 1)
    present(people, "Ana", 3)
    people.delete(Claim("Ana", ANA.finger))
    assert people.listing().labels == [ring, BEN]
    assert [attempt.finger for attempt in people.logs.attempts()] == [ring.finger]
    with pytest.raises(NotEnrolled):
        people.delete(Claim("Ana", ANA.finger))


@pytest.mark.parametrize("name", ["Zoë O'Neil", "李雷", "a/b", "..", "<b>x", "=1+1", "ANA"])
def test_any_name_is_stored_shown_and_exported_as_text(people, tmp_path, name):
    present(people, "Ana", 1)
    people.register.rename("Ana", name)
    assert set(people.listing().labels) == {Label(name, ANA.finger), BEN}
    assert present(people, f" {name.upper()} ", 1, 4).person == name
    people.copies.export_log(tmp_path / "log.csv")
    with (tmp_path / "log.csv").open(encoding="utf-8-sig", newline="") as file:
        assert [row["claimed"] for row in csv.DictReader(file)] == ["'=1+1" if name == "=1+1" else name] * 2
    people.copies.export_person(name, tmp_path / "out")
    assert json.loads((tmp_path / "out/left-index/record.json").read_text("utf-8"))["person"] == name


@pytest.mark.skipif(os.name != "posix", reason="file modes")
def test_what_is_exported_in_the_open_is_for_its_owner_only(people, tmp_path):
    (tmp_path / "out").mkdir(mode=0o755)
    people.copies.export_person("Ana", tmp_path / "out")
    people.copies.export_log(tmp_path / "log.csv")
    assert [(tmp_path / name).stat().st_mode & 0o077 for name in ("out/left-index", "log.csv")] == [0, 0]


def test_two_people_become_one_only_on_request(people):
    with pytest.raises(NameTaken):
        people.register.rename("Ana", "ben")
    people.register.rename("Ana", "ben", merge=True)
    assert people.listing().labels == [Label("Ben", ANA.finger), BEN]


def test_no_correction_overwrites_a_finger(people):
    enrol(people, Label("Ana", BEN.finger), 3)
    before = contents(people.path)
    with pytest.raises(FvguiError, match="Both have a right middle"):
        people.register.rename("Ana", "Ben", merge=True)
    with pytest.raises(FvguiError, match="already enrolled"):
        people.register.move(ANA, BEN.finger)
    assert contents(people.path) == before


def test_a_relabelled_finger_keeps_its_history_and_its_log(people):
    present(people, "Ana", 1)
    new = people.register.move(ANA, Finger.RIGHT_INDEX)
    assert people.listing().labels == [new, BEN]
    assert len(people.register.record(new).history) == 2
    assert people.logs.attempts()[0].finger is Finger.RIGHT_INDEX


def test_export_holds_the_very_images_and_template(people, tmp_path):
    present(people, "Ana", 1)
    people.copies.export_person("Ana", tmp_path / "out")
    folder = tmp_path / "out" / "left-index"
    assert np.array_equal(read_image(folder / "enrolled-2.png"), image(1, 1))
    assert np.array_equal(read_image(folder / "learned-1.png"), image(1, 3))
    assert people.study.get("Ana").person.id not in (folder / "record.json").read_text("utf-8")
    with np.load(folder / "template" / "current.npz") as arrays:
        assert np.array_equal(arrays["bits"], people.register.reference(ANA).bits)
    with pytest.raises(FvguiError, match="inside the vault"):
        people.copies.export_person("Ana", people.path / "out")


def test_a_move_adds_a_new_name_unless_it_may_be_a_slip(people):
    with pytest.raises(SimilarName, match="Did you mean Ben"):
        people.register.move(ANA, ANA.finger, "Benn")
    assert people.register.names() == ["Ana", "Ben"]
    confirmed = people.register.move(ANA, ANA.finger, "Benn", is_new=True)
    people.register.move(confirmed, ANA.finger, "Quito")
    assert people.register.names() == ["Ben", "Quito"]
