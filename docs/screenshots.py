"""Makes the manual's pictures by working the real window, on the demo sensor alone.

    xvfb-run -s "-screen 0 1320x800x24" python docs/screenshots.py [--slow 5]

It uses a throw-away home, so that no real vault can appear in a picture. That needs Linux.
"""

import argparse
import os
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import chdir, contextmanager
from pathlib import Path

from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtWidgets import QApplication, QWidget

from fvgui.capture.demo import FINGERS, DemoSensor, enrolment_frames
from fvgui.capture.images import write_image
from fvgui.domain.person import Finger
from fvgui.domain.verdict import Claim
from fvgui.station.guide.guidance import Prompt
from fvgui.ui.analyse.gallery import KINDS
from fvgui.ui.analyse.results import ERRORS
from fvgui.ui.application import new_window
from fvgui.ui.guide.guide import Guide
from fvgui.ui.main_window import MainWindow

IMAGES = Path(__file__).resolve().parent / "images"
PATIENCE_SECONDS = 120


def wait_for(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError("The window did not reach the state to photograph.")
        loop = QEventLoop()
        QTimer.singleShot(20, loop.quit)
        loop.exec()


def save(window: QWidget, name: str) -> None:
    QApplication.processEvents()
    if focused := window.focusWidget():
        focused.clearFocus()
    if not window.grab().save(str(IMAGES / f"{name}.png")):
        raise OSError(f"Cannot write {name}.png in {IMAGES}.")


def photograph_sensor_check(window: MainWindow) -> None:
    window.sources.panel.check.click()
    dialog = window.sources.panel.dialog
    dialog.start.click()
    wait_for(lambda: "a different one" in dialog.view.hint)
    window.sources.demo_controls.finger.setCurrentIndex(2)
    wait_for(lambda: dialog.report and dialog.focus.value and window.context.live.view.placement)
    save(dialog, "sensor-check")
    dialog.reject()


def place(window: MainWindow, person: str, finger: Finger | None = None) -> None:
    """Has the demo sensor show this person's finger from its next placement on."""
    fitting = (each for each in FINGERS if each.person == person and finger in (None, each.finger))
    window.sources.demo_controls.finger.setCurrentIndex(FINGERS.index(next(fitting)))
    wait_for(lambda: window.context.live.view.state == "waiting")


def wait_for_guide(guide: Guide, prompt: Prompt, taken: int = 0) -> None:
    """Waits for a step of the guide, and for its drawing to come to rest."""
    wait_for(lambda: (guide.guidance.prompt, guide.guidance.taken) == (prompt, taken))
    rested = time.monotonic() + 0.8
    wait_for(lambda: time.monotonic() > rested)


def photograph_presentation(window: MainWindow) -> None:
    place(window, "Demo Dave")
    window.menus.present.trigger()
    wait_for_guide(window.pages.built["verify"].presentation.guide, Prompt.NEWCOMER)
    save(window, "present")
    window.menus.present.trigger()
    place(window, "Demo Alice")


def photograph(window: MainWindow, home: Path) -> None:
    window.menus.themes["dark"].trigger()
    verify = window.pages.built["verify"]
    wait_for(lambda: window.context.contents.names)
    verify.claims.choose(Claim(FINGERS[0].person))
    wait_for(lambda: verify.card.verdict and verify.card.verdict.improved)
    wait_for(lambda: verify.card.verdict and verify.heatmap.picture)
    save(window, "verify")

    paper = window.sources.demo_controls.effects["is_print"]
    paper.setChecked(True)
    wait_for(lambda: verify.card.word.text() == "RETRY" and verify.heatmap.picture)
    save(window, "print")
    paper.setChecked(False)

    photograph_presentation(window)
    photograph_sensor_check(window)

    window.menus.themes["light"].trigger()
    window.show_page("enrol")
    enrol = window.pages.built["enrol"]
    place(window, "Demo Erin")
    enrol.form.name.setText("Demo Erin")
    enrol.form.hand.choose(Finger.LEFT_INDEX)
    enrol.form.submit.click()
    wait_for_guide(enrol.guide, Prompt.LIFT, taken=3)
    save(window, "enrol")
    wait_for(lambda: window.context.contents.fingers_of("Demo Erin"))

    window.show_page("vault")
    vault = window.pages.built["vault"]
    wait_for(lambda: not window.context.worker.is_busy)
    rows = vault.fingers.table.rows
    vault.fingers.table.selectRow(max(range(len(rows)), key=lambda index: rows[index].improvements))
    wait_for(lambda: vault.details.template.picture)
    save(window, "vault")

    window.show_page("study")
    page = window.pages.built["study"]
    wait_for(lambda: len(page.panel.gallery.thumbnails) == 6)
    wait_for(lambda: not (page.comparer.is_busy or page.reader.is_busy))
    save(window, "study")
    place(window, "Demo Fay", Finger.LEFT_INDEX)
    page.grid.selectRow([row.cells[0] for row in page.grid.rows].index("Demo Fay"))
    page.panel.start.click()
    wait_for_guide(page.visit_panel.guide, Prompt.LIFT, taken=2)
    save(window, "visit")
    page.visit_panel.stop.click()

    window.menus.themes["dark"].trigger()
    pair = [home / "simulated" / "Demo Bob" / name for name in ("first.png", "second.png")]
    pair[0].parent.mkdir(parents=True)
    for path, frame in zip(pair, enrolment_frames(FINGERS[2], 2), strict=True):
        write_image(path, frame)
    window.show_page("analyse", lambda page: page.open_paths(pair))
    wait_for(lambda: "analyse" in window.pages.built and window.pages.built["analyse"].inspect_tab.stages)
    save(window, "analyse")
    with chdir(home):
        photograph_evaluation(window)


def photograph_evaluation(window: MainWindow) -> None:
    """Follows first-analysis.md."""
    exec((IMAGES.parent / "first-analysis.md").read_text("utf-8").split("```")[1].removeprefix("python"))
    tab = window.pages.built["analyse"].evaluate_tab
    window.pages.built["analyse"].open_paths([Path("synthetic")])
    wait_for(lambda: tab.survey)
    for method in ("Descriptors", "Maximum curvature"):
        tab.setup.features.setCurrentText(method)
        tab.start()
        wait_for(lambda: not tab.worker.is_busy)
    tab.results.single.gallery.kind.setCurrentIndex(KINDS.index("Closest calls"))
    tab.results.single.tabs.setCurrentIndex(ERRORS)
    wait_for(lambda: tab.results.single.gallery.cards.pairs)
    window.grab()  # Painting asks for the thumbnails.
    wait_for(lambda: not tab.results.viewer.is_busy)
    save(window, "errors")
    tab.results.compare.click()
    wait_for(lambda: tab.results.shown)
    save(window, "side-by-side")


@contextmanager
def throw_away_home() -> Iterator[str]:
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(XDG_CONFIG_HOME=home, XDG_DATA_HOME=home, WIN_PD_OVERRIDE_LOCAL_APPDATA=home)
        os.environ["PYTHON_KEYRING_BACKEND"] = "keyring.backends.fail.Keyring"
        yield home


def slow_down_if_asked() -> None:
    """With --slow, the program's clocks run that much slower, so that a busy machine can keep up."""
    parser = argparse.ArgumentParser()
    parser.add_argument("--slow", type=float, default=1.0)
    factor = parser.parse_args().slow
    monotonic, perf_counter, sleep = time.monotonic, time.perf_counter, time.sleep
    time.monotonic = lambda: monotonic() / factor
    time.perf_counter = lambda: perf_counter() / factor
    time.sleep = lambda seconds: sleep(seconds * factor)


def main() -> None:
    slow_down_if_asked()
    with throw_away_home() as home:
        IMAGES.mkdir(exist_ok=True)
        application = QApplication([])
        window = new_window(None, DemoSensor(seed=1))
        window.resize(1320, 800)
        window.show()
        try:
            photograph(window, Path(home))
        finally:
            window.close()
            application.quit()


if __name__ == "__main__":
    main()
