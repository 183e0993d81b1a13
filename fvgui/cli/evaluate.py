"""`fvgui evaluate`: error rates of folders and score files, side by side."""

import argparse
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import count, product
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
from fvgui.cli.output import Status, print_json, print_rows, report_error, show, tell
from fvgui.domain.errors import FvguiError
from fvgui.domain.template import TemplateKind
from fvgui.evaluation.options import DEFAULT_IMPOSTORS, FeatureKind, Gate, Options, Protocol

if TYPE_CHECKING:
    from fvgui.evaluation.comparison import Comparison
    from fvgui.evaluation.result import Evaluation, Result


def add_commands(commands: argparse._SubParsersAction) -> None:
    summary = "measure error rates on folders of images and on score files"
    parser = add_command(commands, "evaluate", run, summary, vault=False)
    parser.add_argument("inputs", type=user_path, nargs="+", metavar="INPUT", help="a folder or a score file")
    parser.add_argument(
        "--protocol",
        action="append",
        choices=[protocol.value for protocol in Protocol],
        help="what is compared; may be repeated (default: pairs)",
    )
    for name, default, summary in (
        ("--features", FeatureKind.DESCRIPTORS, "what is matched"),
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
    measuring.add_set_options(parser)
    add_engine_options(parser, several=True)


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
            report_error(error)  # The others may have taken minutes.
    if results:
        comparison = side_by_side(results, args.seed)
        _write(args, comparison)
        _print(comparison, as_json=args.json)
    return Status.DONE if len(results) == len(jobs) else Status.ERROR


def _jobs(args: argparse.Namespace) -> list[Callable[[], "Result"]]:
    """Each folder under each model and protocol, and each score file. What can fail quickly does so here."""
    from fvgui.evaluation.comparison import check_result_count
    from fvgui.evaluation.evaluate import evaluate
    from fvgui.evaluation.report.summary import named_files
    from fvgui.evaluation.score_file import check_score_headings, read_scores

    protocols, models = (
        list(dict.fromkeys(each)) for each in (args.protocol or ["pairs"], args.model or [None])
    )
    options = {protocol: _options(args, Protocol(protocol), protocols) for protocol in protocols}
    engine_of, progress = cache(partial(chosen_engine, args)), measuring.terminal_progress()

    def measure(job: Callable[[], "Evaluation"], name: str) -> "Result":
        evaluation = job()
        for heading, reasons in named_files(evaluation).items():
            measuring.tell_reasons(heading, reasons)
        return replace(evaluation, name=name)

    def read(path: Path, name: str) -> "Result":
        return replace(read_scores(path, args.seed, progress), name=name)

    jobs: list[Callable[[], Result]] = []
    for path, name in zip(args.inputs, _names(args.inputs), strict=True):
        if path.is_file():
            check_score_headings(path)
            jobs.append(partial(read, path, name))
            continue
        survey = measuring.announce_survey(path, args.pattern)
        for (model, model_name), protocol in product(zip(models, _names(models), strict=True), protocols):
            job = partial(evaluate, engine_of(model), survey, options[protocol], progress, args.processes)
            words = [name, *[model_name] * (len(models) > 1), *[protocol] * (len(protocols) > 1)]
            jobs.append(partial(measure, job, ", ".join(words)))
    check_result_count(len(jobs))
    return jobs


def _options(args: argparse.Namespace, protocol: Protocol, protocols: list[str]) -> Options:
    """An option goes to those protocols that have it. One that none of them has is refused."""
    options = Options(protocol, args.impostors, args.searches, args.seed, FeatureKind(args.features))
    if protocol != Protocol.PAIRS or len(protocols) == 1:
        options = replace(
            options,
            template=TemplateKind(args.template),
            poor_sample=args.poor_sample,
            keep_all=args.keep_all,
        )
    if protocol == Protocol.IMPROVEMENT or Protocol.IMPROVEMENT not in protocols:
        options = replace(options, gate=Gate(args.gate))
    return options


def _names(paths: Sequence[Path | None]) -> list[str]:
    """As much of each path's end as tells it from the others."""
    parts = [(path.resolve() if path and path.name in ("", "..") else path or Path()).parts for path in paths]
    depth = next(d for d in count(1) if len({each[-d:] for each in parts}) == len(set(parts)))
    return ["/".join(each[-depth:]) for each in parts]


def _check_outputs(args: argparse.Namespace, results: int) -> None:
    from fvgui.evaluation.report.markup import check_page
    from fvgui.evaluation.report.plots import format_of
    from fvgui.evaluation.score_file import check_score_file

    check_destinations(args.scores, args.report, args.plots)
    check_not_inputs((args.scores, args.report), args.inputs, "the inputs")
    if args.scores:
        if results > 1 or args.inputs[0].is_file():
            raise FvguiError("--scores writes the pairs of one folder, under one model and protocol.")
        check_score_file(args.scores)
    if args.report:
        check_page(args.report)
    if args.plots:
        format_of(args.plots)


def _write(args: argparse.Namespace, comparison: "Comparison") -> None:
    from fvgui.evaluation.report.charts import charts_of
    from fvgui.evaluation.report.evaluation_page import write_report
    from fvgui.evaluation.report.plots import write_plots
    from fvgui.evaluation.score_file import write_scores

    if args.scores:
        write_scores(comparison.results[0], args.scores)
    if args.report:
        write_report(comparison, args.report)
    if args.plots:
        tell(*(f"Wrote {path}" for path in write_plots(charts_of(comparison.results), args.plots)))


def _print(comparison: "Comparison", *, as_json: bool) -> None:
    from fvgui.evaluation.report import summary
    from fvgui.evaluation.report.json_fields import difference_fields, json_fields

    is_several = len(comparison.results) > 1
    for result in comparison.results:
        if as_json:
            differences = [
                difference_fields(each) for each in comparison.differences if each.second == result.name
            ]
            print_json(json_fields(result) | ({"differences": differences} if is_several else {}))
            tell(*summary.score_file_notes(result))
        else:
            heading = [("Result", result.name)] * is_several
            measuring.show_rows(heading + summary.setting_rows(result) + summary.result_rows(result))
            show(*[""] * is_several)
    if is_several and not as_json:
        header, *rows = summary.comparison_table(comparison)
        print_rows(False, [dict(zip(header, row, strict=True)) for row in rows])
        show("", *summary.difference_lines(comparison))


def _run_on_videos(args: argparse.Namespace) -> int:
    from fvgui.evaluation.attacks import measure_attacks
    from fvgui.evaluation.report.json_fields import attack_fields
    from fvgui.evaluation.report.summary import attack_rows

    model, *others = args.model or [None]
    if args.scores or args.report or args.plots or others or len(args.inputs) > 1:
        raise FvguiError(
            "A folder of videos is measured alone, and writes no file. Use --json to keep its result."
        )
    rates = measure_attacks(chosen_engine(args, model), args.inputs[0], measuring.terminal_progress())
    if args.json:
        print_json(attack_fields(rates))
    else:
        measuring.show_rows(attack_rows(rates))
    return Status.DONE
