import pickle
from dataclasses import replace

import cv2
import numpy as np
import pytest

from fvgui.domain.match import Fusion, MatchSettings, Registration
from fvgui.domain.sample import STRIP_SHAPE
from fvgui.engine import views
from fvgui.engine.describing.features import pack
from fvgui.engine.matching.outlines import outline_slide
from fvgui.engine.parameters import DEFAULTS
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
    assert engine.scores([second, other], first) == pytest.approx(singly, abs=1e-5)
    many = [engine.extract(image(finger)).features for finger in range(3, 45)]
    assert engine.scores(many, first) == pytest.approx(
        [engine.match(first, each).score for each in many], abs=2e-3
    )


@pytest.mark.parametrize("direction", [1, -1])
def test_a_finger_end_for_end_is_aligned_and_drawn_as_it_lies(engine, direction):
    first, again, turned = (
        engine.extract(frame) for frame in (image(1), image(1, 1), image(1, 1)[::-1, ::-1])
    )
    reference, probe = (first, turned)[::direction]
    match = engine.match(reference.features, probe.features)
    assert match.score == pytest.approx(engine.match(first.features, again.features).score, abs=0.04)
    assert match.alignment.transform[:, :2] == pytest.approx(-np.eye(2), abs=0.12)
    laid = views.onto_probe(reference.features.veins, match.alignment.transform)
    assert np.corrcoef(laid[12:-12, 16:-16].ravel(), probe.features.veins[12:-12, 16:-16].ravel())[0, 1] > 0.5
    middles = (
        boxes[:, :2] + boxes[:, 2:] / 2 - 0.5
        for boxes in (match.patches.probe_boxes, match.patches.reference_boxes)
    )
    assert np.abs(cv2.transform(next(middles)[None], match.alignment.transform)[0] - next(middles)).max() < 4


@pytest.mark.parametrize("axis", [0, 1])
def test_a_mirrored_finger_is_another_finger(engine, axis):
    first, mirrored = (engine.extract(frame).features for frame in (image(1), np.flip(image(1), axis)))
    assert engine.match(first, mirrored).score < engine.calibration.threshold


def test_a_sample_sent_to_another_process_can_still_be_turned(engine):
    first, turned = (engine.extract(frame) for frame in (image(1), image(1, 1)[::-1, ::-1]))
    copy = pickle.loads(pickle.dumps(turned))
    assert engine.match(first.features.one_way(), copy.features).score > engine.calibration.threshold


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


@pytest.mark.parametrize("pose", [{"angle": 10}, {"lift": 0.15}, {"roll": -30}, {"offset": 0.1}])
def test_a_careless_placement_still_matches(engine, posed, pose):
    assert engine.match(posed().features, posed(**pose).features).score > engine.calibration.threshold


def test_a_far_roll_is_still_registered_though_the_check_for_marks_may_doubt_it(engine, posed):
    matches = engine.matches([posed().features], posed(roll=-45).features)
    assert matches.unchecked[0] > engine.calibration.threshold


@pytest.mark.parametrize(
    "bend",
    [[[1, 0], [0, 1.25]], [[1, 0.25], [0, 0.85]], [[1.2, 0], [0.13, 1]]],
    ids=["wider", "sheared", "askew"],
)
def test_local_registration_finds_a_bend_that_the_search_does_not_try(engine, bend):
    whole = engine.extract(image(1)).features
    to_cells = np.column_stack([bend, [31.5, 15.5] - np.dot(bend, [31.5, 15.5])])
    bits, confidence = (
        cv2.warpAffine(plane, to_cells, (64, 32), flags=cv2.INTER_NEAREST)
        for plane in (whole.bits, whole.confidence)
    )
    # A fifth of the bits flip, as they do between two visits.
    bits ^= pack(np.random.default_rng(0).random((32, 64, 32)) < 0.2)
    bent = replace(whole, bits=bits, confidence=confidence // 2 + confidence // 3)
    searched, refined = (
        np.abs(engine.match(bent, whole, MatchSettings(registration=level)).alignment.transform[:, :2] - bend)
        for level in (Registration.GLOBAL, Registration.LOCAL)
    )
    assert refined.max() < searched.max() / 2


def test_each_level_of_registration_adds_to_the_score(engine, posed):
    pair = posed().features, posed(roll=20, lift=0.04).features
    icp, whole, local = (engine.match(*pair, MatchSettings(registration=r)).score for r in Registration)
    assert icp < engine.calibration.threshold < whole <= local


@pytest.mark.parametrize("slide", [-5, 0, 7])
def test_icp_finds_the_slide_of_a_knuckled_outline_whatever_its_width(slide):
    def radius(shift, width):
        columns = np.arange(128) - shift
        return width + 5 * np.exp(-(((columns - 60) / 12) ** 2)) - columns / 30

    assert outline_slide(radius(0, 30), radius(slide, 32), DEFAULTS) == pytest.approx(
        slide, abs=0.3 * abs(slide) + 0.01
    )


@pytest.mark.parametrize("rule", Fusion)
def test_every_fusion_rule_separates_fingers(engine, rule):
    first, again, other = (engine.extract(image(*which)).features for which in ((1, 0), (1, 1), (2, 0)))
    genuine, impostor = engine.scores([again, other], first, MatchSettings(fusion=rule))
    assert 0 <= impostor < 0.3 < 0.5 < genuine <= 1


def test_the_fused_scores_follow_from_the_patches(engine):
    match = engine.match(*(s.features for s in samples(engine, 1, (0, 1))))
    patches, penalties = match.patches, match.penalties
    for rule, contributions in ((Fusion.MEAN, patches.scores), (Fusion.VOTE, patches.votes)):
        mean = np.average(contributions, weights=patches.weights)
        expected = (1 - penalties.glass) * penalties.extent**0.5 * mean
        assert match.fused[rule] == pytest.approx(expected, 1e-4)


def test_a_picture_scores_1_against_itself(engine):
    features = engine.extract(image(1)).features
    assert engine.match(features, features).score == pytest.approx(1)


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
