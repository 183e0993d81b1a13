"""Results go to standard output, messages to standard error."""

import json
import re
import sys
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from enum import IntEnum


class Status(IntEnum):
    DONE = 0
    REJECT = 1
    ERROR = 2
    RETRY = 3
    INTERRUPTED = 130


def worst(statuses: Iterable[Status]) -> Status:
    order = [Status.DONE, Status.RETRY, Status.REJECT, Status.ERROR]
    return max(statuses, key=order.index, default=Status.DONE)


def _escaped(text: str, characters: str) -> str:
    return re.sub(f"[{characters}]", lambda found: ascii(found[0])[1:-1], text)


def _printable(text: str) -> str:
    """A file's name must not steer the terminal."""
    return _escaped(text, r"\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069")


def one_line(text: str) -> str:
    """A line break in a file's name must not start what looks like another result."""
    return _escaped(text, r"\n")


def show(text: str) -> None:
    print(_printable(text), flush=True)


def tell(*messages: object) -> None:
    for message in messages:
        print(_printable(str(message)), file=sys.stderr, flush=True)


def report_error(error: Exception) -> None:
    tell(f"fvgui: {error}")


def print_json(fields: Mapping[str, object]) -> None:
    print(json.dumps(fields), flush=True)


def print_result(as_json: bool, fields: Mapping[str, object], text: str) -> None:
    if as_json:
        print_json(fields)
    else:
        show(text)


def print_rows(as_json: bool, rows: Sequence[Mapping[str, object]]) -> None:
    """One JSON object a line, or a table headed by the keys."""
    if as_json:
        for row in rows:
            print_json(row)
    elif rows:
        table = [list(rows[0]), *([_cell(value) for value in row.values()] for row in rows)]
        widths = [max(map(_width, column)) for column in zip(*table, strict=True)]
        show("\n".join("  ".join(map(_padded, line, widths)).rstrip() for line in table))


def _width(text: str) -> int:
    return len(text) + sum(unicodedata.east_asian_width(c) in "WF" for c in text if not c.isascii())


def _padded(text: str, width: int) -> str:
    return text + " " * (width - _width(text))


def _cell(value: object) -> str:
    if isinstance(value, list | tuple):
        return " ".join(map(_cell, value))
    if isinstance(value, float):
        return f"{value:.3f}"
    return "-" if value is None else one_line(str(value))
