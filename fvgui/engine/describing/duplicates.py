"""Tells a copy of a picture from a new capture of the same finger."""

from weakref import WeakKeyDictionary

import cv2
import numpy as np

from fvgui.domain.arrays import Floats
from fvgui.domain.sample import Sample
from fvgui.engine.parameters import Parameters


def is_same_picture(a: Sample, b: Sample, parameters: Parameters) -> bool:
    """Whether two samples are one picture.

    True also for a copy that was saved again, rescaled, given another bit depth or turned over.
    """
    first, second = (_shading(each, parameters.shading_side) for each in (a, b))
    return any(
        float(np.linalg.norm(first - np.rot90(second, turns))) < parameters.same_picture for turns in range(4)
    )


_shadings: WeakKeyDictionary[Sample, Floats] = WeakKeyDictionary()


def _shading(sample: Sample, side: int) -> Floats:
    if len(_shadings.get(sample, ())) != side:
        small = cv2.resize(sample.image.astype(np.float32), (side, side), interpolation=cv2.INTER_AREA)
        small -= small.mean()
        _shadings[sample] = small / np.linalg.norm(small)
    return _shadings[sample]
