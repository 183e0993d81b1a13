"""`fvgui evaluate`: error rates of folders, score files and saved runs, side by side."""

import argparse
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import groupby, product
from pathlib import Path
from typing import TYPE_CHECKING

from fvgui.baselines.settings import NAMES
from fvgui.cli import measuring, result_files
from fvgui.cli.options import add_command, add_engine_options, chosen_engine, user_path
from fvgui.cli.output import Status, print_json, report_error, show, tell
from fvgui.cli.settings import add_setting_options, chosen_settings
from fvgui.domain.errors import FvguiError
from fvgui.domain.template import TemplateKind
from fvgui.evaluation.options import (
    DEFAULT_IMPOSTORS,
    ENROLLING,
    EVERY,
    FUSING,
    LISTS,
    PROTOCOLS,
    SAMPLING,
    SHIPPED,
    Gate,
    Options,
    Protocol,
    Variant,
    method_name,
)

if TYPE_CHECKING:
    from fvgui.evaluation.comparison import Comparison
    from fvgui.evaluation.result import Evaluation, Result

_DIFFERENCES_TOLD = 3
"""More than these are shown as a table."""


@dataclass(frozen=True)
class _Job:
    """The work that gives some results, each of which may fail alone."""

    run: Callable[[], Iterable["Result | FvguiError"]]
    names: Sequence[str]
    """One for each result. It is empty where the result keeps its own."""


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
    measuring.add_train_option(parser, "(default: the training list of --lists)")
    add_setting_options(parser, NAMES)
    for name, default, summary in (
        ("--template", TemplateKind.WEIGHTED, "how samples become a template"),
        ("--gate", Gate.REAL, "learn behind the product's gate, or from the true labels"),
    ):
        choices = [choice.value for choice in type(default)]
        summary += f"; may be repeated (default: {default})"
        parser.add_argument(name, action="append", choices=choices, help=summary)
    parser.add_argument(
        "--impostors",
        type=measuring.number_or_all,
        default=DEFAULT_IMPOSTORS,
        metavar="N",
        help="impostor pairs, or 'all' (default: %(default)s)",
    )
    parser.add_argument(
        "--genuine",
        type=measuring.number_or_all,
        default=EVERY,
        metavar="N",
        help="genuine pairs (default: all)",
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
    parser.add_argument("--name", action="append", help="a result's name; give one for each, in their order")
    result_files.add_options(parser, *result_files.OPTIONS)
    measuring.add_set_options(parser)
    add_engine_options(parser, several=True)


def run(args: argparse.Namespace) -> int:
    from fvgui.evaluation.attacks import videos_in
    from fvgui.evaluation.comparison import check_result_count, side_by_side
    from fvgui.evaluation.run_file import is_run_file

    if any(path.is_dir() and videos_in(path) for path in args.inputs):
        return _run_on_videos(args)
    jobs = list(_jobs(args))
    names = [name for job in jobs for name in job.names]
    check_result_count(len(names))
    if args.name and len(args.name) != len(names):
        raise FvguiError(f"Give --name once for each result. There are {len(names)}.")
    if args.scores and any(path.is_file() and not is_run_file(path) for path in args.inputs):
        raise FvguiError("--scores writes the pairs of one folder or more, and an input is a score file.")
    result_files.check(args, len(names), args.inputs)
    results = []
    for name, found in zip(args.name or names, (each for job in jobs for each in job.run()), strict=True):
        if isinstance(found, FvguiError):
            report_error(args.json, found)  # The others may have taken minutes.
        else:
            results.append(replace(found, name=name or found.name))
    if results:
        comparison = side_by_side(results, args.seed)
        result_files.write_each(args, comparison.results)
        result_files.write_together(args, comparison)
        _print(comparison, as_json=args.json)
    return Status.DONE if len(results) == len(names) else Status.ERROR


def _jobs(args: argparse.Namespace) -> Iterator[_Job]:
    """Makes a job for each file, and for each folder under each model.

    Whatever can fail quickly fails here, before any job runs.
    """
    from fvgui.datasets.short_names import short_names
    from fvgui.evaluation.run_file import is_run_file, open_run
    from fvgui.evaluation.score_file import check_score_headings, read_scores

    for path, name in zip(args.inputs, short_names(args.inputs), strict=True):
        if not path.is_file():
            yield from _folder_jobs(args, path, name)
        elif is_run_file(path):
            yield _Job(partial(_attempted, partial(open_run, path)), [""])
        else:
            check_score_headings(path)
            read = partial(read_scores, path, args.seed, measuring.terminal_progress())
            yield _Job(partial(_attempted, read), [name])


def _attempted(read: Callable[[], "Result"]) -> list["Result | FvguiError"]:
    try:
        return [read()]
    except FvguiError as error:
        return [error]


def _folder_jobs(args: argparse.Namespace, folder: Path, name: str) -> Iterator[_Job]:
    from fvgui.datasets.lists import survey_training_list
    from fvgui.datasets.short_names import short_names
    from fvgui.evaluation.evaluate import evaluate_each
    from fvgui.evaluation.methods import check_any_can_fit, variants_of

    protocols = list(dict.fromkeys([*(args.protocol or ()), *([LISTS] if args.lists else ())] or ["pairs"]))
    models = list(dict.fromkeys(args.model or [None]))
    survey_of = cache(partial(measuring.announce_survey, folder, args.pattern))
    given_training = args.train and measuring.announce_training(args.train, args.pattern)
    for model, model_name in zip(models, short_names([m or Path("shipped") for m in models]), strict=True):
        engine = chosen_engine(args, model)
        variants = variants_of(list(dict.fromkeys(args.features or [SHIPPED])), chosen_settings(args), engine)
        if given_training:
            check_any_can_fit(variants, engine)
        start = [name, model_name] if len(models) > 1 else [name]
        for has_lists, group in groupby(protocols, lambda protocol: protocol == LISTS):
            choices = [each for protocol in group for each in _choices(args, protocol, protocols, variants)]
            survey = survey_of(lists=args.lists if has_lists else None)
            training = given_training or (survey_training_list(folder, args.lists) if has_lists else None)
            progress = measuring.terminal_progress()
            job = partial(evaluate_each, engine, survey, choices, progress, args.processes, training)
            names = [", ".join([*start, *_name_words(args, each, protocols)]) for each in choices]
            yield _Job(partial(_with_findings_told, job), names)


def _choices(
    args: argparse.Namespace, protocol: str, protocols: Sequence[str], variants: Sequence[Variant]
) -> list[Options]:
    """One protocol's evaluations. An option goes to the protocols that have it, and one must."""

    def applies(among: Sequence[str]) -> bool:
        return protocol in among or not set(among) & set(protocols)

    usual, found = Options(protocol, seed=args.seed), []
    if applies(SAMPLING):
        usual = replace(usual, impostors=args.impostors, genuine=args.genuine, searches=args.searches)
    if applies(ENROLLING):
        usual = replace(usual, poor_sample=args.poor_sample, keep_all=args.keep_all)
    templates = args.template if args.template and applies(ENROLLING) else [usual.template]
    gates = args.gate if args.gate and applies([Protocol.IMPROVEMENT]) else [usual.gate]
    for variant, template, gate in product(variants, map(TemplateKind, templates), map(Gate, gates)):
        settings = variant.settings if applies(FUSING) else replace(variant.settings, alpha=None)
        found.append(
            replace(usual, features=variant.features, settings=settings, template=template, gate=gate)
        )
    return list(dict.fromkeys(found))


def _name_words(args: argparse.Namespace, options: Options, protocols: Sequence[str]) -> list[str]:
    """What tells a result from the others of its folder."""
    words = [options.protocol] if len(protocols) > 1 else []
    if set(args.features or [SHIPPED]) != {SHIPPED}:
        words.append(method_name(options.features))
    if len(set(args.template or ())) > 1 and options.protocol in ENROLLING:
        words.append(options.template)
    if len(set(args.gate or ())) > 1 and options.protocol == Protocol.IMPROVEMENT:
        words.append(f"gate {options.gate}")
    return words + options.settings.words


def _with_findings_told(
    job: Callable[[], Iterable["Evaluation | FvguiError"]],
) -> Iterator["Result | FvguiError"]:
    from fvgui.evaluation.report.summary import named_files

    told = []
    for found in job():
        for finding in () if isinstance(found, FvguiError) else named_files(found).items():
            if finding not in told:
                measuring.tell_reasons(*finding)
                told.append(finding)
        yield found


def _print(comparison: "Comparison", *, as_json: bool) -> None:
    from fvgui.evaluation.report import summary
    from fvgui.evaluation.report.measures import json_fields, result_rows, setting_rows
    from fvgui.evaluation.report.tables import DIFFERENCE_KEY, difference_table, result_table

    is_several = len(comparison.results) > 1
    for result in comparison.results:
        if as_json:
            differences = [each.fields for each in comparison.differences if each.second == result.name]
            print_json(json_fields(result) | ({"differences": differences} if is_several else {}))
            tell(*summary.result_notes(result))
        else:
            heading = [("Result", result.name)] if is_several else []
            measuring.show_rows(heading + setting_rows(result) + result_rows(result))
            if is_several:
                show("")
    if is_several and not as_json:
        if len(comparison.differences) <= _DIFFERENCES_TOLD:
            show(*summary.difference_lines(comparison))
        else:
            measuring.show_table(difference_table(comparison))
            show(DIFFERENCE_KEY)
        show("")
        measuring.show_table(result_table(comparison))


def _run_on_videos(args: argparse.Namespace) -> int:
    from fvgui.evaluation.attacks import measure_attacks
    from fvgui.evaluation.report.measures import fields_of, rows_of, video_measures

    model, *others = args.model or [None]
    if result_files.named(args) or others or len(args.inputs) > 1:
        raise FvguiError(
            "A folder of videos is measured alone, and writes no file. Use --json to keep its result."
        )
    rates = measure_attacks(chosen_engine(args, model), args.inputs[0], measuring.terminal_progress())
    if args.json:
        print_json(fields_of(video_measures(rates)))
    else:
        measuring.show_rows(rows_of(video_measures(rates)))
    return Status.DONE
