from datetime import date

import pytest

from fvgui.domain.errors import FvguiError
from fvgui.domain.person import Finger, Label
from fvgui.domain.study import Participant, Plan
from fvgui.domain.verdict import FROM_FILES, Liveness, Origin
from fvgui.station.walk import Walk
from tests.fingers import ANA, image

RING = Finger.LEFT_RING


@pytest.fixture
def study(people):
    people.study.set_plan(Plan((ANA.finger, RING), visits=2, placements=2))
    people.study.add([Participant("Cy", date(2025, 1, 1)), Participant("Di")])
    return people.study


def place(walk, people, finger, placement, origin=FROM_FILES):
    sample = people.extract(image(finger, placement))
    return sample if walk.place(sample, origin) else walk.standing


def test_nothing_is_captured_without_consent(people, study):
    with pytest.raises(FvguiError, match="has not given consent"):
        Walk(people, "Di", 1)
    walk = Walk(people, "Cy", 1)
    study.set_consent("Cy", None)
    with pytest.raises(FvguiError, match="has not given consent"):
        place(walk, people, 3, 0)
    assert not list(people.path.glob("captures/*"))


def test_two_visits_with_a_wrong_finger_a_wrong_person_and_a_retake(people, study):
    walk = Walk(people, "cy", 1)
    assert place(walk, people, 2, 4).remark == "This is Ben (right middle)."
    assert [place(walk, people, *each).finger for each in ((3, 0), (3, 1), (4, 0), (4, 1))] == [
        ANA.finger,
        RING,
        RING,
        None,
    ]
    assert people.labels_of("Cy") == [Label("Cy", ANA.finger), Label("Cy", RING)]
    walk = Walk(people, "Cy", 2)
    assert place(walk, people, 4, 2).remark == "This is Cy (left ring)."
    assert "does not match" in place(walk, people, 9, 0).remark
    walk.keep_anyway()
    assert place(walk, people, 3, 2).finger is RING
    walk.retake()
    assert (walk.standing.finger, walk.standing.taken) == (ANA.finger, 1)
    found = study.find("Cy")
    assert found.missing(study.plan()) == {(ANA.finger, 2): 1, (RING, 2): 2}
    assert [bool(each.doubt) for each in found.captures] == [False] * 4 + [True]
    assert len(list(people.path.glob("captures/*"))) == 5
    assert people.attempts() == []


@pytest.mark.parametrize(("liveness", "enrolled"), [(Liveness.PULSE, 1), (Liveness.NO_PULSE, 0)])
def test_on_a_sensor_only_a_living_finger_is_enrolled(people, study, liveness, enrolled):
    walk, live = Walk(people, "Cy", 1), Origin("camera:0", is_live=True)
    walk.note_liveness(place(walk, people, 3, 0, live), Liveness.NO_PULSE)
    walk.note_liveness(place(walk, people, 3, 1, live), liveness)
    assert (walk.standing.finger, len(people.labels_of("Cy"))) == (RING, enrolled)
