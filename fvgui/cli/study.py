"""`fvgui study`: how each matching setting moves the error rates."""

import argparse
from pathlib import Path

from fvgui.baselines.settings import NAMES
from fvgui.cli import measuring, result_files
from fvgui.cli.options import add_command, add_engine_options, chosen_engine, user_path
from fvgui.cli.output import Status, print_json, show, tell
from fvgui.cli.settings import add_setting_options, chosen_settings
from fvgui.domain.errors import FvguiError
from fvgui.evaluation.options import SHIPPED, Options
from fvgui.evaluation.sweeps import SWEEPS

_SWEEP_NAMES = [sweep.name for sweep in SWEEPS]


def add_commands(commands: argparse._SubParsersAction) -> None:
    parser = add_command(commands, "study", run, "run the patch paper's experiments", vault=False)
    parser.add_argument("folder", type=user_path, metavar="DIR")
    parser.add_argument(
        "--sweep", action="append", choices=_SWEEP_NAMES, help="only this one; may be repeated"
    )
    measuring.add_method_option(parser, "the method (default: descriptors)")
    measuring.add_train_option(parser, "(default: half of the people in DIR)")
    add_setting_options(parser, [name for name in NAMES if name != "alpha"], "where no sweep changes them")
    for name, default in (("genuine", 5000), ("impostors", 10_000)):
        parser.add_argument(
            f"--{name}",
            type=measuring.number_or_all,
            default=default,
            metavar="N",
            help=f"{name.removesuffix('s')} pairs in each trial, or 'all' (default: {default})",
        )
    result_files.add_options(parser, "report", "table", "scores", "save")
    measuring.add_set_options(parser)
    add_engine_options(parser)


def run(args: argparse.Namespace) -> int:
    from fvgui.evaluation.report.measures import json_fields, measures_of
    from fvgui.evaluation.report.study_page import KEYS, by_sweep, sweep_table, write_study_report
    from fvgui.evaluation.report.summary import describe
    from fvgui.evaluation.report.tables import STRICT_FNMR, figure_table
    from fvgui.evaluation.study import run_study

    settings, methods = chosen_settings(args), args.features or [SHIPPED]
    if len(settings) * len(methods) > 1:
        raise FvguiError("A study takes one method, and one value of each setting. `evaluate` repeats them.")
    args.report = args.report or _free_name()
    sweeps = [sweep for sweep in SWEEPS if sweep.name in (args.sweep or _SWEEP_NAMES)]
    result_files.check(args, sum(len(sweep.values) for sweep in sweeps), [args.folder])
    survey = measuring.announce_survey(args.folder, args.pattern)
    training = args.train and measuring.announce_training(args.train, args.pattern)
    options = Options(
        impostors=args.impostors,
        genuine=args.genuine,
        seed=args.seed,
        features=methods[0],
        settings=settings[0],
    )
    engine, progress = chosen_engine(args, args.model), measuring.terminal_progress()
    trials = run_study(engine, survey, sweeps, options, progress, args.processes, training)
    results = [trial.evaluation for trial in trials]
    measuring.tell_reasons("Unusable", results[0].intake.unusable)
    for sweep, own in by_sweep(trials):
        if args.json:
            for trial in own:
                fields = {"sweep": sweep.name, "value": trial.value, "default": trial.is_default}
                fields |= {"paper": sweep.finding, "fnmr": measures_of(trial.evaluation)[STRICT_FNMR].value}
                print_json(json_fields(trial.evaluation) | fields)
        else:
            show("", f"{sweep.title}. The paper: {sweep.finding}")
            measuring.show_table(sweep_table(own))
    write_study_report(trials, args.report)
    if args.table:
        figure_table(results, KEYS).save(args.table)
    result_files.write_each(args, results)
    trained = max(result.trained_fingers for result in results)
    training_words = f" Trained on {trained:,} fingers of other people." if trained else ""
    tell(f"Tested on {describe(results[0])}.{training_words} The plots are in {args.report}")
    return Status.DONE


def _free_name() -> Path:
    """A file that the user did not name must not replace an earlier study."""
    path, number = Path("fvgui-study.html"), 1
    while path.exists():
        number += 1
        path = Path(f"fvgui-study-{number}.html")
    return path
