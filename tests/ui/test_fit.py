"""Every page fits a 1366×768 laptop, whose task bar and title bar take some of the height."""

import re
from pathlib import Path

import pytest
from PySide6.QtCore import QEvent, QSize
from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QApplication

import fvgui.ui
from fvgui.assets import asset
from fvgui.capture.source import SourceKind
from fvgui.domain.study import Plan
from fvgui.ui.widgets.basics import Text, boxed, button, row
from tests.data_sets import collection
from tests.fingers import ANA
from tests.studies import LONG_AGO, RING, visit
from tests.ui.clipping import clipped
from tests.ui.demo_sensor import ALICE, place

LAPTOP = QSize(1366, 700)
DOUBLED = QSize(960, 480)
"""What is left of 1920×1080 at 200%."""


@pytest.fixture(autouse=True)
def fonts(qapp):
    if not QFontDatabase.families():
        pytest.skip("without fonts, text has no true width")


def check(user, size=LAPTOP, may_scroll=False):
    user.settle()
    user.window.resize(size)
    user.qtbot.wait(1)
    for _ in range(5):  # Each layout may ask its parent's. No frame comes meanwhile to change a text.
        QApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)
    assert (user.window.size(), clipped(user.window)) == (size, [])
    assert may_scroll or user.window.pages.size() == user.window.pages.parentWidget().size()


def test_the_live_pages_fit_with_the_sensor_panel_open_and_closed(open_window, sensor):
    sensor.is_placed = False
    user = open_window(sensor)
    people = user.context.people
    people.study.set_plan(Plan((RING,), visits=2, placements=2))
    people.study.give_consent("Maria Fernanda de Oliveira", LONG_AGO, may_be_new=True)
    visit(people, "Maria Fernanda de Oliveira", 1, (1, 0), (1, 1))
    place(user, sensor, ALICE)
    for name in ("verify", "enrol", "study"):
        if name != user.window.pages.name:
            user.go_to(name)
        user.until(lambda name=name: name != "study" or user.page.panel.gallery.thumbnails)
        for is_open in (False, True):
            user.window.menus.sensor_settings.setChecked(is_open)
            check(user)
        user.window.menus.sensor_settings.setChecked(False)
        check(user, DOUBLED)
    user.page.visit_panel.begin("Maria Fernanda de Oliveira", 2, None)
    check(user, DOUBLED)
    user.window.menus.present.trigger()
    user.window.showNormal()
    check(user)
    user.window.menus.guest.trigger()
    check(user)
    check(user, DOUBLED)


def test_a_presentation_does_not_widen_the_window(open_window, sensor):
    sensor.is_placed = False
    user = open_window(sensor)
    user.window.menus.present.trigger()
    user.window.showNormal()
    user.window.resize(1320, 700)
    user.window.menus.present.trigger()
    assert user.window.width() == 1320


def test_the_other_pages_fit(open_window, ana_and_ben, files, tmp_path, sensor):
    user = open_window()
    check(user)
    user.go_to("enrol")
    user.drop(*files(3, *range(5)))
    user.name_and_enter(ANA.person, RING)
    check(user)
    vault = user.go_to("vault")
    for tab in range(vault.tabs.count()):
        vault.tabs.setCurrentIndex(tab)
        check(user, DOUBLED)
        check(user)

    user.go_to("analyse")
    user.until(lambda: "analyse" in user.window.pages.built)
    user.drop(collection(tmp_path / "set", visits=(2,)))
    tab = user.page.evaluate_tab
    user.until(lambda: tab.survey)
    tab.start()
    user.until(lambda: tab.results.findings)
    result = tab.results.single
    result.gallery.kind.setCurrentIndex(result.gallery.kind.count() - 1)
    for number in range(result.tabs.count()):
        result.tabs.setCurrentIndex(number)
        check(user)
    user.until(lambda: result.gallery.cards.pairs)
    result.gallery.cards.chosen.emit(0)
    user.until(user.page.inspect_tab.trial.isVisible)
    check(user, DOUBLED, may_scroll=True)
    check(user)
    assert user.page.inspect_tab.trial.finger.visibleRegion().boundingRect().height() >= 90

    # The pages behind must not claim the room that the sensor panel needs.
    sensor.is_placed = False
    user.window.sources.use(sensor)
    user.go_to("verify")
    user.window.menus.sensor_settings.setChecked(True)
    check(user)


def test_an_empty_vault_fits_beside_the_sensor_panel(open_window, sensor):
    sensor.kind, sensor.is_placed = SourceKind.CAMERA, False
    user = open_window(sensor)
    user.window.menus.sensor_settings.setChecked(True)
    user.until(lambda: user.word == "Nobody yet")
    check(user)


def test_text_that_is_cut_off_is_found(qtbot):
    label, push = Text("A label with a long text"), button("A button with a long text")
    box = boxed(row(label, push))
    qtbot.addWidget(box)
    box.show()
    assert clipped(box) == []
    box.setFixedWidth(100)
    assert [fault.split()[0] for fault in clipped(box)] == ["Text", "QPushButton"]


def test_the_style_sheet_and_the_widgets_agree_on_names():
    code = "".join(path.read_text("utf-8") for path in Path(fvgui.ui.__file__).parent.rglob("*.py"))
    styled = re.findall(r"Q\w+#(\w+)", asset("resources/style.qss").read_text("utf-8"))
    assert set(re.findall(r'setObjectName\("(\w+)"\)', code)) == set(styled)
