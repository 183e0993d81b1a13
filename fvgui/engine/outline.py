"""Finds the finger's two long edges, with no setting per sensor.

Every reading of the frame is tried: lying or upright, brighter or darker than its ground. The pair of
edges that is long, sharp, a finger's width apart and has nothing sharp between them wins.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from fvgui.domain.image import Array
from fvgui.domain.sample import Outline
from fvgui.engine.edges import SHARP_STEP, refine_edges
from fvgui.engine.region import region_sides
from fvgui.engine.ridges import strongest_paths

_COLUMNS, _ROWS = 64, 160
_CANDIDATES = 6
"""Paths tried for each of the two edges."""
_BLACK = np.float32(0.04)
"""Added before the logarithm, so that noise in a black ground makes no edges."""
_DERIVATIVE = np.array([[-1, -2, 0, 2, 1]], np.float32) / 8
_BORDER = 3
_LEAST_MERIT = 0.38
_WIDTH_RANGE = (0.09, 0.85)
"""A finger's width as a share of the frame's length along it."""
_REGION_ASPECT = 1.5
_ALONG = (np.arange(_COLUMNS) + 0.5) / _COLUMNS


@dataclass(frozen=True, eq=False)
class _Reading:
    merit: float
    is_upright: bool
    rows: Array
    signs: Array
    """For the first and the second edge: 1 where brightness rises across it, −1 where it falls."""


def find_outline(brightness: Array) -> Outline | None:
    """The outline in a frame scaled to about 1 at its brightest, or None if it can't show a finger."""
    height, width = brightness.shape
    upright = cv2.rotate(brightness, cv2.ROTATE_90_COUNTERCLOCKWISE)
    logarithms = np.log(np.array([_columns(brightness), _columns(upright)]) + _BLACK)
    rises = cv2.filter2D(logarithms.reshape(-1, _ROWS), -1, _DERIVATIVE).reshape(logarithms.shape)
    # Many cameras leave their outermost lines dark, which is no edge of a finger.
    rises[:, :, :_BORDER] = rises[:, :, -_BORDER:] = 0
    evidence = np.tanh(rises / np.float32(SHARP_STEP))

    best = _best_reading(evidence, np.array([height / width, width / height]))
    if best.merit < _LEAST_MERIT:
        return _region(rises, height, width)
    turn = int(best.is_upright)
    edges, seen = refine_edges(logarithms[turn], rises[turn], best.rows, best.signs)
    first, second = (
        _to_frame(_ALONG[seen], (edge + 0.5) / _ROWS, best.is_upright, height, width) for edge in edges
    )
    return Outline(first, second, has_edges=True)


def _columns(lying: Array) -> Array:
    return cv2.resize(lying, (_COLUMNS, _ROWS), interpolation=cv2.INTER_AREA).T


def _best_reading(evidence: Array, aspects: Array) -> _Reading:
    """Tries every rising path against every falling one. Arrays are turns × rising × falling × columns."""
    paths = strongest_paths(np.concatenate([evidence, -evidence]), _CANDIDATES // 2)
    rising, falling = paths[:2, :, None], paths[2:, None]
    starts = (np.arange(2 * _COLUMNS) * _ROWS).reshape(2, 1, 1, _COLUMNS)
    up, down = evidence.take(starts + rising), -evidence.take(starts + falling)
    upper, lower = np.minimum(rising, falling), np.maximum(rising, falling)
    rows = lower - upper
    narrowest, widest = (share * _ROWS / aspects.reshape(2, 1, 1, 1) for share in _WIDTH_RANGE)
    support = ((0.6 * np.minimum(up, down) + 0.2 * (up + down)) * ((rows > narrowest) & (rows < widest))).sum(
        3
    )

    # Light scatters in tissue, so a sharp edge well inside the pair means that it holds more than a finger.
    sharpness = np.maximum(np.abs(evidence) - 0.5, 0).cumsum(axis=2)
    margin = rows >> 3
    clutter = (sharpness.take(starts + lower - margin) - sharpness.take(starts + upper + margin)).sum(3)
    off_centre = (upper + lower).sum(3) / (_ROWS * _COLUMNS) - 1
    merit = support * (1 - 0.9 * off_centre**2) / (_COLUMNS + 0.25 * clutter)

    turn, first, second = np.unravel_index(merit.argmax(), merit.shape)
    pair = np.stack([rising[turn, first, 0], falling[turn, 0, second]])
    order = pair.sum(axis=1).argsort()
    return _Reading(float(merit.max()), bool(turn), pair[order], np.array([1, -1], np.float32)[order])


def _region(rises: Array, height: int, width: int) -> Outline | None:
    """An image with no pair of edges can be a region cut from a finger only if it is as oblong as one."""
    if max(height, width) < _REGION_ASPECT * min(height, width):
        return None
    is_upright = height > width
    sides = region_sides(rises[int(is_upright)])
    first, second = (_to_frame(_ALONG, side, is_upright, height, width) for side in sides)
    return Outline(first, second, has_edges=False)


def _to_frame(along: Array, across: Array, is_upright: bool, height: int, width: int) -> Array:
    x, y = (1 - across, along) if is_upright else (along, across)
    return np.stack([x * width - 0.5, y * height - 0.5], axis=1)
