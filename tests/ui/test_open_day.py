"""A presentation that nobody attends."""

import numpy as np
import pytest
from PySide6.QtCore import Qt

from fvgui.capture.source import SourceKind
from fvgui.domain.person import Label
from fvgui.station.hints import LiveHint
from fvgui.ui.enrol import guest_page
from fvgui.ui.enrol.steps import Step
from tests.ui.demo_sensor import ALICE, VISITOR, lift, place


@pytest.fixture
def user(open_window, sensor):
    sensor.is_placed = False
    user = open_window(sensor)
    user.window.menus.present.trigger()
    user.until(user.window.isActiveWindow)
    return user


def press(user, key):
    user.qtbot.keyClick(user.window.focusWidget() or user.window, key)
    user.settle()


def test_a_stranger_is_invited_enrols_and_is_forgotten_by_the_keyboard_alone(user, sensor):
    verify = user.page
    place(user, sensor, VISITOR)
    lift(user, sensor)
    assert "does not know you yet" in verify.visitor_bar.words.text()
    press(user, Qt.Key.Key_Delete)
    for _ in range(2):
        press(user, Qt.Key.Key_Return)
    for _ in range(5):
        place(user, sensor, VISITOR)
    user.until(verify.isVisible)
    place(user, sensor, VISITOR)
    assert (verify.card.verdict.person, verify.visitor_bar.forget.isVisible()) == ("Guest 1", True)
    press(user, Qt.Key.Key_Delete)
    assert "forgotten" in verify.visitor_bar.words.text()
    assert ("Guest 1" in user.visible_text(), user.context.people.logs.recent()) == (False, [])
    assert "Guest 1 (guest)" not in user.context.contents.names
    user.context.people.register.check_free(Label("Guest 1", VISITOR.finger, True), False)


def test_a_sensor_that_is_all_white_while_empty_shows_the_invitation(open_window, sensor, monkeypatch):
    sensor.kind = SourceKind.CAMERA
    monkeypatch.setattr(sensor, "_picture", lambda _now: np.full((240, 320), 9999, np.float32))
    user = open_window(sensor)
    user.window.menus.present.trigger()
    user.until(user.page.invitation.isVisible)
    assert user.context.live.view.hint is LiveHint.BLANK


def test_a_guest_who_walks_away_does_not_block_the_next_visitor(user, sensor, monkeypatch):
    verify = user.page
    monkeypatch.setitem(guest_page.PATIENCE_MILLISECONDS, Step.PREPARING, 50)
    user.click(verify.visitor_bar.enrol)
    user.until(verify.invitation.isVisible)
    monkeypatch.setitem(guest_page.PATIENCE_MILLISECONDS, Step.PREPARING, 60_000)
    user.click(verify.visitor_bar.enrol)
    guest = user.page
    guest.name.setText("Walker")
    user.click(guest.start)
    place(user, sensor, VISITOR)
    monkeypatch.setitem(guest_page.PATIENCE_MILLISECONDS, Step.PLACING, 500)
    place(user, sensor, VISITOR)
    user.until(verify.isVisible)
    place(user, sensor, ALICE)
    assert (user.word, guest.name.text(), verify.visitor_bar.forget.isVisible()) == ("ACCEPT", "", False)


def test_the_next_visitor_is_not_enrolled_under_the_last_ones_name(user, sensor):
    user.click(user.page.visitor_bar.enrol)
    guest = user.page
    guest.name.setText("Walker")
    user.click(guest.start)
    for finger in (ALICE, VISITOR, VISITOR):
        place(user, sensor, finger)
    assert (guest.step, guest.name.text()) == (Step.PREPARING, "Guest 1")
