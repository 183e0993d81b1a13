"""`fvgui study`: how each matching setting moves the error rates."""

import argparse
from dataclasses import asdict
from pathlib import Path

from fvgui.cli import measuring
from fvgui.cli.options import add_command, add_engine_options, check_destinations, chosen_engine, user_path
from fvgui.cli.output import Status, print_json, print_rows, show, tell
from fvgui.evaluation.sweeps import SWEEPS, Trial

_SWEEP_NAMES = [sweep.name for sweep in SWEEPS]


def add_commands(commands: argparse._SubParsersAction) -> None:
    parser = add_command(commands, "study", run, "sweep the matching settings and plot each", vault=False)
    parser.add_argument("folder", type=user_path, metavar="DIR")
    parser.add_argument(
        "--sweep", action="append", choices=_SWEEP_NAMES, help="only this one; may be repeated"
    )
    for name, default in (("genuine", 5000), ("impostors", 10_000)):
        parser.add_argument(
            f"--{name}",
            type=measuring.number_or_all,
            default=default,
            metavar="N",
            help=f"{name.removesuffix('s')} pairs in each trial, or 'all' (default: {default})",
        )
    parser.add_argument(
        "--report",
        type=user_path,
        metavar="F.html",
        help="where the plots go (default: a new fvgui-study.html)",
    )
    measuring.add_set_options(parser)
    add_engine_options(parser)


def run(args: argparse.Namespace) -> int:
    from fvgui.evaluation.report.markup import check_page
    from fvgui.evaluation.report.study_page import HEADER, sweep_rows, write_study_report
    from fvgui.evaluation.study import run_study

    report = args.report or _free_name()
    check_destinations(report)
    check_page(report)
    survey, engine = measuring.announce_survey(args.folder, args.pattern), chosen_engine(args, args.model)
    sweeps = tuple(sweep for sweep in SWEEPS if sweep.name in (args.sweep or _SWEEP_NAMES))
    progress = measuring.terminal_progress()
    study = run_study(
        engine, survey, sweeps, args.genuine, args.impostors, args.seed, progress, args.processes
    )
    measuring.tell_reasons("Unusable", study.unusable)
    for sweep in sweeps:
        if args.json:
            for label, trial in sweep.trials.items():
                fields = {"sweep": sweep.name, "value": label, "default": trial == Trial()}
                print_json(fields | asdict(study.outcomes[trial]))
        else:
            show("", sweep.title)
            print_rows(False, [dict(zip(HEADER, row, strict=True)) for row in sweep_rows(study, sweep)])
    write_study_report(study, report)
    tell(
        f"{study.genuine:,} genuine and {study.impostors:,} impostor pairs a trial. The plots are in {report}"
    )
    return Status.DONE


def _free_name() -> Path:
    """A file that the user did not name must not replace an earlier study."""
    path, number = Path("fvgui-study.html"), 1
    while path.exists():
        number += 1
        path = Path(f"fvgui-study-{number}.html")
    return path
