"""What is wrong with the light: flicker from the mains, and the bands of a lamp that is dimmed by pulses."""

import math
from collections import deque
from collections.abc import Sequence

import cv2
import numpy as np

from fvgui.domain.image import Image
from fvgui.station.feed import TimedFrame
from fvgui.station.flicker import FlickerMeter

_FEWEST_BANDS, _NARROWEST_ROWS = 7, 3.5
"""Fewer in a frame may be the finger and its housing."""
_FAINTEST_BANDS, _EDGE = 0.015, 0.1
"""In log brightness. A step from row to row that is larger than the second is an edge."""
_LEAST_PROMINENCE = 4.5
_PEAKS_TRIED = 12
_BAND_SECONDS = 0.3


class LightWatch:
    """Follows the frames of a sensor check."""

    def __init__(self) -> None:
        self._meter = FlickerMeter()
        self._exposure = 0.0
        self._flickered: deque[bool] = deque(maxlen=3)
        self._bands: list[bool] = []
        self._looked_at = -np.inf

    @property
    def has_reading(self) -> bool:
        return bool(self._flickered)

    @property
    def flickers(self) -> bool:
        """By the latest readings, since the exposure may have been fitted to the mains meanwhile."""
        return sum(self._flickered) > len(self._flickered) / 2

    @property
    def has_bands(self) -> bool:
        """An empty sensor may be black or white, so bands count if a fifth of the frames show them."""
        return sum(self._bands) > len(self._bands) / 5

    def see(self, frames: Sequence[TimedFrame], quarter_turns: int) -> None:
        for frame in frames:
            if frame.exposure and not math.isclose(frame.exposure, self._exposure, rel_tol=0.02):
                self._exposure = frame.exposure
                self._meter.restart()
                self._flickered.clear()
            if reading := self._meter.add(np.rot90(frame.image, quarter_turns), frame.time):
                self._flickered.append(bool(reading.mains))
        if frames and frames[-1].time - self._looked_at >= _BAND_SECONDS:
            self._looked_at = frames[-1].time
            self._bands.append(shows_bands(frames[-1].image) or shows_bands(frames[-1].image.T))


def shows_bands(image: Image) -> bool:
    """Whether evenly spaced bands run along its rows."""
    rows = len(image)
    if rows < 2 * _FEWEST_BANDS * _NARROWEST_ROWS:
        return False
    narrow = cv2.resize(image.astype(np.float32), (16, rows), interpolation=cv2.INTER_AREA)
    steps = np.diff(np.log(narrow + 0.02 * narrow.mean() + 1), axis=0)
    # A band crosses the whole frame, and a vein does not. What is black or white shows neither.
    is_lit = (narrow > 0.2 * narrow.mean()) & (narrow < narrow.max())
    shared = np.ma.median(np.ma.masked_array(steps, ~(is_lit[1:] & is_lit[:-1])), axis=1).filled(0)
    shared -= cv2.GaussianBlur(shared[None], (0, 0), rows / 40)[0]
    padded = 4 * len(shared)
    spectrum = np.abs(np.fft.rfft(shared.clip(-_EDGE, _EDGE), padded)) * 2 / len(shared)
    per_row = np.fft.rfftfreq(padded)
    bands = per_row * rows
    for peak in np.argsort(-spectrum * ((bands >= _FEWEST_BANDS) & (per_row <= 1 / _NARROWEST_ROWS)))[
        :_PEAKS_TRIED
    ]:
        apart = np.abs(bands - bands[peak])
        around = np.median(spectrum[(apart > 1.5) & (apart < 7)])
        depth = float(spectrum[peak] / np.sin(np.pi * per_row[peak] + 1e-9))
        if spectrum[peak] > _LEAST_PROMINENCE * around and depth >= _FAINTEST_BANDS:
            return True
    return False
