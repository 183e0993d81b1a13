"""Global registration: the best roll, slide, stretch and twist of the whole finger, at half resolution."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from fvgui.domain.image import Array
from fvgui.domain.sample import CELL, STRIP_SHAPE
from fvgui.engine.cells import COARSE_BITS, COARSE_SHAPE, Coarse, strided

STEP = 2 * CELL
"""Strip pixels per step of the search."""
_ROWS, _COLUMNS = COARSE_SHAPE
_PART = 4
"""The finger is compared in parts this many steps long. A stretch or a twist moves each by its own amount."""
_PARTS = _COLUMNS // _PART
_LEAD = _PART // 2
"""A part is tried in as many places as there are columns, starting this far before the first."""
_SIZES = [sign * size for size in (0.08, 0.17, 0.28, 0.42) for sign in (-1, 1)]
_BENDS = [
    (0.0, 0.0),
    *((size, 0.0) for size in _SIZES),
    *((0.0, size) for size in _SIZES),
    *((stretch, twist) for stretch in _SIZES[:2] for twist in _SIZES[:2]),
]
"""Stretches and twists. A lifted finger or a badly cut region needs the large ones."""
_MOVES = np.multiply.outer((np.arange(_PARTS) + 0.5) * _PART - _COLUMNS / 2, _BENDS).round().astype(int)
"""Parts × bends × (along, around), in steps."""
_FURTHEST_MOVE = int(_MOVES.max())
_BEND_COST = 0.25
_FURTHEST_CENTRE = 4
_MIDDLE = (STRIP_SHAPE[1] - 1) / 2


@dataclass(frozen=True, eq=False)
class Search:
    transform: Array
    """From the fixed strip's pixels to the moving one's."""
    shift_scores: Array
    """At the best stretch and twist."""
    rolls: Array
    slides: Array


@dataclass(frozen=True, eq=False)
class _Candidates:
    starts: Array
    """Parts × bends: where each part's window of rolls × slides starts in the table of part scores."""
    gains: Array
    rolls: Array
    slides: Array


def search(fixed: Coarse, moving: Coarse, slide: float, roll_range: int, slide_range: int) -> Search:
    """Looks `roll_range` and `slide_range` cells either way of the outlines' `slide`."""
    rolls, slides = min(roll_range // 2, _ROWS - 3), min(slide_range // 2, _COLUMNS - 8)
    centre = max(-_FURTHEST_CENTRE, min(_FURTHEST_CENTRE, round(slide / STEP)))
    candidates = _candidates(rolls, slides, centre)
    table = _part_scores(fixed, moving, rolls, slides)
    shape = table.size - 2 * rolls * table[0].size - 2 * slides, 2 * rolls + 1, 2 * slides + 1
    scores = strided(table, shape, (1, table[0].size, 1))[candidates.starts].sum(axis=0)
    scores *= candidates.gains

    bend, place = divmod(int(scores.argmax()), scores[0].size)
    row, column = divmod(place, scores.shape[2])
    surface = scores[bend] / (fixed.norm * moving.norm)
    roll = candidates.rolls[row] + STEP * _peak_offset(surface[:, column], row)
    shift = candidates.slides[column] + STEP * _peak_offset(surface[row], column)
    stretch, twist = _BENDS[bend]
    transform = np.array([[1 + stretch, 0, shift - stretch * _MIDDLE], [twist, 1, roll - twist * _MIDDLE]])
    return Search(transform, surface, candidates.rolls, candidates.slides)


def _side_margin(slides: int) -> int:
    return slides + _FURTHEST_CENTRE + _FURTHEST_MOVE


def _part_scores(fixed: Coarse, moving: Coarse, rolls: int, slides: int) -> Array:
    """Rolls × parts × places, by one matrix product per roll, in a margin of zeros for what is not tried.

    Products this small stay on one thread. A single large one wakes BLAS's pool, which stalls under load.
    """
    row = _PART * COARSE_BITS
    tall = np.zeros((_PARTS, _ROWS + 2 * rolls, row), np.float32)
    tall[:, rolls : rolls + _ROWS] = fixed.cells.reshape(_ROWS, _PARTS, row).swapaxes(0, 1)
    parts = strided(tall, (2 * rolls + 1, _PARTS, _ROWS * row), (row, tall[0].size, 1))
    wide = np.zeros((_ROWS, COARSE_BITS, _COLUMNS + _PART), np.float32)
    wide[:, :, _LEAD : _LEAD + _COLUMNS] = moving.cells.swapaxes(1, 2)
    places = strided(wide, (_ROWS, _PART, COARSE_BITS, _COLUMNS), (wide[0].size, 1, wide.shape[2], 1))
    margin = _side_margin(slides)
    table = np.zeros((len(parts) + 2 * _FURTHEST_MOVE, _PARTS, _COLUMNS + 2 * margin), np.float32)
    tried = table[_FURTHEST_MOVE:-_FURTHEST_MOVE, :, margin:-margin]
    np.matmul(parts[::-1], places.reshape(-1, _COLUMNS), out=tried)
    return table


def _peak_offset(scores: Array, peak: int) -> float:
    """Where between the steps the peak lies, by a parabola through its neighbours."""
    if not 0 < peak < len(scores) - 1:
        return 0.0
    before, best, after = scores[peak - 1 : peak + 2].tolist()
    return 0.5 * (after - before) / max(2 * best - before - after, 1e-9)


@lru_cache(maxsize=32)
def _candidates(rolls: int, slides: int, centre: int) -> _Candidates:
    roll, slide = np.ogrid[-rolls : rolls + 1, centre - slides : centre + slides + 1]
    part, margin = np.arange(_PARTS)[:, None], _side_margin(slides)
    place = margin + _LEAD + part * _PART + centre - slides + _MOVES[..., 0]
    starts = ((_FURTHEST_MOVE + _MOVES[..., 1]) * _PARTS + part) * (_COLUMNS + 2 * margin) + place

    # A mean over a small overlap is noisy, so it is weighed by the overlap's root.
    overlap = (1 - np.abs(roll) / _ROWS) * (1 - np.abs(slide) / _COLUMNS)
    preference = 1 - _BEND_COST * np.abs(_BENDS).sum(axis=1)[:, None, None]
    gains = (preference / np.sqrt(overlap)).astype(np.float32)
    return _Candidates(starts, gains, STEP * roll.ravel(), STEP * slide.ravel())
