"""A vault learns its sensor's marks by itself, and follows them."""

import shutil
import threading

import pytest

from fvgui.domain.person import Finger, Label
from fvgui.domain.verdict import Claim
from fvgui.people.people import People
from fvgui.people.policy.enrolment import BehindMarks, DuplicateFinger, TryAgain
from fvgui.people.policy.imprints import MOST_UNNAMED
from fvgui.vault.codec import from_png
from tests.fingers import ANA, BEN, contents, enrol, image, lit_and_empty, marked, present

PEOPLE = range(10, 26)


def label(finger):
    return Label(f"P{finger}", Finger.LEFT_INDEX)


def filled(people, frames):
    for finger in PEOPLE:
        people.enrol(label(finger), [people.extract(frames(finger))])
    return people


def verify(people, finger, frame):
    return people.decide(people.extract(frame), Claim(label(finger).person))


@pytest.fixture
def dirty(tmp_path, engine, build_once):
    folder = tmp_path / "dirty"
    build_once("dirty", folder, lambda: filled(People(folder, engine), marked))
    return People(folder, engine)


def test_fingers_enrolled_behind_marks_verify_there_and_after_cleaning(dirty, engine):
    reopened = People(dirty.path, engine)
    behind = [verify(reopened, finger, marked(finger, 1)) for finger in PEOPLE]
    assert all(verdict.accepted and not verdict.improved for verdict in behind)
    assert "clean it" in behind[0].warnings[0]
    after = [verify(reopened, finger, image(finger, 2)) for finger in PEOPLE]
    # A template whose marks were known from few imprints keeps a trace of those, and may need a retry.
    assert sorted(verdict.decision for verdict in after)[:-1] == ["accept"] * (len(PEOPLE) - 1)
    assert not any(verdict.warnings or verdict.decision == "reject" for verdict in after)
    first = dirty.register.record(label(PEOPLE[0]))
    assert "rebuilt" in [change.kind for change in first.history]
    assert (from_png(first.enrolled_images[0].png) == marked(PEOPLE[0])).all()


def test_no_stranger_gets_in_while_the_pattern_is_being_learned(tmp_path, engine, monkeypatch):
    people = People(tmp_path / "vault", engine)
    people.enrol(label(1), [people.extract(marked(1))])
    verdicts = [verify(people, 1, marked(stranger)) for stranger in range(34, 64)]
    assert not any(verdict.accepted for verdict in verdicts)
    assert (verdicts[0].decision, verdicts[-1].decision) == ("retry", "reject")
    assert "Clean the glass" in verdicts[0].reason
    assert verify(people, 1, marked(1, 1)).accepted
    assert engine.parameters.trusted_pattern[-1] < len(people.recognition.glass().imprints) < MOST_UNNAMED
    monkeypatch.setattr("fvgui.people.policy.imprints._ONE_PROBE_IN", 1)
    assert not any(verify(people, 1, marked(stranger)).accepted for stranger in range(54, 66))
    assert len(people.recognition.glass().imprints) == 1 + MOST_UNNAMED


def test_glass_that_gets_dirty_later_is_followed(tmp_path, engine):
    people = filled(People(tmp_path / "vault", engine), image)
    first, second = (
        [verify(people, finger, marked(finger, n)).accepted for finger in PEOPLE] for n in (1, 2)
    )
    assert not all(first)
    assert all(second)


def test_an_empty_sensor_is_neither_enrolled_nor_accepted(dirty):
    assert dirty.decide(dirty.extract(lit_and_empty())).decision == "retry"
    with pytest.raises(TryAgain):
        dirty.enrol(ANA, [dirty.extract(lit_and_empty(seed)) for seed in range(3)])


def test_different_fingers_behind_marks_never_become_one_template(tmp_path, engine):
    people = People(tmp_path / "vault", engine)
    with pytest.raises(BehindMarks, match="Clean the glass"):
        people.enrol(ANA, [people.extract(marked(finger)) for finger in (1, 2, 3)])
    assert not people.listing().cards


def test_a_sample_made_without_the_vault_is_cleared_too(dirty, engine):
    verdict = dirty.decide(engine.extract(marked(PEOPLE[3], 1)))
    assert (verdict.label, verdict.probe.pattern.needs_cleaning) == (label(PEOPLE[3]), True)


def test_the_duplicate_check_finds_a_finger_that_is_turned_end_for_end(people):
    with pytest.raises(DuplicateFinger, match="Ana"):
        people.enrol(label(1), [people.extract(image(1, 5)[::-1, ::-1])])


def test_a_finger_can_be_enrolled_in_both_directions(people):
    frames = image(3, 0), image(3, 1)[::-1, ::-1], image(3, 2)[::-1, ::-1]
    assert people.enrol(label(3), [people.extract(frame) for frame in frames]).kept == (0, 1, 2)
    assert verify(people, 3, image(3, 4)).score > 0.55


def owners(people):
    labels = {summary.finger_id: summary.label for summary in people.listing().cards}
    return [
        each.owner and labels[each.owner]
        for each in People(people.path, people.engine).recognition.glass().imprints
    ]


def test_erasing_a_person_erases_their_imprint_and_its_copies(people):
    first = min((people.path / "imprints").iterdir())
    copy = shutil.copy(first, first.with_name(f"{first.name} (copy)"))
    assert owners(people) == [ANA, BEN]
    people.delete(Claim("Ana"))
    assert (owners(people), copy.exists()) == ([BEN], False)


def test_imprints_follow_a_new_name_and_a_new_enrolment(people):
    people.register.rename("Ana", "Eva")
    enrol(people, BEN, 5, replace=True)
    assert owners(people) == [Label("Eva", ANA.finger), BEN]
    people.delete(Claim("Eva"))
    assert len(list((people.path / "imprints").iterdir())) == 1


def test_imprints_are_sealed_and_a_damaged_one_is_ignored(people, engine):
    first, _ = sorted((people.path / "imprints").iterdir())
    detail = people.recognition.glass().imprints[0].detail[120].tobytes()
    assert not any(secret in first.read_bytes() for secret in (detail, b"Ana"))
    first.write_bytes(first.read_bytes()[:-9])
    assert owners(people) == [BEN]
    assert present(People(people.path, engine), "Ana", 1).accepted


def test_a_backup_carries_the_pattern(dirty, engine, tmp_path):
    dirty.copies.backup(tmp_path / "backup.zip")
    restored = People(tmp_path / "restored", engine)
    restored.copies.restore(tmp_path / "backup.zip")
    assert restored.extract(marked(1)).pattern.needs_cleaning


def test_nothing_of_a_rejected_or_retried_probe_reaches_the_disk(tmp_path, engine):
    people = People(tmp_path / "vault", engine)
    people.enrol(label(1), [people.extract(marked(1))])
    before, threads = contents(people.path), threading.active_count()
    decisions = {verify(people, 1, marked(stranger)).decision for stranger in range(34, 46)}
    with pytest.raises(BehindMarks):
        people.enrol(BEN, [people.extract(marked(finger, layout=1)) for finger in (1, 2, 3)])
    after = contents(people.path)
    del after[people.path / "attempts.log"]
    assert (decisions, after, threading.active_count()) == ({"reject", "retry"}, before, threads)


def test_each_template_is_rebuilt_once_each_time_that_twice_as_much_is_known_of_its_marks(dirty):
    rebuilds = [len(dirty.register.record(label(finger)).history) - 1 for finger in PEOPLE]
    assert 1 <= max(rebuilds) <= 2
