"""0.2.0-study.zip is a backup that commit 19b9547 wrote, of synthetic fingers. Never rewrite it.

P1 and P2 gave consent, P3 took it back, and P4 was never asked. P1's second visit has P2's finger.
"""

import errno
import itertools
import shutil
import zipfile
from datetime import date
from pathlib import Path

import pytest

from fvgui.domain.errors import FvguiError
from fvgui.domain.person import Finger, Label
from fvgui.domain.verdict import Claim
from fvgui.people.participant_file import ListedPerson
from fvgui.people.people import People
from fvgui.vault.disk_store import DiskStore
from fvgui.vault.errors import Locked
from fvgui.vault.key import Key
from fvgui.vault.manifest import read_manifest
from fvgui.vault.sealed_lines import SealedLines
from tests.fingers import contents, make_read_only, present
from tests.studies import holds_text
from tests.vault.test_changes import before_each_step

BACKUP = Path(__file__).with_name("0.2.0-study.zip")
CODE, PASSPHRASE = "ST4H-J4UK-2W5V-JX3G-L4BF-5GAO-3OCT-UWJK", "synthetic fingers only"
PEOPLE = [
    ("Imported", False, "not-asked", 1),
    ("P1", True, "given", 3),
    ("P2", True, "given", 2),
    ("P3", True, "taken-back", 1),
    ("P4", True, "not-asked", 0),
    ("Zoë", False, "not-asked", 0),
]


@pytest.fixture
def folder(tmp_path):
    """The vault as 0.2.0 left it."""
    with zipfile.ZipFile(BACKUP) as archive:
        archive.extractall(tmp_path / "vault")
    return tmp_path / "vault"


@pytest.fixture
def migrated(folder, engine):
    (people := People(folder, engine)).access.enter(PASSPHRASE)
    return people


def summary(people):
    everyone = people.study.everyone()
    return [(e.person.name, e.person.is_participant, e.person.consent, len(e.captures)) for e in everyone]


def opened(folder):
    """Everything that a vault holds, counted."""
    store = DiskStore(folder, Key.from_code(CODE))
    images = [store.image(each.id).read() for captures in store.all_captures().values() for each in captures]
    records = [store.load(summary.finger_id) for summary in store.all_fingers().cards]
    logs = list(filter(None, store.attempts())), [e for e in store.audit() if e.action.startswith("migrated")]
    return tuple(map(len, (store.people(), records, images, store.imprints(None), *logs)))


WHOLE = 6, 3, 7, 3, 3, 1


def test_a_locked_vault_is_left_as_it_is(folder, engine):
    before = contents(folder)
    with pytest.raises(Locked):
        People(folder, engine).listing()
    assert contents(folder) == before


def test_it_migrates_whole(migrated):
    assert (summary(migrated), opened(migrated.path), read_manifest(migrated.path).version) == (
        PEOPLE,
        WHOLE,
        2,
    )
    first = migrated.study.get("P1").person
    assert (first.consent_day, first.notes, migrated.study.plan().placements) == (
        date(2026, 3, 31),
        {"Age": "34"},
        2,
    )
    assert [change.kind for change in migrated.register.record(Label("Zoë", Finger.RIGHT_INDEX)).history] == [
        "enrolled",
        "learned",
    ]
    assert (present(migrated, "P1", 1, 6).accepted, present(migrated, "P1", 2, 6).accepted) == (True, False)
    assert (migrated.access.has_passphrase, (migrated.path / "roster.log").exists()) == (True, False)


def test_the_old_vaults_promises_hold(migrated):
    migrated.study.add([ListedPerson("P3", True)])
    assert summary(migrated) == PEOPLE
    assert [item.flag.words for item in migrated.captures.review.items()] == ["It matches P2 (left index)."]
    receipt = migrated.delete(Claim("P2"))
    assert (receipt.misfiled, [each.path for each in receipt.copies]) == (1, ["/srv/lab/export"])
    assert not (holds_text(migrated, '"P2"') or holds_text(migrated, "P2 ("))


@pytest.mark.parametrize("way", ["restore", "merge"])
def test_an_old_backup_is_restored_or_merged(tmp_path, engine, way):
    people = People(tmp_path / "new", engine)
    if way == "restore":
        people.copies.restore(BACKUP, CODE)
        assert summary(people) == PEOPLE
    else:
        people.copies.merge(BACKUP, CODE)
        assert summary(people) == [(*each[:3], 0) if each[0] == "P3" else each for each in PEOPLE]
        before = summary(people), people.listing().labels
        assert not people.copies.merge(BACKUP, CODE).changes_something
        assert (summary(people), people.listing().labels) == before


def test_a_crash_at_any_step_of_the_migration_loses_nothing(folder, tmp_path):
    copies = []
    with before_each_step(lambda: copies.append(shutil.copytree(folder, tmp_path / str(len(copies))))):
        opened(folder)
    assert len(copies) > 50
    assert {opened(copy) for copy in copies} == {WHOLE}


def test_a_full_disk_leaves_the_old_vault_as_it_was(folder):
    before = contents(folder)
    for steps_allowed in (0, 7, 20):
        steps = itertools.count()

        def fill(steps=steps, steps_allowed=steps_allowed):
            if next(steps) >= steps_allowed:
                raise OSError(errno.ENOSPC, "No space left on device")

        with (
            before_each_step(fill, ["fsync"]),
            pytest.raises(FvguiError, match=r"No space left.*earlier release"),
        ):
            opened(folder)
        assert {path: content for path, content in contents(folder).items() if content} == before
    assert opened(folder) == WHOLE


@pytest.mark.parametrize("is_read_only", [False, True])
def test_a_backup_copies_an_old_vault_as_it_is(migrated, tmp_path, monkeypatch, is_read_only):
    if is_read_only:
        make_read_only(migrated.path, monkeypatch)
    before = {
        path.relative_to(migrated.path).as_posix(): each for path, each in contents(migrated.path).items()
    }
    assert "earlier release" in migrated.copies.backup(tmp_path / "old.zip")[0]
    with zipfile.ZipFile(tmp_path / "old.zip") as archive:
        assert {name: archive.read(name) for name in archive.namelist()} == before
    assert read_manifest(migrated.path).version == 1


def test_someone_whom_only_the_log_still_names_is_not_listed(folder, migrated):
    log = SealedLines(folder / "changes.log", Key.from_code(CODE))
    log.append(next(log.newest_first()) | {"person": "Gave-It-Away", "holds": ["Gave-It-Away"]})
    assert summary(migrated) == PEOPLE
