from datetime import date

import pytest

from fvgui.domain.errors import FvguiError
from fvgui.domain.person import Finger, Label
from fvgui.domain.study import Plan
from fvgui.domain.verdict import FROM_FILES, Liveness, Origin
from fvgui.people.participant_file import ListedPerson
from fvgui.station.visit_capture import Outcome, VisitCapture
from tests.fingers import ANA, fingers_of, image
from tests.studies import holds_image, visit

RING = Finger.LEFT_RING
LIVE = Origin("camera:0", is_live=True)


@pytest.fixture
def study(people):
    people.study.set_plan(Plan((ANA.finger, RING), visits=2, placements=2))
    people.study.add([ListedPerson("Cy", True, date(2025, 1, 1)), ListedPerson("Di")])
    return people.study


def place(walk, people, finger, placement, origin=FROM_FILES):
    sample = people.extract(image(finger, placement))
    return sample if walk.place(sample, origin) else walk.progress


def test_nothing_is_captured_without_consent(people, study):
    with pytest.raises(FvguiError, match="has not given consent"):
        VisitCapture(people, "Di", 1)
    walk = VisitCapture(people, "Cy", 1)
    study.refuse_consent("Cy")
    with pytest.raises(FvguiError, match="took back"):
        place(walk, people, 3, 0)
    assert not list(people.path.glob("captures/*"))


def test_two_visits_with_a_wrong_finger_a_wrong_person_and_a_retake(people, study):
    walk = VisitCapture(people, "cy", 1)
    assert place(walk, people, 2, 4).remark == "This is someone else: Ben (right middle), and not Cy."
    assert [place(walk, people, *each).finger for each in ((3, 0), (3, 1), (4, 0), (4, 1))] == [
        ANA.finger,
        RING,
        RING,
        None,
    ]
    assert fingers_of(people, "Cy") == [Label("Cy", ANA.finger), Label("Cy", RING)]
    walk = VisitCapture(people, "Cy", 2)
    assert place(walk, people, 4, 2).remark == "This is Cy (left ring). The left index finger is wanted."
    assert "may be someone else" in place(walk, people, 9, 0).remark
    walk.keep_anyway()
    assert place(walk, people, 3, 2).finger is RING
    walk.retake()
    assert (walk.progress.finger, walk.progress.taken) == (ANA.finger, 1)
    found = study.find("Cy")
    assert found.missing(study.plan()) == {(ANA.finger, 2): 1, (RING, 2): 2}
    assert [bool(each.doubt) for each in found.captures] == [False] * 4 + [True]
    assert len(list(people.path.glob("captures/*"))) == 5
    assert people.logs.attempts() == []


def test_on_a_sensor_nothing_counts_until_a_placement_has_shown_a_pulse(people, study):
    walk = VisitCapture(people, "Cy", 1)
    for placement in range(3):
        waiting = place(walk, people, 3, placement, LIVE)
        assert (walk.progress.taken, walk.progress.outcome) == (0, Outcome.AWAITS_PULSE)
        walk.note_liveness(waiting, Liveness.NO_PULSE)
        assert (walk.progress.taken, walk.progress.outcome) == (0, Outcome.NO_PULSE)
    assert study.get("Cy").captures == ()
    walk.note_liveness(place(walk, people, 3, 3, LIVE), Liveness.PULSE)
    assert (walk.progress.taken, walk.progress.outcome) == (1, Outcome.COUNTED)
    # The next one need only match it, also after a stop.
    assert place(VisitCapture(people, "Cy", 1), people, 3, 4, LIVE).finger is RING
    assert fingers_of(people, "Cy") == [Label("Cy", ANA.finger)]


@pytest.mark.parametrize("answer", [VisitCapture.keep_anyway, VisitCapture.place_again, lambda _walk: None])
def test_a_wrong_first_placement_is_outvoted(people, study, answer):
    study.set_plan(Plan((ANA.finger,), visits=1, placements=4))
    walk = VisitCapture(people, "Cy", 1)
    walk.note_liveness(place(walk, people, 9, 0, LIVE), Liveness.PULSE)
    assert place(walk, people, 3, 0, LIVE).is_held
    answer(walk)
    walk.note_liveness(place(walk, people, 3, 1, LIVE), Liveness.PULSE)
    assert [place(walk, people, 3, each, LIVE).taken for each in (2, 3)] == [3, 4]
    assert [each.doubt for each in study.get("Cy").captures] == [""] * 4
    assert (people.captures.review.items(), holds_image(people, 9, 0)) == ([], False)
    assert people.register.record(Label("Cy", ANA.finger)).summary.samples == 4


def test_two_placements_are_not_outvoted(people, study):
    study.set_plan(Plan((ANA.finger,), visits=1, placements=4))
    walk = visit(people, "Cy", 1, (3, 0), (3, 1), (9, 0), (9, 1), (9, 2), keep=False)
    assert (walk.progress.is_held, walk.progress.taken, holds_image(people, 3, 0)) == (True, 2, True)


def test_an_excused_finger_is_not_due_and_follows_its_visit(people, study):
    walk = visit(people, "Cy", 1, (3, 0), (3, 1))
    walk.excuse()
    assert (walk.progress.finger, study.get("Cy").next_visit(study.plan(), date.today())) == (None, 2)
    people.captures.renumber("Cy", 1, 2)
    assert list(study.get("Cy").missing(study.plan())) == [(ANA.finger, 1), (RING, 1)]


def test_a_retaken_placement_leaves_the_template_even_if_the_walk_stops(people, study):
    visit(people, "Cy", 1, (3, 0), (3, 1)).retake()
    assert (people.register.record(Label("Cy", ANA.finger)).summary.samples, holds_image(people, 3, 1)) == (
        1,
        False,
    )
    visit(people, "Cy", 1, (3, 2))
    assert people.register.record(Label("Cy", ANA.finger)).summary.samples == 2


def test_a_placement_of_an_earlier_walk_can_be_retaken(people, study):
    visit(people, "Cy", 1, (3, 0))
    VisitCapture(people, "Cy", 1).retake()
    assert study.get("Cy").captures == ()


def test_a_finger_that_is_recognised_is_filed_there_and_the_other_is_still_asked_for(people, study):
    visit(people, "Cy", 1, (3, 0), (3, 1), (4, 0), (4, 1))
    walk = visit(people, "Cy", 2, (4, 2), keep=False)
    assert walk.progress.recognised is RING
    walk.file_as_recognised()
    newest = study.get("Cy").captures[-1]
    assert (newest.finger, newest.visit, newest.doubt, walk.progress.finger) == (RING, 2, "", ANA.finger)
    assert place(walk, people, 2, 4).recognised is None


def test_one_capture_is_replaced_only_by_a_placement_that_is_kept(people, study):
    visit(people, "Cy", 1, (3, 0), (3, 1))
    walk = VisitCapture(people, "Cy", 1, study.get("Cy").captures[0])
    assert (place(walk, people, 9, 0).is_held, holds_image(people, 3, 0)) == (True, True)
    assert (place(walk, people, 3, 2).finger, holds_image(people, 3, 0)) == (None, False)
    assert (
        len(study.get("Cy").captures),
        people.register.record(Label("Cy", ANA.finger)).summary.samples,
    ) == (2, 2)
