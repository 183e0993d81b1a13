import numpy as np

from fvgui.capture.pi_camera import PiCamera
from fvgui.capture.settings import DeviceSettings, load_settings, save_settings
from fvgui.capture.source import Control, Encoding, Mode

CHOSEN = DeviceSettings(Mode(320, 240, Encoding.GREY_16), {Control.GAIN: 7}, False, 3, True, True)


def test_each_device_remembers_its_own():
    save_settings(PiCamera(0), CHOSEN)
    assert (load_settings(PiCamera(0)), load_settings(PiCamera(1))) == (CHOSEN, DeviceSettings())


def test_a_damaged_file_gives_the_safe_defaults(isolated_user):
    save_settings(PiCamera(0), CHOSEN)
    (path,) = isolated_user.rglob("*.json")
    path.write_text('{"flip": true')
    assert load_settings(PiCamera(0)) == DeviceSettings()


def test_turns_clockwise_and_then_mirrors():
    frame = np.array([[1, 2, 3], [4, 5, 6]])
    assert DeviceSettings(quarter_turns=1).orient(frame).tolist() == [[4, 1], [5, 2], [6, 3]]
    assert DeviceSettings(quarter_turns=1, flip=True).orient(frame).tolist() == [[1, 4], [2, 5], [3, 6]]
