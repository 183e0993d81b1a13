"""Times the real window's Analyse page: a changed setting, then an evaluation of every pair in a folder.

    xvfb-run -s "-screen 0 1366x768x24" python benchmarks/analyse.py DIR

Memory is the resident size of the window and its worker processes, added up, so libraries that they share
count more than once. Linux only, for /proc.
"""

import argparse
import multiprocessing
import os
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from scratch import own_keys

if TYPE_CHECKING:
    from fvgui.ui.analyse.page import AnalysePage

# Qt is imported inside the functions: each worker process imports this file, and the program's do without it.


def total_megabytes() -> float:
    pages = 0
    for process in (multiprocessing.current_process(), *multiprocessing.active_children()):
        with suppress(OSError):
            pages += int(Path(f"/proc/{process.pid}/statm").read_text().split()[1])
    return pages * os.sysconf("SC_PAGE_SIZE") / 1e6


def run_until(is_done: Callable[[], object]) -> tuple[float, float]:
    """Runs the event loop. Returns its longest stall in seconds, and the peak memory."""
    from PySide6.QtCore import QEventLoop, Qt, QTimer

    loop, timer = QEventLoop(), QTimer(interval=2, timerType=Qt.TimerType.PreciseTimer)
    last, measured, stall, peak = time.monotonic(), 0.0, 0.0, 0.0

    def tick() -> None:
        nonlocal last, measured, stall, peak
        now = time.monotonic()
        last, stall = now, max(stall, now - last)
        if now - measured > 0.05:
            measured, peak = now, max(peak, total_megabytes())
        if is_done():
            loop.quit()

    timer.timeout.connect(tick)
    timer.start()
    loop.exec()
    timer.stop()
    return stall, peak


def time_settings(page: "AnalysePage") -> None:
    tab, trial = page.inspect_tab, page.inspect_tab.trial
    page.open_paths([entry.path for entry in page.evaluate_tab.survey.entries[:2]])
    run_until(lambda: tab.stages)
    # Down to the smallest patches at the most overlap, which is the most work.
    steps = [(slider, value) for slider in trial.sliders.values() for value in (12, 6, 14, 4)]
    changes = [
        lambda step=step: step[0].setValue(step[1]) for step in [*steps, (trial.sliders["Overlap"], 15)]
    ]
    changes += [choice.click for choice in (*reversed(trial.fusions.values()), *trial.registrations.values())]
    times = []
    for change in changes:
        start = time.monotonic()
        change()
        run_until(lambda: tab.stages.inspection.match.settings == trial.settings)
        page.repaint()
        times.append(1000 * (time.monotonic() - start))
    print(f"A changed setting, until painted  median {np.median(times):.0f} ms, longest {max(times):.0f} ms")


def time_evaluation(page: "AnalysePage", impostors: str) -> None:
    tab = page.evaluate_tab
    page.tabs.setCurrentIndex(1)
    tab.setup.impostors.setCurrentText(impostors)
    page.repaint()
    start = time.monotonic()
    tab.start()
    stall, peak = run_until(lambda: not tab.worker.is_busy)
    if not tab.results.findings:
        raise SystemExit(tab.empty.text.text())
    evaluation = tab.results.findings[-1].result
    print(
        f"Pairs                             {len(evaluation.table.scores):,}, EER {100 * evaluation.eer:.3f}%"
    )
    print(f"Evaluation                        {time.monotonic() - start:.0f} s")
    print(f"Longest UI stall                  {1000 * stall:.0f} ms")
    print(f"Peak memory, all processes        {peak:.0f} MB")


def main() -> None:
    from PySide6.QtWidgets import QApplication

    from fvgui.ui.application import new_window

    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--quick", action="store_true", help="5,000 impostor pairs, not all")
    args = parser.parse_args()
    with own_keys() as home:
        application = QApplication([])
        window = new_window(home / "vault", None)
        window.show()
        try:
            run_until(lambda: window.context.contents.engine)
            window.show_page("analyse")
            opening, _ = run_until(lambda: "analyse" in window.pages.built)
            page = window.pages.built["analyse"]
            page.evaluate_tab.open_folder(args.folder)
            run_until(lambda: not page.evaluate_tab.worker.is_busy)
            if page.evaluate_tab.survey is None:
                raise SystemExit(page.evaluate_tab.empty.text.text())
            print(f"Qt platform {application.platformName()}, window {window.width()}×{window.height()}")
            print(f"Longest UI stall on opening       {1000 * opening:.0f} ms")
            time_settings(page)
            time_evaluation(page, "5,000 pairs" if args.quick else "All pairs")
        finally:
            window.close()


if __name__ == "__main__":
    main()
