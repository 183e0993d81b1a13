"""The guide's states, driven by views and events that are made by hand."""

from dataclasses import replace

import numpy as np
import pytest

from fvgui.domain.person import Label
from fvgui.domain.sample import Pulse
from fvgui.domain.verdict import Liveness, Origin
from fvgui.station.draft import PLACEMENTS, EnrolmentDraft
from fvgui.station.events import DraftChanged, LiveView, VisitChanged
from fvgui.station.gathered import Gathered
from fvgui.station.guide import portrait
from fvgui.station.guide.enrolling import EnrolState
from fvgui.station.guide.guidance import Guidance, Prompt, at_the_sensor
from fvgui.station.guide.presenting import PresentState
from fvgui.station.guide.verifying import VerifyState
from fvgui.station.guide.visiting import VisitState
from fvgui.station.hints import LiveHint
from fvgui.station.placements import Placement, State
from fvgui.station.visit_capture import VisitCapture
from tests.fingers import ANA, BLACK
from tests.studies import INDEX, LONG_AGO, RING, sample, study_of

EMPTY = LiveView(BLACK, hint=LiveHint.NO_FINGER)
LIVE = Origin("camera:0", is_live=True)
GUEST = Label("Walker", ANA.finger, is_guest=True)


def resting(number, found, liveness=None):
    pulse = Pulse(np.zeros(9), 0.0, progress=1.0)
    return LiveView(
        BLACK, found, state=State.WAITING_FOR_LIFT, placement=number, pulse=pulse, liveness=liveness
    )


def arriving(found):
    return LiveView(BLACK, found, state=State.SETTLING, hint=LiveHint.HOLD_STILL)


def offered(engine, draft, number, found):
    """The events of one placement, as a station tells them."""
    remark = draft.add(engine, found)
    return Placement(number, found), DraftChanged(draft, number, remark, Gathered.of(engine, draft.samples))


@pytest.mark.parametrize("hint", LiveHint)
def test_no_hint_closes_the_ring(hint):
    assert at_the_sensor(replace(EMPTY, hint=hint), None).ring < 0.5


def test_an_enrolments_ring_closes_only_when_the_placement_counts(engine):
    state = EnrolState(draft := EnrolmentDraft(ANA, origin=LIVE))

    def seen(view):
        guidance = state.guidance(view, 0)
        return guidance.prompt, guidance.ring == 1, guidance.taken

    assert seen(resting(9, sample(engine, 1, 9))) == (Prompt.LIFT_FIRST, False, 0)
    for number in range(PLACEMENTS):
        found = sample(engine, 1, number)
        assert seen(arriving(found)) == (Prompt.HOLD, False, number)
        for event in offered(engine, draft, number, found):
            state.handle(event)
            assert seen(resting(number, found)) == (Prompt.HOLD, False, number)
    # Each was lifted before its pulse, so the last one cannot count.
    assert seen(resting(number, found, Liveness.NO_PULSE)) == (Prompt.HOLD, False, 4)
    remark = draft.note_liveness(found, Liveness.NO_PULSE)
    state.handle(DraftChanged(draft, number, remark, Gathered.of(engine, draft.samples)))
    assert seen(EMPTY) == (Prompt.NO_PULSE, False, 4)
    state.remove_newest()
    for event in offered(engine, draft, 7, found):
        state.handle(event)
    draft.note_liveness(found, Liveness.PULSE)
    assert seen(resting(7, found, Liveness.PULSE)) == (Prompt.LIFT, True, 4)
    assert seen(EMPTY) == (Prompt.PLACE, False, 4)


def test_the_pattern_grows_with_each_placement(engine):
    samples = [sample(engine, 1, each) for each in range(PLACEMENTS)]
    gold = []
    for taken in range(1, PLACEMENTS + 1):
        gathered = Gathered.of(engine, samples[:taken])
        guidance = Guidance(Prompt.LIFT, 1.0, gathered=gathered, taken=taken, wanted=PLACEMENTS)
        pixels = portrait.picture_of(guidance, portrait.STORY_SECONDS).astype(int)
        gold.append(np.count_nonzero(pixels[..., 0] > pixels[..., 2] + 50))
    assert gold[0] > 0
    assert min(np.diff(gold)) > 0


def test_two_patterns_slide_together_and_light_up(people):
    state = VerifyState()
    state.conclude(people.decide(sample(people.engine, 1, 4)))
    white = [(portrait.picture_of(state.guidance(), each).min(axis=2) > 150).mean() for each in (0, 2)]
    assert white[1] > 2 * white[0]


@pytest.mark.parametrize("is_presenting", [False, True])
def test_a_verdict_never_stands_over_the_next_finger(people, is_presenting):
    found, state = sample(people.engine, 1, 4), VerifyState()
    state.is_presenting = is_presenting
    swapped = replace(resting(None, found), hint=LiveHint.PLACE_AGAIN)
    for after, seconds in ((arriving(found), 1), (swapped, 1), (LiveView(fault="Unplugged"), 1), (EMPTY, 9)):
        state.begin(Placement(1, found))
        state.conclude(people.decide(found))
        state.see(resting(1, found), 0)
        assert state.guidance().name == "Ana"
        state.see(EMPTY, 0)
        assert (state.shown is not None) == is_presenting
        state.see(after, seconds)
        assert (state.shown, state.guidance().name, state.guidance().enrolled_veins) == (None, "", None)


def test_a_guest_who_walks_away_does_not_block_the_next_visitor(engine):
    state = PresentState(VerifyState())

    def is_enrolling(now):
        state.guidance(EMPTY, now, None, hides_names=False)
        return state.enrolling is not None

    state.open_form(0)
    assert (is_enrolling(29), is_enrolling(31)) == (True, False)
    state.start(GUEST, 100)
    # Only a placement that is kept shows that the same visitor is still there.
    for now, finger in ((110, 1), (125, 2)):
        for event in offered(engine, state.enrolling.draft, now, sample(engine, finger, 0)):
            state.handle(event, now)
    assert (is_enrolling(129), is_enrolling(131)) == (True, False)


def test_the_next_visitor_is_not_enrolled_under_the_last_ones_name(engine):
    state = PresentState(VerifyState())
    state.start(GUEST, 0)
    for number, finger in enumerate((1, 2, 2)):
        for event in offered(engine, state.enrolling.draft, number, sample(engine, finger, number)):
            state.handle(event, 0)
    assert (state.is_at_form, state.enrolling.draft) == (True, None)


def test_a_visit_says_what_became_of_each_placement(tmp_path, engine):
    walk = VisitCapture(study_of(tmp_path / "study", engine, "Pia", fingers=(INDEX, RING)), "Pia", 1)
    state, seen = VisitState(walk), []
    placed = (3, Liveness.NO_PULSE), (3, Liveness.PULSE), (9, None), (3, None)
    for number, (finger, liveness) in enumerate(placed):
        found = sample(engine, finger, number)
        state.handle(Placement(number, found))
        if walk.place(found, LIVE):
            state.handle(VisitChanged(walk))
            assert state.guidance(resting(number, found)).prompt is Prompt.HOLD
            walk.note_liveness(found, liveness)
        state.handle(VisitChanged(walk))
        guidance = state.guidance(resting(number, found))
        seen.append((guidance.prompt, guidance.ring, guidance.taken, guidance.finger))
    assert seen == [
        (Prompt.NO_PULSE, 0, 0, INDEX),
        (Prompt.LIFT, 1, 1, INDEX),
        (Prompt.WRONG_FINGER, 0, 1, INDEX),
        (Prompt.CHANGE_FINGER, 1, 0, RING),
    ]
    assert state.guidance(EMPTY).prompt is Prompt.CHANGE_FINGER


def test_someone_else_at_a_visit_is_told_so_and_sees_nothing_of_the_participant(people):
    people.study.give_consent("Ana", LONG_AGO)
    walk = VisitCapture(people, "Ana", 1)
    state = VisitState(walk)
    for number, finger in enumerate((1, 2)):
        found = sample(people.engine, finger, 4)
        state.handle(Placement(number, found))
        walk.place(found, LIVE)
        state.handle(VisitChanged(walk))
    assert (walk.progress.taken, state.guidance(EMPTY)) == (1, Guidance(Prompt.SOMEONE_ELSE))
