import csv
import errno
import os
import stat
import sys

import pytest

from fvgui.files import FileError, atomic_file, atomic_folder, write_atomically, write_csv


def test_a_failed_write_keeps_the_old_file_and_leaves_nothing(tmp_path):
    path = tmp_path / "notes.txt"
    write_atomically(path, b"old")
    with pytest.raises(FileError, match=r"notes\.txt: No space"), atomic_file(path) as file:
        file.write(b"new")
        raise OSError(28, "No space left on device")
    assert path.read_bytes() == b"old"
    assert list(tmp_path.iterdir()) == [path]


def test_a_folder_with_files_is_never_replaced(tmp_path):
    (tmp_path / "kept").touch()
    with pytest.raises(FileError, match="not an empty folder"), atomic_folder(tmp_path):
        pass
    assert (tmp_path / "kept").exists()


def test_csv_text_never_starts_a_formula_and_numbers_stay_numbers(tmp_path):
    path = tmp_path / "table.csv"
    write_csv(path, ["a"], [["=1+1"], ["\t@x"], ["-2"], [-2.5], ['李雷, "Li"'], [None]])
    with path.open(encoding="utf-8", newline="") as file:
        cells = [row[0] for row in csv.reader(file)]
    assert cells == ["a", "'=1+1", "'\t@x", "'-2", "-2.5", '李雷, "Li"', ""]


def test_an_empty_folder_is_filled_and_not_replaced(tmp_path):
    (tmp_path / ".DS_Store").touch()
    before = tmp_path.stat().st_ino
    with pytest.raises(FileError), atomic_folder(tmp_path) as partial:
        (partial / "half").touch()
        raise OSError(28, "No space left on device")
    with atomic_folder(tmp_path) as partial:
        (partial / "whole").touch()
    assert sorted(path.name for path in tmp_path.iterdir()) == [".DS_Store", "whole"]
    assert tmp_path.stat().st_ino == before


@pytest.mark.skipif(os.name != "posix", reason="file modes")
def test_an_owner_only_file_stays_so_when_written_anew(tmp_path):
    path = tmp_path / "scores.csv"
    path.touch(mode=0o600)
    write_atomically(path, b"new")
    assert path.stat().st_mode & 0o077 == 0


def test_a_csv_row_ends_in_a_plain_line_break_and_nowhere_else(tmp_path):
    write_csv(tmp_path / "table.csv", ["a", "b"], [["x\r=1", "accept"]])
    assert (tmp_path / "table.csv").read_bytes() == b"a,b\nx\\r=1,accept\n"


def test_a_share_that_cannot_sync_a_folder_has_still_written(tmp_path, monkeypatch):
    def fsync(descriptor):
        if stat.S_ISDIR(os.fstat(descriptor).st_mode):
            raise OSError(errno.EINVAL, "Invalid argument")

    monkeypatch.setattr(os, "fsync", fsync)
    write_atomically(tmp_path / "a", b"new")
    assert (tmp_path / "a").read_bytes() == b"new"


def test_on_macos_the_drives_own_cache_is_flushed(tmp_path, monkeypatch):
    calls, fcntl = [], pytest.importorskip("fcntl")
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "darwin")
        patch.setattr(fcntl, "F_FULLFSYNC", 51, raising=False)
        patch.setattr(fcntl, "fcntl", lambda _descriptor, command: calls.append(command))
        write_atomically(tmp_path / "a", b"new")
    assert calls == [51]


def on_windows(patch, call, refusals):
    """`os.<call>` is refused so many times, as for a file that another program holds."""
    left, real = [refusals], getattr(os, call)

    def held(*paths):
        left[0] -= 1
        if left[0] >= 0:
            raise PermissionError(13, "Access is denied")
        real(*paths)

    patch.setattr(sys, "platform", "win32")
    patch.setattr(os, call, held)
    patch.setattr("fvgui.files.time.sleep", lambda _seconds: None)


def test_on_windows_a_write_waits_for_a_reader(tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        on_windows(patch, "replace", 3)
        write_atomically(tmp_path / "a", b"new")
    assert (tmp_path / "a").read_bytes() == b"new"


def test_on_windows_a_table_that_stays_open_is_named_and_kept(tmp_path, monkeypatch):
    (path := tmp_path / "scores.csv").write_text("old")
    with monkeypatch.context() as patch, pytest.raises(FileError, match=r"such as Excel\. Close it"):
        on_windows(patch, "replace", 9999)
        write_csv(path, ["a"], [])
    assert [each.read_text() for each in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize("name", ["new", "."])
def test_on_windows_a_finished_folder_waits_for_a_virus_scanner(tmp_path, monkeypatch, name):
    with monkeypatch.context() as patch, atomic_folder(tmp_path / name) as partial:
        on_windows(patch, "rename", 1000)
        (partial / "whole").touch()
    assert (tmp_path / name / "whole").exists()
