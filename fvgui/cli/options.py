"""What the commands' parsers have in common."""

import argparse
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from fvgui.cli.output import tell

if TYPE_CHECKING:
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


def add_person_options(parser: argparse.ArgumentParser, *, needs_finger: bool) -> None:
    parser.add_argument("--person", required=True, metavar="NAME")
    parser.add_argument("--finger", required=needs_finger, help="left-index, right-middle and so on")


def open_registry(args: argparse.Namespace) -> "Registry":
    from fvgui.workflow.people.registry import Registry

    return Registry(getattr(args, "vault", None))


def announce_new_vault(registry: "Registry") -> None:
    """To be called after any step that may have created the vault."""
    if code := registry.take_new_recovery_code():
        tell(
            f"Created a vault in {registry.path}\nRecovery code: {code}\n"
            "Keep it safe, apart from the vault: nothing else opens the vault on another machine.\n"
            "`fvgui recovery` shows it again."
        )
