"""The compare command. It must start fast, so it loads a vault only when it is given one."""

import argparse

from fvgui.cli.options import (
    add_command,
    add_engine_options,
    check_destinations,
    check_not_inputs,
    chosen_engine,
    user_path,
)
from fvgui.cli.output import print_verdict, tell
from fvgui.domain.sample import Sample, Unusable
from fvgui.domain.verdict import Verdict


def add_commands(commands: argparse._SubParsersAction) -> None:
    parser = add_command(commands, "compare", run_compare, "score two images; needs no vault", vault=False)
    parser.add_argument("reference", type=user_path, metavar="A")
    parser.add_argument("probe", type=user_path, metavar="B")
    add_engine_options(parser)
    parser.add_argument("--figure", type=user_path, metavar="F", help="draw the match, as .pdf, .svg or .png")
    parser.add_argument("--patches", type=user_path, metavar="F.csv", help="write the patch scores")


def run_compare(args: argparse.Namespace) -> int:
    from fvgui.capture.images import read_image
    from fvgui.people.compare import compare

    images = read_image(args.reference), read_image(args.probe)
    engine = chosen_engine(args, args.model)
    reference, probe = map(engine.extract, images)
    verdict = compare(engine, reference, probe)
    if args.figure or args.patches:
        _explain(args, reference, verdict)
    return print_verdict(args.json, verdict, {"reference": str(args.reference), "probe": str(args.probe)})


def _explain(args: argparse.Namespace, reference: Sample | Unusable, verdict: Verdict) -> None:
    from fvgui.evaluation.inspection import Choice, inspect_verdict, write_patches

    check_destinations(args.figure, args.patches)
    check_not_inputs((args.figure, args.patches), (args.reference, args.probe), "the two images")
    if verdict.match is None or isinstance(reference, Unusable):
        tell("Nothing was compared, so nothing was written.")
        return
    if args.figure:
        from fvgui.evaluation.report.figure import write_figure
        from fvgui.evaluation.report.stages import draw

        names = Choice.of_file(args.reference).name, Choice.of_file(args.probe).name
        write_figure(draw(inspect_verdict(verdict, *names, reference)), args.figure)
    if args.patches:
        write_patches(verdict.match, args.patches)
