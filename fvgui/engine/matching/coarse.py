"""features → their coarse form: the leading bits at half resolution, which the searches correlate."""

import numpy as np

from fvgui.domain.arrays import Bits, Bytes, Floats, Integers, Spectrum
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


def fourier(frequencies: Integers, places: Integers, period: int) -> Spectrum:
    """Frequencies × places: a Fourier transform as a matrix. At these sizes that is quicker than the FFT."""
    return np.exp(-2j * np.pi / period * np.outer(frequencies, places)).astype(np.complex64)


def real_inverse(shifts: Integers, period: int) -> Floats:
    """Shifts × each frequency's real and imaginary part: the way back from a real signal's half spectrum."""
    frequencies = np.arange(period // 2 + 1)
    has_twin = (frequencies > 0) & (2 * frequencies < period)
    scale = ((1 + has_twin) / period).astype(np.float32)
    return (fourier(shifts, frequencies, period) * scale).view(np.float32)
