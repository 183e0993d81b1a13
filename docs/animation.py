"""Makes the README's animation: a newcomer enrols in Present and is recognised, on the demo sensor.

    xvfb-run -s "-screen 0 760x600x24" python docs/animation.py [--slow 5]

It films the real window. On a busy machine, --slow keeps the film smooth.
"""

import time
from collections.abc import Callable

from PIL import Image, ImageQt
from PySide6.QtWidgets import QApplication
from screenshots import IMAGES, slow_down_if_asked, throw_away_home, wait_for

from fvgui.capture.demo import FINGERS, Cue, DemoSensor
from fvgui.station.draft import PLACEMENTS
from fvgui.station.guide.guidance import Prompt
from fvgui.ui.application import new_window
from fvgui.ui.main_window import MainWindow

FRAME_SECONDS = 1 / 14


class Film:
    """Takes pictures of the guide while it waits."""

    def __init__(self, window: MainWindow) -> None:
        self.show = window.pages.built["verify"].presentation
        self.frames: list[Image.Image] = []
        self._taken_at = 0.0

    def run_until(self, condition: Callable[[], object], then_seconds: float = 0.0) -> None:
        wait_for(lambda: self._take() or condition())
        end = time.monotonic() + then_seconds
        wait_for(lambda: self._take() or time.monotonic() >= end)

    def run_to(self, prompt: Prompt, then_seconds: float = 0.0) -> None:
        self.run_until(lambda: self.show.guide.guidance.prompt is prompt, then_seconds)

    def _take(self) -> None:
        if time.monotonic() - self._taken_at >= FRAME_SECONDS:
            self._taken_at = time.monotonic()
            self.frames.append(ImageQt.fromqimage(self.show.guide.grab().toImage()).convert("RGB"))


def act(film: Film, sensor: DemoSensor) -> None:
    show = film.show
    film.run_to(Prompt.INVITE, 1.8)
    sensor.is_placed = True
    film.run_to(Prompt.NEWCOMER, 1.6)
    sensor.is_placed = False
    show.enrol.click()
    film.run_to(Prompt.CHOOSE, 0.4)
    show.guide.hands.choose(sensor.scene.finger.finger)
    film.run_to(Prompt.CHOOSE, 0.6)
    show.start.click()
    for number in range(1, PLACEMENTS + 1):
        film.run_to(Prompt.PLACE)
        sensor.is_placed = True
        film.run_until(lambda number=number: show.guide.guidance.taken == number, 0.4)
        sensor.is_placed = False
    film.run_to(Prompt.DONE, 1.2)
    sensor.is_placed = True
    film.run_to(Prompt.RECOGNISED, 3.2)


def main() -> None:
    slow_down_if_asked()
    with throw_away_home():
        application = QApplication([])
        sensor = DemoSensor(seed=2)
        sensor.scene = Cue(FINGERS[4])
        sensor.repeats = sensor.is_placed = False
        window = new_window(None, sensor)
        window.show()
        window.menus.themes["dark"].trigger()
        window.menus.present.trigger()
        film = Film(window)
        wait_for(lambda: film.show.guide.guidance.prompt is Prompt.INVITE)
        window.setGeometry(window.screen().geometry())  # Xvfb has no window manager to do this.
        film.show.guide.setFixedSize(720, 440)
        try:
            act(film, sensor)
        finally:
            window.close()
            application.quit()
    first, *others = film.frames
    duration = round(1000 * FRAME_SECONDS)
    first.save(IMAGES / "guide.webp", save_all=True, append_images=others, duration=duration, quality=62)


if __name__ == "__main__":
    main()
