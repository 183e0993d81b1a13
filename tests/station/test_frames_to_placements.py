"""The whole live path: pyusb or OpenCV, the feed, the engine and the state table."""

import errno
import itertools
import time

import cv2
import numpy as np
import pytest
from usb.core import USBError

from fvgui.capture.catalog import source_for
from fvgui.capture.images import write_image
from fvgui.capture.settings import DeviceSettings, load_settings, save_settings
from fvgui.capture.source import Control, Encoding, Mode
from fvgui.domain.verdict import Claim
from fvgui.station.events import Decided, VerifyRequest
from fvgui.station.hints import LiveHint
from fvgui.station.placements import Lifted, Placement, State
from fvgui.synthetic.anatomy import grow_finger
from fvgui.synthetic.frames import render, synthetic_image
from tests.capture.scripted_usb import ADDRESS, CAMERA, SMALL, ScriptedSensor
from tests.videos import write_video

MJPEG = Mode(320, 240, Encoding.MJPEG)


@pytest.fixture
def device(monkeypatch):
    return ScriptedSensor().install(monkeypatch)


def brightness(sample):
    """Of the finger's bright parts."""
    return np.percentile(sample.image[90:150], 80) / 2**16


def fingers_of(engine, events, known):
    """Which of the known fingers each captured sample matches."""
    references = [engine.extract(synthetic_image(finger, 9)).features for finger in known]
    scores = [
        engine.scores(references, each.sample.features) for each in events if isinstance(each, Placement)
    ]
    return [np.compress(row >= engine.calibration.threshold, known).tolist() for row in scores]


def test_one_placement_gives_one_sample_and_the_preview_follows_every_frame(run, device, engine, people):
    live = run(source_for(ADDRESS), people, VerifyRequest(Claim("Ana"), learn=False))
    live.draw = lambda view: view.match
    live.until(lambda view: view.frame is not None)
    device.picture = synthetic_image(1)
    first = live.until(lambda view: view.placement and Decided in live.kinds)
    later = live.after_frames(15)
    assert later.drawing is later.match is not first.match
    assert (later.state, later.placement, later.hint) == (State.WAITING_FOR_LIFT, first.placement, None)
    device.picture = render(None)
    live.until(lambda view: view.state is State.WAITING and view.hint is LiveHint.NO_FINGER)
    assert live.kinds == [Placement, Decided, Lifted]
    assert fingers_of(engine, live.events, [1, 2]) == [[1]]
    assert live.events[0].sample.image.dtype == np.uint16


def test_a_swap_without_a_lift_clears_the_verdict_and_gives_no_other(run, device):
    device.picture = synthetic_image(1)
    live = run(source_for(ADDRESS))
    live.until(lambda view: view.placement)
    device.picture = synthetic_image(2)
    live.until(lambda view: view.placement is None)
    live.until(lambda view: view.hint is LiveHint.PLACE_AGAIN)
    live.after_frames(15)
    assert live.kinds == [Placement, Lifted]


def resized(sizes):
    def alter(data):
        return cv2.imencode(".jpg", cv2.resize(cv2.imdecode(np.frombuffer(data, np.uint8), 0), next(sizes)))[
            1
        ]

    return lambda data: alter(data).tobytes()


def every_fourth_short():
    count = itertools.count()
    return lambda data: data[: len(data) // 2] if next(count) % 4 == 0 else data


def cycling(buffers):
    held, count = {}, itertools.count()
    return lambda data: held.setdefault(next(count) % buffers, data)


FAULTS = {
    "cycling": (SMALL, "alter", cycling(8), "frozen"),
    "unplugged": (SMALL, "is_plugged", False, "unplugged"),
    "frozen": (SMALL, "is_frozen", True, "frozen"),
    "silent": (SMALL, "is_silent", True, "no frames"),
    "short": (SMALL, "alter", lambda data: data[:-100], "broken frames"),
    "often short": (SMALL, "alter", every_fourth_short(), "broken frames"),
    "flagged": (SMALL, "extra_flags", 0x40, "broken frames"),
    "bad jpeg": (MJPEG, "alter", lambda data: data[:999], "broken frames"),
    "changing size": (MJPEG, "alter", resized(itertools.cycle([(320, 240), (400, 300)])), "size"),
    "busy": (SMALL, "claim_error", USBError("Resource busy", errno=errno.EBUSY), "busy"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_faulty_sensor_captures_nothing_and_comes_back_by_itself(run, monkeypatch, fault):
    mode, field, value, words = FAULTS[fault]
    device = ScriptedSensor(modes=(mode,)).install(monkeypatch)
    device.picture, healthy = synthetic_image(1), getattr(device, field)
    setattr(device, field, value)
    live = run(source_for(ADDRESS))
    view = live.until(lambda view: view.fault)
    assert words in view.fault
    assert (view.frame, live.events) == (None, [])
    setattr(device, field, healthy)
    assert live.until(lambda view: view.placement).fault is None


@pytest.mark.parametrize("fault", ["unplugged", "frozen", "silent"])
def test_a_fault_clears_the_verdict_and_gives_the_same_placement_no_second_try(run, device, fault):
    _, field, value, _ = FAULTS[fault]
    device.picture = synthetic_image(1)
    live = run(source_for(ADDRESS))
    live.until(lambda view: view.placement)
    setattr(device, field, value)
    assert live.until(lambda view: view.fault).placement is None
    setattr(device, field, not value)
    live.until(lambda view: view.hint is LiveHint.PLACE_AGAIN)
    live.after_frames(12)
    assert live.kinds == [Placement, Lifted]


def test_a_black_picture_says_so(run, device):
    device.picture = np.full((240, 320), -9999)
    assert run(source_for(ADDRESS)).until(lambda view: view.hint).hint is LiveHint.BLANK


def test_a_device_that_delivers_cut_regions_needs_no_setting(run, device, engine):
    device.modes = (Mode(280, 80, Encoding.GREY),)
    device.picture = synthetic_image(1)[80:160, 20:300]
    live = run(source_for(ADDRESS))
    live.until(lambda view: view.placement)
    assert fingers_of(engine, live.events, [1, 2]) == [[1]]


@pytest.mark.parametrize("encoding", [Encoding.GREY, Encoding.GREY_16])
@pytest.mark.parametrize("start", [15, 1200])
def test_exposure_is_right_before_the_finger_is_captured(run, monkeypatch, start, encoding):
    device = ScriptedSensor(modes=(Mode(320, 240, encoding),)).install(monkeypatch)
    source = source_for(ADDRESS)
    save_settings(source, DeviceSettings(levels={Control.EXPOSURE: start}))
    device.picture = render(grow_finger(1))
    live = run(source)
    live.until(lambda view: view.placement)
    exposure = device.exposure
    live.close()
    assert 0.4 < brightness(live.events[0].sample) < 0.95
    assert load_settings(source).levels[Control.EXPOSURE] == pytest.approx(exposure, abs=0.5)


@pytest.mark.parametrize("start", [5, 2000])
def test_a_new_device_finds_its_exposure_from_black_or_white(run, device, start):
    device.controls[CAMERA, 4][1], device.picture = start, render(grow_finger(1))
    live = run(source_for(ADDRESS))
    live.until(lambda view: view.placement)
    assert 0.4 < brightness(live.events[0].sample) < 0.95


def test_settings_reach_the_device_and_are_remembered(run, monkeypatch):
    wide = Mode(160, 80, Encoding.YUY2)
    device = ScriptedSensor(modes=(SMALL, wide)).install(monkeypatch)
    live = run(source_for(ADDRESS))
    live.after_frames(1)
    live.feed.change(mode=wide, quarter_turns=1, auto_exposure=False)
    live.feed.set_level(Control.EXPOSURE, 77)
    live.until(lambda view: np.shape(view.frame) == (160, 80) and device.exposure == 77)
    live.close()
    assert run(source_for(ADDRESS)).after_frames(1).frame.shape == (160, 80)


def test_a_video_file_gives_its_placements_and_then_ends(run, engine, tmp_path):
    frames = [*[synthetic_image(1)] * 30, *[render(None)] * 24, *[synthetic_image(2)] * 30]
    write_video(tmp_path / "clip.avi", frames, "MJPG")
    live = run(source_for(str(tmp_path / "clip.avi")))
    assert live.until(lambda view: view.has_ended).fault is None
    assert fingers_of(engine, live.events, [1, 2]) == [[1], [2]]


def test_a_folder_gives_one_placement_for_each_image_however_slow_the_machine(run, engine, tmp_path):
    for finger in (1, 2):
        write_image(tmp_path / f"{finger}.png", synthetic_image(finger))
    live = run(source_for(str(tmp_path)))
    delays = [2.4]  # Longer than an image and the gap after it.
    live.draw = lambda view: time.sleep(delays.pop() if delays else 0)
    live.until(lambda _: live.kinds == [Placement, Lifted, Placement])
    assert fingers_of(engine, live.events, [1, 2]) == [[1], [2]]


def test_an_error_while_drawing_is_shown_and_clears_the_verdict(run, device):
    device.picture = synthetic_image(1)
    live = run(source_for(ADDRESS))
    live.until(lambda view: view.placement)
    live.draw = lambda view: 1 / 0
    assert "ZeroDivisionError" in live.until(lambda view: view.fault).fault
    assert live.kinds == [Placement, Lifted]


def test_a_jpeg_frame_that_lost_a_payload_is_never_captured(run, monkeypatch):
    device = ScriptedSensor(modes=(MJPEG,)).install(monkeypatch)
    device.picture, device.alter = synthetic_image(1), lambda data: data[:9000] + data[10_012:]
    live = run(source_for(ADDRESS))
    assert ("damaged" in live.until(lambda view: view.fault).fault, live.events) == (True, [])
