import sys
from contextlib import closing

import cv2
import pytest
from cv2_enumerate_cameras.camera_info import CameraInfo

from fvgui.capture import camera
from fvgui.capture.catalog import find_devices, source_for
from fvgui.capture.settings import DeviceSettings, save_settings
from fvgui.capture.source import Control, Encoding, Mode, SourceError
from fvgui.capture.v4l2 import Node
from fvgui.cli import main
from tests.capture import picamera2_stand_in
from tests.capture.picamera2_stand_in import MODULE, WEBCAM, Picamera2

SMALL = Mode(320, 240, Encoding.GREY)
DRIVERS = {0: "rp1-cfe", 1: "rp1-cfe", 8: "uvcvideo", 20: "pispbe", 21: "pispbe"}


@pytest.fixture
def bare_pi(monkeypatch):
    """A Pi 5 with a camera module and a webcam, and without Picamera2."""
    listed = [
        CameraInfo(n, driver, f"/dev/video{n}", None, None, cv2.CAP_V4L2) for n, driver in DRIVERS.items()
    ]
    monkeypatch.setattr(camera, "_BACKEND", cv2.CAP_V4L2)
    monkeypatch.setattr(camera, "enumerate_cameras", lambda backend: listed)
    monkeypatch.setattr(camera, "describe", lambda path, fourccs: Node(DRIVERS[int(path.name[5:])]))
    monkeypatch.setattr("fvgui.capture.catalog.list_usb_devices", list)
    monkeypatch.setitem(sys.modules, "picamera2", None)


@pytest.fixture
def pi(bare_pi, monkeypatch):
    monkeypatch.setitem(sys.modules, "picamera2", picamera2_stand_in)
    monkeypatch.setattr(Picamera2, "attached", [WEBCAM, MODULE])
    yield
    assert Picamera2.acquired == []


def test_the_module_is_offered_in_place_of_its_video_nodes(pi):
    listed = [(each.address, each.name, each.is_usable) for each in find_devices().devices]
    assert listed == [("pi:0", "Raspberry Pi camera (imx708_noir)", True), ("camera:8", "uvcvideo", True)]
    found = source_for("pi:0").id
    assert [source_for(address).id for address in ("camera:0", "/dev/video0", found)] == [found] * 3


def test_without_picamera2_it_says_what_to_do(bare_pi):
    assert "python3-picamera2" in find_devices().devices[0].problem
    with pytest.raises(SourceError, match="rpicam-vid"):
        source_for("camera:0").open()


def test_frames_lose_their_padding_and_bring_the_sensors_time_and_exposure(pi):
    with closing(source_for("pi:0")) as source:
        assert list(source.open(SMALL).levels) == list(Control)
        assert (source.read().shape, source.exposure) == ((240, 320), pytest.approx(11_200))
        assert source.set_level(Control.EXPOSURE, 99_999).value == 1000
        exposures = [source.exposure for _ in range(9) if source.read() is not None]
        assert (exposures[0], exposures[-1]) == pytest.approx((11_200, 112_000))
        assert source.seconds * 30 == pytest.approx(round(source.seconds * 30), abs=1e-4)
        assert not (Picamera2.acquired[0].controls["AeEnable"] or Picamera2.acquired[0].controls["AwbEnable"])


def test_a_dark_finger_is_exposed_and_accepted_with_its_pulse(pi, people):
    save_settings(source_for("pi:0"), DeviceSettings(SMALL, {Control.EXPOSURE: 30}))
    assert main(["verify", "--source", "pi:0", "--person", "Ana", "--vault", str(people.path)]) == 0


def test_a_loose_cable_gives_no_frame_and_does_not_hang_the_closing(pi, monkeypatch):
    monkeypatch.setattr("fvgui.capture.pi_camera._READ_SECONDS", 0.01)
    with closing(source_for("pi:0")) as source:
        source.open(SMALL)
        monkeypatch.setattr(Picamera2, "is_cable_loose", True)
        assert [source.read() for _ in range(5)] == [None] * 5
        monkeypatch.setattr(Picamera2, "is_cable_loose", False)
        assert (source.read() is not None, Picamera2.acquired[0].free_buffers) == (True, 4)
        monkeypatch.setattr(Picamera2, "is_cable_loose", True)
        source.read()


def test_a_busy_camera_and_a_missing_one_are_told_apart(pi):
    with closing(Picamera2()), pytest.raises(SourceError, match="busy"):
        source_for("pi:0").open()
    with pytest.raises(SourceError, match="not found"):
        source_for("pi:1").open()
