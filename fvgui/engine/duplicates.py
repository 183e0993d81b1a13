"""Tells a copy of a picture from a new capture of the same finger."""

from weakref import WeakKeyDictionary

import cv2
import numpy as np

from fvgui.domain.image import Array
from fvgui.domain.sample import Sample

_LARGEST_DIFFERENCE = 0.011
"""Saving or rescaling changes a frame's shading by less. Putting a finger down again changes it by more."""


def is_same_picture(a: Sample, b: Sample) -> bool:
    """True also for a copy that was saved again, rescaled or given another bit depth."""
    return float(np.linalg.norm(_shading(a) - _shading(b))) < _LARGEST_DIFFERENCE


_shadings: WeakKeyDictionary[Sample, Array] = WeakKeyDictionary()


def _shading(sample: Sample) -> Array:
    if sample not in _shadings:
        small = cv2.resize(sample.image.astype(np.float32), (32, 32), interpolation=cv2.INTER_AREA)
        small -= small.mean()
        _shadings[sample] = small / np.linalg.norm(small)
    return _shadings[sample]
