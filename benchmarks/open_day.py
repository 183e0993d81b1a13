"""Runs Present on the demo sensor, with visitors who walk away at random steps. Does it always recover?

    xvfb-run -s "-screen 0 1366x768x24" python benchmarks/open_day.py --minutes 60

Ctrl-C ends it after the present visitor, with the report. Linux only, for /proc.
"""

import argparse
import random
import signal
import sys
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator

import numpy as np
from live import resident_megabytes
from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtWidgets import QApplication
from scratch import own_keys

from fvgui.capture.demo import FINGERS, Cue, DemoSensor
from fvgui.capture.settings import DeviceSettings, save_settings
from fvgui.station.draft import PLACEMENTS
from fvgui.station.guide.guidance import Prompt
from fvgui.ui.application import new_window
from fvgui.ui.main_window import MainWindow

LONGEST_RETURN_SECONDS = 90
"""A tour takes 36 s, and an enrolment that was left waits 30 s."""


class OpenDay:
    def __init__(self, window: MainWindow, sensor: DemoSensor) -> None:
        self.window, self.sensor, self.random = window, sensor, random.Random(0)
        self.verify = window.pages.built["verify"]
        self.show = self.verify.presentation
        self.left_at: Counter[str] = Counter()
        self.returns: list[float] = []
        self.is_stopped = False
        self.stuck: list[str] = []
        self.errors: list[str] = []
        self.memory: list[tuple[float, float]] = []
        self._loop, self._tick = QEventLoop(), QTimer(interval=50)
        self._tick.timeout.connect(self._loop.quit)
        self._tick.start()

    def wait(self, seconds: float, until: Callable[[], object] = lambda: False) -> bool:
        deadline = time.monotonic() + seconds
        while not until() and time.monotonic() < deadline:
            self._loop.exec()
        return bool(until())

    def is_inviting(self) -> bool:
        return self.show.isVisible() and self.show.guide.guidance.prompt is Prompt.INVITE

    def place(self, cue: Cue, until: Callable[[], object]) -> None:
        self.sensor.scene, self.sensor.is_placed = cue, True
        self.wait(12, until)

    def lift(self) -> None:
        self.sensor.is_placed = False
        self.wait(5, lambda: self.window.context.live.view.state == "waiting")

    def visit(self) -> Iterator[str]:
        """Yields after each step, where the visitor may walk away."""
        finger, verify = self.random.choice([*FINGERS, *FINGERS[4:]]), self.verify
        cue = Cue(finger, is_print=self.random.random() < 0.15)
        self.place(cue, lambda: self.window.context.live.view.placement)
        yield "before the verdict"
        self.wait(12, lambda: verify.state.verdict)
        is_stranger = verify.state.verdict and verify.state.verdict.decision == "reject"
        self.lift()
        yield "after the verdict"
        if is_stranger:
            yield from self.enrol(cue)
        if self.show.forget.isVisible():
            self.show.forget.click()
            yield "forgotten"

    def enrol(self, cue: Cue) -> Iterator[str]:
        self.window.menus.guest.trigger()
        yield "at the form"
        self.show.guide.hands.choose(cue.finger.finger)
        self.show.start.click()
        yield "before the first placement"
        for number in range(1, PLACEMENTS + 1):
            self.place(cue, lambda number=number: self.show.guide.guidance.taken >= number)
            self.lift()
            yield "between placements" if number < PLACEMENTS else "after the last placement"
        if self.wait(8, lambda: self.show.state.enrolling is None):
            self.place(cue, lambda: self.verify.state.verdict)
            self.lift()
            yield "as a guest"

    def run(self, seconds: float) -> None:
        start = time.monotonic()
        while time.monotonic() - start < seconds and not self.is_stopped:
            self.window.menus.explain.setChecked(self.random.random() < 0.15)
            self.sensor.repeats = self.sensor.is_placed = False
            for step in self.visit():  # noqa: B007
                if self.random.random() < 0.12:
                    break
            self.sensor.is_placed, left = False, time.monotonic()
            self.left_at[step] += 1
            if not self.wait(LONGEST_RETURN_SECONDS, self.is_inviting):
                self.stuck.append(step)
            self.returns.append(time.monotonic() - left)
            elapsed, megabytes = time.monotonic() - start, resident_megabytes()
            self.memory.append((elapsed, megabytes))
            note = ", with a print" if self.sensor.scene.is_print else ""
            print(f"{elapsed:5.0f} s  {megabytes:.0f} MB  left {step}{note}", file=sys.stderr)

    def report(self) -> None:
        seconds, megabytes = np.array(self.memory).T
        shares = seconds / seconds[-1]
        quarters = [np.median(megabytes[np.minimum(4 * shares // 1, 3) == each]) for each in range(4)]
        print(f"{seconds[-1] / 60:.0f} minutes, {len(self.returns)} visitors, who left {dict(self.left_at)}")
        print(f"Never back at the invitation: {len(self.stuck)} {self.stuck}")
        print(f"Uncaught errors: {len(self.errors)} {set(self.errors) or ''}")
        print(f"Seconds until it: median {np.median(self.returns):.0f}, longest {max(self.returns):.0f}")
        print(f"Memory by quarter, MB: {', '.join(f'{each:.0f}' for each in quarters)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--minutes", type=float, default=60)
    parser.add_argument(
        "--small", action="store_true", help="320×240 at 15 frames a second, for a busy machine"
    )
    args = parser.parse_args()
    with own_keys():
        application = QApplication([])
        sensor = DemoSensor(seed=0)
        if args.small:
            sensor.frames_per_second = 15
            save_settings(sensor, DeviceSettings(min(sensor.open().modes, key=lambda mode: mode.width)))
        window = new_window(None, sensor)
        window.show()
        day = OpenDay(window, sensor)
        day.wait(120, lambda: window.context.live.view.frame is not None)
        window.menus.present.trigger()
        window.setGeometry(window.screen().geometry())  # Xvfb has no window manager to do this.
        sys.excepthook = lambda _kind, error, _traceback: day.errors.append(repr(error))
        threading.excepthook = lambda crash: day.errors.append(repr(crash.exc_value))
        signal.signal(signal.SIGINT, lambda *_: setattr(day, "is_stopped", True))
        try:
            day.run(60 * args.minutes)
        finally:
            window.close()
            application.quit()
        day.report()


if __name__ == "__main__":
    main()
