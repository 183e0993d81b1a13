"""`fvgui calibrate`: the thresholds of one vault or of a model, fitted to your own sensor."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from fvgui.baselines.settings import DEFAULT_PATCH_FAR
from fvgui.cli import measuring
from fvgui.cli.options import add_command, announce_new_vault, check_destinations, open_people, user_path
from fvgui.cli.output import Status, print_json, tell
from fvgui.domain.calibration import DEFAULT_FALSE_MATCH_RATE
from fvgui.domain.errors import FvguiError

if TYPE_CHECKING:
    from fvgui.engine.pipeline import Engine
    from fvgui.evaluation.calibrate import Fit
    from fvgui.people.people import People

_MAX_FALSE_MATCH_RATE = 0.01
_MIN_RATE = 1e-9


def add_commands(commands: argparse._SubParsersAction) -> None:
    parser = add_command(commands, "calibrate", run, "fit one vault's thresholds to your own sensor")
    action = parser.add_mutually_exclusive_group(required=True)
    action.add_argument("folder", type=user_path, nargs="?", metavar="DIR", help="labelled images to fit on")
    action.add_argument("--show", action="store_true", help="print the calibration in force")
    action.add_argument("--undo", action="store_true", help="return to the calibration before")
    parser.add_argument(
        "--fmr",
        type=lambda text: _rate(text, _MAX_FALSE_MATCH_RATE),
        default=DEFAULT_FALSE_MATCH_RATE,
        metavar="RATE",
        help="the false-match rate, as 0.01%% or 0.0001 (default: 0.001%%)",
    )
    parser.add_argument(
        "--patch-far",
        type=lambda text: _rate(text, 0.5),
        default=DEFAULT_PATCH_FAR,
        metavar="RATE",
        help="the share of impostor patches that vote under fixed-FAR fusion (default: 1%%)",
    )
    parser.add_argument(
        "--model", type=user_path, metavar="FILE", help="fit this ONNX model's own FILE.json, and no vault"
    )
    measuring.add_set_options(parser)


def _rate(text: str, highest: float) -> float:
    try:
        rate = float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is not a rate, such as 0.01% or 0.0001") from None
    if not _MIN_RATE <= rate <= highest:
        raise argparse.ArgumentTypeError(f"{text} is not between {_MIN_RATE:g} and {highest:.0%}")
    return rate


def run(args: argparse.Namespace) -> int:
    from fvgui.domain.wording import percent
    from fvgui.people.tuning import LAPSED

    fitting = args.fmr, args.patch_far, args.pattern, args.seed, args.processes, args.model
    if not args.folder and fitting != (DEFAULT_FALSE_MATCH_RATE, DEFAULT_PATCH_FAR, "", 0, None, None):
        raise FvguiError("--show and --undo fit nothing, so the options for fitting do not apply.")
    if args.model:
        return _run_for_model(args, args.model)
    people = open_people(args)
    if args.undo:
        people.tuning.undo_calibration()
    fields, rows = _fit_vault(args, people) if args.folder else ({}, [])
    calibration, own = people.engine.calibration, people.tuning.calibration()
    if people.tuning.has_lapsed():
        tell(LAPSED)
    if args.json:
        state = {
            "vault": str(people.path),
            "calibrated": own is not None,
            "note": own and own.note,
            "time": own and own.time.isoformat(),
        }
        rates = {
            "false_match_rate": calibration.false_match_rate,
            "supported_rate": calibration.supported_rate,
        }
        print_json({**state, "threshold": calibration.threshold, **rates, **fields})
    else:
        origin = f"{own.note}, {own.time.astimezone():%Y-%m-%d %H:%M}" if own else "the model's own"
        aim = f"{calibration.threshold:.3f}, aimed at an FMR of {percent(calibration.false_match_rate)}"
        undo = [("To undo", "fvgui calibrate --undo")] if own else []
        measuring.show_rows(
            [("Vault", str(people.path)), ("Calibration", origin), ("Threshold", aim), *rows, *undo]
        )
    return Status.DONE


def _run_for_model(args: argparse.Namespace, model: Path) -> int:
    from fvgui.engine.calibration import load_calibration, save_calibration
    from fvgui.engine.pipeline import SHIPPED_MODEL, Engine

    path = model.with_suffix(".json")
    if model == Path("shipped") or model.resolve() == SHIPPED_MODEL.resolve():
        raise FvguiError("The shipped model is calibrated for one vault at a time, so leave out --model.")
    check_destinations(path)
    if path.exists():
        load_calibration(path)  # Only a calibration may be replaced.
    engine = Engine(model, load_calibration(SHIPPED_MODEL.with_suffix(".json")))
    fit, _ = _fit(args, engine)
    save_calibration(fit.calibration, path)
    fields, rows = _changes(engine, fit)
    if args.json:
        print_json({"calibration": str(path), "threshold": fit.calibration.threshold, **fields})
    else:
        measuring.show_rows([("Wrote", str(path)), ("Threshold", f"{fit.calibration.threshold:.3f}"), *rows])
    return Status.DONE


def _fit_vault(args: argparse.Namespace, people: "People") -> tuple[dict[str, object], list[tuple[str, str]]]:
    engine = people.engine
    fit, note = _fit(args, engine)
    try:
        people.tuning.set_calibration(fit.calibration, note, engine)
    finally:
        announce_new_vault(people)
    return _changes(engine, fit)


def _fit(args: argparse.Namespace, engine: "Engine") -> tuple["Fit", str]:
    """Fits a calibration, and returns it with a note of what it was fitted on."""
    from fvgui.evaluation.calibrate import calibrate
    from fvgui.evaluation.report.summary import describe_survey

    survey, progress = measuring.announce_survey(args.folder, args.pattern), measuring.terminal_progress()
    fit = calibrate(engine, survey, args.fmr, args.patch_far, args.seed, progress, args.processes)
    measuring.tell_reasons("Unusable", fit.unusable)
    measuring.tell_reasons("Perhaps misfiled", fit.misfiled)
    return fit, f"fitted on {survey.folder.name} ({describe_survey(survey)})"


def _changes(engine: "Engine", fit: "Fit") -> tuple[dict[str, object], list[tuple[str, str]]]:
    """The rates before and after, on the images that it was fitted on."""
    from fvgui.domain.wording import percent

    before, after = engine.calibration.threshold, fit.calibration.threshold
    fields: dict[str, object] = {"threshold_before": before, "impostors": len(fit.scores.impostor)}
    rows = [("Threshold before", f"{before:.3f}"), ("Impostor pairs", f"{len(fit.scores.impostor):,}")]
    measures = {"fmr": fit.scores.fmr} | ({"fnmr": fit.scores.fnmr} if len(fit.scores.genuine) else {})
    for name, rate in measures.items():
        fields |= {name: float(rate(after)), f"{name}_before": float(rate(before))}
        rows.append(
            (f"{name.upper()} on this set", f"{percent(rate(after))} (before: {percent(rate(before))})")
        )
    return fields, rows
