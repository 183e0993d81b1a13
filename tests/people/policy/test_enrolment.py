import cv2
import numpy as np
import pytest

from fvgui.domain.doubt import Doubt
from fvgui.people.policy.enrolment import (
    MAX_SAMPLES,
    EnrolmentRefused,
    TryAgain,
    largest_agreeing_group,
    objection_to,
    select_samples,
)
from tests.fingers import BLACK, image, samples


def test_an_unusable_and_a_foreign_sample_are_left_out_and_named(engine):
    offered = [*samples(engine, 2, [0]), engine.extract(BLACK), *samples(engine, 1)]
    selection = select_samples(engine, offered)
    assert selection.kept == (2, 3, 4)
    assert selection.left_out == {0: Doubt.MISMATCHED.words, 1: offered[1].reason}


@pytest.mark.parametrize("fingers", [(1, 2), (1, 1, 2, 2), (1, 2, 3), (1, 1, 2, 3)])
def test_without_a_majority_enrolment_is_refused(engine, fingers):
    offered = [engine.extract(image(finger, placement)) for placement, finger in enumerate(fingers)]
    with pytest.raises(EnrolmentRefused, match="No majority"):
        select_samples(engine, offered)


def test_copies_of_one_picture_do_not_make_a_majority(engine):
    original = image(2, 0)
    resaved = cv2.imdecode(cv2.imencode(".jpg", original)[1], cv2.IMREAD_GRAYSCALE)
    copies = [engine.extract(copy) for copy in (original, resaved, original.astype(np.uint16) << 8)]
    selection = select_samples(engine, copies + samples(engine, 1, [0, 1]))
    assert selection.kept == (3, 4)
    assert selection.left_out == {0: Doubt.MISMATCHED.words, 1: Doubt.REPEATED.words, 2: Doubt.REPEATED.words}


@pytest.mark.parametrize("links", [1, 2, 5])
def test_pictures_that_match_two_fingers_do_not_join_them(engine, links):
    scores = np.ones((links + 2, links + 2))
    scores[0, -1] = scores[-1, 0] = 0
    assert not {0, links + 1} <= set(largest_agreeing_group(scores, engine.calibration))


def test_a_sample_that_just_misses_one_of_the_others_stays(engine):
    scores = np.ones((4, 4))
    scores[0, 3] = scores[3, 0] = engine.calibration.threshold - engine.calibration.score_per_decade / 2
    assert largest_agreeing_group(scores, engine.calibration) == [0, 1, 2, 3]


def test_a_sample_that_just_misses_all_the_others_is_left_out(engine):
    scores = np.ones((4, 4))
    scores[:3, 3] = scores[3, :3] = engine.calibration.threshold - engine.calibration.score_per_decade / 2
    assert largest_agreeing_group(scores, engine.calibration) == [0, 1, 2]


def test_limits(engine):
    with pytest.raises(TryAgain):
        select_samples(engine, [engine.extract(BLACK)])
    with pytest.raises(EnrolmentRefused, match=f"1 to {MAX_SAMPLES}"):
        select_samples(engine, samples(engine, 1, [0]) * (MAX_SAMPLES + 1))


def test_a_new_sample_is_checked_against_those_so_far(engine):
    *so_far, third = samples(engine, 1)
    assert objection_to(engine, third, []) is None
    assert objection_to(engine, third, so_far) is None
    assert objection_to(engine, so_far[0], so_far) is Doubt.REPEATED
    assert objection_to(engine, engine.extract(image(2, 0)), so_far) is Doubt.MISMATCHED


@pytest.mark.parametrize("usable", [1, 2])
def test_a_few_usable_images_among_many_that_are_not_enrol_nobody(engine, usable):
    good, bad = samples(engine, 1, range(usable)), engine.extract(BLACK)
    assert len(select_samples(engine, [*good, *[bad] * usable]).samples) == usable
    with pytest.raises(EnrolmentRefused, match="of the 11 images show no usable finger"):
        select_samples(engine, [*good, *[bad] * (11 - usable)])
