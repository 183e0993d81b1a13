from dataclasses import replace

import cv2
import numpy as np
import pytest

from fvgui.capture.images import read_image
from fvgui.station.motion import MotionMeter
from fvgui.synthetic.anatomy import grow_finger
from fvgui.synthetic.frames import Pose, render

FINGER = grow_finger(1)


def moves(engine, frames):
    meter = MotionMeter()
    return [meter.has_moved(engine.extract(frame)) for frame in frames][1:]


def noisy(image, sigma, seed):
    return (image + np.random.default_rng(seed).normal(0, sigma, image.shape)).clip(0, 255).astype(np.uint8)


def test_noise_and_a_change_of_exposure_are_not_motion(engine):
    frames = [noisy(render(FINGER, exposure=light), 4, seed) for seed, light in enumerate((1, 1, 0.7, 1.2))]
    assert moves(engine, frames) == [False] * 3


@pytest.mark.parametrize("pose", [Pose(roll=7), Pose(slide=0.03), Pose(offset=0.03), Pose(slide=-0.1)])
def test_a_roll_or_a_slide_is_motion(engine, pose):
    assert moves(engine, [render(FINGER), render(FINGER, pose)]) == [True]


def test_a_fingertip_that_arrives_beside_the_strip_is_motion(engine):
    sample, meter = engine.extract(render(FINGER)), MotionMeter()
    beside = sample.image.copy()
    beside[:30, :30] = 120
    assert [meter.has_moved(each) for each in (sample, sample, replace(sample, image=beside))] == [
        True,
        False,
        True,
    ]


def test_a_tremble_is_not_motion(engine):
    assert moves(engine, [render(FINGER), render(FINGER, Pose(slide=0.004, offset=0.006))]) == [False]


def test_a_slow_drift_adds_up(engine):
    assert any(moves(engine, [render(FINGER, Pose(slide=-0.003 * step)) for step in range(10)]))


def test_real_fingers_are_still_under_noise_and_not_when_shifted(engine, real_data):
    for path in sorted(real_data.glob("sdumla/*/left/index_1.*")):
        image = read_image(path)
        shifted = cv2.warpAffine(image, np.float32([[1, 0, 9], [0, 1, 0]]), image.shape[::-1], borderMode=1)
        assert moves(engine, [noisy(image, 2, 0), noisy(image, 2, 1), shifted]) == [False, True], path
