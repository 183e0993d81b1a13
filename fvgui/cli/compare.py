"""The compare command. It must start fast, so it loads a vault only when it is given one."""

import argparse

from fvgui.cli.options import add_command, open_registry, user_path


def add_commands(commands: argparse._SubParsersAction) -> None:
    parser = add_command(commands, "compare", run_compare, "score two images; needs no vault", vault=False)
    parser.add_argument("reference", type=user_path, metavar="A")
    parser.add_argument("probe", type=user_path, metavar="B")
    parser.add_argument(
        "--vault",
        type=user_path,
        default=argparse.SUPPRESS,
        metavar="PATH",
        help="use this vault's model and calibration, not the shipped ones",
    )
    parser.add_argument("--figure", type=user_path, metavar="F", help="draw the match, as .png or .svg")
    parser.add_argument("--patches", type=user_path, metavar="F.csv", help="write the patch scores")


def run_compare(args: argparse.Namespace) -> int:
    from fvgui.capture.images import read_image
    from fvgui.cli.verdicts import print_verdict
    from fvgui.engine.pipeline import Engine
    from fvgui.workflow.compare import compare

    images = read_image(args.reference), read_image(args.probe)
    engine = open_registry(args).engine if getattr(args, "vault", None) else Engine()
    reference, probe = map(engine.extract, images)
    verdict = compare(engine, reference, probe)
    if args.figure or args.patches:
        from fvgui.cli.explain import write_explanation

        write_explanation(args, engine, reference, verdict)
    return print_verdict(args.json, verdict, {"reference": str(args.reference), "probe": str(args.probe)})
