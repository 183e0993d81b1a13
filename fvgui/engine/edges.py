"""Turns two rough paths into a finger's edges: smooth, between the pixels, and ending at its tip."""

from functools import cache

import numpy as np

from fvgui.domain.image import Array

SHARP_STEP = 0.11
"""The change of log brightness per row that counts as a plain edge. Veins stay well below it."""
_NEARBY = np.arange(-2, 3)
_NARROWEST = 0.6
_FAINTEST = 0.42
_TIP_STEP = 0.6
"""A jump of log brightness along the finger that only its end makes."""
_SHORTEST = 8
_STIFFNESS = 30


def refine_edges(logarithm: Array, rise: Array, rows: Array, signs: Array) -> tuple[Array, slice]:
    """Both edges' rows, and the columns where the finger is seen. The maps are columns × rows."""
    columns, height = rise.shape
    starts = np.arange(columns) * height
    nearby = (rows[:, :, None] + _NEARBY).clip(0, height - 1)
    steepness = np.maximum(rise.take(starts[:, None] + nearby) * signs[:, None, None], 1e-4)
    energy = steepness**2
    edges = (nearby * energy).sum(axis=2) / energy.sum(axis=2)
    support = np.tanh(steepness[:, :, len(_NEARBY) // 2] / SHARP_STEP)

    # The finger ends where its edges close in or fade, or where the brightness between them jumps.
    widths, both = edges[1] - edges[0], support.sum(axis=0)
    gains = (both - _FAINTEST * _median(both)) / 2
    gains[widths < _NARROWEST * _median(widths)] = -3
    middle = logarithm.take(
        starts + (rows[0] + np.outer((0.44, 0.5, 0.56), widths)).astype(int).clip(0, height - 1)
    )
    jumps = np.abs(middle[:, 3:] - middle[:, :-3]).min(axis=0)
    gains[2:-1][jumps > _TIP_STEP] = -columns
    seen = _best_run(gains)
    return _smooth(edges[:, seen], support[:, seen] ** 2 + 1e-4), seen


def _median(values: Array) -> float:
    return float(np.partition(values, len(values) // 2)[len(values) // 2])


def _best_run(gains: Array) -> slice:
    """The stretch with the largest sum, at least a few columns long."""
    totals = np.concatenate([[0], gains.cumsum()])
    stop = int((totals[_SHORTEST:] - np.minimum.accumulate(totals)[:-_SHORTEST]).argmax())
    return slice(int(totals[: stop + 1].argmin()), stop + _SHORTEST)


def _smooth(edges: Array, weights: Array) -> Array:
    """A stiff curve through each edge, which bridges its faint stretches."""
    count = edges.shape[1]
    systems = _bending(count) + weights[:, :, None] * np.eye(count)
    return np.linalg.solve(systems, (weights * edges)[:, :, None])[:, :, 0]


@cache
def _bending(count: int) -> Array:
    second_differences = np.diff(np.eye(count), 2, axis=0)
    return _STIFFNESS * second_differences.T @ second_differences
