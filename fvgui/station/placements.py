"""Cuts a stream into placements, by a table. It sees quality and time, and never a template's score."""

import itertools
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, StrEnum, auto

from fvgui.domain.image import Array
from fvgui.domain.sample import Sample

SETTLE_SECONDS = 0.09
SETTLE_FRAMES = 3
CLEAN_FRAMES = 2
"""Of the still frames, the last so many must be clean. Exposure can thus adjust while the finger settles."""
PATIENCE_SECONDS = 2.0
"""A still finger is captured after this long even if a hint stands: some sensors never give a clean image."""
LIFT_SECONDS = 0.25
"""A finger that is lost for less than this has not been lifted."""
MOST_FRAMES = 600
"""A placement keeps its newest ten seconds, at 60 frames a second."""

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
    """Its best frame by quality, which alone is decided."""
    frames: deque[tuple[float, Array]]
    """The unbroken run: each frame's time and a small copy of it. It grows until the finger lifts."""


@dataclass(frozen=True)
class Lifted:
    """That finger has gone, or the sensor can no longer vouch that it is there."""

    number: int


class Seen(Enum):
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
class Sighting:
    """What one frame shows."""

    time: float
    has_finger: bool
    sample: Sample | None = None
    """None unless a decision could be made on this frame."""
    has_moved: bool = False
    is_clean: bool = True
    """No hint stands, and the exposure has come to rest."""
    is_other_finger: bool = False
    """Not the finger that was captured, though no lift was seen."""
    frames: Sequence[tuple[float, Array]] = ()
    """As in a placement: this one, after any that there was no time to look at."""


class HandsFree:
    def __init__(self, patience: float = PATIENCE_SECONDS) -> None:
        self.state = State.WAITING
        self.captured: Placement | None = None
        """The placement whose verdict may be shown."""
        self._patience = patience
        self._still = _Run()
        self._clean = _Run()
        self._frames: deque[tuple[float, Array]] = deque(maxlen=MOST_FRAMES)
        self._empty_since: float | None = None

    def see(self, sighting: Sighting) -> list[Placement | Lifted]:
        self._still.extend(sighting, sighting.sample)
        self._clean.extend(sighting, sighting.sample if sighting.is_clean else None)
        if self.captured or self._still.frames > 1:
            self._frames.extend(sighting.frames)
        else:
            self._frames = deque(sighting.frames[-1:], MOST_FRAMES)
        best = self._best_if_settled()
        self._step(self._classify(sighting, is_settled=best is not None))
        if self.state is State.CAPTURED and best is not None:
            self.captured = Placement(next(_placement_numbers), best, self._frames)
            return [self.captured]
        return self._release() if self.state is State.WAITING or sighting.is_other_finger else []

    def fault(self) -> list[Placement | Lifted]:
        self.restart_settling()
        self._empty_since = None
        self._step(Seen.FAULT)
        return self._release()

    def restart_settling(self) -> None:
        self._still, self._clean = _Run(), _Run()

    def _best_if_settled(self) -> Sample | None:
        still, clean = self._still, self._clean
        if still.frames < SETTLE_FRAMES or still.seconds < SETTLE_SECONDS:
            return None
        if clean.frames >= CLEAN_FRAMES:
            return clean.best
        return still.best if still.seconds >= self._patience else None

    def _classify(self, sighting: Sighting, is_settled: bool) -> Seen:
        if sighting.has_finger:
            self._empty_since = None
            return Seen.SETTLED_FINGER if is_settled else Seen.FINGER
        if self._empty_since is None:
            self._empty_since = sighting.time
        return Seen.LIFT if sighting.time - self._empty_since >= LIFT_SECONDS else Seen.NOTHING

    def _step(self, seen: Seen) -> None:
        self.state = TRANSITIONS[self.state].get(seen, self.state)

    def _release(self) -> list[Placement | Lifted]:
        captured, self.captured = self.captured, None
        return [Lifted(captured.number)] if captured else []


class _Run:
    """Consecutive frames of a finger that holds still, of which only the best is kept."""

    def __init__(self) -> None:
        self.best: Sample | None = None
        self.frames = 0
        self.seconds = self._start = 0.0

    def extend(self, sighting: Sighting, sample: Sample | None) -> None:
        if sample is None or self.best is None or sighting.has_moved:
            self.best, self._start, self.frames = sample, sighting.time, 0
        elif sample.quality.value > self.best.quality.value:
            self.best = sample
        self.seconds = sighting.time - self._start
        self.frames += 1
