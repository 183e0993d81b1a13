from dataclasses import replace

import cv2
import numpy as np
import pytest

from fvgui.domain.match import MINIMUM_SCORE, Fusion, MatchSettings, Registration
from fvgui.domain.sample import STRIP_SHAPE
from fvgui.engine import views
from fvgui.engine.icp import outline_slide, straight_edge
from fvgui.synthetic.anatomy import grow_finger
from fvgui.synthetic.frames import Pose, render
from tests.fingers import image, samples

MIDDLE = np.array([63.5, 31.5, 1])


@pytest.fixture(scope="module")
def posed(engine):
    finger = grow_finger(1)
    return lambda **pose: engine.extract(render(finger, Pose(**pose), seed=len(pose)))


def test_the_score_is_symmetric_and_the_same_in_bulk(engine):
    first, second, other = (s.features for s in [*samples(engine, 1, (0, 1)), *samples(engine, 2, (0,))])
    singly = [engine.match(first, probe).score for probe in (second, other)]
    assert engine.scores([second, other], first).tolist() == singly


@pytest.mark.parametrize("direction", [1, -1])
def test_registration_finds_a_roll_and_a_slide_whichever_is_the_probe(engine, posed, direction):
    pair = posed().features, posed(roll=25, slide=0.05).features
    match = engine.match(*pair[::direction])
    slide, roll = direction * (match.alignment.transform @ MIDDLE - MIDDLE[:2])
    # 25° of the strip's 132° is 12 rows, and the finger moved 0.05 × 1.35 of 128 columns.
    assert roll == pytest.approx(12, abs=2.5)
    assert slide == pytest.approx(-8.6, abs=2)
    row, column = np.unravel_index(match.alignment.shift_scores.argmax(), match.alignment.shift_scores.shape)
    assert direction * match.alignment.rolls[row] == pytest.approx(roll, abs=4)
    assert direction * match.alignment.slides[column] == pytest.approx(slide, abs=4)
    moves = direction * (match.patches.reference_boxes - match.patches.probe_boxes)[:, :2]
    assert np.median(moves, axis=0) == pytest.approx([slide, roll], abs=2.5)


@pytest.mark.parametrize("pose", [{"angle": 10}, {"lift": 0.15}, {"roll": -45}, {"offset": 0.1}])
def test_a_careless_placement_still_matches(engine, posed, pose):
    assert engine.match(posed().features, posed(**pose).features).score > engine.calibration.threshold


def test_each_level_of_registration_adds_to_the_score(engine, posed):
    pair = posed().features, posed(roll=20, lift=0.04).features
    icp, whole, local = (engine.match(*pair, MatchSettings(registration=r)).score for r in Registration)
    assert icp < engine.calibration.threshold < whole <= local


@pytest.mark.parametrize("slide", [-5, 0, 7])
def test_icp_finds_the_slide_of_a_knuckled_outline_whatever_its_width(slide):
    def radius(shift, width):
        columns = np.arange(128) - shift
        return straight_edge(width + 5 * np.exp(-(((columns - 60) / 12) ** 2)) - columns / 30)

    assert outline_slide(radius(0, 30), radius(slide, 32)) == pytest.approx(
        slide, abs=0.3 * abs(slide) + 0.01
    )


@pytest.mark.parametrize("rule", Fusion)
def test_every_fusion_rule_separates_fingers(engine, rule):
    first, again, other = (engine.extract(image(*which)).features for which in ((1, 0), (1, 1), (2, 0)))
    genuine, impostor = engine.scores([again, other], first, MatchSettings(fusion=rule))
    assert 0 <= impostor < 0.3 < 0.5 < genuine <= 1


def test_the_fused_scores_follow_from_the_patches(engine):
    match = engine.match(*(s.features for s in samples(engine, 1, (0, 1))))
    patches = match.patches
    assert match.fused[Fusion.MEAN] == pytest.approx(
        np.average(patches.scores, weights=patches.weights), 1e-4
    )
    assert match.fused[Fusion.VOTE] == pytest.approx(np.average(patches.votes, weights=patches.weights), 1e-4)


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


def test_the_heatmap_is_cold_where_the_fingers_differ(engine):
    first, other = (engine.extract(image(finger)).features for finger in (1, 2))
    bits = np.concatenate([first.bits[:, :40], other.bits[:, 40:]], axis=1)
    heat = views.heat_strip(engine.match(first, replace(first, bits=bits)))
    assert heat.shape == STRIP_SHAPE
    assert np.nanmin(heat[:, :48]) > 0.9
    assert np.nanmax(heat[:, 112:]) < 0.4


@pytest.mark.parametrize("turns", [0, 3])
def test_a_strip_wraps_back_to_where_it_came_from(engine, turns):
    sample = engine.extract(np.rot90(render(grow_finger(1), Pose(angle=7)), turns))
    rows, columns = np.indices(sample.image.shape)
    for source, expected in ((sample.strip.frame_x, columns), (sample.strip.frame_y, rows)):
        wrapped = views.onto_frame(source, sample)
        assert 0.3 < np.isfinite(wrapped).mean() < 0.7
        assert np.nanmax(np.abs(wrapped - expected)) < 1.5
