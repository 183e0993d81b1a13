"""A presentation that nobody attends."""

import numpy as np
import pytest
from PySide6.QtCore import Qt

from fvgui.capture.source import SourceKind
from fvgui.domain.person import Label
from fvgui.engine.pictures import PROBE_COLOUR, veins_picture
from fvgui.station.guide.guidance import Guidance, Prompt
from fvgui.station.hints import LiveHint
from tests.ui.demo_sensor import VISITOR, lift, place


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
    show = user.page.presentation
    place(user, sensor, VISITOR)
    assert (user.guidance.prompt, show.enrol.property("role")) == (Prompt.NEWCOMER, "primary")
    lift(user, sensor)
    press(user, Qt.Key.Key_Delete)
    for _ in range(2):
        press(user, Qt.Key.Key_Return)
    assert (user.guidance.prompt, user.guidance.finger) == (Prompt.CHOOSE, None)
    press(user, Qt.Key.Key_Left)
    press(user, Qt.Key.Key_Return)
    for _ in range(5):
        place(user, sensor, VISITOR)
    place(user, sensor, VISITOR)
    assert (user.guidance.name, show.forget.isVisible()) == ("Guest 1", True)
    assert user.guidance.enrolled_veins.any()
    press(user, Qt.Key.Key_Delete)
    assert (user.guidance, user.context.people.logs.recent()) == (Guidance(Prompt.FORGOTTEN), [])
    assert "Guest 1 (guest)" not in user.context.contents.names
    user.context.people.register.check_free(Label("Guest 1", VISITOR.finger, True), False)


def test_a_sensor_that_is_all_white_while_empty_shows_the_invitation(open_window, sensor, monkeypatch):
    sensor.kind = SourceKind.CAMERA
    monkeypatch.setattr(sensor, "_picture", lambda _now: np.full((240, 320), 9999, np.float32))
    user = open_window(sensor)
    user.window.menus.present.trigger()
    user.sees(Prompt.INVITE)
    assert user.context.live.view.hint is LiveHint.BLANK


def test_escape_on_the_form_goes_back_to_the_invitation_and_only_then_leaves(user):
    user.click(user.page.presentation.enrol)
    press(user, Qt.Key.Key_Escape)
    user.sees(Prompt.INVITE)
    assert user.context.is_presenting
    press(user, Qt.Key.Key_Escape)
    assert not user.context.is_presenting


def test_a_stranger_sees_no_veins_but_their_own(open_window, ana_and_ben, sensor):
    sensor.kind, sensor.is_placed = SourceKind.CAMERA, False
    user = open_window(sensor)
    window, page = user.window, user.page
    window.menus.second_screen.trigger()
    place(user, sensor, VISITOR)
    second = window.second_screen.guide.guidance
    assert (second.prompt, second.enrolled_veins, second.name) == (Prompt.NOT_RECOGNISED, None, "")
    assert user.context.live.view.reference is not None
    lift(user, sensor)
    for action in (window.menus.present, window.menus.explain):
        action.trigger()
    place(user, sensor, VISITOR)
    assert (user.context.live.view.reference, page.presentation.guide.guidance.enrolled_veins) == (None, None)
    own = veins_picture(page.tour.verdict.probe.features, PROBE_COLOUR)
    page.tour.go_to(2)
    assert np.array_equal(page.tour.view.picture.pixels, own.pixels)
    window.menus.present.trigger()
    user.go_to("vault")
    assert window.second_screen.guide.guidance == Guidance()


def test_the_first_visitor_of_an_empty_vault_sees_their_veins(open_window, sensor):
    sensor.kind = SourceKind.CAMERA
    sensor.is_placed = False
    user = open_window(sensor)
    user.window.menus.present.trigger()
    user.sees(Prompt.INVITE)
    sensor.is_placed = True
    user.sees(Prompt.NEWCOMER)
    assert user.guidance.sample
