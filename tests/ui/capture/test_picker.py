import numpy as np
import pytest
from PySide6.QtCore import Qt

from fvgui.capture.images import write_image
from fvgui.capture.source import SourceKind
from fvgui.ui.capture import picker as module
from tests.capture.scripted_usb import ID, NAME


@pytest.fixture
def picker(qtbot, monkeypatch, device):
    monkeypatch.setattr(module, "_LOOK_MILLISECONDS", 20)
    device.is_plugged = False
    picker = module.SourcePicker()
    qtbot.addWidget(picker)
    yield picker
    picker.shut_down()


def choose(qtbot, picker, text, signal):
    with qtbot.waitSignal(signal, timeout=30_000) as sent:
        picker.activated.emit(picker.findText(text))
    return sent.args[0]


def test_notices_a_sensor_and_keeps_the_one_in_use_while_it_is_unplugged(qtbot, picker, device):
    assert picker.currentIndex() == -1
    device.is_plugged = True
    qtbot.waitUntil(lambda: bool(picker.sensors), timeout=30_000)
    source = choose(qtbot, picker, f"{NAME} (direct USB)", picker.source_chosen)
    assert source.id == ID
    picker.show_source(source)
    device.is_plugged = False
    qtbot.waitUntil(lambda: not picker.sensors, timeout=30_000)
    assert picker.currentText() == f"{NAME} (direct USB)"


def test_offers_the_demo(qtbot, picker):
    assert choose(qtbot, picker, "Demo sensor (simulated)", picker.source_chosen).kind is SourceKind.DEMO


def test_a_key_opens_the_list_and_starts_no_source(qtbot, picker):
    with qtbot.assertNotEmitted(picker.activated):
        for key in (Qt.Key.Key_D, Qt.Key.Key_End, Qt.Key.Key_Down):
            qtbot.keyClick(picker, key)
    assert picker.view().isVisible()


def test_plays_a_folder_or_says_why_not(qtbot, picker, monkeypatch, tmp_path):
    monkeypatch.setattr(module, "choose_folder", lambda *_: tmp_path)
    assert "no image" in choose(qtbot, picker, "Play a folder of images…", picker.failed)
    write_image(tmp_path / "1.png", np.zeros((8, 8), np.uint8))
    assert choose(qtbot, picker, "Play a folder of images…", picker.source_chosen).kind is SourceKind.IMAGES
