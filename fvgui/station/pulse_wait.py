"""Waits for each placement's pulse, and no longer than it must."""

import math
from collections.abc import Sequence

import numpy as np

from fvgui.domain.image import Array
from fvgui.domain.sample import Pulse, Sample
from fvgui.domain.verdict import Liveness
from fvgui.engine.pipeline import Engine
from fvgui.engine.pulse import LONGEST, SURE, PulseReader
from fvgui.engine.small_frames import SmallFrame
from fvgui.station.events import PulseAnswer
from fvgui.station.placements import Placement

_READ_SECONDS = 0.099
_MOST_SHIFT = 0.08
"""In finger widths. Beyond it, the reader would take some of the finger for ground."""


class PulseWait:
    """Finds out whether one placement has a pulse, and answers once."""

    def __init__(self, placement: Placement, rested_at: float, is_film: bool, is_compressed: bool) -> None:
        self.placement = placement
        self.pulse: Pulse | None = None
        self.liveness: Liveness | None = None
        self.is_in_doubt = False
        """The finger has moved, and what lies there now is not yet known to be the same."""
        self._reader = PulseReader(placement.sample, rested_at, is_compressed) if is_film else None
        self._read_sample = placement.sample
        self._is_compressed = is_compressed
        self._rested_at = self._time = rested_at
        self._read_at = -math.inf

    def listen(self, frames: Sequence[SmallFrame], is_wanted: bool, is_drawn: bool) -> list[PulseAnswer]:
        """Reads the new frames, and gives the answer once it is known. A drawn pulse is read on."""
        self._time = frames[-1].time
        answers = [] if is_wanted and self._reader else self._answer(Liveness.UNCHECKED)
        is_needed = is_drawn or self.liveness is None
        if self._reader and is_needed and not self.is_in_doubt and self._time - self._read_at > _READ_SECONDS:
            self._reader.follow(frames)
            self.pulse, self._read_at = self._reader.read(), self._time
            if self.pulse.logit >= SURE:
                answers += self._answer(Liveness.PULSE)
        return answers + (self.end() if self._time - self._rested_at >= LONGEST else [])

    def confirm_finger(self, sample: Sample | None, rested_at: float, engine: Engine) -> None:
        """Checks that what lies on the sensor after a move is still the captured finger."""
        was_in_doubt, captured = self.is_in_doubt, self.placement.sample.features
        if sample is None or engine.scores([captured], sample.features)[0] < engine.calibration.threshold:
            self.is_in_doubt = True
            return
        self.is_in_doubt = False
        shift = np.hypot(*(_middle(sample) - _middle(self._read_sample))) / sample.outline.width
        # What was seen while in doubt may have been another finger.
        if self._reader and (was_in_doubt or shift > _MOST_SHIFT):
            self._reader = PulseReader(sample, rested_at, self._is_compressed)
            self._read_sample = sample

    def end(self) -> list[PulseAnswer]:
        """Gives up, unless the answer is known already."""
        return self._answer(Liveness.NO_PULSE)

    def _answer(self, liveness: Liveness) -> list[PulseAnswer]:
        if self.liveness:
            return []
        self.liveness = liveness
        obstacle = self.pulse.obstacle if self.pulse and liveness is Liveness.NO_PULSE else None
        return [PulseAnswer(self.placement.number, liveness, self._time - self._rested_at, obstacle)]


def _middle(sample: Sample) -> Array:
    return (sample.outline.first_edge + sample.outline.second_edge).mean(axis=0) / 2
