"""Finds how far the sensor's marks have shifted from one picture to another, and moves them back."""

from functools import lru_cache

import cv2
import numpy as np

from fvgui.domain.arrays import Codes, Floats
from fvgui.engine.correlation import Correlator
from fvgui.engine.parameters import FeatureParameters


class Marks:
    """A plane of marks, ready to be correlated with others of its shape."""

    def __init__(self, plane: Floats, parameters: FeatureParameters) -> None:
        self.correlator = _correlator(plane.shape, parameters.mark_reach)
        self.spectrum = self.correlator.spectrum(plane)
        self.norm = cv2.norm(plane)
        self.parameters = parameters


@lru_cache(maxsize=8)
def _correlator(shape: tuple[int, int], reach: int) -> Correlator:
    """With enough zeros round the plane that no shift in reach wraps round."""
    rows, columns = (cv2.getOptimalDFTSize(side + reach) for side in shape)
    return Correlator((rows, columns), (reach, reach))


def shift_between(target: Marks, plane: Marks) -> Floats:
    """The (x, y) by which `plane` must move to lie on `target`, to a fraction of a pixel."""
    reach, least_gain = target.parameters.mark_reach, target.parameters.shift_gain
    scores = target.correlator.sums(plane.spectrum, target.spectrum)
    row, column = np.unravel_index(scores[1:-1, 1:-1].argmax(), (2 * reach - 1,) * 2)
    if scores[row + 1, column + 1] - scores[reach, reach] <= least_gain * target.norm * plane.norm:
        return np.zeros(2)
    near = scores[row : row + 3, column : column + 3]
    before, best, after = np.array([near[1], near[:, 1]]).T
    between = 0.5 * (after - before) / np.maximum(2 * best - before - after, 1e-9)
    return np.array([column, row]) + 1 - reach + between.clip(-0.5, 0.5)


def moved(plane: Floats, shift: Floats) -> Floats:
    """The plane moved by (x, y), with zeros where it has left."""
    return cv2.warpAffine(plane, np.column_stack([np.eye(2), shift]), plane.shape[::-1])


def moved_by_pixels(plane: Codes, shift: Floats, outside: int) -> Codes:
    """The same by whole pixels, for values that must not be blended. It leaves `outside` behind."""
    x, y = np.rint(shift).astype(int).tolist()
    padded = np.pad(plane, ((max(y, 0), max(-y, 0)), (max(x, 0), max(-x, 0))), constant_values=outside)
    return np.ascontiguousarray(padded[max(-y, 0) :, max(-x, 0) :][: len(plane), : plane.shape[1]])
