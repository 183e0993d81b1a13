"""Reads the arguments. With no command, opens the window."""

import argparse
import sys
from collections.abc import Sequence
from types import ModuleType
from typing import NoReturn

from fvgui.cli.options import add_source_option, add_vault_options, chosen_source
from fvgui.cli.output import UsageError
from fvgui.ui.guide.languages import LANGUAGES, language_code


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UsageError(message, [*self.format_usage().splitlines(), f"{self.prog}: error: {message}"])


class _ShowVersion(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        from importlib.metadata import version

        print("fvgui", version("fvgui"))
        parser.exit()


def parse(argv: Sequence[str] | None) -> argparse.Namespace:
    """Reads the arguments. The result's `run` is the function that carries them out."""
    parser = _Parser(
        prog="fvgui",
        description="Enrol and verify people by the veins in a finger. With no command, opens the window.",
        epilog="Exit status: 0 accept or done, 1 reject, 2 error, 3 retry.",
    )
    parser.add_argument("--version", action=_ShowVersion, nargs=0, help="show the version and exit")
    add_source_option(parser)
    add_vault_options(parser)
    parser.add_argument(
        "--language",
        type=language_code,
        choices=LANGUAGES,
        help="the language of what participants and visitors read in the window",
    )
    parser.set_defaults(run=_open_window, source=None, vault=None, demo=False, json=False)
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", dest="command")
    words = sys.argv[1:] if argv is None else argv
    for module in _command_modules(words):
        module.add_commands(commands)
    if sys.platform == "win32":
        from fvgui.cli.windows import expand_wildcards

        actions = [action for each in commands.choices.values() for action in each._actions]
        with_value = {name for action in actions if action.nargs != 0 for name in action.option_strings}
        argv = expand_wildcards(words, with_value)
    args = parser.parse_args(argv)

    # These three may also stand before a command's name. None of them is ever ignored.
    given = [f"--{name}" for name in ("source", "vault", "demo") if getattr(args, name) not in (None, False)]
    if args.command:
        for name in given:
            if name not in commands.choices[args.command]._option_string_actions:
                parser.error(f"{args.command} does not take {name}")
        rivals = [name for name in given if name != "--source"]
        if getattr(args, "model", None):
            rivals.append("--model")
        if len(rivals) > 1:
            parser.error(f"{rivals[0]} cannot be given with {rivals[1]}")
    if args.command and args.language:
        parser.error(f"{args.command} does not take --language")
    if args.demo and args.source is not None:
        parser.error("--demo cannot be given with --source")
    return args


def _command_modules(words: Sequence[str]) -> list[ModuleType]:
    """In the order of the help. A script may run `compare` thousands of times, so it loads no other."""
    from fvgui.cli import compare

    if [*words[:1]] == ["compare"]:
        return [compare]
    from fvgui.cli import (
        calibrate,
        captures,
        devices,
        evaluate,
        extract,
        participants,
        people,
        recognise,
        study,
        train,
        transfer,
        vault,
        windows,
    )

    of_vault = [recognise, people, participants, captures, transfer, vault]
    return [compare, *of_vault, evaluate, extract, study, calibrate, train, devices, windows]


def _open_window(args: argparse.Namespace) -> int:
    # On Windows, ONNX Runtime fails to load once Qt has.
    import fvgui.engine.pipeline  # noqa: F401
    from fvgui.ui.system_libraries import check_window_can_open

    source = chosen_source(args)
    check_window_can_open()

    from fvgui.ui.application import run_window

    return run_window(args.vault, source, args.language)
