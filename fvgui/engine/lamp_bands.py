"""Removes the bands that a dimmed lamp draws on a rolling shutter.

A dimmer switches the lamp on and off many times while the rows are read, so each row gets its own share of
light. That share is the same all along the row, and it repeats. Nothing in a finger does both.
"""

from functools import lru_cache

import cv2
import numpy as np

from fvgui.domain.arrays import Floats, Integers
from fvgui.domain.image import Image

_STRETCHES = 12
"""Each row is read in so many stretches. What they agree on is the row's own."""
_FEWEST_BANDS, _NARROWEST = 4, 5
"""Fewer are as broad as lighting, which the strip loses anyway. A narrower period, in pixels, is noise."""
_LEAST_REPEATING = 0.33
"""How well the rows' own steps must correlate with those one period on."""
_FAINTEST = 0.015
"""In log brightness. The networks have learned to bear fainter bands."""
_HARMONICS = 14


def without_bands(picture: Image | Floats) -> Image | Floats:
    """The picture itself, or a float32 copy without its bands: in rows or, if it was turned, in columns."""
    pixels = picture.astype(np.float32, copy=False)
    for axis in (0, 1):
        if (gains := _gains(pixels, axis)) is not None:
            return picture / np.expand_dims(gains, 1 - axis)
    return picture


def _gains(picture: Floats, axis: int) -> Floats | None:
    """The share of light at each place along the axis, or None if there are no bands."""
    count = picture.shape[axis]
    if count <= 2 * _FEWEST_BANDS * _NARROWEST or min(picture.shape) < _STRETCHES:
        return None
    steps, weights = _shared_steps(picture, axis)
    period = _period(steps * weights)
    if period is None:
        return None
    phases = 2 * np.pi / period * np.outer(np.arange(count), _harmonics(period))
    waves = np.hstack([np.sin(phases), np.cos(phases)])
    course = waves @ _robust_fit(np.diff(waves, axis=0), steps, weights)
    return np.exp(course).astype(np.float32) if np.abs(course).max() > _FAINTEST else None


def _shared_steps(picture: Floats, axis: int) -> tuple[Floats, Floats]:
    """The step of log brightness from each row to the next, and up to 1 for how well the stretches agree."""
    rows = picture if axis == 0 else picture.T
    levels = _stretch_means(rows.shape[1]) @ rows.T
    logarithm = np.log(np.maximum(levels, 0.01 * levels.max() + 1e-6))
    ordered = np.sort(logarithm[:, 1:] - logarithm[:, :-1], axis=0)
    middle, quarter = _STRETCHES // 2, _STRETCHES // 4
    spread = cv2.dilate(ordered[None, -quarter] - ordered[quarter - 1], np.ones((1, 3)))[0]
    usual = np.sort(spread)[len(spread) // 2]
    median = (ordered[middle - 1] + ordered[middle]) / 2
    return median, 1 / (1 + np.square(np.square(spread / (1.5 * usual + 1e-5))))


@lru_cache(maxsize=8)
def _stretch_means(length: int) -> Floats:
    """The matrix that takes the mean of each stretch of a row. It is far quicker than resizing."""
    stretch_of_pixel = np.arange(length) * _STRETCHES // length
    members = stretch_of_pixel == np.arange(_STRETCHES)[:, None]
    return (members / members.sum(axis=1, keepdims=True)).astype(np.float32)


def _period(steps: Floats) -> float | None:
    """The rows after which the steps repeat, or None if they do not."""
    longest = len(steps) // _FEWEST_BANDS
    # A housing's straight edge is one large step, and the finger's shading is broad. Neither may drown bands.
    fine = steps - cv2.blur(steps[None], (longest // 2, 1))[0]
    fine = np.tanh(fine / (3 * np.abs(fine).mean() + 1e-9))
    likeness = np.correlate(np.append(fine, np.zeros(longest, fine.dtype)), fine) / (fine @ fine + 1e-9)
    likeness[: max(_NARROWEST, int(np.argmax(likeness < 0)))] = 0
    if likeness.max() < _LEAST_REPEATING:
        return None
    first = int(np.argmax(likeness > 0.7 * likeness.max()))
    rough = first + int(likeness[first : first * 3 // 2].argmax())
    periods = rough + np.linspace(-1, 1, 200) * max(0.7, 0.05 * rough)
    fineness = 32 * len(steps)
    power = np.abs(np.fft.fft(fine, fineness)) ** 2
    lines = np.rint(fineness * np.outer(1 / periods, _harmonics(rough))).astype(int)
    return float(periods[power[lines].sum(axis=1).argmax()])


def _harmonics(period: float) -> Integers:
    return np.arange(1, min(_HARMONICS, round(0.75 * period)) + 1)


def _robust_fit(terms: Floats, steps: Floats, weights: Floats) -> Floats:
    """Weighted least squares, in which the steps that fit worst count less each round."""
    trust = weights
    for _ in range(4):
        factors = np.linalg.lstsq(terms * trust[:, None], steps * trust, rcond=0.02)[0]
        errors = np.abs(steps - terms @ factors)
        trust = weights / np.hypot(1, errors / (2 * np.median(errors) + 1e-9))
    return factors
