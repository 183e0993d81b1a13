"""Finds the finger's two long edges, with no setting per sensor.

Every reading of the frame is tried: lying or upright, brighter or darker than its ground. The pair of
edges that is long, sharp, a finger's width apart and has nothing sharp between them wins.
"""

import cv2
import numpy as np

from fvgui.domain.image import Array
from fvgui.domain.sample import Outline
from fvgui.engine.ridges import strongest_paths

_COLUMNS, _ROWS = 64, 160
_CANDIDATES = 8
_BLACK = 0.04
"""Added before the logarithm, so that noise in a black ground makes no edges."""
_DERIVATIVE = np.array([[-1, -2, 0, 2, 1]], np.float32) / 8
_BORDER = 3
_SHARP_STEP = 0.11
"""The change of log brightness per row that counts as a plain edge. Veins stay well below it."""
_MIN_EVIDENCE = 0.38
_WIDTH_RANGE = (0.09, 0.85)
"""A finger's width as a share of the frame's length along it."""
_REGION_ASPECT = 1.5
_BENDING = np.diff(np.eye(_COLUMNS), 2, axis=0)
_STIFFNESS = 30 * _BENDING.T @ _BENDING


def find_outline(brightness: Array) -> Outline | None:
    """The outline in a frame scaled to about 1 at its brightest, or None if it can't show a finger."""
    height, width = brightness.shape
    lying = cv2.resize(brightness, (_COLUMNS, _ROWS), interpolation=cv2.INTER_AREA).T
    upright = cv2.resize(brightness, (_ROWS, _COLUMNS), interpolation=cv2.INTER_AREA)[:, ::-1]
    rises = np.stack([_rise(lying), _rise(upright)])
    evidence = np.tanh(np.stack([rises, -rises], axis=1) / _SHARP_STEP)
    paths = strongest_paths(evidence.reshape(4, _COLUMNS, _ROWS), _CANDIDATES // 2).reshape(2, -1, _COLUMNS)

    readings = [
        _best_pair(evidence[0], paths[0], height / width),
        _best_pair(evidence[1], paths[1], width / height),
    ]
    is_upright = readings[1][0] > readings[0][0]
    merit, rows, signs = readings[is_upright]
    if merit < _MIN_EVIDENCE:
        return _whole_region(height, width)

    slopes = signs[:, None, None] * rises[int(is_upright)]
    edges, seen = _refine(slopes, rows)
    along = (np.flatnonzero(seen) + 0.5) / _COLUMNS
    across = (edges[:, seen] + 0.5) / _ROWS
    first, second = (_to_frame(along, edge, is_upright, height, width) for edge in across)
    return Outline(first, second, has_edges=True)


def _rise(columns: Array) -> Array:
    logarithm = np.log(np.ascontiguousarray(columns) + _BLACK)
    rise = cv2.filter2D(logarithm, -1, _DERIVATIVE)
    # Many cameras leave their outermost lines dark, which is no edge of a finger.
    rise[:, :_BORDER] = rise[:, -_BORDER:] = 0
    return rise


def _best_pair(evidence: Array, paths: Array, aspect: float) -> tuple[float, Array, Array]:
    """The merit, the rows and the signs of the rising and falling paths that best enclose a finger."""
    columns = np.arange(_COLUMNS)
    rising, falling = paths[:_CANDIDATES, None], paths[None, _CANDIDATES:]
    support = evidence[0, columns, rising], evidence[1, columns, falling]
    upper, lower = np.minimum(rising, falling), np.maximum(rising, falling)
    widths = (lower - upper) / _ROWS * aspect
    fits = (widths > _WIDTH_RANGE[0]) & (widths < _WIDTH_RANGE[1])
    both = (0.6 * np.minimum(*support) + 0.2 * (support[0] + support[1])) * fits

    # Light scatters in tissue, so a sharp edge well inside the pair means that it holds more than a finger.
    sharpness = np.cumsum(np.maximum(np.abs(evidence[0]) - 0.5, 0), axis=1)
    margin = (lower - upper) // 8
    clutter = (sharpness[columns, lower - margin] - sharpness[columns, upper + margin]).mean(axis=2)
    off_centre = np.abs((upper + lower).mean(axis=2) / _ROWS - 1)
    merit = both.mean(axis=2) * (1 - 0.4 * off_centre**2) / (1 + 0.25 * clutter)

    up, down = np.unravel_index(merit.argmax(), merit.shape)
    rows, signs = np.stack([rising[up, 0], falling[0, down]]), np.array([1, -1], np.float32)
    order = rows.mean(axis=1).argsort()
    return float(merit[up, down]), rows[order], signs[order]


def _refine(slopes: Array, rows: Array) -> tuple[Array, Array]:
    """Smooth edges between the rows, bridging gaps, and the columns where the finger is seen."""
    nearby = np.clip(rows[:, :, None] + np.arange(-2, 3), 0, _ROWS - 1)
    steepness = np.maximum(np.take_along_axis(slopes, nearby, axis=2), 1e-4)
    centres = (nearby * steepness**2).sum(axis=2) / (steepness**2).sum(axis=2)
    support = np.tanh(steepness[:, :, 2] / _SHARP_STEP)

    widths = centres[1] - centres[0]
    usual_width = np.median(widths[support.min(axis=0) >= np.median(support.min(axis=0))])
    # A fingertip ends the finger where its edges close in or fade.
    presence = np.where(widths > 0.6 * usual_width, support.mean(axis=0) - 0.42 * np.median(support), -3.0)
    seen = _best_run(presence)
    weights = support**2 * seen + 1e-4
    edges = [np.linalg.solve(np.diag(w) + _STIFFNESS, w * y) for w, y in zip(weights, centres, strict=True)]
    return np.stack(edges), seen


def _best_run(gains: Array) -> Array:
    """A mask of the stretch with the largest sum, at least a few columns long."""
    totals = np.concatenate([[0], np.cumsum(gains)])
    sums = np.where(np.tri(len(totals), k=-8, dtype=bool), totals[:, None] - totals, -np.inf)
    stop, start = np.unravel_index(sums.argmax(), sums.shape)
    return (np.arange(len(gains)) >= start) & (np.arange(len(gains)) < stop)


def _whole_region(height: int, width: int) -> Outline | None:
    """An image with no edges can be a region cut from a finger only if it is as oblong as one."""
    if max(height, width) < _REGION_ASPECT * min(height, width):
        return None
    along = (np.arange(_COLUMNS) + 0.5) / _COLUMNS
    first, second = (
        _to_frame(along, np.full(_COLUMNS, side), height > width, height, width) for side in (0, 1)
    )
    return Outline(first, second, has_edges=False)


def _to_frame(along: Array, across: Array, is_upright: bool, height: int, width: int) -> Array:
    x, y = (1 - across, along) if is_upright else (along, across)
    return np.stack([x * width - 0.5, y * height - 0.5], axis=1)
