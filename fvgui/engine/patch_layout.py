"""Where the overlapping patches lie on the grid of cells."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from fvgui.domain.image import Array
from fvgui.domain.sample import CELL, GRID_SHAPE

_NEIGHBOURHOOD = (7.0, 10.0)
"""A patch takes the shift that suits its surroundings, this many cells down and along. Patches that move
freely find chance agreement between different fingers."""


@dataclass(frozen=True, eq=False)
class PatchLayout:
    size: Array
    """A patch's width and height."""
    corners: Array
    """(x, y) of each patch's first cell."""
    centres: Array
    """(row, column) of its middle cell."""
    middles: Array
    """(x, y, 1) of its very middle, in strip pixels."""
    row_means: Array
    column_means: Array
    """`row_means @ cells @ column_means` is the mean over each patch."""
    pooling: Array
    """Patches × patches: how much say each has in another's shift."""


@lru_cache(maxsize=32)
def patch_layout(height: int, width: int, overlap: float) -> PatchLayout:
    rows, columns = GRID_SHAPE
    size = np.clip((width, height), 1, (columns, rows))
    tops, lefts = _starts(rows, size[1], overlap), _starts(columns, size[0], overlap)
    corners = np.stack(np.meshgrid(lefts, tops), axis=-1).reshape(-1, 2)
    return PatchLayout(
        size=size,
        corners=corners,
        centres=(corners + size // 2)[:, ::-1],
        middles=np.column_stack([CELL * (corners + size / 2) - 0.5, np.ones(len(corners))]),
        row_means=_means(rows, tops, size[1]),
        column_means=np.ascontiguousarray(_means(columns, lefts, size[0]).T),
        pooling=np.kron(_nearness(tops, _NEIGHBOURHOOD[0]), _nearness(lefts, _NEIGHBOURHOOD[1])),
    )


def _starts(cells: int, size: int, overlap: float) -> Array:
    count = 1 + round((cells - size) / max(1, size * (1 - overlap)))
    if count == 1:
        return np.array([(cells - size) // 2])
    return np.linspace(0, cells - size, count).round().astype(int)


def _means(cells: int, starts: Array, size: int) -> Array:
    offsets = np.arange(cells) - starts[:, None]
    return (((offsets >= 0) & (offsets < size)) / size).astype(np.float32)


def _nearness(starts: Array, spread: float) -> Array:
    return np.exp(-0.5 * ((starts - starts[:, None]) / spread) ** 2).astype(np.float32)
