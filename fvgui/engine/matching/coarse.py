"""features → their coarse form: the leading bits at half resolution, which the searches correlate."""

from functools import cache

import numpy as np

from fvgui.domain.arrays import Bits, Bytes, Floats
from fvgui.domain.sample import GRID_SHAPE, Features
from fvgui.engine.parameters import COARSE_BITS

ROWS, COLUMNS = GRID_SHAPE[0] // 2, GRID_SHAPE[1] // 2
_SIGNS = np.unpackbits(np.arange(256, dtype=np.uint8)[:, None], axis=1).astype(np.float32) * 2 - 1


def halved(features: Features) -> Floats:
    """`ROWS` × `COLUMNS` × `COARSE_BITS`: each bit's sign times the confidence, summed over four cells."""
    return halved_cells(features.bits, features.confidence)


def halved_cells(bits: Bits, confidence: Bytes) -> Floats:
    """The same for any even number of rows and columns."""
    signs = _SIGNS.take(bits[..., : COARSE_BITS // 8], axis=0).reshape(*confidence.shape, COARSE_BITS)
    signs *= confidence.astype(np.float32)[..., None]
    rows = signs[::2] + signs[1::2]
    return rows[:, ::2] + rows[:, 1::2]


def rescaled(cells: Floats, length: float, width: float) -> Floats:
    """A coarse form as a cut of so many times its length and width, about the same middle, would give it."""
    along = _resampling(COLUMNS, length) @ cells
    return (_resampling(ROWS, width) @ along.reshape(ROWS, -1)).reshape(cells.shape)


@cache
def _resampling(count: int, scale: float) -> Floats:
    """New cells × old cells, for linear interpolation. Beyond the old ones lie zeros."""
    places = np.arange(count) - (count - 1) / 2
    return np.maximum(0, 1 - np.abs(np.subtract.outer(scale * places, places))).astype(np.float32)
