"""Dynamic programming for the strongest left-to-right paths through maps of edge evidence."""

import cv2
import numpy as np

from fvgui.domain.image import Array

_STEPS = np.array([-2, -1, 0, 1, 2])
_STEP_COST = np.array([0.3, 0.06, 0.0, 0.06, 0.3], np.float32)
_REACH = 2
_SEPARATION = 3


def strongest_paths(evidence: Array, count: int) -> Array:
    """For maps × columns × rows of evidence, the row at each column of the `count` best paths in each half.

    Paths grow from both ends to the middle column, and differ at least there. Both sizes must be even.
    """
    maps, columns, rows = evidence.shape
    half = columns // 2
    inward = np.concatenate([evidence[:, :half], evidence[:, : half - 1 : -1]]).transpose(1, 0, 2)
    totals = np.full((half, 2 * maps, rows + 2 * _REACH), -np.inf, np.float32)
    totals[:, :, _REACH:-_REACH] = inward
    for previous, current in zip(totals[:-1], totals[1:], strict=True):
        near = np.maximum(previous[:, 1:-3], previous[:, 3:-1]) - _STEP_COST[1]
        far = np.maximum(previous[:, :-4], previous[:, 4:]) - _STEP_COST[0]
        current[:, _REACH:-_REACH] += np.maximum(np.maximum(near, far), previous[:, _REACH:-_REACH])

    through = totals[-1, :maps] + totals[-1, maps:]
    # A detour from a strong path also totals well, so only peaks count, and each half of the map gets its own.
    is_peak = through >= cv2.dilate(through, np.ones((1, 2 * _SEPARATION + 1), np.uint8))
    peaks = np.where(is_peak, through, through - columns)[:, _REACH:-_REACH].reshape(maps, 2, -1)
    middles = (np.argsort(-peaks, axis=2)[:, :, :count] + np.array([[0], [rows // 2]]) + _REACH).reshape(
        maps, -1
    )

    offsets = np.arange(2 * maps)[:, None] * totals.shape[2]
    paths = np.empty((half, 2 * maps, 2 * count), int)
    paths[-1] = np.concatenate([middles, middles]) + offsets
    for column in range(half - 2, -1, -1):
        options = totals[column].take(paths[column + 1, :, :, None] + _STEPS) - _STEP_COST
        paths[column] = paths[column + 1] + options.argmax(axis=2) - _REACH
    paths -= offsets + _REACH
    return np.concatenate([paths[:, :maps], paths[::-1, maps:]]).transpose(1, 2, 0)
