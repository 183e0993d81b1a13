import pytest

from fvgui.domain.errors import FvguiError
from fvgui.domain.verdict import Origin
from fvgui.engine.parameters import DEFAULTS
from fvgui.people.policy import learning
from fvgui.people.policy.scoring import match_references
from tests.fingers import ANA, enrol, image, present, samples


def score(people):
    return present(people, "Ana", 1, 9, learn=False).score


def test_each_change_is_in_the_history_and_can_be_undone(people):
    def template():
        return people.register.reference(ANA).bits.tobytes()

    templates = [template()]
    for placement in (3, 4, 5):
        assert present(people, "Ana", 1, placement).improved
        templates.append(template())
    assert len(set(templates)) == 4
    assert people.upkeep.undo(ANA).improvements == 2
    assert template() == templates[2]
    assert people.upkeep.undo(ANA, None).improvements == 0
    assert template() == templates[0]
    record = people.register.record(ANA)
    changes = [(change.kind, len(change.weights)) for change in record.history]
    assert changes == [("enrolled", 3), *(("learned", n) for n in (2, 3, 4)), ("undone", 3), ("undone", 3)]
    assert record.learned_images == ()
    with pytest.raises(FvguiError, match="nothing to undo"):
        people.upkeep.undo(ANA)


def test_what_is_not_learned(people):
    assert not present(people, "Ana", 1, learn=False).improved
    assert not present(people, "Ana", 2).improved
    assert "sensor" in present(people, "Ana", 1, origin=Origin("camera:1")).learning
    assert "seen this picture" in present(people, "Ana", 1, 0).learning
    assert [present(people, "Ana", 1).improved for _ in range(2)] == [True, False]
    assert len(people.register.record(ANA).learned_images) == 1


def test_a_late_lesson_does_not_enter_a_finger_that_was_replaced_meanwhile(people):
    verdict = present(people, "Ana", 1, learn=False)
    enrol(people, ANA, 3, replace=True)
    assert not people.upkeep.learn(verdict).improved


def test_the_vault_gives_the_score_that_the_rules_give_in_memory(people, engine):
    enrol(people, ANA, 1, replace=True)
    others = [
        learning.enrol_finger(
            samples(engine, 2), [people.register.reference(ANA)], DEFAULTS
        ).template.features
    ]
    finger = learning.enrol_finger(samples(engine, 1), others, DEFAULTS)
    for placement in range(10, 13 + learning.MAX_LEARNED):
        probe = engine.extract(image(1, placement))
        is_learned = (
            learning.objection_to_learning(engine, finger.enrolment.features, probe, finger.has_seen) is None
        )
        finger = learning.learn(finger, probe, others) if is_learned else finger
        assert present(people, "Ana", 1, placement).improved == is_learned
    [expected] = match_references(engine, [finger.reference], engine.extract(image(1, 9)).features)[0]
    assert score(people) == pytest.approx(expected, abs=1e-3)
    assert people.register.record(ANA).summary.improvements == learning.MAX_LEARNED
