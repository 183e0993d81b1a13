"""What the classic vein extractors have in common."""

from functools import cache

import cv2
import numpy as np

from fvgui.domain.image import Array

_KERNEL_REACH = 4
"""In sigmas."""


def gaussian_derivative(image: Array, sigma: float, down: int, along: int) -> Array:
    """The smoothed image's derivative, of order 0 to 2 down the rows and along the columns."""
    return cv2.sepFilter2D(
        image, cv2.CV_32F, _kernel(sigma, along), _kernel(sigma, down), borderType=cv2.BORDER_REPLICATE
    )


def above_median(strength: Array) -> Array:
    """Binarises at the median of the pixels that have any strength."""
    positive = strength[strength > 0]
    return strength > (np.median(positive) if len(positive) else 0)


@cache
def _kernel(sigma: float, order: int) -> Array:
    reach = np.ceil(_KERNEL_REACH * sigma)
    offsets = np.arange(-reach, reach + 1)
    bell = np.exp(-(offsets**2) / (2 * sigma**2))
    factors = 1, offsets / sigma**2, (offsets**2 - sigma**2) / sigma**4
    return (factors[order] * bell / bell.sum()).astype(np.float32)
