from types import SimpleNamespace

from fvgui.capture.demo import DemoSensor
from fvgui.capture.source import SourceKind


class Camera(DemoSensor):
    kind, id, name = SourceKind.CAMERA, "camera:bench", "Bench camera"


def test_a_sensor_starts_by_itself_only_once_it_has_been_chosen(open_window, monkeypatch):
    monkeypatch.setattr("fvgui.ui.capture.picker.find_devices", lambda: SimpleNamespace(sensors=[Camera()]))
    user = open_window()
    user.until(user.page.sensor_button.isVisible)
    assert user.context.source is None
    user.click(user.page.sensor_button)
    assert user.window.status.source.text() == "Source: Bench camera"
    user.window.close()

    user = open_window()
    user.until(lambda: user.context.live.view.frame is not None)
    assert user.context.source.id == Camera.id
