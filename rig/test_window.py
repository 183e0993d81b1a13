"""The window's picker and sensor panel, on real cameras."""

from contextlib import closing

import numpy as np

from fvgui.capture.source import Control
from fvgui.ui.application import user_settings
from fvgui.ui.capture.picker import SourcePicker
from fvgui.ui.main_window import MainWindow
from rig.test_holding import AS_IT_CAME, HELD, switches

NAME = "Vein camera: Vein camera"


def test_a_camera_is_picked_set_unplugged_and_given_back(plug, qtbot, tmp_path):
    def until(condition):
        qtbot.waitUntil(lambda: bool(condition()), timeout=60_000)

    with closing(MainWindow(user_settings(), tmp_path / "vault", None)) as window:
        window.show()
        picker, panel, live = window.findChild(SourcePicker), window.sources.panel, window.context.live
        model = {"serial": "S1", "sizes": ((160, 120), (80, 60)), "picture": np.float32([[30]])}
        camera, twin = plug(0, **model), plug(1, serial="S2")
        until(lambda: len(picker.sensors) == 4)
        assert picker.findText("Vein camera (S2) (direct USB)") >= 0
        picker.activated.emit(picker.findText(f"{NAME} (S1)"))
        window.menus.sensor_settings.setChecked(True)
        until(lambda: panel.preview.picture)
        assert (switches(camera), switches(twin)) == (HELD, AS_IT_CAME)
        assert [panel.mode.itemText(row) for row in range(panel.mode.count())] == [
            "160 × 120, 8-bit",
            "80 × 60, 8-bit",
        ]
        panel.mode.activated.emit(1)
        focus = panel.sliders[Control.FOCUS]
        focus.slider.setValue(focus.slider.maximum())
        until(lambda: np.shape(live.view.frame) == (60, 80) and focus.reading.text() == "250")
        camera.unplug()
        until(lambda: "unplugged" in (live.view.fault or "") and len(picker.sensors) == 2)
        assert (picker.currentText(), switches(twin)) == (f"{NAME} (S1)", AS_IT_CAME)
        camera = plug(2, **model)
        until(lambda: np.shape(live.view.frame) == (60, 80))
        assert camera.controls()["focus"] == 250
    assert switches(camera) == AS_IT_CAME
