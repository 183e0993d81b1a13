"""Tells a copy of a picture from a new capture of the same finger."""

import cv2
import numpy as np

from fvgui.domain.image import Array
from fvgui.domain.sample import Sample
from fvgui.engine.normalise import vein_contrast

_SAME_PICTURE = 0.995


def is_same_picture(a: Sample, b: Sample) -> bool:
    """True also for a copy that was saved again, rescaled or given another bit depth."""
    first, second = _detail(a), _detail(b)
    return float(first @ second) > _SAME_PICTURE * float(np.linalg.norm(first) * np.linalg.norm(second))


def _detail(sample: Sample) -> Array:
    """The frame's pattern where it lies in the frame. No finger is put down twice in just the same place."""
    small = cv2.resize(sample.image.astype(np.float32), (64, 64), interpolation=cv2.INTER_AREA)
    return vein_contrast(small / small.max(), np.ones(small.shape, bool)).ravel()
