import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtWidgets import QApplication

from fvgui.capture.catalog import source_for
from fvgui.capture.images import read_image
from fvgui.capture.settings import load_settings
from fvgui.capture.source import Control, Encoding, Mode
from fvgui.domain.person import Finger, Label
from tests.capture.scripted_usb import ADDRESS, PROCESSING, SMALL
from tests.fingers import image, marked, streaks

DEEP = Mode(320, 240, Encoding.GREY_16)


@pytest.fixture
def app(open_window, device):
    device.modes = (SMALL, DEEP)
    app = open_window(source_for(ADDRESS))
    app.window.menus.sensor_settings.setChecked(True)
    app.until(lambda: app.window.sources.panel.preview.picture)
    return app


def test_controls_reach_the_device_show_its_answer_and_are_remembered(app, device):
    panel = app.window.sources.panel
    exposure, gain = panel.sliders[Control.EXPOSURE], panel.sliders[Control.GAIN]
    assert (panel.mode.currentText(), exposure.slider.isEnabled()) == (str(DEEP), False)
    panel.switches["auto_exposure"].click()
    app.until(exposure.slider.isEnabled)
    exposure.slider.setValue(exposure.slider.maximum())
    gain.slider.setValue(gain.slider.maximum())
    panel.mode.activated.emit(panel.mode.findText(str(SMALL)))
    panel.rotate.click()
    app.until(lambda: (exposure.reading.text(), gain.reading.text()) == ("100.0 ms", "63"))
    app.until(lambda: panel.mode.currentText() == str(SMALL))
    app.until(lambda: panel.preview.picture and panel.preview.picture.pixels.shape[0] == 320)
    assert (device.exposure, device.controls[PROCESSING, 4][1], device.streaming) == (1000, 63, SMALL)
    app.window.close()
    saved = load_settings(source_for(ADDRESS))
    assert (saved.mode, saved.quarter_turns, saved.auto_exposure) == (SMALL, 1, False)


def test_opened_during_a_fault_it_shows_no_old_frame(app, device):
    panel, switch = app.window.sources.panel, app.window.menus.sensor_settings
    switch.setChecked(False)
    device.is_plugged = False
    app.until(lambda: app.context.live.view.fault)
    switch.setChecked(True)
    assert (panel.preview.picture, panel.snapshot.isEnabled()) == (None, False)


def test_marks_saturation_and_saves_a_snapshot_at_full_depth(app, device, monkeypatch, tmp_path):
    panel = app.window.sources.panel
    panel.switches["auto_exposure"].click()
    panel.switches["mark_saturation"].click()
    device.picture = np.zeros((240, 320))
    device.picture[:60] = 9999
    app.until(lambda: panel.saturation.text() == "25.0%")
    pixels = panel.preview.picture.pixels
    assert (np.ptp(pixels, axis=2) > 0).mean() == 0.25
    monkeypatch.setattr("fvgui.ui.capture.panel.choose_new_file", lambda *_: tmp_path / "shot.png")
    panel.snapshot.click()
    app.until((tmp_path / "shot.png").exists)
    assert read_image(tmp_path / "shot.png").max() == 255 * 16


def test_the_panel_shows_the_marks_that_the_vault_knows(open_window, device, people):
    for finger in range(10, 18):
        people.enrol(Label(str(finger), Finger.LEFT_INDEX), [people.extract(marked(finger))])
    device.picture = image(1)
    app = open_window(source_for(ADDRESS))
    app.window.menus.sensor_settings.setChecked(True)
    panel = app.window.sources.panel
    app.until(lambda: panel.glass.text() == "No marks are known.")
    assert not panel.marks.isVisible()
    device.picture = marked(1)
    app.until(lambda: "Clean the glass" in panel.glass.text())
    assert (
        np.corrcoef(panel.marks.picture.pixels[80:160, :, 0].ravel(), streaks()[80:160].ravel())[0, 1] > 0.8
    )


def test_the_sensor_check_shows_meters_decides_nothing_and_gives_text_to_copy(ana_and_ben, app, device):
    panel = app.window.sources.panel
    app.click(panel.check)
    dialog = panel.dialog
    assert dialog.contrast.reading.text() == "no finger"
    device.picture = image(1, 3)
    app.until(lambda: "good" in dialog.contrast.reading.text() and "good" in dialog.focus.reading.text())
    app.click(dialog.start)
    app.until(lambda: "a second time" in dialog.view.hint)
    app.click(dialog.start)
    app.until(dialog.copy.isVisible)
    app.click(dialog.copy)
    report = QApplication.clipboard().text()
    assert all(line in report for line in ("Veins: good", "Pulse: good", "Margin: not tried"))
    dialog.reject()
    assert (ana_and_ben.logs.attempts(), app.context.live.station.tool) == ([], None)


def test_a_dragged_crop_keeps_what_was_framed_however_the_picture_is_turned(app, device, qtbot):
    panel = app.window.sources.panel
    panel.switches["auto_exposure"].click()
    panel.switches["flip"].click()
    panel.rotate.click()
    device.picture = np.zeros((240, 320))
    device.picture[:60, :160] = 9999  # Turned and mirrored, it is still in the upper left corner.
    app.until(lambda: panel.saturation.text() == "12.5%")
    app.click(panel.crop)
    view = panel.dialog.view
    area = view.picture_area()
    qtbot.mousePress(view, Qt.MouseButton.LeftButton, pos=QPoint(1, 1))
    qtbot.mouseMove(view, (area.topLeft() + QPointF(area.width() * 0.2, area.height() * 0.4)).toPoint())
    assert [margin.value() for margin in panel.dialog.margins.values()] == [0, 0, 80, 60]
    app.click(panel.dialog.confirm)
    app.until(lambda: panel.saturation.text() == "100.0%")
    assert app.context.live.view.frame.shape == (128, 48)
    app.window.close()
    assert load_settings(source_for(ADDRESS)).crop.margins == pytest.approx((0, 0, 60, 80))


def test_record_warns_saves_a_placement_and_decides_nothing(ana_and_ben, app, device, file_answers, tmp_path):
    panel = app.window.sources.panel
    app.click(panel.record)
    dialog = panel.dialog
    assert "not encrypted" in app.visible_text()
    file_answers.append(tmp_path / "set")
    dialog.kind.setCurrentText("../up")
    app.click(dialog.start)
    assert "letters" in dialog.problem.text()
    dialog.kind.setCurrentText("print")
    app.click(dialog.start)
    device.picture = image(1, 3)
    app.until(lambda: "Recording" in dialog.view.hint)
    app.window.close()
    [video] = (tmp_path / "set" / "print").iterdir()
    assert (video.suffix, ana_and_ben.logs.attempts()) == (".mkv", [])
