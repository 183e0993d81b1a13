"""The command line. Each module adds its commands, and imports what is heavy only when one runs."""

import os
import signal
import sys
from collections.abc import Sequence

from fvgui.cli.output import Status, prepare_streams, report_error, tell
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
    prepare_streams()
    # A kill acts as Ctrl+C does, so that it too lets go of the sensor and clears unfinished files.
    kills = (getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name))
    before = {
        kill: signal.signal(kill, signal.default_int_handler)
        for kill in kills
        if signal.getsignal(kill) != signal.SIG_IGN
    }
    try:
        from fvgui.cli.parser import parse

        args = parse(argv)
        return int(args.run(args))
    except BrokenPipeError:
        pass
    except (FvguiError, OSError) as error:
        report_error(error)
    except KeyboardInterrupt:
        tell("Interrupted.")
        return Status.INTERRUPTED
    except Exception as error:
        # Python's own status for a crash is 1, which a script would read as a reject.
        import traceback

        lines = "".join(traceback.format_exception(error)).splitlines()
        if any(words in line for words in _OUT_OF_MEMORY for line in lines):
            lines = ["fvgui: There is not enough memory."]
        elif any("DLL load failed" in line for line in lines):
            lines = [f"fvgui: {error}", _NEEDS_VISUAL_CPP]
        tell(*lines)
    finally:
        for kill, handler in before.items():
            signal.signal(kill, handler)
    return Status.ERROR
