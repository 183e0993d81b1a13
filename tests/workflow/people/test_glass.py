"""A vault learns its sensor's marks by itself, and follows them."""

import shutil

import pytest

from fvgui.domain.person import Finger, Label
from fvgui.domain.verdict import Claim
from fvgui.workflow.people.enrol import DuplicateFinger
from fvgui.workflow.people.images import pixels_of
from fvgui.workflow.people.registry import Registry
from fvgui.workflow.policy.enrolment import BehindMarks, TryAgain
from fvgui.workflow.policy.imprints import MOST_UNNAMED
from tests.fingers import ANA, BEN, contents, enrol, image, lit_and_empty, marked, present

PEOPLE = range(10, 26)


def label(finger):
    return Label(f"P{finger}", Finger.LEFT_INDEX)


def filled(registry, frames):
    for finger in PEOPLE:
        registry.enrol(label(finger), [registry.extract(frames(finger))])
    return registry


def verify(registry, finger, frame):
    return registry.decide(registry.extract(frame), Claim(label(finger).person))


@pytest.fixture
def dirty(tmp_path, engine):
    return filled(Registry(tmp_path / "dirty", engine), marked)


def test_fingers_enrolled_behind_marks_verify_there_and_after_cleaning(dirty, engine):
    reopened = Registry(dirty.path, engine)
    behind = [verify(reopened, finger, marked(finger, 1)) for finger in PEOPLE]
    assert all(verdict.accepted and not verdict.improved for verdict in behind)
    assert "clean it" in behind[0].warnings[0]
    after = [verify(reopened, finger, image(finger, 2)) for finger in PEOPLE]
    assert all(verdict.accepted and not verdict.warnings for verdict in after)
    first = dirty.record(label(PEOPLE[0]))
    assert "rebuilt" in [change.kind for change in first.history]
    assert (pixels_of(first.enrolled_images[0]) == marked(PEOPLE[0])).all()


def test_no_stranger_gets_in_while_the_pattern_is_being_learned(tmp_path, engine):
    registry = Registry(tmp_path / "vault", engine)
    registry.enrol(label(1), [registry.extract(marked(1))])
    verdicts = [verify(registry, 1, marked(stranger)) for stranger in range(30, 60)]
    assert not any(verdict.accepted for verdict in verdicts)
    assert (verdicts[0].decision, verdicts[-1].decision) == ("retry", "reject")
    assert "Clean the glass" in verdicts[0].reason
    assert verify(registry, 1, marked(1, 1)).accepted
    assert len(registry.glass().imprints) == 1 + MOST_UNNAMED


def test_glass_that_gets_dirty_later_is_followed(tmp_path, engine):
    registry = filled(Registry(tmp_path / "vault", engine), image)
    first, second = (
        [verify(registry, finger, marked(finger, n)).accepted for finger in PEOPLE] for n in (1, 2)
    )
    assert not all(first)
    assert all(second)


def test_an_empty_sensor_is_neither_enrolled_nor_accepted(dirty):
    assert dirty.decide(dirty.extract(lit_and_empty())).decision == "retry"
    with pytest.raises(TryAgain):
        dirty.enrol(ANA, [dirty.extract(lit_and_empty(seed)) for seed in range(3)])


def test_different_fingers_behind_marks_never_become_one_template(tmp_path, engine):
    registry = Registry(tmp_path / "vault", engine)
    with pytest.raises(BehindMarks, match="Clean the glass"):
        registry.enrol(ANA, [registry.extract(marked(finger)) for finger in (1, 2, 3)])
    assert not registry.listing().cards


def test_a_sample_made_without_the_vault_is_cleared_too(dirty, engine):
    verdict = dirty.decide(engine.extract(marked(PEOPLE[3], 1)))
    assert (verdict.label, verdict.probe.pattern.needs_cleaning) == (label(PEOPLE[3]), True)


def test_the_duplicate_check_finds_a_finger_that_is_turned_end_for_end(registry):
    with pytest.raises(DuplicateFinger, match="Ana"):
        registry.enrol(label(1), [registry.extract(image(1, 5)[::-1, ::-1])])


def test_a_finger_can_be_enrolled_in_both_directions(registry):
    frames = image(3, 0), image(3, 1)[::-1, ::-1], image(3, 2)[::-1, ::-1]
    assert registry.enrol(label(3), [registry.extract(frame) for frame in frames]).kept == (0, 1, 2)
    assert verify(registry, 3, image(3, 4)).score > 0.55


def owners(registry):
    return [imprint.owner for imprint in Registry(registry.path, registry.engine).glass().imprints]


def test_erasing_a_person_erases_their_part_and_whatever_may_be_theirs(registry):
    present(registry, "Ben", 7)
    copy = shutil.copy(next((registry.path / "imprints").iterdir()), registry.path / "imprints" / "a copy")
    assert owners(registry) == [ANA, BEN, None]
    registry.delete("Ana")
    assert (owners(registry), copy.exists()) == ([BEN], False)


def test_imprints_follow_a_new_name_and_a_new_enrolment(registry):
    registry.rename("Ana", "Eva")
    enrol(registry, BEN, 5, replace=True)
    assert owners(registry) == [Label("Eva", ANA.finger), BEN]
    registry.delete("Eva")
    assert len(list((registry.path / "imprints").iterdir())) == 1


def test_imprints_are_sealed_and_a_damaged_one_is_ignored(registry, engine):
    first, _ = sorted((registry.path / "imprints").iterdir())
    detail = registry.glass().imprints[0].detail[120].tobytes()
    assert not any(secret in first.read_bytes() for secret in (detail, b"Ana"))
    first.write_bytes(first.read_bytes()[:-9])
    assert owners(registry) == [BEN]
    assert present(Registry(registry.path, engine), "Ana", 1).accepted


def test_a_backup_carries_the_pattern(dirty, engine, tmp_path):
    dirty.backup(tmp_path / "backup.zip")
    restored = Registry(tmp_path / "restored", engine)
    restored.restore(tmp_path / "backup.zip")
    assert restored.extract(marked(1)).pattern.needs_cleaning


def test_a_guest_leaves_no_imprint(registry):
    present(registry, None, 7)
    before, guest = contents(registry.path), Label("Guest", Finger.LEFT_INDEX)
    enrol(registry, guest, 7, guest=True)
    assert present(registry, "Guest", 7, 4).accepted
    assert contents(registry.path) == before
    registry.forget_guests()
    assert owners(registry) == [ANA, BEN]
