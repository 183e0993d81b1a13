"""Scores overlapping patches, and lets each follow a smooth warp (local registration)."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from fvgui.domain.image import Array
from fvgui.domain.match import MatchSettings
from fvgui.domain.sample import CELL, GRID_SHAPE, Features
from fvgui.engine.cells import BITS, strided, words

_ROWS, _COLUMNS = GRID_SHAPE
_NEIGHBOURHOOD = (7.0, 10.0)
"""A patch takes the shift that suits its surroundings, this many cells down and along. Free patches
would find chance agreement between different fingers."""
_SHIFT_COST = 0.015


@dataclass(frozen=True, eq=False)
class PatchGrid:
    """Every array has one entry per patch of the layout, which lies on the fixed finger."""

    scores: Array
    weights: Array
    """The mean over the patch of both cells' confidence multiplied, so 0 outside either finger."""
    shifts: Array
    """Each patch's own move, as (x, y) cells."""
    layout: "Layout"


@dataclass(frozen=True, eq=False)
class Layout:
    height: int
    width: int
    shape: tuple[int, int]
    """Rows and columns of patches."""
    corners: Array
    """(x, y) of each patch's first cell."""
    centres: Array
    """(row, column) of its middle cell."""
    row_means: Array
    column_means: Array
    pooling: Array
    """Patches × patches: how much each has a say in another's shift."""


@lru_cache(maxsize=32)
def patch_layout(height: int, width: int, overlap: float) -> Layout:
    def axis(cells: int, size: int, neighbourhood: float) -> tuple[Array, Array, Array]:
        count = 1 + round((cells - size) / max(1, size * (1 - overlap)))
        starts = (
            np.linspace(0, cells - size, count).round().astype(int)
            if count > 1
            else np.array([(cells - size) // 2])
        )
        offsets = np.arange(cells) - starts[:, None]
        means = ((offsets >= 0) & (offsets < size)).astype(np.float32) / size
        return (
            starts,
            means,
            np.exp(-0.5 * ((starts - starts[:, None]) / neighbourhood) ** 2).astype(np.float32),
        )

    height, width = min(max(height, 1), _ROWS), min(max(width, 1), _COLUMNS)
    tops, row_means, row_pooling = axis(_ROWS, height, _NEIGHBOURHOOD[0])
    lefts, column_means, column_pooling = axis(_COLUMNS, width, _NEIGHBOURHOOD[1])
    corners = np.stack(np.meshgrid(lefts, tops), axis=-1).reshape(-1, 2)
    centres = corners[:, ::-1] + (height // 2, width // 2)
    return Layout(
        height,
        width,
        (len(tops), len(lefts)),
        corners,
        centres,
        row_means,
        np.ascontiguousarray(column_means.T),
        np.kron(row_pooling, column_pooling),
    )


def score_patches(
    fixed: Features, moving: Features, transform: Array, settings: MatchSettings, reach: int
) -> PatchGrid:
    """A patch's score is the mean agreement of its cells' bits, weighted by both confidences."""
    layout = patch_layout(settings.patch_height, settings.patch_width, settings.overlap)
    agreement, weights = patch_sums(fixed, moving, transform, layout, reach)
    shifts = np.indices((2 * reach + 1,) * 2).reshape(2, -1).T[:, ::-1] - reach
    cost = (_SHIFT_COST * np.hypot(*shifts.T)).astype(np.float32)[:, None]
    best = ((agreement - cost * weights) @ layout.pooling).argmax(axis=0)
    chosen = best, np.arange(len(best))
    scores = agreement[chosen] / np.maximum(weights[chosen], 1e-9)
    return PatchGrid(scores, weights[chosen], shifts[best], layout)


def patch_sums(
    fixed: Features, moving: Features, transform: Array, layout: Layout, reach: int
) -> tuple[Array, Array]:
    """Shifts × patches of weighted agreement, and of the weights alone."""
    index, present = source_cells(transform, reach)
    span = 2 * reach + 1

    def shifted(plane: Array) -> Array:
        return strided(plane, (span, span, _ROWS, _COLUMNS), (plane.shape[1], 1) * 2)

    planes = np.empty((2, span, span, _ROWS, _COLUMNS), np.float32)
    np.multiply(
        shifted((moving.confidence.take(index) * present).astype(np.float32)),
        fixed.confidence * np.float32(255**-2),
        out=planes[1],
    )
    np.multiply(np.bitwise_count(shifted(words(moving).take(index)) ^ words(fixed)), planes[1], out=planes[0])
    along = planes.reshape(-1, _COLUMNS) @ layout.column_means
    differing, weights = (layout.row_means @ along.reshape(2 * span**2, _ROWS, -1)).reshape(2, span**2, -1)
    return weights - differing * np.float32(2 / BITS), weights


def source_cells(transform: Array, margin: int = 0) -> tuple[Array, Array]:
    """For each cell, and a margin round them, the flat index of the cell it maps to, and whether that exists."""
    centre = (CELL - 1) / 2
    rows, columns = (np.arange(-margin, size + margin) for size in GRID_SHAPE)
    offset = (transform @ (centre, centre, 1) - centre) / CELL + 0.5
    x, y = (
        np.floor(t[1] * rows[:, None] + (t[0] * columns + shift)).astype(np.intp)
        for t, shift in zip(transform, offset, strict=True)
    )
    present = (x >= 0) & (x < _COLUMNS) & (y >= 0) & (y < _ROWS)
    return (y * _COLUMNS + x) * present, present
