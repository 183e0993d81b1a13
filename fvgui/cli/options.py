"""What the commands' parsers have in common."""

import argparse
import os
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from fvgui.cli.output import tell
from fvgui.domain.errors import FvguiError

if TYPE_CHECKING:
    from fvgui.engine.pipeline import Engine
    from fvgui.workflow.people.registry import Registry


def user_path(text: str) -> Path:
    if not text:
        raise argparse.ArgumentTypeError("the path is empty")
    return Path(text).expanduser() if text.startswith("~/") else Path(text)


def add_command(
    commands: argparse._SubParsersAction,
    name: str,
    run: Callable[[argparse.Namespace], int],
    summary: str,
    *,
    vault: bool = True,
) -> argparse.ArgumentParser:
    """A command with `--json` and, unless it has no use for one, `--vault`."""
    parser = commands.add_parser(name, help=summary, description=summary[0].upper() + summary[1:] + ".")
    parser.set_defaults(run=run)
    parser.add_argument("--json", action="store_true", help="print one JSON object per line")
    if vault:
        # Suppressed, so that it does not overwrite a --vault given before the command's name.
        add_vault_option(parser, default=argparse.SUPPRESS)
    return parser


def add_vault_option(parser: argparse.ArgumentParser, default: str | None = None) -> None:
    parser.add_argument(
        "--vault",
        type=user_path,
        default=default,
        metavar="PATH",
        help="the vault's folder (default: in your data folder)",
    )


def add_engine_options(parser: argparse.ArgumentParser) -> None:
    """For the commands that need no vault."""
    group = parser.add_mutually_exclusive_group()
    group.add_argument("--model", type=user_path, metavar="FILE", help="use this ONNX model")
    group.add_argument(
        "--vault",
        type=user_path,
        default=argparse.SUPPRESS,
        metavar="PATH",
        help="use this vault's model and calibration; the vault is not changed",
    )


def chosen_engine(args: argparse.Namespace) -> "Engine":
    from fvgui.engine.pipeline import Engine

    if args.model or not args.vault:
        return Engine(args.model)
    registry = open_registry(args)
    if not registry.exists:
        tell(f"There is no vault in {registry.path} yet, so the shipped model and threshold are used.")
    return registry.engine


def check_destinations(*paths: Path | None) -> None:
    """Before the work, so that a slip in a name does not cost minutes."""
    given = [path for path in paths if path]
    for path in given:
        if not path.parent.is_dir():
            raise FvguiError(f"Cannot write {path}: its folder does not exist.")
        if path.exists() and not path.is_file():
            raise FvguiError(f"Cannot write {path}: it is a folder or a device, not a file.")
        if not os.access(path.parent, os.W_OK):
            raise FvguiError(f"Cannot write {path}: its folder is read-only.")
    if len({path.resolve() for path in given}) < len(given):
        raise FvguiError(f"Two outputs cannot both be written to {given[0]}.")


def add_person_options(parser: argparse.ArgumentParser, *, needs_finger: bool) -> None:
    parser.add_argument("--person", required=True, metavar="NAME")
    parser.add_argument("--finger", required=needs_finger, help="left-index, right-middle and so on")


def open_registry(args: argparse.Namespace) -> "Registry":
    from fvgui.workflow.people.registry import Registry

    return Registry(args.vault)


def announce_new_vault(registry: "Registry") -> None:
    """To be called after any step that may have created the vault."""
    if code := registry.take_new_recovery_code():
        tell(
            f"Created a vault in {registry.path}\nRecovery code: {code}\n"
            "Keep it safe, apart from the vault: nothing else opens the vault on another machine.\n"
            "`fvgui recovery` shows it again."
        )
