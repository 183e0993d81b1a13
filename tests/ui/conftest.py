import threading

import pytest
from PySide6.QtWidgets import QFileDialog

from fvgui.capture import demo
from fvgui.capture.images import write_image
from fvgui.station.demo import demo_vault_path, open_demo_vault
from fvgui.ui.application import user_settings
from fvgui.ui.main_window import MainWindow
from tests.fingers import image
from tests.ui.demo_sensor import Sensor
from tests.ui.driver import Driver


@pytest.fixture
def open_window(qtbot, tmp_path):
    """Opens the real window on the vault in `tmp_path`, and fails the test if a thread outlives it."""
    before, windows = set(threading.enumerate()), []

    def open_window(source=None, wait=True, vault=tmp_path / "vault"):
        windows.append(MainWindow(user_settings(), vault, source))
        windows[-1].show()
        driver = Driver(qtbot, windows[-1])
        if wait:
            driver.settle()
        return driver

    yield open_window
    for window in windows:
        window.close()
        window.deleteLater()
    assert set(threading.enumerate()) <= before


@pytest.fixture
def files(tmp_path):
    """Image files of one synthetic finger."""

    def files(finger, *placements):
        paths = [tmp_path / f"finger {finger}" / f"Zoë {placement}.png" for placement in placements]
        for path, placement in zip(paths, placements, strict=True):
            path.parent.mkdir(exist_ok=True)
            write_image(path, image(finger, placement))
        return paths

    return files


@pytest.fixture
def ana_and_ben(people):
    """A second writer to the window's vault, which holds fingers 1 and 2."""
    return people


@pytest.fixture
def sensor(build_once, engine, monkeypatch):
    """The demo sensor, with its vault ready."""
    build_once("demo", demo_vault_path(), lambda: open_demo_vault(engine))
    monkeypatch.setattr(demo, "_EMPTY", 0)  # A test waits until the lift has been seen, and no longer.
    return Sensor()


@pytest.fixture
def file_answers(monkeypatch):
    """What the user picks in each file dialog, in turn."""
    answers = []
    monkeypatch.setattr(QFileDialog, "exec", lambda _dialog: True)
    monkeypatch.setattr(QFileDialog, "selectedFiles", lambda _dialog: [str(answers.pop(0))])
    return answers
