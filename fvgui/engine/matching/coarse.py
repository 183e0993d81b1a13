"""features → their coarse form: the leading bits at half resolution, which the searches correlate."""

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
