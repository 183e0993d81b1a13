"""Automatic exposure, metered on the finger alone. It knows nothing of pages, so it is the same on all."""

import numpy as np

from fvgui.capture.source import Level
from fvgui.domain.image import Image
from fvgui.domain.sample import Hint, Sample, Unusable
from fvgui.workflow.live.motion import pixels_under

TARGET = 0.75
"""Where the finger's bright parts (its 95th percentile) are put, as a share of white."""
TOLERATED = (0.5, 0.95)
"""Within this nothing changes, so that most placements need not wait for the exposure."""
_LARGEST_STEP = 2.0
_BLACK = 0.04
_IDLE_SECONDS = 1.0
_PILE_UP = 0.005
_RESPONSE_SECONDS = 0.12
"""Frames that are already on their way still show the old exposure."""


class AutoExposure:
    def __init__(self, is_searching: bool) -> None:
        """While searching, the whole frame is metered until the first finger is found."""
        self._is_searching = is_searching
        self._last_good: float | None = None
        self._finger_at = -np.inf
        self._is_right = False
        self._ceiling = 0
        self._changed_at = -np.inf
        self._changed_from: float | None = None
        self._asked = 1.0

    def is_adjusting(self, time: float) -> bool:
        """True while the last frame metered was wrongly exposed, and a better one is on its way."""
        return not self._is_right and time - self._changed_at < _RESPONSE_SECONDS

    def next_value(self, frame: Image, found: Sample | Unusable, level: Level, time: float) -> float | None:
        """None leaves the exposure as it is."""
        correction = self._correction(frame, found)
        self._is_right = isinstance(found, Sample) and correction == 1
        if time - self._changed_at < _RESPONSE_SECONDS:
            return None
        value = float(np.clip(level.value * correction, level.minimum, level.maximum))
        if isinstance(found, Sample) or found.hint is not Hint.NO_FINGER:
            self._finger_at = time
            self._last_good = level.value if self._is_right else self._last_good
        elif self._last_good and time - self._finger_at > _IDLE_SECONDS:
            value = self._last_good  # A torch shone at the sensor must not leave it blind to the next finger.
        if value == level.value:
            return None
        if level.value == self._changed_from and abs(value / self._asked - 1) < 0.15:
            return None  # The device has already answered this wish by staying where it is.
        self._changed_at, self._changed_from, self._asked = time, level.value, max(value, 1e-6)
        return value

    def _correction(self, frame: Image, found: Sample | Unusable) -> float:
        white = self._white(frame)
        if isinstance(found, Sample):
            self._is_searching = False
            finger = pixels_under(frame, found.strip)[found.strip.inside]
            middle, bright = np.percentile(finger, (50, 95)) / white
            if TOLERATED[0] <= bright <= TOLERATED[1]:
                return 1.0
            if middle > TOLERATED[1]:  # Mostly clipped, so there is no telling by how much.
                return 1 / _LARGEST_STEP
            return float(min(TARGET / max(bright, 0.01), _LARGEST_STEP))
        hint = found.hint
        if hint is Hint.NO_FINGER and self._is_searching:
            # The exposure may start so far off that no finger could be found to meter on.
            middle, brightest = np.percentile(frame[::8, ::8], (50, 99)) / white
            hint = Hint.TOO_BRIGHT if middle > TOLERATED[1] else Hint.TOO_DARK if brightest < _BLACK else hint
        return {Hint.TOO_BRIGHT: 1 / _LARGEST_STEP, Hint.TOO_DARK: _LARGEST_STEP}.get(hint, 1.0)

    def _white(self, frame: Image) -> int:
        """A dark 12-bit frame looks like a bright 10-bit one. Only clipping shows where a sensor ends."""
        if frame.dtype == np.uint8:
            return 255
        peak = int(frame.max())
        if peak > self._ceiling:
            is_clipped = peak >= 255 and np.count_nonzero(frame == peak) > _PILE_UP * frame.size
            self._ceiling = peak if is_clipped else 0
        return self._ceiling or 65535
