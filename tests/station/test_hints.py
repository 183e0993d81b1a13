from fvgui.station.frame_processor import SteadyHint
from fvgui.station.hints import LiveHint


def shown(*runs):
    steady, hints = SteadyHint(), [hint for hint, frames in runs for _ in range(frames)]
    return list(dict.fromkeys(steady.after(hint, index / 30) for index, hint in enumerate(hints)))


def test_a_passing_hint_is_not_shown_and_a_lasting_one_is():
    runs = (LiveHint.NO_FINGER, 30), (LiveHint.MOVE_IN, 3), (LiveHint.TOO_BRIGHT, 2), (LiveHint.CENTRE, 10)
    assert shown(*runs) == [LiveHint.NO_FINGER, LiveHint.CENTRE]


def test_a_capture_ends_the_hint_at_once_and_a_lift_asks_only_for_the_next_finger():
    runs = (LiveHint.HOLD_STILL, 9), (None, 30), (LiveHint.PLACE_AGAIN, 4), (LiveHint.NO_FINGER, 30)
    assert shown(*runs) == [LiveHint.HOLD_STILL, None, LiveHint.NO_FINGER]
