"""Sees mains flicker in a camera's frames, and tells 50 Hz from 60 Hz.

A lamp flickers at twice the mains' frequency, and the frames sample that to a slow beat. A rolling shutter
exposes each row a little later, so the beat travels along the rows. A pulse or a tremor stays where it is.
"""

from collections import deque
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from fvgui.domain.image import Array, Image

MAINS = 50, 60
_STRIPS, _STRIPS_APART = 48, 3
_WINDOWS = 18, 72
"""In frames, for a quick beat and for a slow one. Two such windows in a row must agree."""
_FRAMES_PER_READING = 9
_TOLERANCE_HERTZ = 2.5
_FAINTEST = 0.002
"""As a share of the light. The faintest pulse is as large."""
_LIT = 0.25
"""The share of the brightest strip's light, from which a strip counts."""
_MOVED = 0.6
"""A strip that changes by so much of the brightest light has had a finger's edge pass over it."""
_LEAST_AGREEMENT, _LEAST_TRAVEL = 0.8, 0.5
"""How well the strips' phases fit a wave, from 0 to 1, and how much better than one that runs backwards."""
_SAME_CYCLES, _MOST_CYCLES = 0.75, 7
_ABOVE_ANY_PULSE_HERTZ = 7.0
_LEAST_SHARE = 0.6
"""Of the change from frame to frame, that the flicker must explain behind a global shutter."""


@dataclass(frozen=True)
class Reading:
    mains: tuple[int, ...]
    """The frequencies whose flicker would look so, the likelier first. Empty if there is none."""


class FlickerMeter:
    def __init__(self) -> None:
        self._profiles: deque[Array] = deque(maxlen=2 * max(_WINDOWS))
        self._times: deque[float] = deque(maxlen=2 * max(_WINDOWS))
        self._count = 0

    def restart(self) -> None:
        """For when the exposure has changed."""
        self._profiles.clear()
        self._times.clear()
        self._count = 0

    def add(self, image: Image, time: float) -> Reading | None:
        """Takes a frame as the sensor gave it. It gives a reading a few times a second."""
        rows = cv2.reduce(image, 1, cv2.REDUCE_AVG, dtype=cv2.CV_32F)
        self._profiles.append(cv2.resize(rows, (1, _STRIPS), interpolation=cv2.INTER_AREA).ravel())
        self._times.append(time)
        self._count += 1
        if self._count < 2 * min(_WINDOWS) or self._count % _FRAMES_PER_READING:
            return None
        profiles = np.array(self._profiles)
        period = float(np.polyfit(np.arange(len(profiles)), np.array(self._times) - time, 1)[0])
        if period <= 0:
            return None
        sizes = {mains: _size_of_flicker(profiles, period, 2 * mains) for mains in MAINS}
        # Strong flicker shows faintly at other beats too.
        least = max(_FAINTEST, 0.6 * max(sizes.values()))
        return Reading(
            tuple(mains for mains in sorted(MAINS, key=lambda each: -sizes[each]) if sizes[mains] >= least)
        )


class _Wave(NamedTuple):
    size: float
    cycles: float
    """Between the first row and the last. The sign tells which way it travels."""


def _size_of_flicker(profiles: Array, period: float, hertz: float) -> float:
    for count in _WINDOWS:
        later = len(profiles) >= 2 * count and _flicker_in(profiles[-count:], period, hertz)
        earlier = later and _flicker_in(profiles[-2 * count : -count], period, hertz)
        if later and earlier and abs(later.cycles - earlier.cycles) <= _SAME_CYCLES:
            return later.size
    return 0.0


def _flicker_in(profiles: Array, period: float, hertz: float) -> _Wave | None:
    count, brightness = len(profiles), profiles.min(axis=0)
    is_lit = brightness > _LIT * brightness.max()
    if not is_lit.any() or np.ptp(profiles, axis=0).max() > _MOVED * profiles.max():
        return None
    beat = abs((hertz * period + 0.5) % 1 - 0.5)
    rates = np.arange(0.5, count / 2, 0.25) / count  # In cycles per frame, as is `beat`.
    rates = rates[np.abs(rates - beat) <= _TOLERANCE_HERTZ * period]
    if not len(rates):
        return None
    waves = np.exp(-2j * np.pi * np.outer(rates, np.arange(count))) * 2 / count
    logs = np.log(profiles + 1)
    logs -= logs.mean(axis=0)
    travelling = _travelling(logs, is_lit, waves, most_cycles=min(hertz * period, _MOST_CYCLES))
    if travelling is None and beat / period >= _ABOVE_ANY_PULSE_HERTZ:
        return _throbbing(logs[:, is_lit], waves)
    return travelling


def _travelling(logs: Array, is_lit: Array, waves: Array, most_cycles: float) -> _Wave | None:
    # The difference between two strips is free of a pulse, which both share.
    places = np.flatnonzero(is_lit[_STRIPS_APART:] & is_lit[:-_STRIPS_APART])
    if len(places) < _STRIPS // 6:
        return None
    swings = waves @ (logs[:, places + _STRIPS_APART] - logs[:, places])
    sizes = np.abs(swings) + 1e-9
    cycles = np.arange(0.5, most_cycles + 0.5, 0.25)
    along_rows = np.exp(2j * np.pi * np.outer(places / _STRIPS, cycles)) / len(places)
    # Only the phases count, so that a trembling edge weighs no more than any other strip.
    down, up = (np.abs(swings / sizes @ each) for each in (along_rows, along_rows.conj()))
    agreement, typical = np.maximum(down, up), np.median(sizes, axis=1, keepdims=True)
    fits = (agreement >= _LEAST_AGREEMENT) & (np.abs(down - up) >= _LEAST_TRAVEL)
    if not fits.any():
        return None
    rate, shape = np.unravel_index((fits * agreement * typical).argmax(), fits.shape)
    return _Wave(float(typical[rate, 0]), float(cycles[shape] * np.sign(down - up)[rate, shape]))


def _throbbing(logs: Array, waves: Array) -> _Wave | None:
    """The whole frame's beat, as behind a global shutter. A pulse is small in the steps between frames."""
    steps = np.diff(logs.mean(axis=1), prepend=logs[0].mean())
    swing = float(np.abs(waves @ steps).max())
    return _Wave(swing / 2, 0.0) if swing**2 / 2 >= _LEAST_SHARE * float(np.mean(steps**2)) else None
