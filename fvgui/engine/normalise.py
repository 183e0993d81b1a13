"""Takes the lighting out of a strip, and leaves the veins."""

import cv2
import numpy as np

from fvgui.domain.image import Array

_BLACK = 0.03
_LIGHTING_SIGMA = 5.5
_CONTRAST_SIGMA = 8.0
_FAINTEST = 0.004
"""Contrast below this is noise, and is not amplified further."""
_PLAIN_VEIN = 0.06


def vein_contrast(brightness: Array, inside: Array) -> Array:
    """Log brightness less its local mean: negative on veins, and 0 outside the finger."""
    mask = inside.astype(np.float32)
    logarithm = np.log(brightness + np.float32(_BLACK))
    lighting = _blur(logarithm * mask, _LIGHTING_SIGMA) / (_blur(mask, _LIGHTING_SIGMA) + np.float32(1e-6))
    return (logarithm - lighting) * mask


def network_input(brightness: Array, inside: Array) -> Array:
    """Three planes: contrast relative to its surroundings, contrast as it is, and the brightness."""
    contrast = vein_contrast(brightness, inside)
    local = _blur(np.abs(contrast), _CONTRAST_SIGMA) + np.float32(_FAINTEST)
    planes = [
        2 * np.tanh(contrast / (3 * local)),
        np.tanh(contrast / _PLAIN_VEIN),
        (brightness + 0.5) * inside,
    ]
    return np.stack(planes).astype(np.float32)


def _blur(plane: Array, sigma: float) -> Array:
    size = 2 * round(2.5 * sigma) + 1
    return cv2.GaussianBlur(plane, (size, size), sigma, borderType=cv2.BORDER_REFLECT)
