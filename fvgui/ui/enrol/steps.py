"""Where an enrolment stands, and what the page then says."""

from enum import Enum, auto
from itertools import count

from fvgui.station.events import LiveView
from fvgui.station.hints import LiveHint
from fvgui.ui.context import VaultContents
from fvgui.ui.wording import RECORDING_ENDED


class Step(Enum):
    """How far an enrolment has come."""

    PREPARING = auto()
    PLACING = auto()
    SAVING = auto()
    DONE = auto()


def guest_name(contents: VaultContents) -> str:
    """Finds the first of "Guest 1", "Guest 2" and so on that is free."""
    return next(name for number in count(1) if not contents.fingers_of(name := f"Guest {number}", True))


def advice(step: Step, is_live: bool) -> str:
    """The sentence above the form's main button."""
    if is_live:
        return "The finger is placed five times, and then saved without another click."
    if step is Step.DONE:
        return "For the next finger, open its images or drop them here."
    return "Open three or more images of one finger. Each should be a separate placement."


def next_action(step: Step, is_live: bool, has_samples: bool) -> tuple[str, bool]:
    """The main button's text, and whether it can be pressed."""
    if step is Step.SAVING:
        return "Saving…", False
    if has_samples or not is_live:
        return "Enrol", has_samples
    return ("Taking placements…", False) if step is Step.PLACING else ("Start", True)


def live_hint(step: Step, view: LiveView, has_slots: bool, last_placement: int | None) -> str:
    """The line of advice that is drawn on the live picture."""
    if view.has_ended:
        return RECORDING_ENDED
    if view.frame is None:
        return ""
    if step is Step.PLACING:
        return (view.hint or LiveHint.PLACE_AGAIN).words
    if step is Step.SAVING:
        return "Saving…"
    if step is Step.DONE:
        # Like a verdict, the word must not stand over the next person's finger.
        is_same_finger = view.placement is not None and view.placement == last_placement
        return "Enrolled" if is_same_finger else "Type the next name and press Enter"
    return "" if has_slots else "Type the name and press Enter"
