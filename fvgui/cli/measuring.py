"""What `evaluate`, `extract`, `study` and `calibrate` have in common."""

import argparse
import sys
import time
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from fvgui.cli.options import user_path
from fvgui.cli.output import print_rows, show, tell
from fvgui.datasets.progress import Progress
from fvgui.evaluation.options import EVERY, METHODS

if TYPE_CHECKING:
    from fvgui.datasets.survey import Survey
    from fvgui.evaluation.report.tables import Table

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
    """Adds the options of every command that reads a data set."""
    parser.add_argument(
        "--pattern", default="", help="for an unknown layout, as in '{person}/{finger}_{image}'"
    )
    parser.add_argument(
        "--seed", type=whole_number, default=0, metavar="N", help="chooses the sample of pairs"
    )
    add_process_option(parser)


def add_process_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--processes", type=_process_count, metavar="N", help="default: one a core, up to 4")


def add_method_option(parser: argparse.ArgumentParser, summary: str) -> None:
    summary += f". One of: {', '.join(METHODS)}, or FILE.py:CLASS"
    parser.add_argument("--features", action="append", metavar="NAME", help=summary)


def add_train_option(parser: argparse.ArgumentParser, default: str) -> None:
    summary = f"other people's labelled images, for a method that learns {default}"
    parser.add_argument("--train", type=user_path, metavar="DIR", help=summary)


def announce_training(folder: Path, pattern: str) -> "Survey":
    """`announce_survey` for training fingers, which need not be laid out as the tested ones are."""
    from fvgui.datasets.survey import survey_training

    return _announced(folder, survey_training(folder, pattern))


def announce_survey(
    folder: Path, pattern: str, *, may_be_one: bool = False, lists: Path | None = None
) -> "Survey":
    """Surveys a folder, and prints what it holds and what was skipped."""
    from fvgui.datasets.lists import survey_lists
    from fvgui.datasets.survey import survey_folder

    survey = survey_lists(folder, lists) if lists else survey_folder(folder, pattern, may_be_one=may_be_one)
    return _announced(folder, survey)


def _announced(folder: Path, survey: "Survey") -> "Survey":
    from fvgui.evaluation.report.summary import describe_survey

    tell(f"{folder}: {describe_survey(survey)} ({survey.layout})")
    tell_reasons("Skipped", survey.skipped)
    return survey


def tell_reasons(heading: str, reasons: dict[str, str]) -> None:
    """Prints why files were left out, grouped by reason."""
    from fvgui.evaluation.report.summary import by_reason

    lines = by_reason(reasons)
    more = [f"{len(lines) - _REASONS_TOLD:,} more reasons"] if len(lines) > _REASONS_TOLD else []
    tell(*(f"{heading}: {line}" for line in lines[:_REASONS_TOLD] + more))


def show_rows(rows: Iterable[tuple[str, str]]) -> None:
    """Prints names and values in two columns."""
    show(*(f"{name:<22}{value}" for name, value in rows))


def show_table(table: "Table") -> None:
    print_rows(False, [dict(zip(table.header, row, strict=True)) for row in table.rows])


def terminal_progress() -> Progress:
    """Reports progress as one line that counts up on a terminal, and elsewhere every ten seconds."""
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
