from fvgui.domain.sample import Hint
from fvgui.station.frame_processor import PLACE_AGAIN, SteadyHint


def shown(*runs):
    steady, hints = SteadyHint(), [hint for hint, frames in runs for _ in range(frames)]
    return list(dict.fromkeys(steady.after(hint, index / 30) for index, hint in enumerate(hints)))


def test_a_passing_hint_is_not_shown_and_a_lasting_one_is():
    runs = (Hint.NO_FINGER, 30), (Hint.MOVE_IN, 3), (Hint.TOO_BRIGHT, 2), (Hint.CENTRE, 10)
    assert shown(*runs) == [Hint.NO_FINGER, Hint.CENTRE]


def test_a_capture_ends_the_hint_at_once_and_a_lift_asks_only_for_the_next_finger():
    runs = (Hint.HOLD_STILL, 9), (None, 30), (PLACE_AGAIN, 4), (Hint.NO_FINGER, 30)
    assert shown(*runs) == [Hint.HOLD_STILL, None, Hint.NO_FINGER]
