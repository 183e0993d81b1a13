"""Results go to standard output, messages to standard error."""

import io
import json
import math
import os
import sys
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from enum import IntEnum
from itertools import repeat
from operator import itemgetter
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

from fvgui.domain.errors import FvguiError
from fvgui.domain.text import on_one_line

if TYPE_CHECKING:
    from fvgui.domain.verdict import Verdict


class Status(IntEnum):
    """A command's exit status."""

    DONE = 0
    REJECT = 1
    ERROR = 2
    RETRY = 3
    INTERRUPTED = 130


class UsageError(FvguiError):
    """The arguments cannot be read. `lines` say so, after the command's usage."""

    code = "usage"

    def __init__(self, reason: str, lines: Sequence[str]) -> None:
        super().__init__(reason)
        self.lines = lines


def worst(statuses: Iterable[Status]) -> Status:
    """The one status for several results: an error before a reject, and that before a retry."""
    order = [Status.DONE, Status.RETRY, Status.REJECT, Status.ERROR]
    return max(statuses, key=order.index, default=Status.DONE)


def prepare_streams() -> None:
    """Makes the standard streams able to carry any name."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # A name that the terminal cannot show must not turn a finished change into an error.
            stream.reconfigure(errors="backslashreplace")
    # On Windows a pipe or a file would be in a code page, which lacks most of the world's letters.
    if sys.platform == "win32" and not os.environ.get("PYTHONIOENCODING"):
        for stream, encoding in ((sys.stdin, "utf-8-sig"), (sys.stdout, "utf-8"), (sys.stderr, "utf-8")):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(encoding=encoding, errors=stream.errors)


def _abandon(stream: TextIO) -> None:
    """Points a broken stream at nothing.

    Otherwise Python would fail to flush it, and change the exit status.
    """
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def _write(stream: TextIO, lines: Iterable[object]) -> None:
    """Writes lines with control characters escaped, so that no name steers the terminal or fakes a result."""
    try:
        stream.write("".join(f"{on_one_line(str(line))}\n" for line in lines))
        stream.flush()
    except OSError:
        _abandon(stream)
        raise


def show(*lines: object) -> None:
    """Prints lines of a result on standard output."""
    _write(sys.stdout, lines)


def tell(*lines: object) -> None:
    """Prints lines of a message on standard error. A failure to write them is ignored."""
    with suppress(OSError):
        _write(sys.stderr, lines)


def report_error(as_json: bool, error: FvguiError, **more: object) -> None:
    """Prints an error. `more` are further JSON keys."""
    # A fault in an analyst's own code ends in its traceback. Any other line break is part of a name.
    lines = f"fvgui: {error}".splitlines() if error.code == "method" else [f"fvgui: {error}"]
    print_error(as_json, error.code, str(error), lines, **more)


def print_error(as_json: bool, code: str, reason: str, lines: Sequence[str], **more: object) -> None:
    """Prints `lines` as a message, and for a program also one JSON line, where it reads its results."""
    tell(*lines)
    if as_json:
        with suppress(OSError):
            print_json({"error": code, "reason": reason, **more})


def print_json(fields: Mapping[str, object]) -> None:
    show(json.dumps(fields))


def print_result(as_json: bool, fields: Mapping[str, object], *lines: str) -> None:
    """Prints `fields` as one JSON line, or else `lines`."""
    if as_json:
        print_json(fields)
    else:
        show(*lines)


def print_change(as_json: bool, vault: Path, fields: Mapping[str, object], text: str) -> None:
    """Prints the result of a change. It names the vault, which may not be the one that the window shows."""
    print_result(as_json, {**fields, "vault": str(vault)}, f"{text} Vault: {vault}")


def verdict_fields(verdict: "Verdict") -> dict[str, object]:
    return {
        "decision": verdict.decision,
        "cause": verdict.cause,
        "retry_after": verdict.retry_after,
        "quality": verdict.quality,
        "score": verdict.score,
        "threshold": None if math.isnan(verdict.threshold) else verdict.threshold,
        "reason": verdict.reason,
        "false_match_rate": verdict.false_match_rate,
        "liveness": verdict.liveness,
    }


def verdict_status(verdict: "Verdict") -> Status:
    return {"accept": Status.DONE, "reject": Status.REJECT, "retry": Status.RETRY}[verdict.decision]


def print_verdict(as_json: bool, verdict: "Verdict", more: Mapping[str, object], prefix: str = "") -> Status:
    """Prints a verdict, with `more` as further JSON keys, and returns its exit status."""
    from fvgui.domain.wording import liveness_words

    numbers = (
        "" if verdict.score is None else f"score {verdict.score:.3f}, threshold {verdict.threshold:.3f}. "
    )
    learning = verdict.learning if verdict.improved else ""
    sentences = verdict.reason, learning, liveness_words(verdict)
    text = f"{prefix}{verdict.decision.upper()}  {numbers}{' '.join(filter(None, sentences))}"
    print_result(as_json, {**verdict_fields(verdict), **more}, text)
    return verdict_status(verdict)


def local_time(time: datetime) -> str:
    return time.astimezone().isoformat(timespec="seconds")


def print_rows(as_json: bool, rows: Sequence[Mapping[str, object]]) -> None:
    """Prints one JSON object a line, or else a table headed by the keys."""
    if as_json:
        show(*map(json.dumps, rows))
    elif rows:
        columns = (_column([key, *map(itemgetter(key), rows)]) for key in rows[0])
        show(*map(str.rstrip, map("  ".join, zip(*columns, strict=True))))


def _column(values: list[object]) -> list[str]:
    """The values as text of one width."""
    is_plain = all(issubclass(kind, str | int) for kind in set(map(type, values)))
    texts = list(map(str if is_plain else _cell, values))
    if "".join(texts).isascii():
        return list(map(str.ljust, texts, repeat(max(map(len, texts)))))
    widest = max(map(_width, texts))
    return [text + " " * (widest - _width(text)) for text in texts]


def _width(text: str) -> int:
    """The columns that a text takes in a terminal, where East Asian characters take two."""
    return len(text) + sum(unicodedata.east_asian_width(c) in "WF" for c in text if not c.isascii())


def _cell(value: object) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, (list, tuple)):
        return " ".join(map(_cell, value))
    if isinstance(value, float):
        return f"{value:.3f}"
    return "-" if value is None else str(value)
