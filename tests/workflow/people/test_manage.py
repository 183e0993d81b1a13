import csv
import json
import os

import numpy as np
import pytest

from fvgui.capture.images import read_image
from fvgui.domain.errors import FvguiError
from fvgui.domain.person import Finger, Label
from fvgui.domain.verdict import Claim
from fvgui.vault.errors import NotEnrolled
from fvgui.vault.key import Key
from fvgui.vault.sealed_lines import SealedLines
from fvgui.workflow.people.manage import NameTaken
from tests.fingers import ANA, BEN, BLACK, contents, enrol, file_of, image, present


def test_delete_leaves_nothing_of_the_finger_even_for_the_key(registry):
    for person, finger in (("Ana", 1), ("Ana", 2), (None, 1), ("Ben", 2)):
        present(registry, person, finger)
    registry.decide(registry.extract(BLACK), Claim("Ana"))
    assert registry.delete("ana") == [ANA]
    files = {path.name for path, content in contents(registry.path).items() if content}
    [imprint] = (registry.path / "imprints").iterdir()
    assert files == {"vault.h5", "roster.log", "attempts.log", file_of(registry, BEN).name, imprint.name}
    assert [each.owner for each in registry.glass().imprints] == [BEN]
    for name in ("roster.log", "attempts.log"):
        lines = SealedLines(registry.path / name, Key.from_code(registry.recovery_code()))
        assert [entry["person"] for entry in lines.newest_first()] == ["Ben"]
        assert len(lines.path.read_bytes().split()) == 1
    assert [verdict.person for verdict in registry.recent()] == ["Ben"]


def test_no_erased_template_stays_in_view_as_the_nearest_to_a_stranger(registry):
    assert present(registry, None, 9).reference is not None
    registry.delete("Ana")
    assert registry.recent() == []


def test_deleting_one_finger_keeps_the_persons_other(registry):
    ring = Label("Ana", Finger.LEFT_RING)
    enrol(registry, ring, 3)
    present(registry, "Ana", 1)
    present(registry, "Ana", 3)
    registry.delete("Ana", ANA.finger)
    assert registry.listing().labels == [ring, BEN]
    assert [attempt.finger for attempt in registry.attempts()] == [ring.finger]
    with pytest.raises(NotEnrolled):
        registry.delete("Ana", ANA.finger)


@pytest.mark.parametrize("name", ["Zoë O'Neil", "李雷", "a/b", "..", "<b>x", "=1+1", "ANA"])
def test_any_name_is_stored_shown_and_exported_as_text(registry, tmp_path, name):
    present(registry, "Ana", 1)
    registry.rename("Ana", name)
    assert set(registry.listing().labels) == {Label(name, ANA.finger), BEN}
    assert present(registry, f" {name.upper()} ", 1, 4).person == name
    registry.export_log(tmp_path / "log.csv")
    with (tmp_path / "log.csv").open(encoding="utf-8-sig", newline="") as file:
        assert [row["claimed"] for row in csv.DictReader(file)] == ["'=1+1" if name == "=1+1" else name] * 2
    registry.export(name, tmp_path / "out")
    assert json.loads((tmp_path / "out/left-index/record.json").read_text("utf-8"))["person"] == name


@pytest.mark.skipif(os.name != "posix", reason="file modes")
def test_what_is_exported_in_the_open_is_for_its_owner_only(registry, tmp_path):
    (tmp_path / "out").mkdir(mode=0o755)
    registry.export("Ana", tmp_path / "out")
    registry.export_log(tmp_path / "log.csv")
    assert [(tmp_path / name).stat().st_mode & 0o077 for name in ("out/left-index", "log.csv")] == [0, 0]


def test_two_people_become_one_only_on_request(registry):
    with pytest.raises(NameTaken):
        registry.rename("Ana", "ben")
    registry.rename("Ana", "ben", merge=True)
    assert registry.listing().labels == [Label("Ben", ANA.finger), BEN]


def test_no_correction_overwrites_a_finger(registry):
    enrol(registry, Label("Ana", BEN.finger), 3)
    before = contents(registry.path)
    with pytest.raises(FvguiError, match="Both have a right middle"):
        registry.rename("Ana", "Ben", merge=True)
    with pytest.raises(FvguiError, match="already enrolled"):
        registry.relabel(ANA, BEN.finger)
    assert contents(registry.path) == before


def test_a_relabelled_finger_keeps_its_history_and_its_log(registry):
    present(registry, "Ana", 1)
    new = registry.relabel(ANA, Finger.RIGHT_INDEX)
    assert registry.listing().labels == [new, BEN]
    assert len(registry.record(new).history) == 2
    assert registry.attempts()[0].finger is Finger.RIGHT_INDEX


def test_export_holds_the_very_images_and_template(registry, tmp_path):
    present(registry, "Ana", 1)
    registry.export("Ana", tmp_path / "out")
    folder = tmp_path / "out" / "left-index"
    assert np.array_equal(read_image(folder / "enrolled-2.png"), image(1, 1))
    assert np.array_equal(read_image(folder / "learned-1.png"), image(1, 3))
    with np.load(folder / "template" / "current.npz") as arrays:
        assert np.array_equal(arrays["bits"], registry.reference(ANA).bits)
    with pytest.raises(FvguiError, match="inside the vault"):
        registry.export("Ana", registry.path / "out")
