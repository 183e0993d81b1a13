"""Global registration: the best roll, slide, stretch and twist of the whole finger, at half resolution."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.lib.stride_tricks import as_strided

from fvgui.domain.image import Array
from fvgui.domain.sample import CELL, STRIP_SHAPE
from fvgui.engine.cells import COARSE_BITS, COARSE_SHAPE, Coarse

STEP = 2 * CELL
"""Strip pixels per step of the search."""
_ROWS, _COLUMNS = COARSE_SHAPE
_QUARTERS = 4
# A stretch or a twist moves each quarter of the finger by its own number of steps.
_RAMPS = {0: (0, 0, 0, 0), 1: (-1, 0, 0, 1), 2: (-2, -1, 1, 2)}
_SLOPES = {0: 0.0, 1: 0.075, 2: 0.17}
_BENDS = [(s, t) for s in (0, -1, 1, -2, 2) for t in (0, -1, 1, -2, 2)]
_BEND_COST = 0.02
_MARGIN = 2
_MIDDLE = (STRIP_SHAPE[1] - 1) / 2


@dataclass(frozen=True, eq=False)
class Search:
    transform: Array
    """From the fixed strip's pixels to the moving one's."""
    score: float
    shift_scores: Array
    rolls: Array
    slides: Array


def search(fixed: Coarse, moving: Coarse, slide: float, roll_range: int, slide_range: int) -> Search:
    """Looks `roll_range` and `slide_range` cells either way of the outlines' `slide`."""
    rolls, slides = min(roll_range // 2, _ROWS - 3), min(slide_range // 2, _COLUMNS - 8)
    centre = max(-4, min(4, round(slide / STEP)))
    diagonals, lookups, gains = _tables(rolls, slides, centre)

    # One matrix product per roll compares every column with every other.
    reach = (rolls + _MARGIN) * COARSE_BITS
    length = _ROWS * COARSE_BITS
    padded = np.zeros((length + 2 * reach, _COLUMNS), np.float32)
    padded[reach:-reach] = moving.columns.T
    rolled = as_strided(
        padded,
        (2 * (rolls + _MARGIN) + 1, length, _COLUMNS),
        (COARSE_BITS * padded.strides[0], *padded.strides),
    )
    quarters = (fixed.columns @ rolled).reshape(len(rolled), -1) @ diagonals
    scores = quarters.take(lookups).sum(axis=0) * gains

    bend, row, column = np.unravel_index(scores.argmax(), scores.shape)
    stretch, twist = (float(np.sign(size)) * _SLOPES[abs(size)] for size in _BENDS[bend])
    roll_pixels, slide_pixels = (
        STEP * np.arange(-rolls, rolls + 1),
        STEP * np.arange(centre - slides, centre + slides + 1),
    )
    transform = np.array(
        [
            [1 + stretch, 0, slide_pixels[column] - stretch * _MIDDLE],
            [twist, 1, roll_pixels[row] - twist * _MIDDLE],
        ]
    )
    surface = scores[bend] / (fixed.norm * moving.norm)
    return Search(transform, float(surface[row, column]), surface, roll_pixels, slide_pixels)


@lru_cache(maxsize=32)
def _tables(rolls: int, slides: int, centre: int) -> tuple[Array, Array, Array]:
    """Which column pairs make each quarter at each slide, which quarters make each candidate, and its gain."""
    shifts = centre + np.arange(-slides - _MARGIN, slides + _MARGIN + 1)
    fixed, moving = np.indices((_COLUMNS, _COLUMNS)).reshape(2, -1, 1, 1)
    in_quarter = fixed * _QUARTERS // _COLUMNS == np.arange(_QUARTERS)[:, None]
    diagonals = (in_quarter & (moving - fixed == shifts)).reshape(_COLUMNS**2, -1).astype(np.float32)

    ramps = np.array([[np.sign(size) * np.array(_RAMPS[abs(size)]) for size in bend] for bend in _BENDS])
    row, column = np.ogrid[: 2 * rolls + 1, : 2 * slides + 1]
    stretch, twist = ramps.transpose(1, 2, 0)[..., None, None]
    quarter = np.arange(_QUARTERS)[:, None, None, None]
    lookups = ((row + _MARGIN + twist) * _QUARTERS + quarter) * len(shifts) + column + _MARGIN + stretch

    # A sum over a small overlap is noisier than its mean suggests: weigh the mean by the overlap's root.
    overlap = (1 - np.abs(row - rolls) / _ROWS) * (1 - np.abs(column - slides + centre) / _COLUMNS)
    preference = 1 - _BEND_COST * np.abs(_BENDS).sum(axis=1)[:, None, None]
    return diagonals, lookups, (preference / np.sqrt(overlap)).astype(np.float32)
