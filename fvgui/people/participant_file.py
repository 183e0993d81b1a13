"""Reads a study's participants from a spreadsheet."""

import re
from contextlib import suppress
from datetime import date
from pathlib import Path

from fvgui.domain.errors import FvguiError
from fvgui.domain.person import clean_name, name_key
from fvgui.domain.study import Participant
from fvgui.tables import TableError, heading_key, open_table

MOST_PARTICIPANTS = 20_000
_YES = {"yes", "y", "true", "1", "x", "✓", "✔", "given", "ja", "oui", "sí", "si", "wahr", "vrai"}
_NO = {"", "no", "n", "false", "0", "-", "nein", "non", "falsch", "faux"}
_MONTH_NAMES = "january february march april may june july august september october november december"
_MONTHS = {
    name[:length]: number for number, name in enumerate(_MONTH_NAMES.split(), 1) for length in (3, 4, None)
}


def read_participants(path: Path) -> list[Participant]:
    """All of the file or nothing. Columns other than `id` and `consent` become notes."""
    found: dict[str, Participant] = {}
    with open_table(path, ["id"]) as (headings, rows):
        keys = list(map(heading_key, headings))
        if max(keys.count("id"), keys.count("consent")) > 1:
            raise TableError(f"{path} has two columns called id, or two called consent.")
        for line, cells in rows:
            values = dict(zip(keys, map(str.strip, cells), strict=False))
            try:
                if any(cell.strip() for cell in cells[len(keys) :]):
                    raise TableError("It has more cells than there are headings.")
                person = clean_name(re.sub(r'^="(.*)"$', r"\1", values.get("id", "")))
                columns = zip(keys, headings, map(str.strip, cells), strict=False)
                notes = {
                    heading: cell for key, heading, cell in columns if cell and key not in ("id", "consent")
                }
                new = Participant(person, _consent(values.get("consent", "")), notes)
                if found.setdefault(name_key(person), new) != new:
                    raise TableError(f"{person} is listed twice, with different details.")
                if len(found) > MOST_PARTICIPANTS:
                    raise TableError(f"A file can list at most {MOST_PARTICIPANTS:,} people.")
            except FvguiError as error:
                raise TableError(f"{path}, line {line}: {error} Nobody was added.") from None
    return list(found.values())


def _consent(text: str) -> date | None:
    """A plain yes is dated today, when it is recorded."""
    if text.casefold() in _YES | _NO:
        return date.today() if text.casefold() in _YES else None
    readings = _dates(text)
    if len(readings) != 1:
        cause = "could be day first or month first" if readings else "is neither yes, no nor a date"
        raise TableError(f"The consent {text!r} {cause}. Write yes, no, or a date as 2026-03-31.")
    if (given := readings.pop()) > date.today():
        raise TableError(f"The consent {text!r} lies in the future.")
    return given


def _dates(text: str) -> set[date]:
    """Every day that the text could mean. With dots, the day comes before the month."""
    found = re.fullmatch(
        r"(\d{1,4}|[a-z]+)[-/., ]+(\d\d?|[a-z]+)[-/., ]+(\d{1,4})(?:[ t]\d.*)?", text.casefold()
    )
    first, second, third = found.groups() if found else ("", "", "")
    orders = [(first, second, third)] if len(first) == 4 and first.isdigit() else [(third, second, first)]
    if first.isalpha() or (len(first) <= 2 and "." not in text):
        orders.append((third, first, second))
    readings = set()
    for year, month, day in orders:
        with suppress(ValueError):
            readings.add(
                date(int(year) + 2000 * (int(year) < 100), _MONTHS.get(month) or int(month), int(day))
            )
    return readings
