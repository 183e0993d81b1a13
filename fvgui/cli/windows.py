"""What Windows needs beyond the other systems: wildcards, a start with no terminal, a Start menu entry."""

import argparse
import ctypes
import glob
import io
import sys
import sysconfig
from collections.abc import Container, Sequence
from pathlib import Path

from fvgui.assets import asset
from fvgui.cli.options import add_command
from fvgui.cli.output import Status, print_result
from fvgui.domain.errors import FvguiError
from fvgui.files import file_errors

LAUNCHER = "fvgui-window.exe"
_ERROR_ICON = 0x10
_SHOWN_CHARACTERS = 1500


def add_commands(commands: argparse._SubParsersAction) -> None:
    add_command(commands, "shortcut", run_shortcut, "add fvgui to Windows's Start menu", vault=False)


def expand_wildcards(words: Sequence[str], options_with_value: Container[str]) -> list[str]:
    """Replaces `*.png` by the files that it matches, as the shells of other systems do.

    An option's value, such as a name or a regular expression, is left as it is.
    """
    expanded = []
    for before, word in zip(["", *words], words, strict=False):
        if (
            before in options_with_value
            or word.startswith("-")
            or not {"*", "?"} & set(word.removeprefix("\\\\?\\"))
        ):
            expanded.append(word)
        # Brackets are common in names, and no wildcard on Windows.
        elif matches := glob.glob(word.replace("[", "[[]")):  # noqa: PTH207
            expanded += sorted(matches)
        else:
            raise FvguiError(f"No file matches {word}.")
    return expanded


def start_without_terminal() -> int:
    """Runs fvgui for the Windows launcher. A failure is shown in a message box, as there is no terminal."""
    from fvgui.cli import main

    if sys.platform != "win32":
        return main()
    # Or the task bar would file the window under Python, with Python's icon.
    ctypes.windll.shell32.SetCurrentProcessExplicitAppUserModelID("fvgui")
    messages = sys.stdout = sys.stderr = io.StringIO()
    try:
        status = main()
    except SystemExit as refusal:  # Of the arguments.
        status = Status.ERROR if refusal.code else Status.DONE
    if status == Status.ERROR:
        ctypes.windll.user32.MessageBoxW(None, messages.getvalue()[-_SHOWN_CHARACTERS:], "fvgui", _ERROR_ICON)
    return status


def run_shortcut(args: argparse.Namespace) -> int:
    if sys.platform != "win32":
        raise FvguiError("This is for Windows. The manual's page on installing has a menu entry for Linux.")
    from comtypes.client import CreateObject
    from comtypes.persist import IPersistFile
    from comtypes.shelllink import IShellLinkW, ShellLink
    from platformdirs import user_applications_path

    is_bundle = getattr(sys, "frozen", False)
    launcher = (Path(sys.executable).parent if is_bundle else Path(sysconfig.get_path("scripts"))) / LAUNCHER
    if not launcher.is_file():
        raise FvguiError(f"{launcher} is missing. Install fvgui again.")
    link = CreateObject(ShellLink, interface=IShellLinkW)
    link.SetPath(str(launcher))
    link.SetDescription("Enrol and verify people by the veins in a finger")
    link.SetIconLocation(str(asset("resources/fvgui.ico")), 0)
    link.SetWorkingDirectory(str(Path.home()))
    path = user_applications_path() / "fvgui.lnk"
    with file_errors("write", path):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(b"")  # Its refusal names the cause, which COM's would not.
    link.QueryInterface(IPersistFile).Save(str(path), True)
    print_result(
        args.json, {"shortcut": str(path)}, f"fvgui is in the Start menu. To remove it, delete {path}"
    )
    return Status.DONE
