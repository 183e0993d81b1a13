"""Makes the manual's pictures by working the real window, on the demo sensor alone.

    xvfb-run -s "-screen 0 1320x800x24" python docs/screenshots.py

It uses a throw-away home, so that no real vault can appear in a picture. That needs Linux.
"""

import os
import tempfile
import time
from collections.abc import Callable
from contextlib import chdir
from pathlib import Path

from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtWidgets import QApplication, QWidget

from fvgui.capture.demo import FINGERS, DemoSensor, enrolment_frames
from fvgui.capture.images import write_image
from fvgui.domain.person import Finger
from fvgui.domain.study import Plan
from fvgui.domain.verdict import Claim, Origin
from fvgui.people.participant_file import ListedPerson
from fvgui.station.visit_capture import VisitCapture
from fvgui.synthetic.frames import synthetic_image
from fvgui.ui.analyse.gallery import KINDS
from fvgui.ui.analyse.results import ERRORS
from fvgui.ui.application import new_window
from fvgui.ui.main_window import MainWindow

IMAGES = Path(__file__).resolve().parent / "images"
PATIENCE_SECONDS = 60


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


def photograph_presentation(window: MainWindow) -> None:
    controls = window.sources.demo_controls
    window.menus.present.trigger()
    controls.place.click()
    wait_for(window.pages.built["verify"].invitation.isVisible)
    save(window, "present")
    window.menus.present.trigger()
    controls.repeats.setChecked(True)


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
    visitor = next(finger for finger in FINGERS if not finger.is_enrolled)
    window.sources.demo_controls.finger.setCurrentIndex(FINGERS.index(visitor))
    wait_for(lambda: window.context.live.view.state == "waiting")
    enrol.form.name.setText(visitor.person)
    enrol.form.hand.choose(visitor.finger)
    enrol.form.submit.click()
    wait_for(lambda: len(enrol.slots) == 3)
    save(window, "enrol")
    wait_for(lambda: window.context.contents.fingers_of(visitor.person))

    window.show_page("vault")
    vault = window.pages.built["vault"]
    wait_for(lambda: not window.context.worker.is_busy)
    rows = vault.fingers.table.rows
    vault.fingers.table.selectRow(max(range(len(rows)), key=lambda index: rows[index].improvements))
    wait_for(lambda: vault.details.template.picture)
    save(window, "vault")

    people = window.context.people
    people.study.set_plan(Plan((visitor.finger, Finger.LEFT_MIDDLE), visits=2, placements=5, gap_days=7))
    names = [*(f"Demo {number:02}" for number in range(1, 9)), visitor.person]
    people.study.add(
        [ListedPerson(name, name != "Demo 07", notes={"Age": "34", "Hand": "right"}) for name in names]
    )
    for number, name in enumerate(names[:4]):
        visit = VisitCapture(people, name, 1)
        for finger, placement in ((10 + 2 * number + side, n) for side in (0, 1) for n in range(5)):
            # One placement is of the wrong finger, and is kept.
            is_slip = (number, finger % 2, placement) == (0, 1, 3)
            visit.place(
                people.extract(synthetic_image(finger - is_slip, placement + 5 * is_slip)), Origin("demo")
            )
            visit.keep_anyway()
    window.show_page("study")
    page = window.pages.built["study"]
    wait_for(
        lambda: (
            len(page.panel.gallery.thumbnails) == 10 and not (page.comparer.is_busy or page.reader.is_busy)
        )
    )
    page.panel.select(page.snapshot.to_review[0].captures)
    save(window, "study")
    page.grid.selectRow(len(names) - 1)
    page.panel.start.click()
    wait_for(lambda: page.visit_panel.count.text().startswith("2 of"))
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


def main() -> None:
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(XDG_CONFIG_HOME=home, XDG_DATA_HOME=home, WIN_PD_OVERRIDE_LOCAL_APPDATA=home)
        os.environ["PYTHON_KEYRING_BACKEND"] = "keyring.backends.fail.Keyring"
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
