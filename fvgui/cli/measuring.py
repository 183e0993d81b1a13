"""What `evaluate`, `study` and `calibrate` have in common."""

import argparse
import sys
import time
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from fvgui.cli.output import show, tell
from fvgui.datasets.progress import Progress
from fvgui.evaluation.options import EVERY

if TYPE_CHECKING:
    from fvgui.datasets.survey import Survey

_REASONS_TOLD = 10
_MAX_PROCESSES = 61  # What a process pool can have on Windows.


def whole_number(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number of 0 or more")
    return int(text)


def number_or_all(text: str) -> int:
    return EVERY if text.lower() == "all" else min(whole_number(text), EVERY)


def _process_count(text: str) -> int:
    if not 1 <= whole_number(text) <= _MAX_PROCESSES:
        raise argparse.ArgumentTypeError(f"choose from 1 to {_MAX_PROCESSES}")
    return int(text)


def add_set_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--pattern", default="", help="for an unknown layout, as in '{person}/{finger}_{image}'"
    )
    parser.add_argument(
        "--seed", type=whole_number, default=0, metavar="N", help="chooses the sample of pairs"
    )
    parser.add_argument("--processes", type=_process_count, metavar="N", help="default: one a core, up to 4")


def announce_survey(folder: Path, pattern: str, *, may_be_one: bool = False) -> "Survey":
    from fvgui.datasets.survey import survey_folder
    from fvgui.evaluation.report.summary import describe_survey

    survey = survey_folder(folder, pattern, may_be_one=may_be_one)
    tell(f"{folder}: {describe_survey(survey)} ({survey.layout})")
    tell_reasons("Skipped", survey.skipped)
    return survey


def tell_reasons(heading: str, reasons: dict[str, str]) -> None:
    from fvgui.evaluation.report.summary import by_reason

    lines = by_reason(reasons)
    more = [f"{len(lines) - _REASONS_TOLD:,} more reasons"] * (len(lines) > _REASONS_TOLD)
    tell(*(f"{heading}: {line}" for line in lines[:_REASONS_TOLD] + more))


def show_rows(rows: Iterable[tuple[str, str]]) -> None:
    show(*(f"{name:<22}{value}" for name, value in rows))


def terminal_progress() -> Progress:
    """One line that counts up on a terminal; elsewhere, a line every ten seconds."""
    interactive, last = sys.stderr.isatty(), time.monotonic()

    def report(stage: str, done: int, total: int) -> None:
        nonlocal last
        text = f"{stage}: {done:,} of {total:,}"
        if interactive:
            print("\r" + (text if done < total else "").ljust(78), end="\r", file=sys.stderr, flush=True)
        elif done < total and time.monotonic() - last > 10:
            last = time.monotonic()
            tell(text)

    return Progress(report)
