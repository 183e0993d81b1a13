"""The compare command. It must start fast, so it loads a vault only when it is given one."""

import argparse

from fvgui.cli.options import add_command, add_engine_options, chosen_engine, user_path


def add_commands(commands: argparse._SubParsersAction) -> None:
    parser = add_command(commands, "compare", run_compare, "score two images; needs no vault", vault=False)
    parser.add_argument("reference", type=user_path, metavar="A")
    parser.add_argument("probe", type=user_path, metavar="B")
    add_engine_options(parser)
    parser.add_argument("--figure", type=user_path, metavar="F", help="draw the match, as .png or .svg")
    parser.add_argument("--patches", type=user_path, metavar="F.csv", help="write the patch scores")


def run_compare(args: argparse.Namespace) -> int:
    from fvgui.capture.images import read_image
    from fvgui.cli.verdicts import print_verdict
    from fvgui.workflow.compare import compare

    images = read_image(args.reference), read_image(args.probe)
    engine = chosen_engine(args)
    reference, probe = map(engine.extract, images)
    verdict = compare(engine, reference, probe)
    if args.figure or args.patches:
        from fvgui.cli.explain import write_explanation

        write_explanation(args, engine, reference, verdict)
    return print_verdict(args.json, verdict, {"reference": str(args.reference), "probe": str(args.probe)})
