"""Tables and backups past their limits are refused. benchmarks/oversized.py times that."""

import os
import zipfile

import pytest

from fvgui import files, tables
from fvgui.domain.errors import FvguiError
from fvgui.evaluation.score_file import read_scores
from fvgui.people.participant_file import read_participants
from tests.studies import backup_of


def test_a_line_without_an_end(tmp_path):
    (path := tmp_path / "a.csv").write_text("a" * (tables.LONGEST_LINE + 1))
    for read in (read_participants, read_scores):
        with pytest.raises(FvguiError, match="1,000,000 characters"):
            read(path)


@pytest.mark.parametrize(("row", "limit"), [(",\n", "20,000 empty rows"), ("P1,no\n", "20,000 people")])
def test_rows_without_an_end(tmp_path, row, limit):
    (path := tmp_path / "a.csv").write_text("id,consent\nP1,no\n" + row * 50_000)
    with pytest.raises(FvguiError, match=limit):
        read_participants(path)


def test_a_workbook_that_unpacks_to_too_much(tmp_path, monkeypatch):
    monkeypatch.setattr(tables, "MOST_UNPACKED_BYTES", 10**6)
    with zipfile.ZipFile(path := tmp_path / "a.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", bytes(10**6 + 1))
    with pytest.raises(FvguiError, match="more than 1 MB"):
        read_participants(path)


def test_a_backup_that_lists_too_many_files(people, monkeypatch):
    monkeypatch.setattr(files, "_ZIP_INDEX_BYTES", 500)
    with pytest.raises(FvguiError, match="too many files"):
        people.copies.merge(backup_of(people))


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs a pipe with a name")
def test_a_file_that_has_no_end(people, tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    for read in (people.copies.merge, read_participants, read_scores):
        with pytest.raises(FvguiError, match="device or a pipe"):
            read(pipe)
