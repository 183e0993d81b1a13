"""Paints over dust, scratches and reflections: the same in every frame, they would match themselves."""

import cv2
import numpy as np

from fvgui.domain.image import Array

_WIDEST = np.ones((9, 9), np.uint8)
_HALO = np.ones((5, 5), np.uint8)
_BLACK = 0.1
_SHARP = 0.025
"""A curvature of relative brightness that tissue, which blurs every vein, rarely reaches."""
_ABOVE_USUAL = 6


def without_specks(brightness: Array) -> Array:
    """For a strip at twice its final size. A mark must be narrow, and far sharper than the rest of it."""
    curvature = cv2.Laplacian(brightness, -1, ksize=3, scale=0.25) / (brightness + _BLACK)
    samples = np.abs(curvature[::4, ::4]).ravel()
    limit = max(_SHARP, _ABOVE_USUAL * float(np.partition(samples, len(samples) // 2)[len(samples) // 2]))
    for operation, sign in ((cv2.MORPH_CLOSE, 1), (cv2.MORPH_OPEN, -1)):
        sharpness = curvature * (2 * sign / limit) - 2
        if sharpness.max() > 0:
            marked = cv2.dilate(sharpness, _HALO).clip(0, 1)
            brightness = brightness + (cv2.morphologyEx(brightness, operation, _WIDEST) - brightness) * marked
    return brightness
