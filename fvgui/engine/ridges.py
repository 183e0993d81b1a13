"""Dynamic programming for the strongest left-to-right paths through maps of edge evidence."""

from itertools import pairwise

import cv2
import numpy as np

from fvgui.domain.image import Array

_REACH = 2
_STEPS = np.arange(-_REACH, _REACH + 1)
_NEAR_COST, _FAR_COST = np.float32(0.06), np.float32(0.3)
_STEP_COSTS = np.array([_FAR_COST, _NEAR_COST, 0, _NEAR_COST, _FAR_COST], np.float32)
_PEAK_WINDOW = np.ones((1, 7), np.uint8)


def strongest_paths(evidence: Array, count: int) -> Array:
    """For maps × columns × rows of evidence, the row at each column of the `count` best paths in each half.

    Paths grow from both ends to the middle column, and differ at least there. Both sizes must be even.
    """
    maps, columns, rows = evidence.shape
    half, padded = columns // 2, rows + 2 * _REACH
    # All maps and both directions lie in one line, walled off from each other, so each step is one operation.
    totals = np.full((half, 2, maps, padded), -np.inf, np.float32)
    totals[:, 0, :, _REACH:-_REACH] = evidence[:, :half].swapaxes(0, 1)
    totals[:, 1, :, _REACH:-_REACH] = evidence[:, : half - 1 : -1].swapaxes(0, 1)
    lines = totals.reshape(half, -1)
    for previous, current in pairwise(lines):
        near = np.maximum(previous[1:-3], previous[3:-1]) - _NEAR_COST
        far = np.maximum(previous[:-4], previous[4:]) - _FAR_COST
        current[2:-2] += np.maximum(np.maximum(near, far), previous[2:-2])

    # A detour from a strong path also totals well, so peaks come first.
    through = np.ascontiguousarray(totals[-1, 0, :, _REACH:-_REACH] + totals[-1, 1, :, _REACH:-_REACH])
    peaks = np.where(through >= cv2.dilate(through, _PEAK_WINDOW), through, through - columns)
    middles = np.argsort(-peaks.reshape(maps, 2, -1))[:, :, :count] + np.array([[0], [rows // 2]])

    starts = (np.arange(2 * maps) * padded + _REACH).reshape(2, maps, 1)
    paths = np.empty((half, 2 * middles.size), np.intp)
    paths[-1] = (starts + middles.reshape(maps, -1)).ravel()
    for column in range(half - 2, -1, -1):
        later = paths[column + 1]
        paths[column] = later + (lines[column].take(later[:, None] + _STEPS) - _STEP_COSTS).argmax(1) - _REACH
    found = paths.reshape(half, 2, maps, -1) - starts
    return np.concatenate([found[:, 0], found[::-1, 1]]).transpose(1, 2, 0)
