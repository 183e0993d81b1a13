"""The command line. Each module adds its commands, and imports what is heavy only when one runs."""

import argparse
import io
import os
import sys
from collections.abc import Sequence

# NumPy reads this once, on import. The engine's products are small, so more threads would only spin.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

from fvgui.cli import calibrate, compare, devices, evaluate, keeping, people, recognise, study, train, window
from fvgui.cli.output import Status, report_error, tell
from fvgui.domain.errors import FvguiError

COMMAND_MODULES = (
    compare,
    recognise,
    people,
    keeping,
    evaluate,
    study,
    calibrate,
    train,
    devices,
)


class _ShowVersion(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        from importlib.metadata import version

        print("fvgui", version("fvgui"))
        parser.exit()


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="fvgui",
        description="Enrol and verify people by the veins in a finger. With no command, opens the window.",
        epilog="Exit status: 0 accept or done, 1 reject, 2 error, 3 retry.",
    )
    parser.add_argument("--version", action=_ShowVersion, nargs=0, help="show the version and exit")
    window.add_options(parser)
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    for module in COMMAND_MODULES:
        module.add_commands(commands)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    if getattr(sys, "frozen", False):
        # A bundle starts its worker processes through this same entry point.
        from multiprocessing import freeze_support

        freeze_support()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # A name that the terminal cannot show must not turn a finished change into an error.
            stream.reconfigure(errors="backslashreplace")
    args = build_parser().parse_args(argv)
    try:
        return int(args.run(args))
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (FvguiError, OSError) as error:
        report_error(error)
    except KeyboardInterrupt:
        tell("Interrupted.")
        return Status.INTERRUPTED
    except Exception:
        # Python's own status for a crash is 1, which a script would read as a reject.
        sys.excepthook(*sys.exc_info())
    return Status.ERROR
