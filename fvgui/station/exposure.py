"""Automatic exposure, metered on the finger alone. It knows nothing of pages, so it is the same on all."""

from dataclasses import replace

import numpy as np

from fvgui.capture.source import Level
from fvgui.domain.image import Array, Image, Levels, levels_of
from fvgui.domain.sample import Hint, Sample, Unusable
from fvgui.station.brightness import pixels_under, thumbnail
from fvgui.station.shutter import MeteredExposure

TARGET = 0.75
"""Where the finger's bright parts (its 95th percentile) are put, as a share of white."""
TOLERATED = (0.45, 0.95)
"""Within this nothing changes, so that most placements need not wait. It spans more than a doubling,
which is the smallest step of some cameras."""
_BRIGHTEST_FOR_STEADY = 0.9
"""A finger is made as bright as this, if the longer exposure keeps mains flicker out."""
_LARGEST_STEP = 2.0
_BLACK = 0.04
_IDLE_SECONDS = 1.0
_ARRIVAL_SECONDS = 0.6
_SAME_SCENE = 0.015
_RESPONSE_SECONDS = 0.12
"""Frames that are already on their way still show the old exposure."""
_STEPS = {Hint.TOO_BRIGHT: 1 / _LARGEST_STEP, Hint.TOO_DARK: _LARGEST_STEP}


class AutoExposure:
    """Chooses a camera's exposure from the finger's brightness, and searches for one if it is lost."""

    def __init__(self, last_good: float | None = None) -> None:
        self._last_good = last_good
        self._is_right = False
        self._arrived_at = self._finger_at = self._changed_at = self._shows_from = -np.inf
        self._changed_from: float | None = None
        self._asked = 1.0
        self._ceiling = 0
        self._searched: Array | None = None
        self._empty: Array | None = None
        """Thumbnails: of the scene that is being searched for a finger, and of one that held none."""

    def is_adjusting(self, time: float) -> bool:
        """True while the last frame metered was wrongly exposed, and a better one is on its way."""
        return not self._is_right and self._is_on_its_way(time)

    def next_value(
        self, frame: Image, found: Sample | Unusable, level: Level, time: float, has_moved: bool = False
    ) -> float | None:
        """The exposure to set after this frame, or None to leave it as it is."""
        if not isinstance(level, MeteredExposure):
            level = MeteredExposure(level.value, level.minimum, level.maximum)
        self._shows_from = level.shows_from
        levels = self._levels(frame)
        if isinstance(found, Sample):
            correction = self._for_finger(frame, found, levels, level, time, has_moved)
        else:
            self._is_right, correction = False, _STEPS.get(found.hint, 1.0)
        if self._is_on_its_way(time):
            return None
        if isinstance(found, Sample) or found.hint not in (Hint.NO_FINGER, Hint.TOO_BRIGHT):
            self._finger_at = time
            self._last_good = level.value if self._is_right else self._last_good
            return self._ask(level.value * correction, level, time)
        value = self._ask(level.value * self._for_lost_finger(frame, levels, found.hint), level, time)
        if (
            value is None
            and self._last_good
            and time - max(self._finger_at, self._changed_at) > _IDLE_SECONDS
        ):
            # Neither a search nor a torch shone at the sensor may leave it blind to the next finger.
            if self._searched is not None:
                self._empty, self._searched = self._searched, None
            return self._ask(self._last_good, level, time)
        return value

    def _is_on_its_way(self, time: float) -> bool:
        """Metering a frame from before the last change would make that change twice."""
        return time - self._changed_at < _RESPONSE_SECONDS or time < self._shows_from

    def _ask(self, wish: float, level: Level, time: float) -> float | None:
        value = float(np.clip(wish, level.minimum, level.maximum))
        if value == level.value:
            return None
        if level.value == self._changed_from and abs(value / self._asked - 1) < 0.15:
            return None  # The device has already answered this wish by staying where it is.
        self._changed_at, self._changed_from, self._asked = time, level.value, max(value, 1e-6)
        return value

    def _for_finger(
        self,
        frame: Image,
        sample: Sample,
        levels: Levels,
        exposure: MeteredExposure,
        time: float,
        has_moved: bool,
    ) -> float:
        if time - self._finger_at > _ARRIVAL_SECONDS:
            self._arrived_at = time
        finger = pixels_under(frame, sample.strip)[sample.strip.inside]
        middle, bright = levels.share(np.percentile(finger, (50, 95)))
        to_steady = (exposure.steady_from or 0) / max(exposure.value, 1e-6)
        can_be_steadied = to_steady > 1.03 and bright * to_steady <= _BRIGHTEST_FOR_STEADY
        self._is_right = bool(TOLERATED[0] <= bright <= TOLERATED[1]) and not can_be_steadied
        self._searched = None
        # A fingertip on its way in says little about the light that the seated finger needs.
        if self._is_right or (has_moved and time - self._arrived_at < _ARRIVAL_SECONDS):
            return 1.0
        if middle > TOLERATED[1]:  # Mostly clipped, so there is no telling by how much.
            return 1 / _LARGEST_STEP
        correction = max(TARGET / max(bright, 0.01), to_steady if can_be_steadied else 0)
        return float(min(correction, _LARGEST_STEP))

    def _for_lost_finger(self, frame: Image, levels: Levels, hint: Hint) -> float:
        """A nearly white or black frame may hide a finger. Each such scene is searched once."""
        scene = levels.share(thumbnail(frame))
        middle, brightest = np.percentile(scene, (50, 99))
        is_known = self._empty is not None and np.abs(scene - self._empty).max() < _SAME_SCENE
        if is_known or (hint is Hint.NO_FINGER and middle <= TOLERATED[1] and brightest >= _BLACK):
            return 1.0
        if self._searched is None:
            self._searched = scene
        return _STEPS[Hint.TOO_DARK if brightest < _BLACK else Hint.TOO_BRIGHT]

    def _levels(self, frame: Image) -> Levels:
        """Only clipping shows where a deep sensor ends, so that is remembered."""
        levels = levels_of(frame)
        if levels.is_clipped and levels.white > self._ceiling:
            self._ceiling = levels.white
        elif self._ceiling and np.count_nonzero(frame[::4, ::4] > self._ceiling) > frame.size / 800:
            self._ceiling = 0
        return replace(levels, white=self._ceiling or np.iinfo(frame.dtype).max)
