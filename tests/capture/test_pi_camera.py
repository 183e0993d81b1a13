import sys
from contextlib import closing
from pathlib import Path

import pytest

from fvgui.capture.catalog import find_devices, source_for
from fvgui.capture.settings import DeviceSettings, save_settings
from fvgui.capture.source import Control, Encoding, Mode, SourceError
from fvgui.capture.v4l2.camera import V4l2Camera
from fvgui.cli import main
from tests.capture import picamera2_stand_in
from tests.capture.picamera2_stand_in import MODULE, WEBCAM, Picamera2
from tests.capture.sysfs_tree import SysfsTree

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="a Pi runs Linux")
SMALL = Mode(320, 240, Encoding.GREY)
DRIVERS = {0: "rp1-cfe", 1: "rp1-cfe", 8: "uvcvideo", 20: "pispbe", 21: "pispbe"}


@pytest.fixture
def bare_pi(monkeypatch, tmp_path):
    """A Pi 5 with a camera module and a webcam, and without Picamera2."""
    tree = SysfsTree(tmp_path, monkeypatch)
    for number, driver in DRIVERS.items():
        tree.add_node(number, driver)
    monkeypatch.setattr("fvgui.capture.v4l2.nodes._is_camera", lambda *_: True)
    monkeypatch.setattr("fvgui.capture.catalog._SystemCamera", V4l2Camera)
    monkeypatch.setattr("fvgui.capture.catalog.list_usb_devices", list)
    monkeypatch.setitem(sys.modules, "picamera2", None)


@pytest.fixture
def pi(bare_pi, monkeypatch):
    monkeypatch.setitem(sys.modules, "picamera2", picamera2_stand_in)
    monkeypatch.setattr(Picamera2, "attached", [WEBCAM, MODULE])
    yield
    assert Picamera2.acquired == []


def test_the_module_is_offered_in_place_of_its_video_nodes(pi):
    listed = [(each.address, each.name) for each in find_devices().devices]
    assert listed == [("pi:0", "Raspberry Pi camera (imx708_noir)"), ("camera:8", "uvcvideo")]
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


def test_it_is_held_still_and_every_size_comes_from_the_whole_sensor(pi):
    for mode in (SMALL, Mode(1280, 960, Encoding.GREY)):
        with closing(source_for("pi:0")) as source:
            assert list(source.open(mode).automatics.values()) == ["held"] * 4
            (camera,) = Picamera2.acquired
            assert [camera.controls[name] for name in ("AeEnable", "AwbEnable", "AfMode")] == [0, 0, 0]
            assert camera.camera_configuration()["sensor"] == {"output_size": (1640, 1232), "bit_depth": 10}


def test_a_broken_picamera2_gives_its_own_error(bare_pi, monkeypatch, tmp_path):
    (tmp_path / "picamera2.py").write_text("raise ValueError('numpy.dtype size changed')")
    monkeypatch.delitem(sys.modules, "picamera2")
    monkeypatch.syspath_prepend(tmp_path)
    assert "numpy.dtype size changed" in find_devices().devices[0].problem
    with pytest.raises(SourceError, match="size changed"):
        source_for("pi:0").open()


def test_asking_a_busy_camera_again_and_again_leaks_no_descriptor(pi):
    with closing(Picamera2()):
        before = len(list(Path("/dev/fd").iterdir()))
        for _ in range(20):
            with closing(source_for("pi:0")) as source, pytest.raises(SourceError, match="busy"):
                source.open()
        assert len(list(Path("/dev/fd").iterdir())) <= before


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
