"""Marks on the glass: the check that needs only two images, and the pattern that needs several fingers."""

from dataclasses import replace
from itertools import combinations

import cv2
import numpy as np
import pytest

from fvgui.domain.sample import Deferred, Pattern, Sample, Unusable
from fvgui.engine.glass.pattern import Glass, painted_share
from fvgui.engine.parameters import DEFAULTS
from fvgui.engine.pipeline import Engine
from fvgui.people.compare import compare
from fvgui.people.policy.imprints import admit, with_admitted
from fvgui.synthetic.anatomy import grow_finger
from fvgui.synthetic.frames import render
from tests.fingers import image, lit_and_empty, marked, streaks


def mottle(spread):
    field = cv2.GaussianBlur(np.random.default_rng(0).standard_normal((240, 320)), (0, 0), 4)
    return 1 + spread * field / field.std()


def another_fingers_veins():
    logarithm = np.log(render(grow_finger(99), exposure=2)[70:170] + 1.0)
    veins = cv2.GaussianBlur(logarithm, (0, 0), 1.5) - cv2.GaussianBlur(logarithm, (0, 0), 8)
    return np.exp(3 * np.pad(veins, ((70, 70), (0, 0)), "reflect"))


MARKS = {"streaks": streaks, "smear": lambda: mottle(0.1), "veins": another_fingers_veins}


def learned(engine, frames):
    glass = Glass()
    for frame in frames:
        glass = with_admitted(glass, admit(engine, glass, engine.extract(frame, glass)))
    return glass


@pytest.fixture(scope="module")
def glass(engine):
    return learned(engine, (marked(finger) for finger in range(10, 30)))


@pytest.mark.parametrize("marks", MARKS.values(), ids=MARKS)
@pytest.mark.parametrize(
    "cut", [np.s_[:], np.s_[70:170], np.s_[14:, 20:]], ids=["whole", "regions", "cropped"]
)
def test_shared_marks_match_themselves_and_admit_nobody(engine, marks, cut):
    frames = [(image(finger) * marks()).clip(0, 255).astype(np.uint8) for finger in range(1, 8)]
    found = [
        engine.extract(frame[cut] if n % 2 or cut == np.s_[70:170] else frame)
        for n, frame in enumerate(frames)
    ]
    verdicts = [compare(engine, *pair) for pair in combinations(found, 2)]
    assert not any(verdict.accepted for verdict in verdicts)
    retries = [verdict for verdict in verdicts if "Clean the glass" in verdict.reason]
    assert retries
    assert {(verdict.decision, verdict.score) for verdict in retries} == {("retry", None)}


@pytest.mark.parametrize("way", [np.s_[:], np.s_[::-1, ::-1]], ids=["as it lies", "end for end"])
@pytest.mark.parametrize(("shift", "is_strict"), [(0, True), (2, True), (14, False)])
def test_the_stricter_limit_is_for_a_finger_that_has_not_moved(shift, is_strict, way):
    engine = Engine(parameters=replace(DEFAULTS, marks_logit=100, marks_logit_in_place=-100))
    first, second = (engine.extract(each) for each in (image(1), np.roll(image(1), shift, axis=1)))
    probe = second.features if way == np.s_[:] else second.features.turned()
    probe = replace(probe, turned=Deferred(lambda: second.features))
    assert engine.match(first.features.one_way(), probe).penalties.glass == is_strict


def test_a_finger_that_the_pattern_paints_into_an_empty_frame_is_told_from_a_real_one(
    engine, glass, monkeypatch
):
    real = engine.extract(marked(1), glass)
    assert painted_share(real, real.pattern, DEFAULTS) < 0.15
    # The worst case: a pattern that is one whole finger's negative, so that the witness too sees a finger.
    ghost = Pattern(-np.log((image(2) + 8) / np.float32(60)), 0.5, 20, False)
    monkeypatch.setattr(glass, "pattern_in", lambda *_: ghost)
    empty = np.random.default_rng(0).normal(100, 0.3, image(2).shape).round().astype(np.uint8)
    assert not isinstance(engine.extract(empty, glass), Sample)
    engine = Engine(parameters=replace(DEFAULTS, most_painted=2))
    assert isinstance(engine.extract(empty, glass), Sample)


def test_the_pattern_is_the_marks(glass):
    pattern = glass.pattern_in(marked(1), DEFAULTS)
    assert np.corrcoef(pattern.shading[80:160].ravel(), np.log(streaks()[80:160]).ravel())[0, 1] > 0.9
    assert (pattern.needs_cleaning, pattern.imprints) == (True, 20)


CHANGES = {
    "as learned": lambda frame: frame,
    "turned a quarter": np.rot90,
    "turned a half": lambda frame: frame[::-1, ::-1],
    "shifted": lambda frame: np.roll(frame, (3, -4), (0, 1)),
    "at 12 bits": lambda frame: frame.astype(np.uint16) * 16,
}


@pytest.mark.parametrize("change", CHANGES.values(), ids=CHANGES)
def test_with_it_a_finger_behind_the_marks_matches_its_clean_self(engine, glass, change):
    frame, references = change(marked(1, 1)), [engine.extract(image(finger)).features for finger in (1, 2)]
    raw, cleared = (engine.extract(frame, known) for known in (None, glass))
    assert cleared.image is frame
    genuine, impostor = engine.scores(references, cleared.features)
    assert impostor < engine.calibration.threshold < genuine
    assert genuine > engine.match(references[0], raw.features).score + 0.15


def test_a_frame_without_those_marks_is_left_alone(glass):
    others = image(1), marked(1, layout=1), cv2.resize(marked(1), (400, 300))
    assert [glass.pattern_in(frame, DEFAULTS) for frame in others] == [None] * 3


def test_marks_that_were_wiped_off_one_half_are_not_painted_back(glass):
    pattern = glass.pattern_in(np.hstack([marked(1)[:, :190], image(1)[:, 190:]]), DEFAULTS)
    assert pattern.shading[80:160, 250:].std() < pattern.shading[80:160, :130].std() / 2


def test_clean_glass_has_no_pattern(engine):
    assert not learned(engine, (image(finger) for finger in range(10, 30))).marked_sizes(DEFAULTS)


@pytest.mark.parametrize("frames", [image, marked], ids=["clean", "behind known marks"])
def test_one_finger_again_and_again_counts_once(engine, glass, frames):
    before = glass if frames is marked else Glass()
    after = before
    for placement in range(12):
        after = with_admitted(after, admit(engine, after, engine.extract(frames(1, placement), after)))
    new = [imprint for imprint in after.imprints if imprint not in before.imprints]
    assert new
    assert not any(other in new for imprint in new for other in after.alike(imprint, DEFAULTS))


def test_an_empty_sensor_shows_no_finger_with_its_pattern_or_without(engine, glass):
    assert glass.pattern_in(lit_and_empty(), DEFAULTS) is not None
    assert isinstance(engine.extract(marked(1), glass), Sample)
    assert all(isinstance(engine.extract(lit_and_empty(), known), Unusable) for known in (None, glass))
