"""Cuts a stream into placements, by a table. It sees quality and time, and never a template's score."""

import itertools
from dataclasses import dataclass
from enum import Enum, StrEnum, auto

from fvgui.domain.sample import Sample

SETTLE_SECONDS = 0.09
SETTLE_FRAMES = 3
CLEAN_FRAMES = 2
"""Of the still frames, the last so many must be clean. Exposure can thus adjust while the finger settles."""
PATIENCE_SECONDS = 2.0
"""A still finger is captured after this long even if a hint stands: some sensors never give a clean image."""
LIFT_SECONDS = 0.25
"""A finger that is lost for less than this has not been lifted."""

_placement_numbers = itertools.count(1)  # Shared, so that a number never returns after a change of source.


class State(StrEnum):
    WAITING = "waiting"
    SETTLING = "settling"
    CAPTURED = "captured"
    WAITING_FOR_LIFT = "waiting for lift"


@dataclass(frozen=True, eq=False)
class Placement:
    """One finger's stay on the sensor, from when it came to rest."""

    number: int
    sample: Sample
    """Made from the mean of its frames so far. It alone is decided."""


@dataclass(frozen=True)
class Lifted:
    """That finger has gone, or the sensor can no longer vouch that it is there."""

    number: int


class Seen(Enum):
    """What an observation means for the table of states."""

    NOTHING = auto()
    FINGER = auto()
    SETTLED_FINGER = auto()
    LIFT = auto()
    FAULT = auto()


# A fault after a capture still waits for the lift, or a loose cable would give one placement many tries.
TRANSITIONS = {
    State.WAITING: {Seen.FINGER: State.SETTLING},
    State.SETTLING: {
        Seen.SETTLED_FINGER: State.CAPTURED,
        Seen.NOTHING: State.WAITING,
        Seen.FAULT: State.WAITING,
    },
    State.CAPTURED: dict.fromkeys(Seen, State.WAITING_FOR_LIFT),
    State.WAITING_FOR_LIFT: {Seen.LIFT: State.WAITING},
}


@dataclass(frozen=True, eq=False)
class Observation:
    """What the stack shows after one more frame."""

    time: float
    has_finger: bool
    sample: Sample | None = None
    """None unless a decision could be made on this frame."""
    has_moved: bool = False
    is_clean: bool = True
    """No hint stands, and the exposure has come to rest."""
    is_other_finger: bool = False
    """Not the finger that was captured, though no lift was seen."""
    is_deep_enough: bool = True
    """More frames would add nothing to the stack that `sample` was made from."""


class PlacementDetector:
    """Follows a finger from its arrival to its lift, and captures it once in between."""

    def __init__(self, patience: float = PATIENCE_SECONDS) -> None:
        self.state = State.WAITING
        self.captured: Placement | None = None
        """The placement whose verdict may be shown."""
        self._patience = patience
        self._still = _Run()
        self._clean = _Run()
        self._empty_since: float | None = None

    def see(self, observation: Observation) -> list[Placement | Lifted]:
        """Takes one step, and gives the capture or the lift that it brings."""
        self._still.extend(observation, observation.sample is not None)
        self._clean.extend(observation, observation.sample is not None and observation.is_clean)
        self._step(self._classify(observation))
        if self.state is State.CAPTURED and observation.sample:
            self.captured = Placement(next(_placement_numbers), observation.sample)
            return [self.captured]
        return self._release() if self.state is State.WAITING or observation.is_other_finger else []

    def fault(self) -> list[Placement | Lifted]:
        """Ends the placement because the sensor has failed."""
        self.restart_settling()
        self._empty_since = None
        self._step(Seen.FAULT)
        return self._release()

    def restart_settling(self) -> None:
        self._still, self._clean = _Run(), _Run()

    def _is_settled(self, observation: Observation) -> bool:
        still = self._still
        if still.frames < SETTLE_FRAMES or still.seconds < SETTLE_SECONDS or not observation.is_deep_enough:
            return False
        return self._clean.frames >= CLEAN_FRAMES or still.seconds >= self._patience

    def _classify(self, observation: Observation) -> Seen:
        if observation.has_finger:
            self._empty_since = None
            return Seen.SETTLED_FINGER if self._is_settled(observation) else Seen.FINGER
        if self._empty_since is None:
            self._empty_since = observation.time
        return Seen.LIFT if observation.time - self._empty_since >= LIFT_SECONDS else Seen.NOTHING

    def _step(self, seen: Seen) -> None:
        self.state = TRANSITIONS[self.state].get(seen, self.state)

    def _release(self) -> list[Placement | Lifted]:
        captured, self.captured = self.captured, None
        return [Lifted(captured.number)] if captured else []


class _Run:
    """Counts the consecutive frames of a finger that holds still."""

    def __init__(self) -> None:
        self.frames = 0
        self.seconds = self._start = 0.0

    def extend(self, observation: Observation, counts: bool) -> None:
        if not (counts and self.frames) or observation.has_moved:
            self._start, self.frames = observation.time, 0
        self.seconds = observation.time - self._start
        self.frames += counts
