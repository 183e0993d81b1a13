import os
import shutil

import h5py
import pytest

from fvgui.domain.verdict import Claim, Decision
from fvgui.files import FileError
from fvgui.people.people import People
from fvgui.vault.errors import DamagedRecord, VaultError
from tests.fingers import ANA, BEN, contents, enrol, file_of, present


def flip(path, share):
    content = bytearray(path.read_bytes())
    content[int(share * (len(content) - 1))] ^= 1
    path.write_bytes(content)


def add_link(path):
    with h5py.File(path, "a") as file:
        file["link"] = h5py.ExternalLink(str(path.with_name("absent.h5")), "/")


def declare_a_terabyte(path):
    with h5py.File(path, "a") as file:
        file.create_dataset("huge", (1 << 40,), "u1", chunks=(1024,))


def make_foreign(path):
    with h5py.File(path, "w") as file:
        file["temperatures"] = [1.0, 2.0]


HARMS = {
    "header": lambda path: flip(path, 0.001),
    "template": lambda path: flip(path, 0.04),
    "image": lambda path: flip(path, 0.7),
    "cut short": lambda path: os.truncate(path, 3000),
    "emptied": lambda path: os.truncate(path, 0),
    "link": add_link,
    "huge": declare_a_terabyte,
    "foreign": make_foreign,
    "another record": lambda path: shutil.copy(next(p for p in path.parent.iterdir() if p != path), path),
}


@pytest.mark.parametrize("harm", HARMS)
def test_a_harmed_record_is_named_and_never_matched_and_the_rest_verify(people, engine, harm):
    path = file_of(people, ANA)
    HARMS[harm](path)
    harmed = path.read_bytes()
    for each in (People(people.path, engine), people):
        listing = each.listing()
        assert [summary.label for summary in listing.cards] == [BEN]
        assert [damage.label for damage in listing.damaged] == [ANA]
        with pytest.raises(DamagedRecord, match=r"Ana \(left index\)"):
            present(each, "Ana", 1)
        search = present(each, None, 1)
        assert search.decision is Decision.REJECT
        assert "Ana" in search.warnings[0]
        assert present(each, "Ben", 2).accepted
    assert path.read_bytes() == harmed


def test_rot_that_keeps_the_file_time_is_caught_before_an_accept(people):
    path = file_of(people, ANA)
    before = path.stat()
    flip(path, 0.7)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    search = present(people, None, 1)
    assert not search.accepted
    assert "Ana" in search.warnings[0]
    assert [damage.label for damage in people.listing().damaged] == [ANA]


def test_a_damaged_record_can_be_replaced_or_erased(people):
    for label in (ANA, BEN):
        os.truncate(file_of(people, label), 10)
    enrol(people, ANA, 1, replace=True)
    people.delete(Claim("ben"))
    assert people.listing().labels == [ANA]
    assert present(people, "Ana", 1).accepted


def test_files_that_a_file_manager_leaves_change_nothing(tmp_path, engine):
    (tmp_path / ".DS_Store").touch()
    people = People(tmp_path, engine)
    enrol(people, ANA, 1)
    for name in ("Thumbs.db", f"._{file_of(people, ANA).name}"):
        (tmp_path / "fingers" / name).write_text("litter")
    assert people.listing().labels == [ANA]
    assert not people.listing().damaged


def test_a_torn_log_line_costs_no_other_entry(people):
    present(people, "Ana", 1, learn=False)
    present(people, "Ana", 2)
    log = people.path / "attempts.log"
    os.truncate(log, log.stat().st_size - 9)
    present(people, "Ben", 2, learn=False)
    assert [(a.person, a.decision) for a in people.logs.attempts()] == [("Ben", "accept"), ("Ana", "accept")]


@pytest.mark.parametrize(
    "alter", [lambda line: line[:30] + line[34:], lambda line: line[1:-8], lambda line: line + b"AAAA"]
)
def test_an_altered_log_line_is_reported_and_leaves_only_a_mark_after_a_delete(people, alter):
    present(people, "Ana", 1, learn=False)
    log = people.path / "attempts.log"
    log.write_bytes(alter(log.read_bytes()))
    altered = log.read_bytes()[20:60]
    present(people, "Ben", 2, learn=False)
    assert people.logs.attempts(1).warnings == []
    people.delete(Claim("Ana"))
    assert [attempt.person for attempt in people.logs.attempts()] == ["Ben"]
    assert altered not in log.read_bytes()
    assert people.logs.attempts().warnings[0].endswith("left out: 1.")


def test_an_attempt_that_cannot_be_logged_gets_no_verdict_and_leaves_no_half_line(people, monkeypatch):
    def full(_descriptor):
        raise OSError(28, "No space left on device")

    present(people, "Ben", 2, learn=False)
    before = contents(people.path)
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(FileError, match=r"No space left.*no verdict"):
        present(people, "Ana", 1)
    assert (contents(people.path), len(people.logs.recent())) == (before, 1)


def make_newer(path):
    with h5py.File(path, "a") as file:
        file.attrs["version"] = 3


@pytest.mark.parametrize(
    ("harm", "message"),
    [
        (make_foreign, "not the header"),
        (add_link, "not the header"),
        (declare_a_terabyte, "not the header"),
        (lambda path: path.write_text("plain text"), "not the header"),
        (make_newer, "format 3, which is newer"),
    ],
)
def test_a_foreign_or_newer_vault_is_refused_and_left_untouched(people, harm, message):
    harm(people.path / "vault.h5")
    before = contents(people.path)
    for action in (people.listing, lambda: enrol(people, ANA, 3), lambda: people.delete(Claim("Ana"))):
        with pytest.raises(VaultError, match=message):
            action()
    assert contents(people.path) == before


@pytest.mark.parametrize("target", ["results.h5", "."])
def test_someone_elses_file_or_folder_does_not_become_a_vault(tmp_path, engine, target):
    make_foreign(tmp_path / "results.h5")
    before = contents(tmp_path)
    with pytest.raises(VaultError, match="not a vault"):
        enrol(People(tmp_path / target, engine), ANA, 1)
    assert contents(tmp_path) == before
