"""Coarse registration: iterative closest point between two outlines, straightened on their centre lines."""

from dataclasses import dataclass

import numpy as np

from fvgui.domain.image import Array

_ITERATIONS = 2
_FEWEST_POINTS = 16
_DAMPING = 0.6
"""Straight edges say nothing about a slide. This keeps the answer near 0 unless a joint or a tip speaks."""


@dataclass(frozen=True, eq=False)
class Edge:
    """A straightened outline is symmetric, so one edge stands for both."""

    start: int
    radius: Array
    slope: Array


def straight_edge(radius: Array) -> Edge | None:
    known = np.flatnonzero(radius)
    if len(known) < _FEWEST_POINTS:
        return None
    seen = radius[known[0] : known[-1] + 1]
    return Edge(int(known[0]), seen, np.gradient(seen))


def outline_slide(fixed: Edge | None, moving: Edge | None) -> float:
    """How many strip columns further along the moving finger shows what the fixed one shows.

    Edges are nearly level, so a point's closest point lies on the other edge's tangent at the same column.
    Each round solves for the slide and a change of width that bring the points onto those tangents.
    """
    slide = 0.0
    if fixed is None or moving is None:
        return slide
    for _ in range(_ITERATIONS):
        whole = round(slide)
        offset = fixed.start + whole - moving.start
        first, last = max(0, -offset), min(len(fixed.radius), len(moving.radius) - offset)
        if last - first < _FEWEST_POINTS:
            break
        slope = moving.slope[first + offset : last + offset]
        gap = moving.radius[first + offset : last + offset] - fixed.radius[first:last]
        lean = slope - slope.sum() / len(slope)
        slide = whole - (float(lean @ gap) + _DAMPING * whole) / (float(lean @ lean) + _DAMPING)
    return slide
