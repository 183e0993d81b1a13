"""`fvgui train`: fine-tunes the model on the user's own images."""

import argparse
from importlib.util import find_spec
from pathlib import Path

from fvgui.cli import measuring
from fvgui.cli.options import add_command, add_engine_options, check_destinations, chosen_engine, user_path
from fvgui.cli.output import Status, print_result
from fvgui.domain.errors import FvguiError

_STEPS = 600


def add_commands(commands: argparse._SubParsersAction) -> None:
    parser = add_command(
        commands, "train", _train, "fine-tune the model on your labelled images", vault=False
    )
    parser.add_argument("folder", type=user_path, metavar="DIR", help="in a layout that `evaluate` reads")
    parser.add_argument("--output", type=user_path, required=True, metavar="FILE.onnx", help="the new model")
    parser.add_argument(
        "--steps", type=measuring.whole_number, default=_STEPS, metavar="N", help=f"default {_STEPS}"
    )
    measuring.add_set_options(parser)
    add_engine_options(parser)


def _train(args: argparse.Namespace) -> int:
    if not (find_spec("torch") and find_spec("onnx")):
        raise FvguiError("Training needs PyTorch. In fvgui's source folder, run: pip install '.[train]'")
    _check_request(args.output, args.steps)
    from fvgui.domain.wording import percent
    from fvgui.training.fine_tune import fine_tune

    engine = chosen_engine(args, args.model)
    survey = measuring.announce_survey(args.folder, args.pattern)
    outcome = fine_tune(
        engine, survey, args.output, args.steps, args.seed, measuring.terminal_progress(), args.processes
    )

    fields: dict[str, object] = {
        "model": str(args.output),
        "trained_fingers": outcome.trained_fingers,
        "tested_fingers": outcome.tested_fingers,
    }
    lines = [
        f"Trained on {outcome.trained_fingers} fingers, tested on {outcome.tested_fingers} of other people."
    ]
    for name, suffix, scores, threshold in (
        ("Before", "_before", outcome.before, engine.calibration.threshold),
        ("After", "", outcome.after, outcome.calibration.threshold),
    ):
        rates = {
            "eer": scores.eer(),
            "fmr": float(scores.fmr(threshold)),
            "fnmr": float(scores.fnmr(threshold)),
        }
        fields |= {key + suffix: value for key, value in (rates | {"threshold": threshold}).items()}
        figures = ", ".join(f"{key.upper()} {percent(value)}" for key, value in rates.items())
        lines.append(f"{name}: {figures}, at a threshold of {threshold:.3f}")
    lines.append(f"Wrote {args.output}, and its calibration beside it. `fvgui model` switches a vault to it.")
    print_result(args.json, fields, *lines)
    return Status.DONE


def _check_request(output: Path, steps: int) -> None:
    if steps < 1:
        raise FvguiError("Training takes at least one step.")
    if output.suffix.lower() != ".onnx":
        raise FvguiError(f"The model's name must end in .onnx, which {output} does not.")
    check_destinations(output)
    for path in (output, output.with_suffix(".json")):
        if path.exists():
            raise FvguiError(f"{path} exists already. Choose another name.")
