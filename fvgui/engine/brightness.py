"""Brings any frame to one size and one scale of brightness, so that later stages see no bit depth."""

import cv2
import numpy as np

from fvgui.domain.image import Array, Image

WORKING_LENGTH = 320
"""Pixels along a frame's longer side. Veins hold no finer detail than that."""


def working_frame(image: Image) -> Array:
    """The frame as float32 at the working size, where 1 is its brightest part, specks aside."""
    height, width = image.shape
    shrink = WORKING_LENGTH / max(height, width)
    size = max(1, round(width * shrink)), max(1, round(height * shrink))
    method = cv2.INTER_AREA if shrink < 1 else cv2.INTER_LINEAR
    frame: Array = cv2.resize(image.astype(np.float32), size, interpolation=method)
    samples = frame[::4, ::4].ravel()
    rank = len(samples) * 99 // 100
    frame /= max(float(np.partition(samples, rank)[rank]), 1.0)
    return frame
