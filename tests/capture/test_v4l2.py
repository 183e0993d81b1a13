"""OpenCV's real V4L2 back end on stand-in nodes. The first test runs the others, preloading stand_in.c."""

import os
import shutil
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import cv2
import numpy as np
import pytest
from cv2_enumerate_cameras.camera_info import CameraInfo

from fvgui.capture import camera
from fvgui.capture.catalog import source_for
from fvgui.capture.source import Control, Encoding, Mode
from fvgui.domain.image import white_level
from fvgui.domain.verdict import Claim
from fvgui.station.events import VerifyRequest
from fvgui.station.feed import SensorFeed
from fvgui.station.station import Station
from tests.capture import stand_in
from tests.capture.stand_in import EXPOSURE_MODE, GAIN, Node
from tests.fingers import image

IS_PRELOADED = "stand_in" in os.environ.get("LD_PRELOAD", "")


def test_on_the_stand_in(tmp_path):
    if sys.platform != "linux" or not shutil.which("gcc"):
        pytest.skip("needs Linux and gcc")
    library = tmp_path / "stand_in.so"
    subprocess.run(
        ["gcc", "-shared", "-fPIC", "-o", library, Path(stand_in.__file__).with_suffix(".c")], check=True
    )
    line = [sys.executable, "-m", "pytest", "-q", "--tb=short", f"{__file__}::TestPreloaded"]
    run = subprocess.run(line, env={**os.environ, "LD_PRELOAD": str(library)}, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout + run.stderr


def verify(people):
    with Station(people, camera.list_cameras()[0]) as station:
        return station.verify(VerifyRequest(Claim("Ana")), 30, lambda _words: None)


class TestPreloaded:
    __test__ = IS_PRELOADED

    @pytest.fixture(autouse=True)
    def nodes(self, monkeypatch):
        def listed(backend):
            return [CameraInfo(n, "Stand-in", f"/dev/video{n}", 0x1209, 2, backend) for n in stand_in.NODES]

        stand_in.install()
        stand_in.NODES.clear()
        monkeypatch.setattr(camera, "enumerate_cameras", listed)

    @pytest.mark.parametrize(
        ("fourcc", "encoding", "white"),
        [
            ("GREY", "8-bit", 255),
            ("Y10 ", "10-bit", 1023),
            ("Y12 ", "12-bit", 4095),
            ("Y16 ", "16-bit", 65535),
            ("YUYV", "YUY2", 255),
            ("MJPG", "MJPEG", 255),
        ],
    )
    def test_the_mode_that_is_chosen_is_the_mode_that_runs(self, fourcc, encoding, white):
        node, mode = (
            Node(60, ("YUYV", "MJPG", "Y16 ", "Y12 ", "Y10 ", "GREY")),
            Mode(160, 120, Encoding(encoding)),
        )
        with closing(camera.list_cameras()[0]) as source:
            offered = source.open(mode)
            frame = source.read()
        assert (offered.mode, len(offered.modes), node.format) == (mode, 12, fourcc.encode())
        assert np.abs(frame * (255 / white) - cv2.resize(image(1, 3), (160, 120))).mean() < 3

    def test_controls_have_their_real_range_and_are_given_back(self):
        node = Node(60)
        with closing(camera.list_cameras()[0]) as source:
            assert source.open().levels[Control.GAIN].maximum == 1023
            assert source.set_level(Control.GAIN, 700).value == node.controls[GAIN][0] == 700
            assert node.controls[EXPOSURE_MODE][0] == 1
        assert node.controls[EXPOSURE_MODE][0] == 3

    def test_a_laptops_two_cameras_keep_their_identities_under_new_numbers(self):
        Node(60, ("MJPG",)), Node(62, ("GREY",))
        colour, infrared = camera.list_cameras()
        stand_in.NODES.clear()
        Node(62, ("MJPG",), port="usb-2"), Node(64, ("GREY",), port="usb-2")
        assert (colour.name, infrared.name) == ("Stand-in (#1)", "Stand-in (#2)")
        with closing(infrared):
            assert (infrared.open().mode.encoding, source_for(colour.id).index) == ("8-bit", 62)

    @pytest.mark.parametrize("fourcc", ["GREY", "YUYV", "Y10 ", "MJPG"])
    def test_a_short_frame_never_reaches_the_station(self, fourcc):
        node, good = Node(60, (fourcc,)), []
        node.picture = lambda count: np.full((240, 320), 20.0 + 2 * count, np.float32)
        node.alter = lambda count, data: data[: len(data) * 3 // 4] if count == 40 else data
        with closing(SensorFeed(camera.list_cameras()[0], print)) as feed:
            while len(good) < 50:
                good += [frame.image / white_level(frame.image) for frame in feed.take()]
        assert max(abs(frame[:20].mean() - frame[-20:].mean()) for frame in good) < 0.01

    def test_a_bright_finger_in_video_range_is_exposed_and_accepted(self, people):
        Node(60, light=4)
        verdict = verify(people)
        assert (verdict.accepted, verdict.liveness, verdict.probe.quality.hint) == (True, "pulse", None)

    def test_a_camera_that_lights_every_other_frame(self, people):
        node = Node(60, ("GREY",))
        lit = node.picture
        node.picture = lambda count: lit(count) * (1 if count % 2 else 0.1)
        assert verify(people).liveness == "pulse"
