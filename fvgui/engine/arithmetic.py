"""Stand-ins for a few NumPy functions that are slow on the engine's small arrays."""

import numpy as np
from numpy.typing import NDArray

from fvgui.domain.arrays import Element, Floats


def arcsinh(values: Floats) -> Floats:
    """The inverse hyperbolic sine. NumPy's own is five times slower on most processors."""
    return np.copysign(np.log(np.abs(values) + np.sqrt(values * values + 1)), values)


def strided(array: NDArray[Element], shape: tuple[int, ...], steps: tuple[int, ...]) -> NDArray[Element]:
    """Overlapping windows on a contiguous array. Ten times quicker to set up than NumPy's own helpers."""
    return np.ndarray(shape, array.dtype, array, 0, [step * array.itemsize for step in steps])
