"""Times the real window on the demo sensor at 640×480: Verify with overlay and heatmap, or Present.

    xvfb-run -s "-screen 0 1366x768x24" python benchmarks/live.py --minutes 20 [--present]

The simulated finger is drawn in this same process, so the figures include that cost. Linux only, for /proc.
"""

import argparse
import os
import time
from array import array
from pathlib import Path

import numpy as np
from PySide6.QtCore import QEvent, QObject, Qt, QTimer
from PySide6.QtWidgets import QApplication
from scratch import own_keys

from fvgui.capture.demo import FINGERS, Cue, DemoSensor
from fvgui.ui.application import new_window
from fvgui.ui.main_window import MainWindow

TICK_MS = 2


def resident_megabytes() -> float:
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6


class Meter(QObject):
    """Counts what is painted, from the first verdict on, so that starting up is left out."""

    def __init__(self, window: MainWindow, sensor: DemoSensor, seconds: float) -> None:
        super().__init__()
        self.window, self.sensor, self.seconds = window, sensor, seconds
        self.page = None
        self.start = self.last_tick = self.longest_stall = 0.0
        self.last_cpu = self.longest_work = 0.0
        """In the UI thread's own CPU time, which other programs do not lengthen."""
        self.picture_gaps = array("d")
        self.picture, self.picture_at, self.decided = None, None, None
        self.latencies: list[float] = []
        self.decisions: list[tuple[bool, bool]] = []
        self.memory: list[float] = []
        self.timer = QTimer(self, interval=TICK_MS, timerType=Qt.TimerType.PreciseTimer)
        self.timer.timeout.connect(self.tick)
        self.timer.start()

    def tick(self) -> None:
        now, page = time.monotonic(), self.window.pages.currentWidget()
        if self.page is None:
            if hasattr(page, "card") and page.state.verdict:
                self.page, self.start, self.decided = page, now, self.window.context.live.view.placement
                for widget in (page.heatmap, page.card.word, page.presentation.guide):
                    widget.installEventFilter(self)
        else:
            self.longest_stall = max(self.longest_stall, now - self.last_tick)
            self.longest_work = max(self.longest_work, time.thread_time() - self.last_cpu)
            if now - self.start >= len(self.memory):
                self.memory.append(resident_megabytes())
            if now - self.start > self.seconds:
                self.timer.stop()
                self.window.close()
        self.last_tick = now
        self.last_cpu = time.thread_time()

    def eventFilter(self, widget: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Paint:
            if widget is self.page.heatmap:
                self.count_picture(self.page.heatmap.picture, time.monotonic())
            else:
                self.count_verdict(time.monotonic())
            if widget is self.page.presentation.guide:
                guidance = widget.guidance
                is_live = self.window.context.live.view.sample and guidance.enrolled_veins is None
                self.count_picture(guidance.sample if is_live else None, time.monotonic())
        return False

    def count_picture(self, picture: object, now: float) -> None:
        """Notes the time between two live pictures that follow each other."""
        if picture is not self.picture:
            if picture and self.picture:
                self.picture_gaps.append(now - self.picture_at)
            self.picture, self.picture_at = picture, now

    def count_verdict(self, now: float) -> None:
        verdict, placement = self.page.state.shown, self.window.context.live.view.placement
        if verdict and placement not in (None, self.decided):
            self.decided = placement
            self.latencies.append(now - self.sensor.settled_at)
            self.decisions.append((self.sensor.scene.finger.is_enrolled, verdict.accepted))
            # Later, because a change of finger lifts the one that is on the sensor.
            finger = FINGERS[len(self.decisions) % len(FINGERS)]
            QTimer.singleShot(2200, self, lambda: setattr(self.sensor, "scene", Cue(finger)))

    def report(self) -> None:
        latencies = 1000 * np.array(self.latencies)
        quarters = [f"{np.median(part):.0f}" for part in np.array_split(self.memory, 4)]
        right = sum(is_enrolled == accepted for is_enrolled, accepted in self.decisions)
        print(f"Live pictures a second                    {1 / np.mean(self.picture_gaps):.1f}")
        print(f"Longest UI stall                          {1000 * self.longest_stall:.0f} ms", end="")
        print(f"; longest by its own CPU time {1000 * self.longest_work:.0f} ms")
        print(f"Finger at rest to verdict on screen       median {np.median(latencies):.0f} ms", end="")
        print(f", longest {latencies.max():.0f} ms")
        print(f"Right verdicts (simulated fingers)        {right} of {len(self.decisions)}")
        print(f"Memory                                    peak {max(self.memory):.0f} MB", end="")
        print(f"; by quarter {', '.join(quarters)} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--minutes", type=float, default=1.0, help="at least 0.1")
    parser.add_argument("--panel", action="store_true", help="with the sensor's settings open as well")
    parser.add_argument("--present", action="store_true", help="the guide on the whole screen")
    args = parser.parse_args()
    with own_keys():
        application = QApplication([])
        sensor = DemoSensor(seed=0)
        window = new_window(None, sensor)
        window.menus.sensor_settings.setChecked(args.panel)
        window.show()
        if args.present:
            window.menus.present.trigger()
            window.setGeometry(window.screen().geometry())  # Xvfb has no window manager to do this.
        meter = Meter(window, sensor, 60 * max(args.minutes, 0.1))
        application.exec()
        print(f"Qt platform {application.platformName()}, window {window.width()}×{window.height()}")
        meter.report()


if __name__ == "__main__":
    main()
