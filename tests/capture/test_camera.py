"""Windows and macOS, where OpenCV's back ends cannot run here. Linux's real drivers are in rig/."""

import sys
import time
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from cv2_enumerate_cameras.camera_info import CameraInfo

from fvgui.capture import camera, catalog
from fvgui.capture.camera import Camera
from fvgui.capture.catalog import source_for
from fvgui.capture.source import Automatic, Control, Encoding, Grip, Mode, SourceError
from fvgui.domain.verdict import Claim
from fvgui.station.events import VerifyRequest
from fvgui.station.station import Station
from tests.fingers import image

UNOPENED = cv2.VideoCapture()
YUY2, MJPG, Y16 = (cv2.VideoWriter.fourcc(*name) for name in ("YUY2", "MJPG", "Y16 "))


def listed(index, name="Vein camera", path=r"\\?\usb#vid_1209&pid_0002#5&1a2b&0&1"):
    return CameraInfo(index, name, path, 0x1209, 2, cv2.CAP_DSHOW)


def cameras():
    return [Camera(each.id, plugged=each) for each in Camera.list_plugged()]


class DirectShow:
    """As cap_dshow.cpp: exposure in whole doublings, no getter for its mode, and a read that waits 1 s."""

    def __init__(self):
        self.listed = [listed(0)]
        self.opens, self.index, self.warm_up = True, None, 0.0
        self.is_automatic, self.exposure, self.light = True, -7, 1.0
        self.focus_flags, self.balances_white, self.backlight = 1, 1, 2
        self.fourcc, self.size, self.converts, self._width = YUY2, (320, 240), True, None

    def __call__(self, index, backend):
        self.index, self._ready_at = index, time.monotonic() + self.warm_up
        return self

    def isOpened(self):
        return self.opens

    def get(self, key):
        known = {
            cv2.CAP_PROP_FRAME_WIDTH: self.size[0],
            cv2.CAP_PROP_FRAME_HEIGHT: self.size[1],
            cv2.CAP_PROP_FOURCC: self.fourcc,
            cv2.CAP_PROP_EXPOSURE: self.exposure,
            cv2.CAP_PROP_AUTOFOCUS: self.focus_flags,
            cv2.CAP_PROP_FOCUS: 30,
            cv2.CAP_PROP_AUTO_WB: self.balances_white,
            cv2.CAP_PROP_BACKLIGHT: self.backlight,
        }
        return float(known.get(key, -1))

    def set(self, key, value):
        UNOPENED.set(key, value)  # The real binding refuses some types.
        if key == cv2.CAP_PROP_AUTO_EXPOSURE:
            self.is_automatic = round(value) == 1
        elif key == cv2.CAP_PROP_EXPOSURE:
            self.exposure, self.is_automatic = int(value), False
        elif key in (
            cv2.CAP_PROP_AUTOFOCUS,
            cv2.CAP_PROP_FOCUS,
        ):  # It reads 1 for automatic, and 2 for manual.
            self.focus_flags = 1 if (key, value) == (cv2.CAP_PROP_AUTOFOCUS, 1) else 2
        elif key == cv2.CAP_PROP_AUTO_WB:
            self.balances_white = value
        elif key == cv2.CAP_PROP_BACKLIGHT:
            self.backlight = value
        elif key == cv2.CAP_PROP_FOURCC and value in (YUY2, MJPG, Y16):
            self.fourcc = value
        elif key == cv2.CAP_PROP_FRAME_HEIGHT:  # A new size starts the device again, in its first encoding.
            self.fourcc = YUY2
        elif key == cv2.CAP_PROP_CONVERT_RGB:
            self.converts = bool(value)
        return key != cv2.CAP_PROP_GAIN

    def read(self):
        time.sleep(min(1, max(1 / 30, self._ready_at - time.monotonic())))
        if time.monotonic() < self._ready_at:
            return False, None
        self.exposure_shown = self.exposure
        light = image(1) * self.light * 2.0 ** (self.exposure + 7) + 3 * np.random.default_rng().random(
            (240, 320)
        )
        if not self.converts:
            return True, (4 * light).astype("<u2").reshape(1, -1).view(np.uint8)
        return True, np.dstack([light.clip(0, 255).astype(np.uint8)] * 3)

    def release(self):
        self.index = None


@pytest.fixture
def device(monkeypatch):
    device = DirectShow()
    monkeypatch.setattr(camera, "_BACKEND", cv2.CAP_DSHOW)
    monkeypatch.setattr(catalog, "_SystemCamera", Camera)
    monkeypatch.setattr(cv2, "VideoCapture", device)
    monkeypatch.setattr(camera, "enumerate_cameras", lambda backend: device.listed)
    return device


@pytest.mark.parametrize(
    ("wanted", "taken", "dtype"),
    [("16-bit", "16-bit", "u2"), ("MJPEG", "MJPEG", "u1"), ("8-bit", "YUY2", "u1")],
)
def test_reports_the_mode_that_the_camera_took(device, wanted, taken, dtype):
    (source,) = cameras()
    assert source.open(Mode(1280, 720, Encoding(wanted))).mode == Mode(320, 240, Encoding(taken))
    assert (source.read().shape, source.read().dtype) == ((240, 320), dtype)


def test_what_directshow_reaches_is_held_and_given_back(device):
    def state():
        return (
            device.is_automatic,
            device.focus_flags,
            device.balances_white,
            device.backlight,
            device.exposure,
        )

    (source,) = cameras()
    offered = source.open()
    assert (list(offered.levels), state()) == ([Control.EXPOSURE, Control.FOCUS], (False, 2, 0, 0, -7))
    assert [each for each, grip in offered.automatics.items() if grip != Grip.HELD] == [Automatic.FRAME_RATE]
    assert source.set_level(Control.EXPOSURE, 40).value == 10_000 / 256
    source.close()
    assert (state(), device.index) == ((True, 1, 1, 2, -7), None)


def first_verdict(people):
    with Station(people, *cameras()) as station:
        station.feed.change(check_pulse=False)
        return station.verify(VerifyRequest(Claim("Ana")), 8, print)


def test_a_finger_that_is_a_fifth_too_bright_gets_one_step_less(device, people):
    device.light = 1.2 * 255 / np.percentile(image(1)[90:150], 95)
    assert (first_verdict(people).accepted, device.exposure_shown) == (True, -8)


def test_a_slow_first_frame_is_waited_for(device, people):
    device.warm_up = 1.3
    assert first_verdict(people).accepted


def test_never_opens_another_camera_that_took_its_number(device):
    (source,) = cameras()
    device.listed = [listed(0, "Webcam"), listed(1, path="its twin")]
    with pytest.raises(SourceError, match="Vein camera is unplugged"):
        source.open()
    device.listed.append(listed(2))
    source.open()
    assert device.index == 2


def test_a_camera_that_takes_the_number_during_the_opening_gives_no_frame(device, monkeypatch):
    (source,) = cameras()

    def plug_in_a_twin():
        device.listed = [listed(0, path="its twin"), listed(1)]
        return True

    monkeypatch.setattr(device, "isOpened", plug_in_a_twin)
    with pytest.raises(SourceError, match="numbers changed"):
        source.open()


def test_two_of_one_name_stay_apart_when_their_numbers_change(device):
    device.listed = [listed(0, path="left"), listed(1, path="right")]
    left, right = cameras()
    assert (left.name, right.name, left.model) == ("Vein camera (left)", "Vein camera (right)", right.model)
    device.listed = [listed(0, path="right"), listed(1, path="left")]
    assert source_for(right.id).plugged.number == 0
    device.listed = [listed(0, path="right")]
    with pytest.raises(SourceError, match="unplugged"):
        left.open()
    right.open()
    assert device.index == 0


def list_in_av_foundation(monkeypatch, video, muxed=()):
    """OpenCV joins these two lists, and numbers them in the order of their unique IDs."""

    def devices(kind):
        return [
            SimpleNamespace(uniqueID=lambda each=each: each) for each in {"vide": video, "muxx": muxed}[kind]
        ]

    module = SimpleNamespace(
        AVMediaTypeVideo="vide",
        AVMediaTypeMuxed="muxx",
        AVCaptureDevice=SimpleNamespace(devicesWithMediaType_=devices),
    )
    monkeypatch.setitem(sys.modules, "AVFoundation", module)


def test_on_macos_the_chosen_camera_opens_though_opencv_numbers_them_otherwise(device, monkeypatch):
    monkeypatch.setattr(camera, "_BACKEND", cv2.CAP_AVFOUNDATION)
    device.listed = [listed(0, "iPhone", "B"), listed(1, "Vein camera", "D")]
    list_in_av_foundation(monkeypatch, video=["D", "C"], muxed=["A"])
    phone, sensor = cameras()
    assert (sensor.open().levels, device.index) == ({}, 2)
    with pytest.raises(SourceError, match="through OpenCV"):
        phone.open()


@pytest.mark.parametrize(("backend", "words"), [(cv2.CAP_DSHOW, "busy"), (cv2.CAP_AVFOUNDATION, "Privacy")])
def test_a_camera_that_does_not_open_says_why(device, monkeypatch, backend, words):
    monkeypatch.setattr(camera, "_BACKEND", backend)
    list_in_av_foundation(monkeypatch, video=[device.listed[0].path])
    device.opens = False
    with pytest.raises(SourceError, match=words):
        cameras()[0].open()
