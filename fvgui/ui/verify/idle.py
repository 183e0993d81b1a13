"""What stands in the verdict's place while there is none."""

from fvgui.domain.sample import Hint
from fvgui.ui.station import Station
from fvgui.ui.wording import RECORDING_ENDED
from fvgui.workflow.live.hints import PLACE_AGAIN


def idle_message(station: Station, has_image: bool) -> tuple[str, str, bool]:
    """A word, what to do next, and whether it is a fault."""
    contents, source, view = station.contents, station.source, station.live.view
    if contents.problem:
        return "No vault", "The vault cannot be opened", True
    if view.fault:
        return "Sensor fault", view.fault, True
    if not contents.engine or (source and view.frame is None and not view.has_ended):
        return "Starting…", "", False
    if contents.is_empty:
        return "Nobody yet", "Add a finger on the Enrol page first", False
    if not source:
        advice = "Check again, or open another image" if has_image else "Open an image of a finger"
        return "Ready", advice, False
    if view.has_ended:
        return "The end", RECORDING_ENDED, False
    hint = view.hint or PLACE_AGAIN
    word = {Hint.NO_FINGER: "Ready", PLACE_AGAIN: "Ready", Hint.HOLD_STILL: "Reading…"}.get(hint, "Not yet")
    return word, "Play again to check it" if source.path and hint == PLACE_AGAIN else hint, False
