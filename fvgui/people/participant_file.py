"""Reads a study's participants from a spreadsheet."""

import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path

from fvgui.domain.errors import FvguiError
from fvgui.domain.person import clean_name, name_key
from fvgui.tables import NoHeadings, Table, TableError, heading_key, read_table

MOST_PARTICIPANTS = 20_000
_WHO = "participant", "subject", "person", "volunteer"
_ID_HEADINGS = (
    {"id"},
    {
        f"{who}{gap}{what}"
        for who in _WHO
        for gap in ("_", "")
        for what in ("id", "code", "no", "nr", "number")
    },
    {*_WHO, "pid", "study_id", "record_id", "identifier"},
)
"""Sets of headings that can mean the id, the surest first."""
_CONSENT_HEADING = re.compile(
    r"(has_|informed_|written_|date_of_|date_)*consent(ed)?_?"
    r"(given|signed|obtained|status|date|day|on|given_on|signed_on|y_n|yes_no)?"
)
_SUM = re.compile(r"(grand |sub ?)?(totals?|sum|summe|gesamt|average|mean|count)\s*([:(=].*)?")
_YES = {"yes", "y", "true", "1", "x", "✓", "✔", "given", "ja", "oui", "sí", "si", "wahr", "vrai"}
_NO = {"no", "n", "false", "0", "nein", "non", "falsch", "faux", "refused", "withdrawn"}
_NOT_ASKED = {"", "-"}
_MONTH_NAMES = "january february march april may june july august september october november december"
_MONTHS = {
    name[:length]: number for number, name in enumerate(_MONTH_NAMES.split(), 1) for length in (3, 4, None)
}


@dataclass(frozen=True)
class ListedPerson:
    """One row of a participant list."""

    name: str
    consents: bool | None = None
    """None where the list does not say."""
    day: date | None = None
    """The day on which they consented, if the list has it."""
    notes: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class ListOptions:
    """The user's choices for reading a list. What is None is worked out from the file."""

    encoding: str | None = None
    sheet: str | None = None
    id_column: str | None = None
    consent_column: str | None = None


@dataclass(frozen=True)
class ParticipantList:
    """The people in a file, and how it was read."""

    people: list[ListedPerson]
    encoding: str | None
    sheet: str | None
    other_sheets: list[str]
    headings: list[str]
    id_column: str
    consent_columns: list[str]
    skipped: list[str]
    """In words, each row that is no person."""

    @property
    def how_read(self) -> str:
        """Says which sheet or encoding was used, and what each column was taken for."""
        source = f"the sheet {self.sheet!r}" if self.sheet else f"it as {self.encoding}"
        others = f" Not read: {', '.join(map(repr, self.other_sheets))}." if self.other_sheets else ""
        consent = " and ".join(map(repr, self.consent_columns)) or "in no column"
        notes = [
            each for each in self.headings if each and each not in (self.id_column, *self.consent_columns)
        ]
        kept = f" Notes: {', '.join(map(repr, notes))}." if notes else ""
        return f"Read {source}.{others} The id is {self.id_column!r}, and the consent is {consent}.{kept}"


class Undecided(TableError):
    """The file is ambiguous. The user must set `option` of the `ListOptions` to one of `choices`."""

    def __init__(self, message: str, option: str, choices: Sequence[str]) -> None:
        super().__init__(message)
        self.option, self.choices = option, list(choices)


def read_participants(path: Path, options: ListOptions | None = None) -> ParticipantList:
    """Reads a participant list. One bad row refuses the whole file.

    Columns other than the id and the consent become notes.
    """
    options = options or ListOptions()
    id_headings = ({heading_key(options.id_column)},) if options.id_column else _ID_HEADINGS

    def score(keys: list[str]) -> int:
        """How likely a row is the headings: 0 with no id, and highest with both an id and a consent."""
        for rank, headings in enumerate(id_headings):
            if headings.intersection(keys):
                sureness = len(id_headings) - rank
                has_consent = any(map(_CONSENT_HEADING.fullmatch, keys))
                return sureness + len(id_headings) if has_consent else sureness
        return 0

    try:
        with read_table(path, score, options.encoding, options.sheet) as table:
            id_index = _id_index(path, table.headings, id_headings)
            return _read_rows(
                path, table, id_index, _consent_indices(path, table.headings, options.consent_column)
            )
    except NoHeadings as error:
        wanted = repr(options.id_column) if options.id_column else "id, or one such as Participant ID"
        message = f"{path} needs a row of headings with {wanted}. Choose the column that has the id."
        raise Undecided(message, "id_column", error.first_row) from None


def _id_index(path: Path, headings: Sequence[str], kinds: Sequence[Collection[str]]) -> int:
    keys = list(map(heading_key, headings))
    surest = next(kind for kind in kinds if any(key in kind for key in keys))
    found = [index for index, key in enumerate(keys) if key in surest]
    if len(found) > 1:
        both = " and ".join(repr(headings[i]) for i in found)
        raise Undecided(
            f"{path} has two columns that could be the id: {both}. Choose one.", "id_column", headings
        )
    return found[0]


def _consent_indices(path: Path, headings: Sequence[str], chosen: str | None) -> list[int]:
    """Finds the columns of consent. There can be two, such as a yes or no and its date."""
    keys = list(map(heading_key, headings))
    if chosen is not None:
        if heading_key(chosen) not in keys:
            raise Undecided(f"{path} has no column called {chosen!r}.", "consent_column", headings)
        return [index for index, key in enumerate(keys) if key == heading_key(chosen)]
    found = [index for index, key in enumerate(keys) if _CONSENT_HEADING.fullmatch(key)]
    if not found and (like := [heading for heading in headings if "consent" in heading.casefold()]):
        message = (
            f"{path} has a column {like[0]!r}, which may be the consent. Choose it as that, or rename it."
        )
        raise Undecided(message, "consent_column", headings)
    return found


def _read_rows(path: Path, table: Table, id_index: int, consent_indices: Sequence[int]) -> ParticipantList:
    found: dict[str, ListedPerson] = {}
    headings, skipped = table.headings, []
    for count, (line, row) in enumerate(table.rows, 1):
        cells = [cell.strip() for cell in row] + [""] * (len(headings) - len(row))
        answers = [cells[index] for index in consent_indices]
        first = next(filter(None, cells), "")
        if _SUM.fullmatch(first.casefold()) and cells[id_index] in (first, "") and not _says_yes(answers):
            skipped.append(f"Line {line}, {first!r}, is a sum and not a person.")
            continue
        try:
            if any(cells[len(headings) :]):
                raise TableError("It has more cells than there are headings.")
            name = clean_name(re.sub(r'^="(.*)"$', r"\1", cells[id_index]))
            notes = {
                heading or f"Column {index + 1}": cells[index]
                for index, heading in enumerate(headings)
                if cells[index] and index not in (id_index, *consent_indices)
            }
            listed = ListedPerson(name, *_consent(answers), notes)
            if found.setdefault(name_key(name), listed) != listed:
                raise TableError(f"{name} is listed twice, with different details.")
            if len(found) > MOST_PARTICIPANTS or count > 2 * MOST_PARTICIPANTS:
                raise TableError(f"A file can list at most {MOST_PARTICIPANTS:,} people.")
        except FvguiError as error:
            raise TableError(f"{path}, line {line}: {error} Nobody was added.") from None
    columns = [headings[index] for index in consent_indices]
    people = list(found.values())
    return ParticipantList(
        people,
        table.encoding,
        table.sheet,
        table.other_sheets,
        headings,
        headings[id_index],
        columns,
        skipped,
    )


def _says_yes(cells: Sequence[str]) -> bool:
    """Whether a row gives consent. A 1 does not count, since a row of totals may hold one."""
    return any(cell.casefold() in _YES - {"1"} or _dates(cell) for cell in cells)


def _consent(cells: Sequence[str]) -> tuple[bool | None, date | None]:
    """Reads a row's cells of consent as (answer, day). A no in any cell holds."""
    answers = [read_answer(cell) for cell in cells if cell not in _NOT_ASKED]
    if not answers:
        return None, None
    if False in answers:
        return False, None
    return True, min((each for each in answers if isinstance(each, date)), default=None)


def read_answer(text: str) -> bool | date:
    """Reads one cell of consent: True, False, or the day of a yes."""
    if text.casefold() in _YES | _NO:
        return text.casefold() in _YES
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
            century = 2000 if int(year) < 100 else 0
            readings.add(date(century + int(year), _MONTHS.get(month) or int(month), int(day)))
    return readings
