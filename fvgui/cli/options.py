"""What the commands' parsers have in common."""

import argparse
import codecs
import getpass
import io
import os
import sys
import warnings
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from fvgui.cli.output import tell
from fvgui.domain.errors import FvguiError
from fvgui.domain.person import Label
from fvgui.files import check_outside_vaults, file_errors

if TYPE_CHECKING:
    from fvgui.capture.source import Source
    from fvgui.engine.pipeline import Engine
    from fvgui.people.people import People

CODE_IS_ASKED = "without CODE it is asked for, which keeps it out of the shell's history"
_SPELLINGS = {"enroll": ["enrol"]}


def user_path(text: str) -> Path:
    """Reads a path from an argument, with `~/` expanded even where the shell did not."""
    if not text:
        raise argparse.ArgumentTypeError("the path is empty")
    return Path(text).expanduser() if text.startswith(("~/", f"~{os.sep}")) else Path(text)


def add_command(
    commands: argparse._SubParsersAction,
    name: str,
    run: Callable[[argparse.Namespace], int],
    summary: str,
    *,
    vault: bool = True,
) -> argparse.ArgumentParser:
    """Adds a command with `--json` and, if it has `vault`, the options that choose and open one."""
    description = summary[0].upper() + summary[1:] + "."
    parser = commands.add_parser(
        name, aliases=_SPELLINGS.get(name, []), help=summary, description=description
    )
    parser.set_defaults(run=run)
    parser.add_argument("--json", action="store_true", help="print one JSON object per line")
    if vault:
        add_vault_options(parser)
        add_access_options(parser)
    return parser


# Their defaults are suppressed, so that they do not overwrite what was given before the command's name.


def add_vault_options(
    parser: argparse.ArgumentParser, summary: str = "the vault's folder (default: in your data folder)"
) -> None:
    parser.add_argument("--vault", type=user_path, default=argparse.SUPPRESS, metavar="PATH", help=summary)
    parser.add_argument(
        "--demo",
        action="store_true",
        default=argparse.SUPPRESS,
        help="use the simulated sensor and its own vault",
    )


def add_access_options(parser: argparse.ArgumentParser) -> None:
    summary = "holds the vault's passphrase, which is otherwise asked for"
    parser.add_argument("--passphrase-file", type=user_path, metavar="FILE", help=summary)
    parser.add_argument(
        "--operator", default="", metavar="NAME", help="for the log of changes (default: your login)"
    )


def ask_secret(prompt: str, file: Path | None = None, is_input_taken: bool = False) -> str:
    """Reads a secret from `file`, from the terminal or from standard input.

    It never comes from an argument, which other users and the shell's history can see. `is_input_taken` means
    that standard input carries a stream of frames.
    """
    if file:
        return _first_line(file)
    if is_input_taken:
        return _ask_at_terminal(prompt)
    try:
        return getpass.getpass(f"{prompt}: ") if sys.stdin.isatty() else input()
    except (EOFError, OSError):
        raise FvguiError(f"No {prompt.lower()} was given.") from None
    except UnicodeError:
        raise FvguiError(f"The {prompt.lower()} on standard input is not UTF-8.") from None


def _first_line(file: Path) -> str:
    """Reads a file's first line, as UTF-8 or as the UTF-16 that Windows PowerShell writes."""
    with file_errors("read", file), file.open("rb") as opened:
        is_wide = opened.peek(2)[:2] in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
        text = io.TextIOWrapper(opened, "utf-16" if is_wide else "utf-8-sig", errors="replace")
        line = text.readline(2000).rstrip("\n")
    if "\0" in line or "\ufffd" in line:
        raise FvguiError(f"{file} is not UTF-8. In PowerShell, save it with `Set-Content -Encoding utf8`.")
    return line


def _ask_at_terminal(prompt: str) -> str:
    """Asks at the terminal alone. With no terminal, `getpass` would read the stream on standard input."""
    if sys.stderr.isatty():
        with warnings.catch_warnings(action="error"), suppress(getpass.GetPassWarning, EOFError, OSError):
            return getpass.getpass(f"{prompt}: ")
    raise FvguiError(
        f"Standard input carries the stream, so give the {prompt.lower()} with --passphrase-file."
    )


def add_source_option(parser: argparse.ArgumentParser) -> None:
    summary = "a sensor that `fvgui devices` lists, - for a stream, a pipe, a video, an image or a folder"
    parser.add_argument("--source", default=argparse.SUPPRESS, metavar="S", help=summary)
    summary = "the frame rate of a video or stream, in place of its own times (default: those, or else 30)"
    parser.add_argument("--fps", type=float, default=argparse.SUPPRESS, metavar="N", help=summary)


def add_engine_options(parser: argparse.ArgumentParser, *, several: bool = False) -> None:
    """Adds `--model`, and `--vault` as the source of a model, for commands that change no vault."""
    summary = "use this ONNX model, or 'shipped'"
    if several:
        summary += "; may be repeated"
    parser.add_argument(
        "--model", type=user_path, action="append" if several else "store", metavar="FILE", help=summary
    )
    add_vault_options(parser, "use this vault's model and calibration; the vault is not changed")
    add_access_options(parser)


def chosen_source(args: argparse.Namespace) -> "Source | None":
    """The source that `--source` or `--demo` names. None if neither is given."""
    frame_rate = getattr(args, "fps", None)
    if frame_rate is not None and args.source is None:
        raise FvguiError("--fps needs --source.")
    if args.source is None and not args.demo:
        return None
    from fvgui.capture.catalog import source_for
    from fvgui.capture.demo import DemoSensor

    return DemoSensor() if args.demo else source_for(args.source, frame_rate)


def chosen_engine(args: argparse.Namespace, model: Path | None) -> "Engine":
    """The engine of `--vault` or `--demo`, or else that of `model`."""
    from fvgui.engine.pipeline import Engine

    if not (args.vault or args.demo):
        return Engine(None if model == Path("shipped") else model)
    people = open_people(args)
    if not people.access.exists:
        tell(f"There is no vault in {people.path} yet, so the shipped model and threshold are used.")
    return people.engine


def check_destinations(*paths: Path | None) -> None:
    """Raises `FvguiError` if an output cannot be written. Call it first, so that a slip costs no work."""
    given = [path for path in paths if path]
    for path in given:
        check_outside_vaults(path)
        if not path.parent.is_dir():
            raise FvguiError(f"Cannot write {path}: its folder does not exist.")
        if path.exists() and not path.is_file():
            raise FvguiError(f"Cannot write {path}: it is a folder or a device, not a file.")
        if not os.access(path.parent, os.W_OK):
            raise FvguiError(f"Cannot write {path}: its folder is read-only.")
        if sys.platform == "win32" and path.exists():  # Another program may hold it.
            with file_errors("write", path):
                path.open("r+b").close()
    if len({path.resolve() for path in given}) < len(given):
        raise FvguiError(f"Two outputs cannot both be written to {given[0]}.")


def check_receipt_file(path: Path | None) -> None:
    """Raises `FvguiError` if a receipt cannot be written there. Call it before anything is erased."""
    check_destinations(path)
    if path and path.exists():
        raise FvguiError(f"{path} exists, and a receipt replaces nothing. Choose another name.")


def check_not_inputs(outputs: Iterable[Path | None], inputs: Sequence[Path], inputs_name: str) -> None:
    """Raises `FvguiError` if an output would replace an input."""
    for output in filter(None, outputs):
        if output.exists() and any(map(output.samefile, inputs)):
            raise FvguiError(f"Cannot write {output}: it is one of {inputs_name}.")


def add_person_options(parser: argparse.ArgumentParser, *, needs_finger: bool) -> None:
    parser.add_argument("--person", required=True, metavar="NAME")
    parser.add_argument("--finger", required=needs_finger, help="left-index, right-middle and so on")


def open_people(args: argparse.Namespace, *, stays_locked: bool = False) -> "People":
    """Opens the vault that the arguments name, and asks for its passphrase unless it `stays_locked`."""
    from fvgui.people.people import People

    if args.demo:
        from fvgui.station.demo import open_demo_vault

        return open_demo_vault()
    people = People(args.vault)
    people.access.set_operator(args.operator)
    if not stays_locked and people.access.has_passphrase:
        is_input_taken = args.source in ("-", "/dev/stdin")
        people.access.enter(ask_secret("Passphrase", args.passphrase_file, is_input_taken))
    return people


def announce_new_vault(people: "People") -> None:
    """Prints the recovery code if nobody has seen it yet.

    Call it after any step that may create the vault.
    """
    if people.access.acknowledge_code():
        tell(
            f"Created a vault in {people.path}",
            f"Recovery code: {people.access.recovery_code()}",
            "Keep it safe, apart from the vault: nothing else opens the vault on another machine.",
            "`fvgui recovery` shows it again.",
        )


def label_fields(label: Label) -> dict[str, object]:
    """A label as the keys of a JSON result."""
    return {"person": label.person, "finger": label.finger}
