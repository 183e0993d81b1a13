from datetime import date

import pytest

from fvgui.domain.errors import FvguiError
from fvgui.domain.person import Finger, Label
from fvgui.domain.study import Plan
from fvgui.domain.verdict import FROM_FILES, Liveness, Origin
from fvgui.people.participant_file import ListedPerson
from fvgui.station.visit_capture import VisitCapture
from tests.fingers import ANA, fingers_of, image
from tests.studies import holds_image, visit

RING = Finger.LEFT_RING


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
    assert place(walk, people, 2, 4).remark == "This is Ben (right middle)."
    assert [place(walk, people, *each).finger for each in ((3, 0), (3, 1), (4, 0), (4, 1))] == [
        ANA.finger,
        RING,
        RING,
        None,
    ]
    assert fingers_of(people, "Cy") == [Label("Cy", ANA.finger), Label("Cy", RING)]
    walk = VisitCapture(people, "Cy", 2)
    assert place(walk, people, 4, 2).remark == "This is Cy (left ring)."
    assert "does not match" in place(walk, people, 9, 0).remark
    walk.keep_anyway()
    assert place(walk, people, 3, 2).finger is RING
    walk.retake()
    assert (walk.progress.finger, walk.progress.taken) == (ANA.finger, 1)
    found = study.find("Cy")
    assert found.missing(study.plan()) == {(ANA.finger, 2): 1, (RING, 2): 2}
    assert [bool(each.doubt) for each in found.captures] == [False] * 4 + [True]
    assert len(list(people.path.glob("captures/*"))) == 5
    assert people.logs.attempts() == []


@pytest.mark.parametrize(("liveness", "enrolled"), [(Liveness.PULSE, 1), (Liveness.NO_PULSE, 0)])
def test_on_a_sensor_only_a_living_finger_is_enrolled(people, study, liveness, enrolled):
    walk, live = VisitCapture(people, "Cy", 1), Origin("camera:0", is_live=True)
    walk.note_liveness(place(walk, people, 3, 0, live), Liveness.NO_PULSE)
    walk.note_liveness(place(walk, people, 3, 1, live), liveness)
    assert (walk.progress.finger, len(fingers_of(people, "Cy"))) == (RING, enrolled)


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
