"""Stable names for what a station says while it waits, for programs that show words of their own."""

from fvgui.domain.sample import Hint
from fvgui.station.events import LiveView
from fvgui.station.frame_processor import BLANK, PLACE_AGAIN
from fvgui.station.pulse_wait import KEEP_STILL

_CODES = {
    **{hint.value: hint.name.lower().replace("_", "-") for hint in Hint},
    KEEP_STILL: "wait-for-pulse",
    PLACE_AGAIN: "place-again",
    BLANK: "blank",
}


def hint_code(words: str, view: LiveView) -> str:
    """Such as `hold-still`. It is `fault` for the view's fault, and `message` for any other words."""
    return "fault" if words == view.fault else _CODES.get(words, "message")
