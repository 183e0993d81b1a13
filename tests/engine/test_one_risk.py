"""A score must mean the same risk on a faulty sensor, and at any overlap."""

from dataclasses import replace
from itertools import combinations

import cv2
import numpy as np
import pytest

from fvgui.domain.match import MINIMUM_SCORE
from fvgui.domain.sample import Sample
from fvgui.engine.templates import generate
from fvgui.synthetic.anatomy import grow_finger
from fvgui.synthetic.frames import Pose, render
from tests.fingers import image


def smeared(frame, spread):
    field = cv2.GaussianBlur(np.random.default_rng(0).standard_normal(frame.shape), (0, 0), 4)
    return (frame * (1 + spread * field / field.std())).clip(0, 255).astype(np.uint8)


def test_a_sliver_of_perfect_agreement_is_not_enough(engine):
    whole = engine.extract(image(1)).features
    confidence = np.zeros_like(whole.confidence)
    confidence[12:20, 28:36] = whole.confidence[12:20, 28:36]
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


@pytest.mark.parametrize("rows", [np.s_[:], np.s_[70:170]], ids=["whole frames", "cut regions"])
def test_a_shared_smear_matches_itself_and_still_admits_nobody(engine, rows):
    frames = [render(grow_finger(number)) for number in range(8)]
    matches = []
    for spread in (0.02, 0.04, 0.06, 0.1):
        found = [engine.extract(smeared(frame, spread)[rows]) for frame in frames]
        usable = [sample.features for sample in found if isinstance(sample, Sample)]
        matches += [engine.match(*pair) for pair in combinations(usable, 2)]
    agreements = [np.average(match.patches.scores, weights=match.patches.weights) for match in matches]
    assert max(match.score for match in matches) < engine.calibration.threshold < max(agreements)


def test_a_thick_smear_asks_for_cleaning(engine):
    found = engine.extract(smeared(image(1), 0.06))
    assert "clean the sensor" in (found.quality.hint if isinstance(found, Sample) else found.reason).lower()
    assert engine.extract(image(1)).features.smear < 0.25


def test_a_template_made_behind_a_smear_admits_its_owner_alone(engine):
    def features(finger, placement):
        return engine.extract(smeared(image(finger, placement), 0.03)).features

    template = generate([features(1, placement) for placement in range(4)], []).features
    strangers = engine.scores([features(finger, 0) for finger in range(2, 10)], template)
    assert strangers.max() < engine.calibration.threshold < engine.match(template, features(1, 4)).score


@pytest.mark.parametrize("pose", [Pose(offset=0.06), Pose(slide=0.05), Pose(roll=20)])
def test_only_a_finger_that_has_not_moved_gives_way_to_the_glass(engine, pose):
    finger = grow_finger(1)
    first, unmoved, moved = (
        engine.extract(render(finger, placed, seed=seed)).features
        for seed, placed in enumerate((Pose(), Pose(), pose))
    )
    assert engine.match(first, moved).doubts.glass < 0.02 < 0.15 < engine.match(first, unmoved).doubts.glass
    assert engine.match(first, unmoved).score > 1.5 * engine.calibration.threshold


def test_a_plain_pattern_is_less_evidence_than_a_rich_one(engine):
    rich = engine.extract(image(1)).features
    plain = replace(rich, bits=rich.bits[::4, ::16].repeat(4, axis=0).repeat(16, axis=1))
    assert engine.match(plain, plain).doubts.richness < 0.6 * engine.match(rich, rich).doubts.richness


def test_a_burnt_out_area_counts_for_nothing(engine):
    plain, burnt = (engine.extract(render(grow_finger(1), exposure=exposure)) for exposure in (1, 2.3))
    white = cv2.erode(burnt.strip.brightness, np.ones((13, 13)))[::2, ::2] > 0.999
    assert white.any()
    assert not burnt.features.confidence[white].any()
    assert plain.features.confidence[white].all()
