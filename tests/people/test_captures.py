"""Mistakes in a study are found, and mended."""

from dataclasses import replace
from datetime import UTC, date, datetime, timedelta

import pytest

from fvgui.domain.errors import FvguiError
from fvgui.domain.person import Label
from fvgui.domain.verdict import Claim
from fvgui.people.review import Concern
from tests.fingers import fingers_of, present
from tests.studies import INDEX, RING, captures_of, file_unchecked, holds_image, study_of, visit


@pytest.fixture
def lab(tmp_path, engine):
    """Pia has the fingers 1 and 2, and has had one visit. Quinn has had none."""
    people = study_of(tmp_path / "lab", engine, "Pia", "Quinn", fingers=(INDEX, RING))
    visit(people, "Pia", 1, (1, 0), (1, 1), (2, 0), (2, 1))
    return people


def ids(people, name, finger):
    return [each.id for each in captures_of(people, name) if each.finger is finger]


def to_review(people):
    for person_id in people.captures.review.outdated():
        people.captures.review.compare(person_id)
    return [
        (each.person.name, each.flag.concern, len(each.captures)) for each in people.captures.review.items()
    ]


def test_each_kind_of_mistake_is_listed_and_a_sound_capture_is_not(lab):
    assert to_review(lab) == []
    visit(lab, "Pia", 2, (2, 4), (9, 0))
    file_unchecked(lab, "Pia", 2, 5, RING, 2, quality=0.2)
    visit(lab, "Quinn", 1, (3, 0), (3, 1))
    file_unchecked(lab, "Quinn", 3, 2, INDEX, 2, time=datetime.now(UTC) - timedelta(days=3))
    assert to_review(lab) == [
        ("Pia", Concern.OTHER_FINGER, 1),
        ("Pia", Concern.NO_MATCH, 1),
        ("Quinn", Concern.VISIT, 1),
        ("Pia", Concern.POOR, 1),
    ]
    other, stranger, _, poor = lab.captures.review.items()
    assert other.flag.resembles == Label("Pia", RING)
    lab.captures.move([other.captures[0].id], finger=RING)
    lab.captures.delete([stranger.captures[0].id])
    lab.captures.approve([poor.captures[0].id])
    lab.captures.renumber("Quinn", 1, 3)
    assert to_review(lab) == []


def test_a_finger_is_found_out_once_its_owner_is_enrolled(lab):
    visit(lab, "Pia", 2, (3, 4))
    assert to_review(lab) == [("Pia", Concern.NO_MATCH, 1)]
    visit(lab, "Quinn", 1, (3, 0), (3, 1))
    assert to_review(lab) == [("Pia", Concern.OTHER_FINGER, 1)]


def test_a_deleted_capture_leaves_the_template_and_the_disk(lab):
    lab.captures.delete(ids(lab, "Pia", INDEX)[:1])
    assert (lab.register.record(Label("Pia", INDEX)).summary.samples, holds_image(lab, 1, 0)) == (1, False)
    assert present(lab, "Pia", 1, learn=False).accepted
    lab.captures.delete(ids(lab, "Pia", INDEX))
    assert fingers_of(lab, "Pia") == [Label("Pia", RING)]


def test_the_next_visit_takes_over_when_a_template_loses_all_its_images(lab):
    first = ids(lab, "Pia", INDEX)
    visit(lab, "Pia", 2, (1, 2), (1, 3))
    lab.captures.delete(first)
    assert (lab.register.record(Label("Pia", INDEX)).summary.samples, holds_image(lab, 1, 0)) == (2, False)


@pytest.mark.parametrize("at_once", [True, False])
def test_templates_follow_captures_to_another_person(lab, at_once):
    moving = ids(lab, "Pia", RING)
    for some in [moving] if at_once else [moving[:1], moving[1:]]:
        lab.captures.move(some, "quinn", INDEX)
    assert lab.listing().labels == [Label("Pia", INDEX), Label("Quinn", INDEX)]
    assert (present(lab, "Quinn", 2).accepted, present(lab, "Pia", 2).accepted) == (True, False)
    assert (lab.register.record(Label("Quinn", INDEX)).summary.samples, to_review(lab)) == (2, [])


def test_a_move_never_puts_two_fingers_into_one_template(lab):
    lab.captures.move(ids(lab, "Pia", RING)[:1], finger=INDEX)
    assert lab.register.record(Label("Pia", INDEX)).summary.samples == 2
    assert not lab.decide(
        lab.extract(lab.captures.image(captures_of(lab, "Pia")[2])), Claim("Pia", INDEX)
    ).accepted
    assert to_review(lab) == [("Pia", Concern.OTHER_FINGER, 1)]


def test_a_capture_without_a_pulse_does_not_get_enrolled_by_a_move(lab):
    capture = file_unchecked(lab, "Quinn", 7, 0, needs_pulse=True)
    assert "pulse" in lab.captures.move([capture.id], finger=RING).remarks[0]
    assert fingers_of(lab, "Quinn") == []


def test_a_move_to_a_mistyped_name_or_onto_another_visit_changes_nothing(lab):
    visit(lab, "Pia", 2, (1, 2))
    before = lab.study.everyone()
    with pytest.raises(FvguiError, match="Nobody called Qiunn"):
        lab.captures.move(ids(lab, "Pia", RING), "Qiunn")
    with pytest.raises(FvguiError, match="has a visit 2 already"):
        lab.captures.renumber("Pia", 1, 2)
    assert lab.study.everyone() == before
    lab.captures.renumber("Pia", 1, 2, exchange=True)
    assert [each.visit for each in captures_of(lab, "Pia")] == [2, 2, 2, 2, 1]


def test_a_visit_is_due_after_the_plans_gap(lab):
    plan, pia, today = replace(lab.study.plan(), gap_days=7), lab.study.get("Pia"), date.today()
    assert (pia.next_visit(plan, today), pia.due_on(plan, 2)) == (2, today + timedelta(7))
    lab.register.move(Label("Pia", RING), INDEX, "Quinn")
    assert lab.study.get("Pia").next_visit(plan, today) == 1
