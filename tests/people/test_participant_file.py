import csv
import locale
import zipfile
from datetime import date, datetime

import openpyxl
import pytest

from fvgui.domain.errors import FvguiError
from fvgui.people.participant_file import ListedPerson, ListOptions, read_participants

LINES = [
    ["ID", "Consent", "Age group"],
    ["007", "2025-03-31", "20, 30"],
    ["Zoë Müller", "", "é"],
    ["1e3", "yes", ""],
]
EXPECTED = [
    ListedPerson("007", True, date(2025, 3, 31), {"Age group": "20, 30"}),
    ListedPerson("Zoë Müller", notes={"Age group": "é"}),
    ListedPerson("1e3", True),
]


def people_in(path, **options):
    return read_participants(path, ListOptions(**options)).people


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("separator", [",", ";", "\t"])
def test_csv_as_spreadsheets_save_it(tmp_path, encoding, separator):
    with (tmp_path / "people.CSV").open("w", encoding=encoding, newline="") as file:
        csv.writer(file, delimiter=separator).writerows([["Our study"], [], *LINES, ["", "", ""]])
    assert people_in(tmp_path / "people.CSV", encoding=encoding if encoding == "cp1252" else None) == EXPECTED


def test_xlsx_as_it_is_shown(tmp_path):
    book = openpyxl.Workbook()
    sheet = book.create_sheet("People")
    for line in (LINES[0], [7, datetime(2025, 3, 31), "20, 30"], LINES[2], ["1e3", True]):
        sheet.append(line)
    sheet["A2"].number_format = "000"
    book.save(tmp_path / "people.xlsx")
    assert people_in(tmp_path / "people.xlsx") == EXPECTED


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
    assert people_in(tmp_path / "a.csv")[0].day == date(2025, 3, 31)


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
        ('id,consent,note\nP1,yes,"left-handed\nP2,no,\nP3,no,', "line 2 has a quotation mark"),
        ('id,note\nP1,"tall\nP2,"short"', "line 2 has a quotation mark"),
        ("Participant ID,Subject ID\n1,2", "two columns that could be the id"),
        ("id,Consent to share\nAna,yes", "may be the consent"),
        ("PK\x03\x04 not a workbook", "not XLSX"),
    ],
)
def test_what_is_ambiguous_names_its_line_and_cause(tmp_path, text, cause):
    (tmp_path / "a.csv").write_text(text)
    with pytest.raises(FvguiError, match=cause):
        read_participants(tmp_path / "a.csv")


def test_a_code_fence_is_no_participant(tmp_path):
    (tmp_path / "a.csv").write_text("```csv\nid,consent\nAna,no\n```\n")
    assert people_in(tmp_path / "a.csv") == [ListedPerson("Ana", False)]


NAMES = {
    "cp1252": "Åsa Zoë Müller José François Søren Iñaki João Hélène Þór Ana Tom",
    "cp1250": "Łukasz Jiří Tomáš Małgorzata Šárka Győző Željko Ćiro Ana Tom",
    "cp1251": "Иван Мария Ольга Сергей Пётр",
    "cp1254": "Ayşe Çağla Gül İsmail Barış Ali",
    "gb18030": "王伟 李娜 张敏 刘洋 陈静",
    "cp932": "佐藤 鈴木 たなか ヤマダ",
}


@pytest.mark.parametrize("encoding", NAMES)
def test_a_list_in_a_code_page_is_read_as_excel_on_that_computer_would(tmp_path, monkeypatch, encoding):
    if encoding in ("cp1250", "cp1254"):
        monkeypatch.setattr(locale, "getencoding", lambda: encoding)
    known, path = NAMES[encoding].split(), tmp_path / "a.csv"
    for names in (known[:3], known[:6], known):
        path.write_text("id,consent\r\n" + "".join(f"{name},yes\r\n" for name in names), encoding, newline="")
        assert [each.name for each in people_in(path)] == names


def test_another_latin_code_page_is_named_and_can_be_chosen(tmp_path):
    (path := tmp_path / "a.csv").write_text("id\nJiří\nTomáš\nAna\n", "cp1250")
    assert "Read it as cp125" in read_participants(path).how_read
    assert people_in(path, encoding="cp1250")[0].name == "Jiří"


@pytest.mark.parametrize(
    "text",
    [
        "Participant ID,Consent date,Age\nP1,2026-03-31,34\nP2,no,",
        "Age;Subject;Consent (Y/N);Date of consent\n34;P1;Y;2026-03-31\n;P2;N;2026-03-31",
        "Study ID,42\n\nid,Consented,Age\nP1,31 Mar 2026,34\nP2,0\nTotal,1,34",
    ],
)
def test_usual_headings_are_recognised_and_a_sum_is_no_person(tmp_path, text):
    (tmp_path / "a.csv").write_text(text)
    listed = read_participants(tmp_path / "a.csv")
    assert listed.people == [
        ListedPerson("P1", True, date(2026, 3, 31), {"Age": "34"}),
        ListedPerson("P2", False),
    ]
    assert listed.skipped == (["Line 6, 'Total', is a sum and not a person."] if "Total" in text else [])


def test_the_sheet_is_the_one_that_the_user_sees(tmp_path):
    book = openpyxl.Workbook()
    for title, answer in (("hidden", "yes"), ("last year", "yes"), ("now", "no")):
        for line in (["id", "consent"], ["P1", answer]):
            (book[title] if title in book else book.create_sheet(title)).append(line)
    book["hidden"].sheet_state = "hidden"
    book.save(path := tmp_path / "a.xlsx")
    with pytest.raises(FvguiError, match="several sheets that would do: last year, now"):
        read_participants(path)
    book.active = book["now"]
    book.save(path)
    assert (people_in(path), read_participants(path).other_sheets) == (
        [ListedPerson("P1", False)],
        ["last year"],
    )
    assert people_in(path, sheet="Last Year") == [ListedPerson("P1", True)]


def test_a_sheet_that_is_cut_short_is_named_with_its_line(tmp_path):
    book = openpyxl.Workbook()
    for line in (["id"], *([f"P{number}"] for number in range(40))):
        book.active.append(line)
    book.save(tmp_path / "whole.xlsx")
    with (
        zipfile.ZipFile(tmp_path / "whole.xlsx") as whole,
        zipfile.ZipFile(tmp_path / "cut.xlsx", "w") as cut,
    ):
        for name in whole.namelist():
            cut.writestr(name, whole.read(name)[: -300 if "worksheets" in name else None])
    with pytest.raises(FvguiError, match=r"line \d+: the sheet 'Sheet' is damaged"):
        read_participants(tmp_path / "cut.xlsx")
