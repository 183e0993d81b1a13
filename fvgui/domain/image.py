"""A frame as the layers pass it: one grey channel, 8 or 16 bits."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Image = NDArray[Any]
"""Rows × columns of uint8 or uint16."""


def white_level(image: Image) -> int:
    """The brightest value that the sensor can give. Sensors often keep 10 to 14 bits in 16."""
    if image.dtype == np.uint8:
        return 255
    bits = max(8, int(image.max()).bit_length())
    return (1 << (bits + bits % 2)) - 1
