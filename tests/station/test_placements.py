import itertools
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fvgui.station.placements import Lifted, Observation, Placement, PlacementDetector, State


def play(script):
    """A letter a frame, 30 a second: empty, still, moving, hinted, noisy, other finger, and ! for a fault."""
    flow, events, states = PlacementDetector(), [], []
    for index, letter in enumerate(script):
        sample = None if letter == "." else SimpleNamespace(index=index)
        signs = letter in "mo", letter != "h", letter == "o", letter != "n"
        observation = Observation(index / 30, letter != ".", sample, *signs)
        events += flow.fault() if letter == "!" else flow.see(observation)
        if flow.state not in states[-1:]:
            states.append(flow.state)
    return events, states


def kinds(script):
    return [type(event) for event in play(script)[0]]


def test_one_placement_goes_through_the_four_states():
    (placed, lifted), states = play("..mm" + "s" * 100 + "m" * 5 + "s" * 100 + "." * 10)
    assert states == [State.WAITING, State.SETTLING, State.CAPTURED, State.WAITING_FOR_LIFT, State.WAITING]
    assert lifted == Lifted(placed.number)


def test_a_clean_camera_is_captured_at_its_fourth_still_frame_and_a_noisy_one_when_its_stack_is_deep():
    assert [play(script)[0][0].sample.index for script in ("mmssssss", "mmnnnnnnnsss")] == [4, 9]


@pytest.mark.parametrize("script", ["m" * 200, "ssm" * 60, "sss." * 50, "sss!" * 50, "h" * 55])
def test_nothing_is_captured_before_the_finger_has_settled(script):
    assert kinds(script) == []


def test_exposure_adjusts_while_the_finger_settles_and_only_a_clean_frame_is_taken():
    (placed,), _ = play("mhhhhss")
    assert placed.sample.index == 6
    assert kinds("mhhhhs") == []


def test_a_hint_that_cannot_be_satisfied_does_not_block_for_ever():
    assert kinds("h" * 65) == [Placement]


def test_losing_the_finger_for_a_moment_gives_no_second_try():
    assert kinds(("s" * 10 + "." * 5) * 10) == [Placement]


@pytest.mark.parametrize("interruption", ["!", "o", "!" * 60 + "."])
def test_a_fault_or_a_swap_clears_the_verdict_but_only_a_lift_allows_another(interruption):
    script = "s" * 10 + interruption + "s" * 90
    assert kinds(script) == [Placement, Lifted]
    assert kinds(script + "." * 10 + "s" * 10) == [Placement, Lifted, Placement]


@given(st.lists(st.tuples(st.sampled_from(".smhno!"), st.integers(1, 12)), min_size=10))
def test_two_captures_always_have_a_lift_between_them(runs):
    script = "".join(letter * count for letter, count in runs)
    events, _ = play(script)
    assert [type(event) for event in events] == ([Placement, Lifted] * len(events))[: len(events)]
    frames = [event.sample.index for event in events[::2]]
    assert all("." * 8 in script[first:second] for first, second in itertools.pairwise(frames))
