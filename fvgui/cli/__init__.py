"""The command line. Each module adds its commands, and imports what is heavy only when one runs."""

import gc
import os
import signal
import sys
from collections.abc import Sequence

from fvgui.cli.output import Status, UsageError, prepare_streams, print_error, report_error
from fvgui.domain.errors import FvguiError

# NumPy reads this once, on import. The engine's products are small, so more threads would only spin.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

_OUT_OF_MEMORY = "MemoryError", "Insufficient memory", "bad_alloc", "Failed to allocate"
"""How Python, OpenCV and ONNX Runtime each say that memory has run out."""
_NEEDS_VISUAL_CPP = (
    "On Windows, fvgui needs the Microsoft Visual C++ runtime: `winget install Microsoft.VCRedist.2015+.x64`."
)


def main(argv: Sequence[str] | None = None) -> int:
    """Runs one command, or opens the window, and returns the exit status."""
    if getattr(sys, "frozen", False):
        # A bundle starts its worker processes through this same entry point.
        from multiprocessing import freeze_support

        freeze_support()
    # `compare` ends within a moment, much of which would go on looking for cycles among its imports.
    is_brief = argv is None and sys.argv[1:2] == ["compare"]
    if is_brief:
        gc.disable()
    prepare_streams()
    # A kill acts as Ctrl+C does, so that it too lets go of the sensor and clears unfinished files.
    kills = (getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name))
    before = {
        kill: signal.signal(kill, signal.default_int_handler)
        for kill in kills
        if signal.getsignal(kill) != signal.SIG_IGN
    }
    # Until the arguments are read, it is not known whether this word is the option.
    as_json = "--json" in (sys.argv if argv is None else argv)
    try:
        from fvgui.cli.parser import parse

        args = parse(argv)
        as_json = args.json
        return int(args.run(args))
    except BrokenPipeError:
        pass
    except UsageError as error:
        print_error(as_json, error.code, str(error), error.lines)
        raise SystemExit(Status.ERROR) from None
    except FvguiError as error:
        report_error(as_json, error)
    except OSError as error:
        print_error(as_json, "file", str(error), [f"fvgui: {error}"])
    except KeyboardInterrupt:
        print_error(as_json, "interrupted", "Interrupted.", ["Interrupted."])
        return Status.INTERRUPTED
    except Exception as error:
        # Python's own status for a crash is 1, which a script would read as a reject.
        _report_crash(as_json, error)
    finally:
        for kill, handler in before.items():
            signal.signal(kill, handler)
        if is_brief:
            gc.freeze()
    return Status.ERROR


def _report_crash(as_json: bool, error: Exception) -> None:
    import traceback

    lines = "".join(traceback.format_exception(error)).splitlines()
    if any(words in line for words in _OUT_OF_MEMORY for line in lines):
        reason = "There is not enough memory."
        print_error(as_json, "memory", reason, [f"fvgui: {reason}"])
    elif any("DLL load failed" in line for line in lines):
        print_error(as_json, "internal", str(error), [f"fvgui: {error}", _NEEDS_VISUAL_CPP])
    else:
        print_error(as_json, "internal", repr(error), lines)
