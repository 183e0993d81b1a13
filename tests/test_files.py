import csv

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
