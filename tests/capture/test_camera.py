"""OpenCV's device layer cannot be scripted from below, so its VideoCapture is."""

import cv2
import numpy as np
import pytest
from cv2_enumerate_cameras.camera_info import CameraInfo

from fvgui.capture import camera
from fvgui.capture.source import Control, Encoding, Mode, SourceError

UNOPENED = cv2.VideoCapture()
SENSOR = ("Vein camera", None, 0x1209, 2, cv2.CAP_V4L2)
WEBCAM = ("Webcam", None, 0x1209, 3, cv2.CAP_V4L2)


class ScriptedCapture:
    """Has one size, exposure in steps of four, and no gain."""

    def __init__(self):
        self.listed = [CameraInfo(0, *SENSOR)]
        self.opens = self.reads = self.has_16_bits = True
        self.index = None
        self.values = {
            cv2.CAP_PROP_FRAME_WIDTH: 64,
            cv2.CAP_PROP_FRAME_HEIGHT: 48,
            cv2.CAP_PROP_EXPOSURE: 156,
            cv2.CAP_PROP_AUTO_EXPOSURE: 3,
            cv2.CAP_PROP_CONVERT_RGB: 1,
        }

    def __call__(self, index, backend):
        self.index = index
        return self

    def isOpened(self):
        return self.opens

    def get(self, key):
        return self.values.get(key, -1)

    def set(self, key, value):
        UNOPENED.set(key, value)  # The real binding refuses some types.
        fixed = (cv2.CAP_PROP_FRAME_WIDTH, cv2.CAP_PROP_FRAME_HEIGHT, cv2.CAP_PROP_GAIN)
        if key in fixed or (key == cv2.CAP_PROP_FOURCC and not self.has_16_bits):
            return False
        self.values[key] = value // 4 * 4 if key == cv2.CAP_PROP_EXPOSURE else value
        return True

    def read(self):
        if self.values[cv2.CAP_PROP_CONVERT_RGB]:
            return self.reads, np.full((48, 64, 3), 90, np.uint8)
        return self.reads, np.full((1, 48 * 64), 900, "<u2").view(np.uint8)

    def release(self):
        self.index = None


@pytest.fixture
def device(monkeypatch):
    device = ScriptedCapture()
    monkeypatch.setattr(camera, "_BACKEND", cv2.CAP_V4L2)
    monkeypatch.setattr(cv2, "VideoCapture", device)
    monkeypatch.setattr(camera, "enumerate_cameras", lambda backend: device.listed)
    return device


@pytest.mark.parametrize(("has_16_bits", "encoding", "value"), [(True, "16-bit", 900), (False, "8-bit", 90)])
def test_reports_the_mode_that_the_camera_took(device, has_16_bits, encoding, value):
    device.has_16_bits = has_16_bits
    (source,) = camera.list_cameras()
    assert source.open(Mode(1280, 720, Encoding.GREY_16)).mode == Mode(64, 48, Encoding(encoding))
    assert np.array_equal(source.read(), np.full((48, 64), value))


def test_controls_are_read_back_and_automatic_exposure_is_given_back(device):
    (source,) = camera.list_cameras()
    assert list(source.open().levels) == [Control.EXPOSURE]
    assert device.get(cv2.CAP_PROP_AUTO_EXPOSURE) == 1
    assert source.set_level(Control.EXPOSURE, 43).value == 40
    source.close()
    assert (device.get(cv2.CAP_PROP_AUTO_EXPOSURE), device.index) == (3, None)


def test_directshow_exposure_is_a_power_of_two(device, monkeypatch):
    monkeypatch.setattr(camera, "_BACKEND", cv2.CAP_DSHOW)
    (source,) = camera.list_cameras()
    source.open()
    assert source.set_level(Control.EXPOSURE, 40).value == 10_000 / 256
    assert (device.get(cv2.CAP_PROP_EXPOSURE), device.get(cv2.CAP_PROP_AUTO_EXPOSURE)) == (-8, 0)


def test_never_opens_another_camera_that_took_its_number(device):
    (source,) = camera.list_cameras()
    device.listed = [CameraInfo(0, *WEBCAM)]
    with pytest.raises(SourceError, match="Vein camera is unplugged"):
        source.open()
    device.listed.append(CameraInfo(2, *SENSOR))
    source.open()
    assert device.index == 2


@pytest.mark.parametrize("failing", ["opens", "reads"])
def test_a_busy_camera_says_so(device, failing):
    setattr(device, failing, False)
    (source,) = camera.list_cameras()
    with pytest.raises(SourceError, match="busy in another program"):
        source.open()
        source.read()
