"""Reads a table as a spreadsheet saves it: CSV in any encoding and with any usual separator, or XLSX."""

import csv
import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime
from itertools import islice
from pathlib import Path
from typing import Any

from fvgui.domain.errors import FvguiError
from fvgui.files import file_errors

_LINES_ABOVE_HEADER = 20
_SNIFFED_BYTES = 1 << 18
Rows = Iterator[tuple[int, list[str]]]
"""Each with its line's number."""


class TableError(FvguiError):
    pass


def heading_key(text: str) -> str:
    return re.sub(r"[\W_]+", "_", text.casefold()).strip("_")


@contextmanager
def open_table(path: Path, needed: Collection[str]) -> Iterator[tuple[list[str], Rows]]:
    """The first row that has all the `needed` headings, and the rows below it that are not empty."""
    with file_errors("read", path):
        try:
            for rows in _readings(path):
                for _, cells in islice(rows, _LINES_ABOVE_HEADER):
                    if set(needed) <= set(map(heading_key, cells)):
                        # A table that was copied from a web page may end in a code fence.
                        filled = (row for row in rows if "".join(row[1]).strip().strip("`"))
                        yield [cell.strip() for cell in cells], filled
                        return
        except (UnicodeError, csv.Error) as error:
            raise TableError(f"{path} cannot be read as a table ({error}). Save it as CSV UTF-8.") from None
    raise TableError(f"{path} needs a row of headings with {', '.join(needed)}. It must be CSV or XLSX.")


def _readings(path: Path) -> Iterator[Rows]:
    """The file under each separator, or each of its sheets."""
    import chardet

    with path.open("rb") as file:
        start = file.read(_SNIFFED_BYTES)
    if start.startswith(b"PK"):
        yield from _sheets(path)
        return
    encoding = (chardet.detect(start)["encoding"] or "utf-8").replace("ascii", "utf-8")
    for separator in ",;\t|":
        with path.open(encoding=encoding, newline="") as text:
            reader = csv.reader(text, delimiter=separator, skipinitialspace=separator != "\t", strict=False)
            yield ((reader.line_num, cells) for cells in reader)


def _sheets(path: Path) -> Iterable[Rows]:
    import openpyxl

    with path.open("rb") as file:
        try:
            book = openpyxl.load_workbook(file, read_only=True, data_only=True)
        except Exception:  # Damage takes many forms.
            raise TableError(f"{path} is damaged, or is not XLSX. Save it as XLSX or CSV.") from None
        for sheet in book.worksheets:
            sheet.reset_dimensions()
            yield enumerate(([_as_shown(cell) for cell in row] for row in sheet.iter_rows()), 1)


def _as_shown(cell: Any) -> str:
    value = cell.value
    if isinstance(value, datetime):
        return value.date().isoformat()
    if isinstance(value, int | float) and not isinstance(value, bool) and value == int(value):
        # A spreadsheet keeps 007 as the number 7 with the format 000.
        return str(int(value)).zfill(
            len(cell.number_format) * bool(re.fullmatch("0+", cell.number_format or ""))
        )
    return "" if value is None else str(value)
