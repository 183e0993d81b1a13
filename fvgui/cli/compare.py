"""The compare command. It must start fast, so it loads a vault only when it is given one."""

import argparse
from typing import TYPE_CHECKING

from fvgui.baselines.settings import OF_MATCHING, plain
from fvgui.cli.options import (
    add_command,
    add_engine_options,
    check_destinations,
    check_not_inputs,
    chosen_engine,
    user_path,
)
from fvgui.cli.output import print_json, print_verdict, show, tell, verdict_fields, verdict_status
from fvgui.cli.settings import add_setting_options, chosen_settings
from fvgui.domain.errors import FvguiError
from fvgui.domain.sample import Sample, Unusable
from fvgui.domain.verdict import Verdict

if TYPE_CHECKING:
    from fvgui.engine.pipeline import Engine
    from fvgui.evaluation.inspection import Inspection


def add_commands(commands: argparse._SubParsersAction) -> None:
    parser = add_command(commands, "compare", run_compare, "score two images; needs no vault", vault=False)
    parser.add_argument("reference", type=user_path, metavar="A")
    parser.add_argument("probe", type=user_path, metavar="B")
    add_engine_options(parser)
    summary = "also score by this method, as in `evaluate`; may be repeated"
    parser.add_argument("--features", action="append", metavar="NAME", help=summary)
    add_setting_options(parser, OF_MATCHING)
    parser.add_argument("--figure", type=user_path, metavar="F", help="draw the match, as .pdf, .svg or .png")
    parser.add_argument("--patches", type=user_path, metavar="F.csv", help="write the patch scores")


def run_compare(args: argparse.Namespace) -> int:
    from fvgui.capture.images import read_image
    from fvgui.people.compare import compare

    images = read_image(args.reference), read_image(args.probe)
    engine = chosen_engine(args, args.model)
    reference, probe = map(engine.extract, images)
    verdict = compare(engine, reference, probe)
    files = {"reference": str(args.reference), "probe": str(args.probe)}
    is_varied = args.features or chosen_settings(args)[0].given
    inspections = (
        _explain(args, engine, reference, verdict) if is_varied or args.figure or args.patches else []
    )
    if not (is_varied and inspections):
        return print_verdict(args.json, verdict, files)
    # The decision is always the product's: no threshold was set for another method or other settings.
    if not args.json:
        print_verdict(False, verdict, files)
    for each in inspections:
        name = ", ".join(each.variant.words) or each.method
        if args.json:
            settings = {key: plain(value) for key, value in each.variant.settings.given.items()}
            trial = {"name": name, "features": each.method, **settings}
            print_json(verdict_fields(each.as_verdict(verdict)) | files | trial)
        else:
            show(f"{name}: score {each.match.score:.3f}" + (", with no threshold" if each.is_trial else ""))
    return verdict_status(verdict)


def _explain(
    args: argparse.Namespace, engine: "Engine", reference: Sample | Unusable, verdict: Verdict
) -> list["Inspection"]:
    """Matches the pair by each method and setting, and writes the files."""
    from fvgui.evaluation.inspection import Choice, inspect_verdict, write_patches
    from fvgui.evaluation.methods import variants_of
    from fvgui.evaluation.options import SHIPPED

    variants = variants_of(args.features or [SHIPPED], chosen_settings(args), engine)
    if len(variants) > 1 and (args.figure or args.patches):
        raise FvguiError("--figure and --patches show one method, with one value of each setting.")
    check_destinations(args.figure, args.patches)
    check_not_inputs((args.figure, args.patches), (args.reference, args.probe), "the two images")
    if verdict.match is None or isinstance(reference, Unusable):
        if args.figure or args.patches:
            tell("Nothing was compared, so nothing was written.")
        return []
    names = Choice.of_file(args.reference).name, Choice.of_file(args.probe).name
    inspections = [inspect_verdict(verdict, *names, reference).varied(engine, each) for each in variants]
    if args.figure:
        from fvgui.evaluation.report.figure import write_figure
        from fvgui.evaluation.report.stages import draw

        write_figure(draw(inspections[0]), args.figure)
    if args.patches:
        write_patches(inspections[0].match, args.patches)
    return inspections
