"""`fvgui evaluate`: error rates of folders, score files and saved runs, side by side."""

import argparse
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING

from fvgui.cli import measuring
from fvgui.cli.options import (
    add_command,
    add_engine_options,
    check_destinations,
    check_not_inputs,
    chosen_engine,
    user_path,
)
from fvgui.cli.output import Status, print_json, print_rows, show, tell
from fvgui.domain.errors import FvguiError
from fvgui.domain.template import TemplateKind
from fvgui.evaluation.options import (
    DEFAULT_IMPOSTORS,
    ENROLLING,
    LISTS,
    PROTOCOLS,
    SAMPLING,
    SHIPPED,
    Gate,
    Options,
    Protocol,
    method_name,
)

if TYPE_CHECKING:
    from fvgui.evaluation.comparison import Comparison
    from fvgui.evaluation.report.tables import Table
    from fvgui.evaluation.result import Evaluation, Result

_DIFFERENCES_TOLD = 3
"""More than these are shown as a table."""


def add_commands(commands: argparse._SubParsersAction) -> None:
    summary = "measure error rates on folders of images and on score files"
    parser = add_command(commands, "evaluate", run, summary, vault=False)
    parser.add_argument(
        "inputs", type=user_path, nargs="+", metavar="INPUT", help="a folder, a score file or a saved run"
    )
    parser.add_argument(
        "--protocol",
        action="append",
        choices=PROTOCOLS,
        metavar="NAME",
        help=f"what is compared; may be repeated (default: pairs). One of: {', '.join(PROTOCOLS)}",
    )
    parser.add_argument(
        "--lists", type=user_path, metavar="FOLDER", help="bob's protocol files, in dev/ and perhaps eval/"
    )
    measuring.add_method_option(parser, "the method; may be repeated (default: descriptors)")
    for name, default, summary in (
        ("--template", TemplateKind.WEIGHTED, "how samples become a template"),
        ("--gate", Gate.REAL, "learn behind the product's gate, or from the true labels"),
    ):
        choices = [choice.value for choice in type(default)]
        parser.add_argument(name, choices=choices, default=default, help=f"{summary} (default: {default})")
    parser.add_argument(
        "--impostors",
        type=measuring.number_or_all,
        default=DEFAULT_IMPOSTORS,
        metavar="N",
        help="impostor pairs, or 'all' (default: %(default)s)",
    )
    parser.add_argument(
        "--searches",
        type=measuring.number_or_all,
        metavar="N",
        help="probes ranked against every finger, or 'all' (default: impostors / fingers)",
    )
    parser.add_argument("--poor-sample", action="store_true", help="spoil one enrolment image in six")
    parser.add_argument(
        "--keep-all", action="store_true", help="enrol samples that do not match the rest too"
    )
    parser.add_argument("--scores", type=user_path, metavar="F.csv", help="write every pair's score")
    parser.add_argument("--report", type=user_path, metavar="F.html", help="write a report with the curves")
    parser.add_argument(
        "--plots", type=user_path, metavar="F.pdf", help="write F-det.pdf and the other plots; or .svg, .png"
    )
    for name, metavar, summary in (
        ("--table", "F.csv", "write the results, and F-differences.csv; or .tex"),
        ("--errors", "F.csv", "write every failed pair with its cause"),
        ("--save", "F.fvrun", "save the run, to open it again; several get numbers"),
    ):
        parser.add_argument(name, type=user_path, metavar=metavar, help=summary)
    measuring.add_set_options(parser)
    add_engine_options(parser, several=True)


@measuring.shows_tracebacks
def run(args: argparse.Namespace) -> int:
    from fvgui.evaluation.attacks import videos_in
    from fvgui.evaluation.comparison import side_by_side

    if any(path.is_dir() and videos_in(path) for path in args.inputs):
        return _run_on_videos(args)
    jobs = _jobs(args)
    _check_outputs(args, len(jobs))
    results = []
    for job in jobs:
        try:
            results.append(job())
        except FvguiError as error:
            measuring.report_failure(args.json, error)  # The others may have taken minutes.
    if results:
        comparison = side_by_side(results, args.seed)
        _write(args, comparison)
        _print(comparison, as_json=args.json)
    return Status.DONE if len(results) == len(jobs) else Status.ERROR


def _jobs(args: argparse.Namespace) -> list[Callable[[], "Result"]]:
    """Makes a job for each file, and for each folder under each model, protocol and method.

    Whatever can fail quickly fails here, before any job runs.
    """
    from fvgui.datasets.short_names import short_names
    from fvgui.evaluation.comparison import check_result_count
    from fvgui.evaluation.evaluate import evaluate
    from fvgui.evaluation.methods import load_method
    from fvgui.evaluation.report.summary import named_files
    from fvgui.evaluation.run_file import is_run_file, open_run
    from fvgui.evaluation.score_file import check_score_headings, read_scores

    chosen = (args.protocol or []) + ([LISTS] if args.lists else [])
    protocols = list(dict.fromkeys(chosen or ["pairs"]))
    methods = list(dict.fromkeys(args.features or [SHIPPED]))
    models = list(dict.fromkeys(args.model or [None]))
    model_names = short_names([model or Path("shipped") for model in models])
    options = {protocol: _options(args, protocol, protocols) for protocol in protocols}
    engine_of, progress = cache(partial(chosen_engine, args)), measuring.terminal_progress()

    def measure(job: Callable[[], "Evaluation"], name: str) -> "Result":
        evaluation = job()
        for heading, reasons in named_files(evaluation).items():
            measuring.tell_reasons(heading, reasons)
        return replace(evaluation, name=name)

    def read(path: Path, name: str) -> "Result":
        return replace(read_scores(path, args.seed, progress), name=name)

    jobs: list[Callable[[], Result]] = []
    for path, name in zip(args.inputs, short_names(args.inputs), strict=True):
        if path.is_file() and is_run_file(path):
            jobs.append(partial(open_run, path))
        elif path.is_file():
            check_score_headings(path)
            jobs.append(partial(read, path, name))
        else:
            survey_of = cache(partial(measuring.announce_survey, path, args.pattern))
            for (model, model_name), protocol, method in product(
                zip(models, model_names, strict=True), protocols, methods
            ):
                survey, engine = survey_of(lists=args.lists if protocol == LISTS else None), engine_of(model)
                load_method(method, engine)
                settings = replace(options[protocol], features=method)
                job = partial(evaluate, engine, survey, settings, progress, args.processes)
                words = [name]
                if len(models) > 1:
                    words.append(model_name)
                if len(protocols) > 1:
                    words.append(protocol)
                if methods != [SHIPPED]:
                    words.append(method_name(method))
                jobs.append(partial(measure, job, ", ".join(words)))
    check_result_count(len(jobs))
    return jobs


def _options(args: argparse.Namespace, protocol: str, protocols: list[str]) -> Options:
    """The options for one protocol. Each goes to the protocols that have it; if none does, it is refused."""

    def applies(among: Sequence[str]) -> bool:
        return protocol in among or not set(among) & set(protocols)

    options = Options(protocol, seed=args.seed)
    if applies(SAMPLING):
        options = replace(options, impostors=args.impostors, searches=args.searches)
    if applies(ENROLLING):
        template = TemplateKind(args.template)
        options = replace(options, template=template, poor_sample=args.poor_sample, keep_all=args.keep_all)
    return replace(options, gate=Gate(args.gate)) if applies([Protocol.IMPROVEMENT]) else options


def _outputs(args: argparse.Namespace) -> list[Path]:
    named = args.scores, args.report, args.plots, args.table, args.errors, args.save
    return [path for path in named if path]


def _run_paths(path: Path, results: int) -> list[Path]:
    return [path] if results == 1 else [path.with_stem(f"{path.stem}-{n}") for n in range(1, results + 1)]


def _check_outputs(args: argparse.Namespace, results: int) -> None:
    from fvgui.evaluation.report.markup import check_page
    from fvgui.evaluation.report.plots import format_of
    from fvgui.evaluation.report.tables import check_table_file, table_paths
    from fvgui.evaluation.run_file import check_run_destination, is_run_file
    from fvgui.evaluation.score_file import check_score_file

    check_destinations(*_outputs(args))
    runs = _run_paths(args.save, results) if args.save else []
    written = [*_outputs(args), *runs, *(table_paths(args.table) if args.table else ())]
    check_not_inputs(written, args.inputs, "the inputs")
    if args.scores:
        if results > 1 or (args.inputs[0].is_file() and not is_run_file(args.inputs[0])):
            raise FvguiError("--scores writes the pairs of one folder, under one model, protocol and method.")
        check_score_file(args.scores)
    if args.report:
        check_page(args.report)
    if args.plots:
        format_of(args.plots)
    for path in filter(None, (args.table, args.errors)):
        check_table_file(path)
    for path in runs:
        check_run_destination(path)


def _write(args: argparse.Namespace, comparison: "Comparison") -> None:
    from fvgui.evaluation.report.charts import charts_of
    from fvgui.evaluation.report.evaluation_page import write_report
    from fvgui.evaluation.report.plots import write_plots
    from fvgui.evaluation.report.tables import error_table, write_tables
    from fvgui.evaluation.run_file import save_run
    from fvgui.evaluation.score_file import write_scores

    results, written = comparison.results, []
    if args.save:
        written += _run_paths(args.save, len(results))
        for result, path in zip(results, written, strict=True):
            save_run(result, path)
    if args.scores:
        written += write_scores(results[0], args.scores)
    if args.report:
        write_report(comparison, args.report)
    if args.plots:
        written += write_plots(charts_of(results), args.plots)
    if args.table:
        written += write_tables(comparison, args.table)
    if args.errors:
        error_table(results).save(args.errors)
        tell(*(f"{each.name} does not name its pairs." for each in results if not each.table))
    tell(*(f"Wrote {path}" for path in written if path not in _outputs(args)))


def _print(comparison: "Comparison", *, as_json: bool) -> None:
    from fvgui.evaluation.report import summary
    from fvgui.evaluation.report.json_fields import difference_fields, json_fields
    from fvgui.evaluation.report.tables import DIFFERENCE_KEY, difference_table, result_table

    is_several = len(comparison.results) > 1
    for result in comparison.results:
        if as_json:
            differences = [
                difference_fields(each) for each in comparison.differences if each.second == result.name
            ]
            print_json(json_fields(result) | ({"differences": differences} if is_several else {}))
            tell(*summary.result_notes(result))
        else:
            heading = [("Result", result.name)] if is_several else []
            measuring.show_rows(heading + summary.setting_rows(result) + summary.result_rows(result))
            if is_several:
                show("")
    if is_several and not as_json:
        if len(comparison.differences) <= _DIFFERENCES_TOLD:
            show(*summary.difference_lines(comparison))
        else:
            _show_table(difference_table(comparison))
            show(DIFFERENCE_KEY)
        show("")
        _show_table(result_table(comparison))


def _show_table(table: "Table") -> None:
    print_rows(False, [dict(zip(table.header, row, strict=True)) for row in table.rows])


def _run_on_videos(args: argparse.Namespace) -> int:
    from fvgui.evaluation.attacks import measure_attacks
    from fvgui.evaluation.report.json_fields import attack_fields
    from fvgui.evaluation.report.summary import attack_rows

    model, *others = args.model or [None]
    if _outputs(args) or others or len(args.inputs) > 1:
        raise FvguiError(
            "A folder of videos is measured alone, and writes no file. Use --json to keep its result."
        )
    rates = measure_attacks(chosen_engine(args, model), args.inputs[0], measuring.terminal_progress())
    if args.json:
        print_json(attack_fields(rates))
    else:
        measuring.show_rows(attack_rows(rates))
    return Status.DONE
