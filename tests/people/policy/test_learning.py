from dataclasses import replace

import numpy as np
import pytest
from msgspec import structs

from fvgui.domain.sample import Sample
from fvgui.engine.parameters import DEFAULTS
from fvgui.people.policy.learning import MAX_LEARNED, enrol_finger, learn, objection_to_learning
from fvgui.people.policy.scoring import match_references
from tests.fingers import image, samples


def is_accepted(engine, finger, sample):
    return match_references(engine, [finger.reference], sample.features)[0][0] >= engine.calibration.threshold


def faded(share, placement):
    return (1 - share) * image(1, placement) + share * image(2, placement)


def spliced(share, placement):
    return np.where(np.linspace(0, 1, 320) < share, image(2, placement), image(1, placement))


@pytest.mark.parametrize("morph", [faded, spliced])
@pytest.mark.parametrize("enrolled", [1, 3])
def test_a_slow_morph_into_another_finger_neither_admits_it_nor_shuts_out_the_owner(engine, morph, enrolled):
    finger, lessons = enrol_finger(samples(engine, 1, range(enrolled)), [], DEFAULTS), 0
    for step, share in enumerate(np.linspace(0, 1, 24)):
        probe = engine.extract(morph(share, 10 + step).astype(np.uint8))
        if (
            isinstance(probe, Sample)
            and objection_to_learning(engine, finger.enrolment.features, probe, finger.has_seen) is None
        ):
            finger, lessons = learn(finger, probe, []), lessons + 1
    assert lessons >= 4
    assert not any(is_accepted(engine, finger, sample) for sample in samples(engine, 2, range(3, 8)))
    assert all(is_accepted(engine, finger, sample) for sample in samples(engine, 1, range(3, 8)))


def test_even_a_template_overrun_by_another_finger_stays_its_owners(engine):
    finger = enrol_finger(samples(engine, 1, [0]), [], DEFAULTS)
    for probe in samples(engine, 2, range(MAX_LEARNED)):
        finger = learn(finger, probe, [])
    assert not is_accepted(engine, finger, engine.extract(image(2, 20)))
    assert is_accepted(engine, finger, engine.extract(image(1, 1)))


def test_an_accept_alone_does_not_pass_the_gate(engine):
    finger, probe = enrol_finger(samples(engine, 1), [], DEFAULTS), engine.extract(image(1, 3))
    score = match_references(engine, [finger.reference], probe.features)[0][0]
    barely = engine.with_calibration(structs.replace(engine.calibration, threshold=score - 0.001))
    assert is_accepted(barely, finger, probe)
    assert "not strong enough" in objection_to_learning(
        barely, finger.enrolment.features, probe, finger.has_seen
    )
    assert objection_to_learning(engine, finger.enrolment.features, probe, finger.has_seen) is None


def test_a_poor_image_is_not_learned(engine):
    finger, probe = enrol_finger(samples(engine, 1), [], DEFAULTS), engine.extract(image(1, 3))
    poor = replace(probe, quality=replace(probe.quality, is_good=False))
    assert "not clear enough" in objection_to_learning(
        engine, finger.enrolment.features, poor, finger.has_seen
    )


def test_kept_probes_are_bounded_and_no_picture_is_learned_twice(engine):
    enrolled, probes = samples(engine, 1), samples(engine, 1, range(3, 5 + MAX_LEARNED))
    finger = enrol_finger(enrolled, [], DEFAULTS)
    for probe in probes:
        finger = learn(finger, probe, [])
    assert finger.learned == tuple(probes[2:])
    assert len(finger.template.weights) == 1 + MAX_LEARNED
    for seen in (enrolled[0], probes[0], probes[-1]):
        assert "seen this picture" in objection_to_learning(
            engine, finger.enrolment.features, seen, finger.has_seen
        )
