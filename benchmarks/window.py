"""Times how soon the window is ready, and how long its pages hold the UI thread with a large vault.

    xvfb-run -s "-screen 0 1366x768x24" python benchmarks/window.py

Ready: from starting Python until the window is shown, with the model loaded and the vault read.
The large vault is one finger listed under many names, since only the pages are timed; vault_scale.py times
the vault itself.
"""

import argparse
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from PySide6.QtWidgets import QApplication

from fvgui.domain.person import Finger, Label
from fvgui.domain.record import Listing
from fvgui.people.people import People
from fvgui.ui.application import new_window
from fvgui.ui.main_window import MainWindow


def open_window(vault: Path) -> MainWindow:
    window = new_window(vault, None)
    window.show()
    settle(window)
    assert window.context.contents.engine
    return window


def settle(window: MainWindow) -> float:
    """Waits for the worker, and returns the longest that the UI thread was held meanwhile, in seconds."""
    longest = 0.0
    while True:
        start = time.perf_counter()
        QApplication.processEvents()
        longest = max(longest, time.perf_counter() - start)
        if not window.context.worker.is_busy:
            return longest
        time.sleep(0.002)


def seconds_until_ready(vault: Path) -> float:
    start = time.perf_counter()
    with subprocess.Popen([sys.executable, __file__, "--open", vault], stdout=subprocess.PIPE) as child:
        assert child.stdout and child.stdout.readline()
        return time.perf_counter() - start


def time_pages(people: People, fingers: int) -> None:
    [summary] = people.listing().cards
    others = [
        replace(summary, label=Label(f"Person {number}", Finger.LEFT_INDEX)) for number in range(1, fingers)
    ]
    window = open_window(people.path)
    window.context.people.listing = lambda: Listing((summary, *others))
    window.sources.use_stills()
    settle(window)
    steps: dict[str, Callable[[], object]] = {
        "open Verify": lambda: window.show_page("verify"),
        "open Vault": lambda: window.show_page("vault"),
        "search": lambda: window.pages.built["vault"].fingers.search.setText("son 9"),
        "clear the search": lambda: window.pages.built["vault"].fingers.search.clear(),
        "refresh": window.context.refresh,
    }
    for name, step in steps.items():
        start = time.perf_counter()
        step()
        held = max(time.perf_counter() - start, settle(window))
        print(f"{name} with {fingers:,} fingers: UI held {1000 * held:.0f} ms")
    window.close()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--starts", type=int, default=5)
    parser.add_argument("--fingers", type=int, default=10_000)
    parser.add_argument("--open", type=Path, help=argparse.SUPPRESS)
    args = parser.parse_args()
    application = QApplication([])
    if args.open:
        window = open_window(args.open)
        print("ready", flush=True)
        window.close()
        return
    from scratch import own_keys

    from fvgui.synthetic.frames import synthetic_image

    with own_keys() as folder:
        people = People(folder / "vault")
        people.enrol(Label("Person 0", Finger.LEFT_INDEX), [people.extract(synthetic_image(0))])
        ready = statistics.median(seconds_until_ready(people.path) for _ in range(args.starts))
        print(f"window ready: {ready:.2f} s")
        time_pages(people, args.fingers)
    application.quit()


if __name__ == "__main__":
    main()
