"""The kinds of array that the engine passes around, so that mypy tells a mask from a picture."""

from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Spectrum = NDArray[np.complexfloating[Any, Any]]
Integers = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]
Bytes = NDArray[np.uint8]
"""Levels from 0 to 255."""
Bits = NDArray[np.uint8]
"""Descriptors, packed eight bits to a byte."""
Codes = NDArray[np.int8]
"""Log contrast, as `coded_contrast` packs it."""
Element = TypeVar("Element", bound=np.generic)
"""For a function that gives the kind of array that it takes."""
