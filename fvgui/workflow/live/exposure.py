"""Automatic exposure, metered on the finger alone. It knows nothing of pages, so it is the same on all."""

import numpy as np

from fvgui.capture.source import Level
from fvgui.domain.image import Image, white_level
from fvgui.domain.sample import Hint, Sample, Unusable
from fvgui.workflow.live.motion import pixels_under

TARGET = 0.75
"""Where the finger's bright parts (its 90th percentile) are put, as a share of white."""
TOLERATED = (0.5, 0.93)
"""Within this nothing changes, so that most placements need not wait for the exposure."""
_LARGEST_STEP = 2.0
_RESPONSE_SECONDS = 0.12
"""Frames that are already on their way still show the old exposure."""


class AutoExposure:
    def __init__(self) -> None:
        self._white = 0
        self._changed_at = -np.inf
        self._changed_from: float | None = None
        self._asked = 1.0

    def is_adjusting(self, time: float) -> bool:
        return time - self._changed_at < _RESPONSE_SECONDS

    def next_value(self, frame: Image, found: Sample | Unusable, level: Level, time: float) -> float | None:
        """None leaves the exposure as it is."""
        # A dark 12-bit frame looks like a bright 10-bit one, so the deepest seen counts.
        self._white = max(self._white, white_level(frame)) if frame.dtype != np.uint8 else 255
        if self.is_adjusting(time):
            return None
        wanted = level.value * self._correction(found)
        value = float(np.clip(wanted, level.minimum, level.maximum))
        if wanted == level.value or value == level.value:
            return None
        if level.value == self._changed_from and abs(value / self._asked - 1) < 0.15:
            return None  # The device has already answered this wish by staying where it is.
        self._changed_at, self._changed_from, self._asked = time, level.value, max(value, 1e-6)
        return value

    def _correction(self, found: Sample | Unusable) -> float:
        if isinstance(found, Unusable):
            return {Hint.TOO_BRIGHT: 1 / _LARGEST_STEP, Hint.TOO_DARK: _LARGEST_STEP}.get(found.hint, 1.0)
        finger = pixels_under(found.image, found.strip)[found.strip.inside]
        middle, bright = np.percentile(finger, (50, 90)) / self._white
        if TOLERATED[0] <= bright <= TOLERATED[1]:
            return 1.0
        if middle > TOLERATED[1]:  # Mostly clipped, so there is no telling by how much.
            return 1 / _LARGEST_STEP
        return float(min(TARGET / max(bright, 0.01), _LARGEST_STEP))
