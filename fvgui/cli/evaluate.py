"""`fvgui evaluate`: error rates on a labelled folder."""

import argparse

from fvgui.cli import measuring
from fvgui.cli.options import add_command, add_engine_options, check_destinations, chosen_engine, user_path
from fvgui.cli.output import Status, print_json
from fvgui.domain.errors import FvguiError
from fvgui.domain.template import TemplateKind
from fvgui.evaluation.options import DEFAULT_IMPOSTORS, FeatureKind, Gate, Options, Protocol


def add_commands(commands: argparse._SubParsersAction) -> None:
    parser = add_command(commands, "evaluate", run, "measure error rates on a folder of images", vault=False)
    parser.add_argument("folder", type=user_path, metavar="DIR")
    for name, default, summary in (
        ("--protocol", Protocol.PAIRS, "what is compared"),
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
    measuring.add_set_options(parser)
    add_engine_options(parser)


def run(args: argparse.Namespace) -> int:
    from fvgui.evaluation.attacks import videos_in
    from fvgui.evaluation.evaluate import evaluate
    from fvgui.evaluation.report.evaluation_page import write_report
    from fvgui.evaluation.report.json_fields import json_fields
    from fvgui.evaluation.report.markup import check_page
    from fvgui.evaluation.report.summary import result_rows, setting_rows
    from fvgui.evaluation.score_file import check_score_file, write_scores

    if videos_in(args.folder):
        return _run_on_videos(args)
    options = Options(
        protocol=Protocol(args.protocol),
        impostors=args.impostors,
        searches=args.searches,
        seed=args.seed,
        features=FeatureKind(args.features),
        template=TemplateKind(args.template),
        gate=Gate(args.gate),
        poor_sample=args.poor_sample,
        keep_all=args.keep_all,
    )
    check_destinations(args.scores, args.report)
    if args.scores:
        check_score_file(args.scores)
    if args.report:
        check_page(args.report)
    survey = measuring.announce_survey(args.folder, args.pattern)
    engine = chosen_engine(args)
    evaluation = evaluate(engine, survey, options, measuring.terminal_progress(), args.processes)
    measuring.tell_reasons("Unusable", evaluation.sides.unusable)
    measuring.tell_reasons("Not enrolled", evaluation.sides.refused)
    measuring.tell_misfiled(evaluation.misfiled)
    if args.scores:
        write_scores(evaluation, args.scores)
    if args.report:
        write_report(evaluation, args.report)
    if args.json:
        print_json(json_fields(evaluation))
    else:
        measuring.show_rows(setting_rows(evaluation) + result_rows(evaluation))
    return Status.DONE


def _run_on_videos(args: argparse.Namespace) -> int:
    from fvgui.evaluation.attacks import measure_attacks
    from fvgui.evaluation.report.json_fields import attack_fields
    from fvgui.evaluation.report.summary import attack_rows

    if args.scores or args.report:
        raise FvguiError("A folder of videos has neither scores nor a report. Use --json to keep its result.")
    rates = measure_attacks(chosen_engine(args), args.folder, measuring.terminal_progress())
    if args.json:
        print_json(attack_fields(rates))
    else:
        measuring.show_rows(attack_rows(rates))
    return Status.DONE
