"""A search opens only its shortlist, through an index that is never trusted when it is stale."""

import shutil
import zipfile
from dataclasses import replace

import pytest

from fvgui.domain.person import Finger, Label
from fvgui.domain.verdict import Claim
from fvgui.engine.parameters import DEFAULTS
from fvgui.engine.pipeline import Engine
from fvgui.people.people import People
from fvgui.vault import finger_files, sketch_index
from tests.fingers import ANA, BEN, contents, enrol, file_of, image, present, store_of

CAT = Label("Cat", Finger.LEFT_RING)


@pytest.fixture(scope="module")
def engine():
    return Engine(parameters=replace(DEFAULTS, shortlist=1))


@pytest.fixture
def indexed(people, monkeypatch):
    monkeypatch.setattr(sketch_index, "FEWEST_FINGERS", 2)
    assert found(people, 1) == ANA
    return people


def again(people):
    """The same vault in another program."""
    return People(people.path, people.engine)


def found(people, finger):
    return present(people, None, finger).label


def index_files(people):
    return contents(people.path / sketch_index.INDEX)


def names_in_index(people):
    index = store_of(people).files.index
    parts = (index._read(path.name) for path in index_files(people))
    return {
        entry.summary.label.person
        for part in parts
        for entry in part.values()
        if entry.sketched_by == people.engine.fingerprints.shortlist
    }


def test_a_small_vault_writes_no_index(people):
    assert found(people, 2) == BEN
    assert not index_files(people)


def test_another_program_opens_only_the_shortlist(indexed, monkeypatch):
    monkeypatch.setattr(finger_files.FingerFiles, "some_names", lambda _: [])  # A cohort opens a few more.
    read, opened = finger_files.read_first, []
    monkeypatch.setattr(
        finger_files,
        "read_first",
        lambda key, path, *rest, **named: opened.append(path) or read(key, path, *rest, **named),
    )
    assert found(again(indexed), 2) == BEN
    assert set(opened) == {file_of(indexed, BEN)}
    assert names_in_index(indexed) == {"Ana", "Ben"}
    assert not any(b"Ana" in content or b"Ben" in content for content in index_files(indexed).values())


def test_a_list_opens_no_record_whichever_engine_made_the_index(indexed, monkeypatch):
    monkeypatch.setattr(finger_files, "read_first", None)
    other = People(indexed.path, Engine(parameters=replace(DEFAULTS, feature_revision=0)))
    assert other.listing().labels == [ANA, BEN]


def test_a_search_adds_the_sketches_to_an_index_that_a_list_made(people, monkeypatch):
    monkeypatch.setattr(sketch_index, "FEWEST_FINGERS", 2)
    people.listing()
    assert index_files(people)
    assert found(again(people), 2) == BEN
    assert names_in_index(people) == {"Ana", "Ben"}


def test_an_index_from_before_a_change_is_not_trusted(indexed):
    before, other = index_files(indexed), again(indexed)
    enrol(other, ANA, 3, replace=True)
    enrol(other, CAT, 4)
    other.register.rename("Ben", "Bo")
    for path, content in before.items():
        path.write_bytes(content)
    for people in again(indexed), indexed:
        assert [found(people, finger) for finger in (1, 2, 3, 4)] == [
            None,
            replace(BEN, person="Bo"),
            ANA,
            CAT,
        ]


@pytest.mark.parametrize("harm", ["cut short", "removed", "another engine's"])
def test_a_useless_index_is_made_again(indexed, harm):
    if harm == "cut short":
        for path, content in index_files(indexed).items():
            path.write_bytes(content[:100])
    elif harm == "removed":
        shutil.rmtree(indexed.path / sketch_index.INDEX)
    else:
        other = Engine(parameters=replace(DEFAULTS, shortlist=1, shortlist_stride=8))
        assert found(People(indexed.path, other), 1) == ANA
    assert not names_in_index(indexed)
    assert found(again(indexed), 1) == ANA
    assert names_in_index(indexed) == {"Ana", "Ben"}


ERASURES = {
    "withdrawal": lambda people: people.delete(Claim("Ana")),
    "finger": lambda people: people.delete(Claim.of(ANA)),
    "rename": lambda people: people.register.rename("Ana", "Anna"),
    "new key": lambda people: people.access.replace_code(),
}


@pytest.mark.parametrize("erase", ERASURES.values(), ids=ERASURES)
def test_what_is_erased_leaves_the_index_at_once(indexed, erase):
    part = indexed.path / sketch_index.INDEX / file_of(indexed, ANA).name[:2]
    shutil.copy(part, stray := part.with_name(f"{part.name} (copy)"))
    erase(again(indexed))
    assert not part.exists()
    assert not stray.exists()
    assert found(indexed, 2) == BEN


def test_a_search_cannot_write_back_someone_who_withdrew_meanwhile(people, monkeypatch):
    monkeypatch.setattr(sketch_index, "FEWEST_FINGERS", 1)
    save = sketch_index.SketchIndex._save

    def withdraw_first(index):
        monkeypatch.setattr(sketch_index.SketchIndex, "_save", save)
        again(people).delete(Claim("Ana"))
        save(index)

    monkeypatch.setattr(sketch_index.SketchIndex, "_save", withdraw_first)
    people.upkeep.renew(Claim())
    assert names_in_index(people) == {"Ben"}


def test_a_search_does_not_wait_for_a_writer_to_save_the_index(people, monkeypatch):
    monkeypatch.setattr(sketch_index, "FEWEST_FINGERS", 1)
    with store_of(people).writing():
        assert len(people.upkeep.renew(Claim()).cards) == 2
    assert not index_files(people)


def test_a_damaged_record_is_named_though_the_index_has_it(indexed):
    path = file_of(indexed, ANA)
    path.write_bytes(path.read_bytes()[:-1])
    verdict = present(again(indexed), None, 1)
    assert not verdict.accepted
    assert str(ANA) in verdict.warnings[0]


def test_a_link_in_the_place_of_the_index_is_left_alone(people, monkeypatch, tmp_path):
    monkeypatch.setattr(sketch_index, "FEWEST_FINGERS", 1)
    (elsewhere := tmp_path / "elsewhere").mkdir()
    (elsewhere / "notes.txt").write_text("mine")
    try:
        (people.path / sketch_index.INDEX).symlink_to(elsewhere, target_is_directory=True)
    except OSError:
        pytest.skip("this user may not make links")
    assert found(people, 1) == ANA
    people.delete(Claim("Ana"))
    people.access.replace_code()
    assert [path.name for path in elsewhere.iterdir()] == ["notes.txt"]


def test_a_backup_has_no_index(indexed, tmp_path):
    indexed.copies.backup(tmp_path / "backup.zip")
    assert not any(sketch_index.INDEX in name for name in zipfile.ZipFile(tmp_path / "backup.zip").namelist())


def test_a_guest_is_shortlisted_beside_the_vault(indexed):
    enrol(indexed, guest := replace(CAT, is_guest=True), 3)
    assert indexed.decide(indexed.extract(image(3, 3))).label == guest
    assert found(indexed, 1) == ANA
    assert names_in_index(indexed) == {"Ana", "Ben"}
