"""A score must mean the same risk on a poor image, and at any overlap."""

from dataclasses import replace

import cv2
import numpy as np
import pytest

from fvgui.domain.match import MINIMUM_SCORE
from fvgui.synthetic.anatomy import grow_finger
from fvgui.synthetic.camera import Camera, as_jpeg
from fvgui.synthetic.frames import render
from tests.fingers import image


def test_a_sliver_of_perfect_agreement_is_not_enough(engine):
    whole = engine.extract(image(1)).features
    confidence = np.zeros_like(whole.confidence)
    confidence[12:20, 28:36] = whole.confidence[12:20, 28:36]
    whole = whole.one_way()
    assert engine.match(whole, replace(whole, confidence=confidence)).score < engine.calibration.threshold
    assert engine.match(whole, replace(whole, confidence=0 * confidence)).score == MINIMUM_SCORE


def test_shared_dust_and_scratches_make_no_match(engine):
    random = np.random.default_rng(0)
    glass = np.ones((240, 320), np.float32)
    for _ in range(120):
        cv2.circle(glass, random.integers((320, 240)).tolist(), int(random.integers(1, 4)), 0.5, -1)
    for _ in range(12):
        cv2.line(glass, *random.integers((320, 240), size=(2, 2)).tolist(), 0.6, 2)
    first, again, *others = (
        engine.extract((image(*which) * glass).astype(np.uint8)).features
        for which in ((1, 0), (1, 1), (2, 0), (3, 0), (4, 0))
    )
    assert (
        engine.scores(others, first).max() < engine.calibration.threshold < engine.match(first, again).score
    )


@pytest.mark.parametrize(
    "spoil",
    [
        lambda frame: cv2.GaussianBlur(frame, (0, 0), 5),
        lambda frame: as_jpeg(frame, 15),
        lambda frame: Camera(noise=8).photograph(frame, np.random.default_rng(int(frame.sum()))),
        lambda frame: frame // 8,
    ],
    ids=["blur", "compression", "noise", "darkness"],
)
def test_strangers_agree_little_more_on_poor_images_than_on_clear_ones(engine, spoil):
    def usual_score(change):
        first, *others = (engine.extract(change(image(finger))).features for finger in range(1, 9))
        return engine.matches(others, first).unchecked.mean()

    assert usual_score(spoil) < usual_score(lambda frame: frame) + 0.07


def test_a_burnt_out_area_counts_for_nothing(engine):
    plain, burnt = (engine.extract(render(grow_finger(1), exposure=exposure)) for exposure in (1, 2.3))
    white = cv2.erode(burnt.strip.brightness, np.ones((13, 13)))[::2, ::2] > 0.999
    assert white.any()
    assert not burnt.features.confidence[white].any()
    assert plain.features.confidence[white].all()


def test_heavy_blur_costs_confidence_and_noise_hardly_any(engine):
    frame = image(1)
    noisy = Camera(noise=4).photograph(frame, np.random.default_rng(0))
    clear, noisy, blurred = (
        engine.extract(each).features.shown for each in (frame, noisy, cv2.GaussianBlur(frame, (0, 0), 12))
    )
    assert blurred < 0.6 * clear < 0.8 * clear < noisy
