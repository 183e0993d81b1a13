"""Waits for each placement's pulse, and no longer than it must."""

import math

from fvgui.domain.sample import Pulse
from fvgui.domain.verdict import Liveness
from fvgui.engine.pulse import LONGEST, SURE, PulseReader
from fvgui.station.events import Listened
from fvgui.station.placements import Placement

KEEP_STILL = "Keep still: feeling for a pulse"
NO_PULSE = "No pulse was seen. Keep still for longer, press less, or warm the hand."
_READ_SECONDS = 0.099


class Listener:
    """Lives for one placement."""

    def __init__(self, placement: Placement, is_film: bool, is_wanted: bool) -> None:
        self.placement = placement
        self.pulse: Pulse | None = None
        self.liveness: Liveness | None = None
        self._reader = PulseReader(placement.sample) if is_film else None
        self._is_wanted = is_wanted and is_film
        self._start, self._read_at = placement.frames[0][0], -math.inf

    def listen(self, is_drawn: bool) -> list[Listened]:
        """After each frame. A pulse that is drawn is followed past the answer."""
        answers = [] if self._is_wanted else self._answer(Liveness.UNCHECKED)
        time = self.placement.frames[-1][0]
        if self._reader and (is_drawn or self.liveness is None) and time - self._read_at > _READ_SECONDS:
            self._reader.follow(self.placement.frames)
            self.pulse, self._read_at = self._reader.read(), time
            if self.pulse.logit >= SURE:
                answers += self._answer(Liveness.PULSE)
        return answers + (self.end() if time - self._start >= LONGEST else [])

    def end(self) -> list[Listened]:
        return self._answer(Liveness.NO_PULSE)

    def _answer(self, liveness: Liveness) -> list[Listened]:
        if self.liveness:
            return []
        self.liveness = liveness
        return [Listened(self.placement.number, liveness, self.placement.frames[-1][0] - self._start)]
