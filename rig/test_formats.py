"""Every format, version and frame rate gives the picture that the camera saw."""

import subprocess
import time
from contextlib import closing

import cv2
import numpy as np
import pytest

from fvgui.capture.catalog import find_devices, source_for
from fvgui.capture.pixels import PIXEL_FORMATS
from fvgui.capture.source import BrokenFrameError, Encoding, Mode, SourceKind
from fvgui.capture.v4l2.nodes import opened
from fvgui.capture.v4l2.stream import Offer, Stream
from rig.plugging import until

RAMP = cv2.resize(np.float32([[40, 200], [60, 120]]), (160, 120))
WHITES = {"10": 1024, "12": 4096, "16": 65536}


def next_frame(source):
    return until(lambda: [frame] if (frame := source.read()) is not None else None)[0]


def in_8_bits(frame, encoding):
    return frame * (256 / WHITES.get(encoding[:2], 256))


@pytest.mark.parametrize(
    ("version", "formats"),
    [
        (0x0100, {"Y800": "8-bit", "YUY2": "YUY2", "UYVY": "YUV", "BA81": "8-bit Bayer"}),
        (0x0110, {"Y10 ": "10-bit", "Y12 ": "12-bit", "GRBG": "8-bit Bayer", "MJPG": "MJPEG"}),
        (0x0150, {"Y16 ": "16-bit", "NV12": "YUV", "RGGB": "8-bit Bayer", "BG16": "16-bit Bayer"}),
    ],
    ids=["UVC 1.0", "UVC 1.1", "UVC 1.5"],
)
def test_formats_and_versions(plug, version, formats):
    camera = plug(version=version, formats=tuple(formats))
    camera.show(RAMP)
    for route in ("camera", "usb"):
        source = source_for(camera.address(route))
        for name, encoding in formats.items():
            mode = Mode(160, 120, Encoding(encoding))
            with closing(source):
                offered = source.open(mode)
                frame = in_8_bits(next_frame(source), encoding)
            assert (offered.mode, len(offered.modes), camera.streamed()) == (mode, 4, (name, 30))
            expected = RAMP * 0.925 if "Bayer" in encoding else RAMP  # The mean of the mosaic's four filters.
            if route == "usb" and encoding.startswith("YU"):
                expected = 16 + RAMP * 219 / 255
            assert np.abs(frame - expected).mean() < 2, (route, name)


def test_an_isochronous_camera_opens_through_the_driver(plug):
    plug(is_isochronous=True).show(RAMP)
    with closing(source_for("usb:1d6b:0102")) as source:
        source.open()
        assert (source.kind, np.abs(next_frame(source) - RAMP).mean() < 2) == (SourceKind.CAMERA, True)


def test_a_camera_whose_default_is_5_frames_a_second_runs_at_30(plug, route):
    camera = plug(rates=(5, 30, 60))
    with closing(source_for(camera.address(route))) as source:
        source.open()
        next_frame(source)
        assert camera.streamed() == ("Y800", 30)


def test_the_driver_times_each_frame(plug):
    with closing(source_for(plug().address("camera"))) as source:
        source.open()
        next_frame(source)
        time.sleep(0.12)  # Three frames wait, and then arrive together.
        times = [source.seconds for _ in range(3) if next_frame(source) is not None]
    assert np.diff(times).min() > 0.015


def test_a_short_frame_is_never_given(plug, route):
    camera = plug()
    with closing(source_for(camera.address(route))) as source:
        source.open()
        for grey in (60, 180, 60):
            camera.show(np.float32([[grey]]))
            camera.cut_next_frame(5000)
            for _ in range(6):
                try:
                    frame = next_frame(source)
                except BrokenFrameError:
                    continue
                assert abs(frame[0].mean() - frame[-1].mean()) < 2


def test_a_stalled_camera_is_reported_and_comes_back(plug, watch, route):
    camera = plug()
    watched = watch(camera.address(route))
    watched.frames_until(bool)
    camera.stall(True)
    watched.fault("sends no frames")
    camera.stall(False)
    watched.frames_until(lambda frames: frames and not watched.feed.fault)


def test_vivid_gives_one_picture_in_every_format_and_with_planes(vivid):
    assert [each.address for each in find_devices().devices] == ["camera:0", "camera:1"]
    pictures = {}
    for path in ("/dev/video0", "/dev/video1"):
        # A grey ramp, with no text over it.
        subprocess.run(["v4l2-ctl", "-d", path, "-c", "test_pattern=20,osd_text_mode=2"], check=True)
    for code, pixel_format in PIXEL_FORMATS.items():
        if code in (b"MJPG", b"JPEG", b"411P"):  # vivid has none of these.
            continue
        is_in_planes = code[:2] in (b"NM", b"YM") or code in (b"GREY", b"UYVY")
        with (
            opened("/dev/video1" if is_in_planes else "/dev/video0") as node,
            closing(Stream(node)) as stream,
        ):
            mode = Mode(320, 180, pixel_format.encoding)
            assert stream.start(Offer(mode, code, (30,))) == mode
            pictures[code] = in_8_bits(next_frame(stream)[90], mode.encoding)
    assert np.ptp(pictures[b"GREY"]) > 200
    errors = {code: np.abs(row - pictures[b"RGB3"]).mean() for code, row in pictures.items()}
    assert {code: error for code, error in errors.items() if error > 3} == {}


def test_vivids_damaged_frame_is_dropped(vivid):
    with closing(source_for("camera:1")) as source:
        source.open(Mode(320, 180, Encoding.GREY))
        next_frame(source)
        subprocess.run(["v4l2-ctl", "-d1", "-c", "inject_v4l2_buf_flag_error=1"], check=True)
        with pytest.raises(BrokenFrameError):
            for _ in range(9):
                next_frame(source)
        assert next_frame(source).shape == (180, 320)
