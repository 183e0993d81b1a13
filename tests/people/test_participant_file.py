import csv
from datetime import date, datetime

import openpyxl
import pytest

from fvgui.domain.errors import FvguiError
from fvgui.domain.study import Participant
from fvgui.people.participant_file import read_participants

LINES = [
    ["ID", "Consent", "Age group"],
    ["007", "2025-03-31", "20, 30"],
    ["Zoë Müller", "", "é"],
    ["1e3", "yes", ""],
]
EXPECTED = [
    Participant("007", date(2025, 3, 31), {"Age group": "20, 30"}),
    Participant("Zoë Müller", None, {"Age group": "é"}),
    Participant("1e3", date.today()),
]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("separator", [",", ";", "\t"])
def test_csv_as_spreadsheets_save_it(tmp_path, encoding, separator):
    with (tmp_path / "people.CSV").open("w", encoding=encoding, newline="") as file:
        csv.writer(file, delimiter=separator).writerows([["Our study"], [], *LINES, ["", "", ""]])
    assert read_participants(tmp_path / "people.CSV") == EXPECTED


def test_xlsx_as_it_is_shown(tmp_path):
    book = openpyxl.Workbook()
    sheet = book.create_sheet("People")
    for line in (LINES[0], [7, datetime(2025, 3, 31), "20, 30"], LINES[2], ["1e3", True]):
        sheet.append(line)
    sheet["A2"].number_format = "000"
    book.save(tmp_path / "people.xlsx")
    assert read_participants(tmp_path / "people.xlsx") == EXPECTED


@pytest.mark.parametrize(
    "text",
    [
        "31/03/2025",
        "3/31/25",
        "31.03.2025",
        "2025/03/31",
        "2025-03-31 10:15",
        "2025-03-31T10:15",
        "31 Mar 2025",
        "31-Mar-25",
        '"March 31, 2025"',
    ],
)
def test_a_date_that_has_one_reading(tmp_path, text):
    (tmp_path / "a.csv").write_text(f"id,consent\nAna,{text}")
    assert read_participants(tmp_path / "a.csv")[0].consent == date(2025, 3, 31)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("name\nAna", "headings with id"),
        ("id,consent\nAna,01/02/2025", "line 2.*day first or month first"),
        ("id,consent\nAna,45747", "line 2.*neither yes"),
        ("id,consent\nAna,31 Feb 2025", "line 2.*neither yes"),
        ("id,consent\nAna,1 market 2025", "line 2.*neither yes"),
        ("id,consent\nAna,3_1/3/2025", "line 2.*neither yes"),
        ("id,consent\nAna,pending", "line 2.*neither yes"),
        ("id,consent\nAna,yes\nana,no", "line 3.*twice"),
        ("id,consent\n,yes", "line 2.*empty"),
        ("id\nSmith, Ana", "line 2.*more cells"),
        ("PK not a workbook", "not XLSX"),
    ],
)
def test_what_is_ambiguous_names_its_line_and_cause(tmp_path, text, cause):
    (tmp_path / "a.csv").write_text(text)
    with pytest.raises(FvguiError, match=cause):
        read_participants(tmp_path / "a.csv")


def test_a_code_fence_is_no_participant(tmp_path):
    (tmp_path / "a.csv").write_text("```csv\nid,consent\nAna,no\n```\n")
    assert read_participants(tmp_path / "a.csv") == [Participant("Ana")]
