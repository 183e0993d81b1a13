import numpy as np
import pytest

from fvgui.capture.health import StreamHealth
from fvgui.capture.pi_camera import PiCamera
from fvgui.capture.source import BrokenFrameError, SourceError

FRAMES = np.random.default_rng(0).integers(0, 255, (4, 8, 8), np.uint8)


@pytest.fixture
def health():
    return StreamHealth(PiCamera(0), now=0)


@pytest.mark.parametrize("buffers", [1, 4])
def test_repeated_frames_are_never_admitted_and_are_a_fault_within_two_seconds(health, buffers):
    admitted = 0
    with pytest.raises(SourceError, match="frozen"):
        for index in range(45):
            admitted += health.admits(FRAMES[index % buffers], index / 30)
    assert admitted == buffers


@pytest.mark.parametrize("level", [np.uint8(0), np.uint8(16), np.uint8(235), np.uint8(255), np.uint16(4080)])
def test_an_empty_sensor_that_is_clipped_is_not_frozen(health, level):
    assert all(health.admits(np.full((8, 8), level), index / 30) for index in range(90))


@pytest.mark.parametrize("level", [np.uint8(128), np.uint16(2048)])
def test_a_flat_grey_is_frozen(health, level):
    with pytest.raises(SourceError, match="frozen"):
        for index in range(45):
            health.admits(np.full((8, 8), level), index / 30)


@pytest.mark.parametrize("other", [FRAMES[1][:4], FRAMES[1].astype(np.uint16)])
def test_a_change_of_size_or_depth_is_a_fault(health, other):
    health.admits(FRAMES[0], 0)
    with pytest.raises(SourceError, match="changed its frame size"):
        health.admits(other, 0.03)


def test_rare_broken_frames_are_dropped_and_frequent_ones_are_a_fault(health):
    for time in (0, 2, 4, 4.5):
        health.count_broken(BrokenFrameError("short"), time)
    with pytest.raises(SourceError, match="broken frames: short"):
        health.count_broken(BrokenFrameError("short"), 5)


def test_a_black_frame_with_a_hot_pixel_is_not_frozen(health):
    frame = np.zeros((48, 64), np.uint8)
    frame[9, 9] = 255
    assert all(health.admits(frame, index / 30) for index in range(90))


def test_a_caption_that_never_changes_is_no_torn_frame(health):
    frames = np.random.default_rng(0).integers(0, 255, (20, 48, 64), np.uint8)
    frames[:, -10:] = frames[0, -10:]
    assert all(health.admits(frame, index / 30) for index, frame in enumerate(frames))
