"""What live capture hands to the window."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from fvgui.domain.image import Image
from fvgui.domain.match import Match
from fvgui.domain.sample import Features, Sample


class State(StrEnum):
    WAITING = "waiting"
    SETTLING = "settling"
    CAPTURED = "captured"
    WAITING_FOR_LIFT = "waiting for lift"


@dataclass(frozen=True, eq=False)
class Placed:
    """A finger has settled. This happens once per placement, with its best frame by quality."""

    placement: int
    sample: Sample


@dataclass(frozen=True)
class Lifted:
    """That finger has gone, or the sensor can no longer vouch that it is there."""

    placement: int


LiveEvent = Placed | Lifted


@dataclass(frozen=True, eq=False)
class LiveView:
    """The newest frame and what was made of it."""

    frame: Image | None = None
    """Rotated and flipped as set. None before the first frame and during a fault."""
    sample: Sample | None = None
    reference: Features | None = None
    match: Match | None = None
    """The sample against `reference`. Only for drawing: a decision comes from a `Placed` event alone."""
    state: State = State.WAITING
    placement: int | None = None
    """The captured placement that is still on the sensor. A verdict on any other must not be shown."""
    hint: str | None = None
    """The one thing for the user to do."""
    fault: str | None = None
    has_ended: bool = False
    frames_per_second: float = 0.0
    drawing: Any = None
    """What the runner's `draw` made of this view."""
