"""Reads a table as a spreadsheet saves it: CSV in any encoding and with any usual separator, or XLSX."""

import csv
import locale
import re
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from datetime import datetime
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, TextIO

from fvgui.domain.errors import FvguiError
from fvgui.files import check_regular, file_errors, open_zip

CODE_PAGES = {
    "cp1252": "Western European",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "cp1255": "Hebrew",
    "cp1256": "Arabic",
    "cp1257": "Baltic",
    "cp874": "Thai",
    "cp932": "Japanese",
    "cp949": "Korean",
    "gb18030": "Simplified Chinese",
    "big5hkscs": "Traditional Chinese",
    "mac_roman": "Western European, Mac",
}
"""What spreadsheets use for a CSV file that is not Unicode."""
_UNICODE = "ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"
_LATIN = "cp1252", "cp1250", "cp1254", "cp1257", "mac_roman"
"""No detector tells these apart on a list of names."""
_LINES_ABOVE_HEADER = 20
_SNIFFED_BYTES = 1 << 22
LONGEST_LINE = 1_000_000
MOST_EMPTY_ROWS = 20_000
"""In a row, as where a whole sheet was formatted."""
MOST_UNPACKED_BYTES = 100_000_000
Rows = Iterator[tuple[int, list[str]]]
"""Rows of cells, each with its line's number."""
HeadingScore = Callable[[list[str]], int]
"""How well a row's `heading_key`s fit as the headings. 0 if they cannot be."""


class TableError(FvguiError):
    """A table that cannot be read."""

    code = "table"


class NoHeadings(TableError):
    """No row near the table's top can be its headings."""

    def __init__(self, path: Path, first_row: Sequence[str]) -> None:
        super().__init__(f"{path} has no row of headings that fits.")
        self.first_row = list(first_row)


@dataclass
class Table:
    """An open table, whose rows are read as they are asked for."""

    headings: list[str]
    rows: Rows
    """The rows below the headings, without the empty ones."""
    sheet: str | None = None
    other_sheets: list[str] = field(default_factory=list)
    """The workbook's other visible sheets whose headings fit too."""
    encoding: str | None = None
    """How a CSV file was read."""


def heading_key(text: str) -> str:
    """Folds a heading for comparing: "Participant ID" becomes "participant_id"."""
    return re.sub(r"[\W_]+", "_", text.casefold()).strip("_")


@contextmanager
def open_table(path: Path, needed: Collection[str]) -> Iterator[tuple[list[str], Rows]]:
    """Yields a table's headings and rows. The headings are the first row that has all the `needed` keys."""
    try:
        with read_table(path, lambda keys: int(set(needed) <= set(keys))) as table:
            yield table.headings, table.rows
    except NoHeadings:
        raise TableError(
            f"{path} needs a row of headings with {', '.join(needed)}. It must be CSV or XLSX."
        ) from None


@contextmanager
def read_table(
    path: Path, score: HeadingScore, encoding: str | None = None, sheet: str | None = None
) -> Iterator[Table]:
    """Opens a CSV or XLSX file. Its headings are the row near the top with the highest `score`.

    Without `encoding`, it is detected. Without `sheet`, a workbook's active sheet is preferred.
    """
    with file_errors("read", path), ExitStack() as files:
        check_regular(path)
        file = files.enter_context(path.open("rb"))
        if file.read(4) == b"PK\x03\x04":
            yield _from_workbook(path, file, score, sheet)
            return
        if sheet is not None:
            raise TableError(f"{path} is not XLSX, so it has no sheets.")
        encoding = encoding or _encoding_of(path)

        def rows(separator: str, *, strict: bool) -> Rows:
            lines = files.enter_context(text_lines(path, encoding))
            return _csv_rows(
                path,
                csv.reader(lines, delimiter=separator, skipinitialspace=separator != "\t", strict=strict),
            )

        tops = {each: list(islice(rows(each, strict=False), _LINES_ABOVE_HEADER)) for each in ",;\t|"}
        separator, count, headings = _best_headings(path, tops, score)
        below = islice(rows(separator, strict=True), count, None)
        yield Table(headings, _filled(path, below), encoding=encoding)


@contextmanager
def text_lines(path: Path, encoding: str | None = None) -> Iterator[Iterator[str]]:
    """Yields the lines of a text file. Without `encoding`, it is detected."""

    def lines(file: TextIO) -> Iterator[str]:
        try:
            for line in iter(partial(file.readline, LONGEST_LINE + 1), ""):
                if len(line) > LONGEST_LINE:
                    raise TableError(
                        f"{path} is no table: a line may have {LONGEST_LINE:,} characters at most."
                    )
                yield line
        except UnicodeError as error:
            raise TableError(
                f"{path} cannot be read as text ({error}). Save it as XLSX or CSV UTF-8."
            ) from None

    check_regular(path)
    try:
        file = path.open(encoding=encoding or _encoding_of(path), newline="")
    except LookupError:
        raise TableError(f"{encoding!r} is not an encoding. Give one such as cp1252 or utf-8.") from None
    with file:
        yield lines(file)


def _encoding_of(path: Path) -> str:
    """Of the Latin code pages it takes this computer's own, or else cp1252, as Excel does."""
    import chardet

    latin = locale.getencoding() if locale.getencoding() in _LATIN else _LATIN[0]
    allowed = [*_UNICODE, latin, *(each for each in CODE_PAGES if each not in _LATIN)]
    with path.open("rb") as file:
        start = file.read(_SNIFFED_BYTES)
    found = chardet.detect(start, max_bytes=_SNIFFED_BYTES, include_encodings=allowed, compat_names=False)
    return (found["encoding"] or "utf-8").replace("ascii", "utf-8")


def _best_headings(
    path: Path, tops: dict[str, list[tuple[int, list[str]]]], score: HeadingScore
) -> tuple[str, int, list[str]]:
    """Finds the headings in `tops`, which has the first rows of each sheet or for each separator.

    It returns that sheet or separator, the number of the headings' row, and the headings.
    """
    rows = [(name, count, cells) for name, top in tops.items() for count, (_, cells) in enumerate(top, 1)]
    ranked = [(score(list(map(heading_key, cells))), -count, len(cells)) for _, count, cells in rows]
    if not ranked or max(ranked)[0] == 0:
        raise NoHeadings(path, max((cells for *_, cells in rows), key=len, default=[]))
    name, count, cells = rows[ranked.index(max(ranked))]
    return name, count, [cell.strip() for cell in cells]


def _csv_rows(path: Path, reader: Any) -> Rows:
    line = 1
    try:
        for cells in reader:
            yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        cause = (
            "has a quotation mark that is not closed where its cell ends"
            if reader.dialect.strict
            else "is no text"
        )
        raise TableError(f"{path}, line {line} {cause} ({error}).") from None


def _filled(path: Path, rows: Rows) -> Rows:
    empty = 0
    for line, cells in rows:
        # A table that was copied from a web page may end in a code fence.
        if "".join(cells).strip().strip("`"):
            empty = 0
            yield line, cells
        elif (empty := empty + 1) > MOST_EMPTY_ROWS:
            first = line - MOST_EMPTY_ROWS
            raise TableError(
                f"{path} has more than {MOST_EMPTY_ROWS:,} empty rows from line {first:,} on. Delete them."
            )


def _from_workbook(path: Path, file: Any, score: HeadingScore, name: str | None) -> Table:
    import openpyxl

    try:
        with open_zip(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MOST_UNPACKED_BYTES:
                limit = f"{MOST_UNPACKED_BYTES // 10**6} MB"
                raise TableError(f"{path} unpacks to more than {limit}, which is the limit. Save it as CSV.")
        book = openpyxl.load_workbook(file, read_only=True, data_only=True)
    except FvguiError:
        raise
    except Exception:  # Damage takes many forms.
        raise TableError(f"{path} is damaged, or is not XLSX. Save it as XLSX or CSV.") from None
    visible = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
    tops = {sheet.title: list(islice(_sheet_rows(path, sheet), _LINES_ABOVE_HEADER)) for sheet in visible}
    fitting = [
        title for title, top in tops.items() if any(score(list(map(heading_key, row))) for _, row in top)
    ]
    if name is not None:
        chosen = [title for title in tops if title.casefold() == name.casefold()]
        if not chosen:
            raise TableError(f"{path} shows no sheet called {name!r}. It has: {', '.join(tops)}.")
    elif book.active is not None and book.active.title in fitting:
        chosen = [book.active.title]
    elif len(fitting) > 1:
        raise TableError(f"{path} has several sheets that would do: {', '.join(fitting)}. Choose the sheet.")
    else:
        chosen = fitting or list(tops)
    title, count, headings = _best_headings(path, {each: tops[each] for each in chosen}, score)
    rows = _filled(path, islice(_sheet_rows(path, book[title]), count, None))
    return Table(headings, rows, title, [each for each in fitting if each != title])


def _sheet_rows(path: Path, sheet: Any) -> Rows:
    """A sheet is parsed only as its rows are read, so that is where damage shows."""
    line = 0
    try:
        sheet.reset_dimensions()
        for line, row in enumerate(sheet.iter_rows(), 1):
            yield line, [_as_shown(cell) for cell in row]
    except Exception:
        raise TableError(
            f"{path}, line {line + 1}: the sheet {sheet.title!r} is damaged or cut short."
        ) from None


def _as_shown(cell: Any) -> str:
    """A cell's value as the text that the spreadsheet shows."""
    value = cell.value
    if isinstance(value, datetime):
        return value.date().isoformat()
    if isinstance(value, int | float) and not isinstance(value, bool) and value == int(value):
        # A spreadsheet keeps 007 as the number 7 with the format 000.
        is_padded = re.fullmatch("0+", cell.number_format or "")
        return str(int(value)).zfill(len(cell.number_format) if is_padded else 0)
    return "" if value is None else str(value)
