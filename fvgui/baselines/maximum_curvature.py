"""Maximum curvature: a vein's centre is where a cut across it curves most.

N. Miura, A. Nagasaka and T. Miyatake, "Extraction of finger-vein patterns using maximum curvature points in
image profiles", IAPR Conference on Machine Vision Applications, 2005.
"""

from functools import lru_cache

import numpy as np

from fvgui.baselines.filters import above_median, gaussian_derivative
from fvgui.domain.image import Array

_DIRECTIONS = ((0, 1), (1, 0), (1, 1), (1, -1))
"""The directions of the profiles, as steps down and along."""


def maximum_curvature(image: Array, mask: Array, sigma: float) -> Array:
    """Finds the veins' centre lines, as a boolean image. `image` and `mask` are rows × columns.

    `sigma` smooths the profiles, in pixels.
    """
    dx, dy, dxx, dxy, dyy = (
        gaussian_derivative(image, sigma, *orders) for orders in ((0, 1), (1, 0), (0, 2), (1, 1), (2, 0))
    )
    centres = np.zeros(image.shape, np.float32)
    for direction in _DIRECTIONS:
        down, along = (np.array(direction) / np.hypot(*direction)).tolist()
        slope = along * dx + down * dy
        bend = along**2 * dxx + 2 * along * down * dxy + down**2 * dyy
        centres += _valley_centres(mask * bend / (1 + slope**2) ** 1.5, direction)
    return above_median(np.max([_connected(centres, direction) for direction in _DIRECTIONS], axis=0))


def _valley_centres(curvature: Array, direction: tuple[int, int]) -> Array:
    """Scores each run of positive curvature along `direction` at its peak: the peak times the run's width."""
    padded = np.pad(curvature, 1)
    order = _profile_order(padded.shape, direction)
    profiles = padded.ravel()[order]
    in_valley = np.flatnonzero(profiles > 0)
    scores = np.zeros(padded.size, np.float32)
    if len(in_valley):
        values = profiles[in_valley]
        starts = np.flatnonzero(np.diff(in_valley, prepend=-2) > 1)
        widths = np.diff(starts, append=len(values))
        is_peak = values == np.maximum.reduceat(values, starts).repeat(widths)
        scores[order[in_valley]] = is_peak * values * widths.repeat(widths)
    return scores.reshape(padded.shape)[1:-1, 1:-1]


@lru_cache(16)
def _profile_order(shape: tuple[int, int], direction: tuple[int, int]) -> Array:
    """The pixels' flat indices, with all profiles laid end to end. A border of zeros keeps them apart."""
    step = direction[0] * shape[1] + direction[1]
    return np.argsort(np.arange(shape[0] * shape[1]) % step, kind="stable")


def _connected(centres: Array, direction: tuple[int, int]) -> Array:
    """Keeps a pixel as far as there is a centre within two steps on both sides, which closes gaps too."""
    padded, (rows, columns) = np.pad(centres, 2), centres.shape

    def at(steps: int) -> Array:
        top, left = 2 + steps * direction[0], 2 + steps * direction[1]
        return padded[top : top + rows, left : left + columns]

    return np.minimum(np.maximum(at(1), at(2)), np.maximum(at(-1), at(-2)))
