import os
import sys
import threading

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractButton, QAbstractItemView, QComboBox, QHeaderView, QLabel, QLineEdit

from fvgui.capture.demo import DemoSensor
from fvgui.domain.person import Finger, Label
from fvgui.engine.pipeline import Engine
from fvgui.people.people import People
from fvgui.ui.theme import theme_name
from fvgui.vault.disk_store import DiskStore
from tests.fingers import ANA


def check_the_story(open_window, enrolment, same_finger, other_finger):
    user = open_window()
    assert user.page is user.window.pages.welcome
    user.enrol(ANA, enrolment)

    assert user.verify(same_finger) == "ACCEPT"
    page = user.page
    assert page.card.detail.text() == "Ana (left index)"
    assert page.card.bar.score > page.card.bar.threshold
    for view in (page.overlay, page.heatmap):
        pixels = view.picture.pixels.astype(int)
        assert (abs(pixels[..., 0] - pixels[..., 2]) > 40).mean() > 0.003, "nothing is drawn in colour"
    assert user.verify(other_finger) == "REJECT"
    assert page.card.bar.score < page.card.bar.threshold
    assert "Ana" not in user.visible_text()
    user.window.close()

    user = open_window()
    assert [summary.label for summary in user.go_to("vault").fingers.table.rows] == [ANA]
    assert user.verify(same_finger) == "ACCEPT"


def test_enrol_accept_reject_and_restart(open_window, files):
    check_the_story(open_window, files(1, 0, 1, 2), *files(1, 3), *files(2, 0))


def test_the_same_on_real_fingers(open_window, real_data):
    hand = sorted((real_data / "sdumla").glob("*/left"))[0]
    index, middle = sorted(hand.glob("index_*")), sorted(hand.glob("middle_*"))
    check_the_story(open_window, index[:3], index[3], middle[0])


def test_the_first_screen_opens_images_and_starts_no_demo_by_itself(open_window, files, file_answers):
    user = open_window()
    assert user.page.demo_button.isVisible()
    assert user.context.source is None
    file_answers += files(1, 0)
    user.click(user.page.images_button)
    assert len(user.page.slots) == 1


def test_engine_and_vault_stay_off_the_ui_thread(open_window, files, monkeypatch):
    threads = set()

    def watch(owner, name):
        real = getattr(owner, name)
        monkeypatch.setattr(
            owner, name, lambda *args, **kw: (threads.add(threading.current_thread()), real(*args, **kw))[1]
        )

    for name in ("__init__", "extract", "match", "scores"):
        watch(Engine, name)
    for name in ("all_fingers", "fingers_of", "load", "settings", "attempts", "writing"):
        watch(DiskStore, name)
    user = open_window()
    user.enrol(ANA, files(1, 0, 1))
    user.verify(*files(1, 2))
    user.go_to("vault").tabs.setCurrentIndex(1)
    user.settle()
    assert threads
    assert threading.main_thread() not in threads


@pytest.mark.parametrize("name", ["<b>x", "<img src=x>&amp;", "Zoë O'Neil & 李雷", "=1+1/.."])
def test_a_name_is_shown_as_text(open_window, files, name):
    user = open_window()
    user.enrol(Label(name, Finger.LEFT_RING), files(1, 0, 1))
    assert name in user.page.notice.text()
    user.verify(*files(1, 2))
    assert user.page.card.detail.text() == f"{name} (left ring)"
    page = user.go_to("vault")
    cell = page.fingers.table.model().index(0, 0)
    assert cell.data() == page.details.name.text() == name
    assert "<b>" not in cell.data(Qt.ItemDataRole.ToolTipRole)
    user.click(page.details.delete)
    showing = [label for label in user.window.findChildren(QLabel) if name in label.text()]
    assert user.dialog.text in showing
    assert {label.textFormat() for label in showing} == {Qt.TextFormat.PlainText}


@pytest.mark.skipif(sys.platform != "linux", reason="other systems have no such names")
def test_a_file_name_that_is_not_text_works_on_every_page(open_window, files):
    odd = [
        path.rename(path.with_name(os.fsdecode(b"caf\xe9 <b>&") + path.name)) for path in files(1, 0, 1, 2)
    ]
    user = open_window()
    user.window.open_paths(odd[:2])
    user.settle()
    user.name_and_enter("Ana")
    user.answer("Done")
    user.go_to("verify")
    user.window.open_paths(odd[2:])
    user.settle()
    assert user.word == "ACCEPT"
    user.click(user.page.inspect)
    user.until(lambda: "✓ Accept" in user.visible_text())
    user.go_to("vault").tabs.setCurrentIndex(1)
    user.settle()
    assert "<b>&" in user.page.log.table.model().index(0, 7).data()


def test_the_longest_name_does_not_push_the_window_off_a_laptop(open_window, files):
    user = open_window()
    user.enrol(Label("W" * 200, Finger.LEFT_RING), files(1, 0, 1))
    user.verify(*files(1, 2))
    for name in ("enrol", "verify", "vault"):
        user.go_to(name)
        least = user.window.minimumSizeHint()
        assert least.width() <= 1366
        assert least.height() <= 700


def test_every_control_has_an_accessible_name(open_window, ana_and_ben, files):
    user = open_window()
    user.verify(*files(1, 3, 4))
    for name in ("enrol", "verify", "vault"):
        user.go_to(name)
        for kind in (QAbstractButton, QComboBox, QLineEdit, QAbstractItemView):
            for control in user.window.findChildren(kind):
                if control.isVisible() and control.focusPolicy() and not isinstance(control, QHeaderView):
                    assert control.accessibleName() or (kind is QAbstractButton and control.text()), control


def test_page_theme_and_size_are_remembered(open_window):
    user = open_window()
    user.go_to("vault")
    user.window.menus.themes["dark"].trigger()
    user.window.resize(user.window.width(), 655)
    user.window.close()

    user = open_window()
    assert (user.window.pages.name, theme_name(), user.window.height()) == ("vault", "dark", 655)
    user.window.menus.themes["light"].trigger()
    assert theme_name() == "light"


def test_closing_during_a_save_loses_nothing(open_window, files, tmp_path, engine):
    user = open_window()
    user.drop(*files(1, 0, 1))
    user.page.form.name.setText("Ana")
    user.page.form.hand.choose(ANA.finger)
    user.page.form.submit.click()
    user.window.close()
    assert [summary.label.person for summary in People(tmp_path / "vault", engine).listing().cards] == ["Ana"]


def test_closing_at_any_moment_ends_every_thread(open_window, qtbot):
    before = set(threading.enumerate())
    for moment in (
        lambda user: True,
        lambda user: user.context.contents.engine,
        lambda user: user.context.live.station,
        lambda user: user.context.live.view.sample,
        lambda user: user.word == "ACCEPT",
    ):
        user = open_window(DemoSensor(seed=1), wait=False)
        user.until(lambda moment=moment, user=user: moment(user))
        user.window.close()
        qtbot.wait(20)
        assert set(threading.enumerate()) <= before


def test_the_recovery_code_comes_back_until_it_is_acknowledged(open_window, files):
    user = open_window()
    user.drop(*files(1, 0, 1))
    user.page.form.name.setText("Ana")
    user.page.form.hand.choose(ANA.finger)
    user.page.form.submit.click()
    user.window.close()
    for _ in range(2):
        user.window.close()
        user = open_window()
        assert user.dialog.code.text() == user.context.people.access.recovery_code()
    user.answer("Done")
    user.window.close()
    assert open_window().dialog is None
