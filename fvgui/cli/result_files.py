"""The files that `evaluate` and `study` write. Each is checked before the work, so that a slip costs none."""

import argparse
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from fvgui.cli.options import check_destinations, check_not_inputs, user_path
from fvgui.cli.output import tell

if TYPE_CHECKING:
    from fvgui.evaluation.comparison import Comparison
    from fvgui.evaluation.result import Result

OPTIONS = {
    "scores": ("F.csv", "write every pair's score; several results get numbers"),
    "report": ("F.html", "write a report with the plots"),
    "plots": ("F.pdf", "write F-det.pdf and the other plots; or .svg, .png"),
    "table": ("F.csv", "write the results as a table; or .tex"),
    "errors": ("F.csv", "write every failed pair with its cause"),
    "save": ("F.fvrun", "save the run, to open it again; several get numbers"),
}


def add_options(parser: argparse.ArgumentParser, *names: str) -> None:
    parser.set_defaults(**dict.fromkeys(OPTIONS))
    for name in names:
        metavar, summary = OPTIONS[name]
        parser.add_argument(f"--{name}", type=user_path, metavar=metavar, help=summary)


def named(args: argparse.Namespace) -> list[Path]:
    """The files that the arguments name."""
    return [path for name in OPTIONS if (path := getattr(args, name))]


def check(args: argparse.Namespace, results: int, inputs: Sequence[Path]) -> None:
    """Raises an error if the files of so many results cannot be written."""
    from fvgui.evaluation.report.markup import check_page
    from fvgui.evaluation.report.plots import format_of
    from fvgui.evaluation.report.tables import check_table_file, table_paths
    from fvgui.evaluation.run_file import check_run_destination
    from fvgui.evaluation.score_file import check_score_file

    check_destinations(*named(args))
    runs, score_files = _numbered(args.save, results), _numbered(args.scores, results)
    written = [*named(args), *runs, *score_files, *(table_paths(args.table) if args.table else ())]
    check_not_inputs(written, inputs, "the inputs")
    for check_one, paths in (
        (check_score_file, score_files),
        (check_page, [args.report]),
        (format_of, [args.plots]),
        (check_table_file, [args.table, args.errors]),
        (check_run_destination, runs),
    ):
        for path in filter(None, paths):
            check_one(path)


def write_each(args: argparse.Namespace, results: Sequence["Result"]) -> None:
    """Writes the files of which each result has its own."""
    from fvgui.evaluation.run_file import save_run
    from fvgui.evaluation.score_file import write_scores

    for result, path in zip(results, _numbered(args.save, len(results)), strict=False):
        save_run(result, path)
        _tell_written(args, [path], f": {result.name}")
    for result, path in zip(results, _numbered(args.scores, len(results)), strict=False):
        _tell_written(args, write_scores(result, path), f": {result.name}")


def write_together(args: argparse.Namespace, comparison: "Comparison") -> None:
    """Writes the files that hold all the results."""
    from fvgui.evaluation.report.charts import charts_of
    from fvgui.evaluation.report.evaluation_page import write_report
    from fvgui.evaluation.report.plots import write_plots
    from fvgui.evaluation.report.tables import error_table, write_tables

    results = comparison.results
    if args.report:
        write_report(comparison, args.report)
    if args.plots:
        _tell_written(args, write_plots(charts_of(results), args.plots))
    if args.table:
        _tell_written(args, write_tables(comparison, args.table))
    if args.errors:
        error_table(results).save(args.errors)
        tell(*(f"{each.name} does not name its pairs." for each in results if not each.table))


def _numbered(path: Path | None, results: int) -> list[Path]:
    if path is None:
        return []
    return [path] if results == 1 else [path.with_stem(f"{path.stem}-{n}") for n in range(1, results + 1)]


def _tell_written(args: argparse.Namespace, paths: Sequence[Path], ending: str = "") -> None:
    tell(*(f"Wrote {path}{ending}" for path in paths if path not in named(args)))
