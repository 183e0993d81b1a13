"""Quick readings of a frame's brightness."""

import cv2
import numpy as np

from fvgui.domain.image import Array, Image, unstuck
from fvgui.domain.sample import Strip


def pixels_under(image: Image, strip: Strip) -> Array:
    """The frame's own values at the places that the strip was taken from."""
    x, y = (np.asarray(each, np.float32) for each in (strip.frame_x, strip.frame_y))
    return cv2.remap(image, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)


def thumbnail(image: Image) -> Array:
    """A 12×16 copy of a frame, in which neither noise nor a tremble shows."""
    return cv2.resize(unstuck(image[::4, ::4]).astype(np.float32), (16, 12), interpolation=cv2.INTER_AREA)
