"""One moment of the guide, and the part of it that every task shares."""

from dataclasses import dataclass, field, replace
from enum import Enum, auto

from fvgui.domain.image import Array
from fvgui.domain.person import Finger
from fvgui.domain.sample import Sample
from fvgui.station.events import LiveView
from fvgui.station.gathered import NOTHING_GATHERED, Gathered
from fvgui.station.hints import LiveHint
from fvgui.station.placements import State


class Prompt(Enum):
    """The one thing that the guide says. The window gives each its drawing and its words."""

    WAIT = auto()
    INVITE = auto()
    CHOOSE = auto()
    PLACE = auto()
    MOVE_IN = auto()
    CENTRE = auto()
    TOO_CLOSE = auto()
    ONE_FINGER = auto()
    HOLD = auto()
    LIFT = auto()
    """The placement counts."""
    LIFT_FIRST = auto()
    """The finger lay there before it was asked for."""
    CHANGE_FINGER = auto()
    DONE = auto()
    TRY_AGAIN = auto()
    NO_PULSE = auto()
    WRONG_FINGER = auto()
    SOMEONE_ELSE = auto()
    ALREADY_ENROLLED = auto()
    NAME_TAKEN = auto()
    NEWCOMER = auto()
    RECOGNISED = auto()
    NOT_RECOGNISED = auto()
    FORGOTTEN = auto()
    BAD_LIGHT = auto()
    FAULT = auto()


@dataclass(frozen=True)
class Guidance:
    """All that the guide shows. Every picture and name in it is of the person at the sensor."""

    prompt: Prompt = Prompt.WAIT
    ring: float = 0.0
    """How full the ring is. It is 1 only once the placement counts."""
    sample: Sample | None = None
    enrolled_veins: Array | None = field(default=None, compare=False)
    """After an accept: their own template, laid onto `sample`."""
    name: str = ""
    finger: Finger | None = None
    """The one that is wanted."""
    gathered: Gathered = NOTHING_GATHERED
    taken: int = 0
    """It can exceed `gathered`, which lacks the placements of an earlier start."""
    wanted: int = 0


_PROMPTS = {
    LiveHint.NO_FINGER: Prompt.PLACE,
    LiveHint.BLANK: Prompt.PLACE,
    LiveHint.HOLD_STILL: Prompt.HOLD,
    LiveHint.WAIT_FOR_PULSE: Prompt.HOLD,
    LiveHint.PLACE_AGAIN: Prompt.LIFT_FIRST,
    LiveHint.MOVE_IN: Prompt.MOVE_IN,
    LiveHint.CENTRE: Prompt.CENTRE,
    LiveHint.TOO_CLOSE: Prompt.TOO_CLOSE,
    LiveHint.ONE_FINGER: Prompt.ONE_FINGER,
    LiveHint.TOO_BRIGHT: Prompt.BAD_LIGHT,
    LiveHint.TOO_DARK: Prompt.BAD_LIGHT,
    LiveHint.NO_VEINS: Prompt.BAD_LIGHT,
}
_SETTLING, _CAPTURED, _NEARLY = 0.1, 0.15, 0.88
"""How full the ring is at each stage before the placement counts."""
_COUNTED = Prompt.LIFT, Prompt.CHANGE_FINGER, Prompt.DONE


def at_the_sensor(view: LiveView, expected: int | None) -> Guidance:
    """The guidance while nothing is decided. `expected` is the placement that the task was given."""
    if view.fault:
        return Guidance(Prompt.FAULT)
    if view.frame is None or view.has_ended:
        return Guidance(Prompt.WAIT)
    if view.placement is not None and view.placement != expected:
        return Guidance(Prompt.LIFT_FIRST, sample=view.sample)
    if view.placement is not None:
        return Guidance(Prompt.HOLD, _CAPTURED + (_NEARLY - _CAPTURED) * view.pulse_progress, view.sample)
    prompt = _PROMPTS[view.hint or LiveHint.NO_FINGER]
    if prompt is Prompt.PLACE and view.sample and view.state is State.SETTLING:
        prompt = Prompt.HOLD  # The hint lags, to stay steady.
    return Guidance(prompt, _SETTLING if prompt is Prompt.HOLD else 0.0, view.sample)


class Placing:
    """Follows a finger that is placed again and again, and knows what became of the newest placement."""

    def __init__(self) -> None:
        self.number: int | None = None
        self.outcome: Prompt | None = None

    def note(self, number: int | None, outcome: Prompt | None = None) -> None:
        self.number = number
        self.outcome = outcome

    def guidance(self, view: LiveView) -> Guidance:
        """Shows the outcome over its own finger. Advice also stays after the lift, until the next finger."""
        if view.state is State.SETTLING:
            self.outcome = None
        guidance = at_the_sensor(view, self.number)
        # A finger that slides out has ended its placement before the sensor is empty.
        is_leaving = (
            view.placement is None and view.state is State.WAITING_FOR_LIFT and view.frame is not None
        )
        is_over_it = is_leaving or (view.placement is not None and view.placement == self.number)
        is_advice = guidance.prompt is Prompt.PLACE and self.outcome is not Prompt.LIFT
        if self.outcome and (is_over_it or is_advice):
            ring = 1.0 if self.outcome in _COUNTED and is_over_it else 0.0
            return replace(guidance, prompt=self.outcome, ring=ring)
        return guidance
