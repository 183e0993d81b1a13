"""Coarse registration: iterative closest point between two outlines, straightened on their centre lines."""

import numpy as np

from fvgui.domain.image import Array

_ITERATIONS = 3
_SPACING = 4
_DAMPING = 0.15
"""Straight edges say nothing about a slide. This keeps the answer near 0 unless a joint or the tip speaks."""


def outline_slide(fixed_radius: Array, moving_radius: Array) -> float:
    """How many strip columns further along the moving finger shows what the fixed one shows."""
    points = fixed_radius[::_SPACING]
    x, targets_x = np.flatnonzero(points) * _SPACING, np.flatnonzero(moving_radius)
    if len(x) < 4 or len(targets_x) < 4 * _SPACING:
        return 0.0
    y, targets_y = fixed_radius[x], moving_radius[targets_x]
    targets, slopes = targets_x + 1j * targets_y, np.gradient(targets_y)
    slide, widening = 0.0, float(targets_y.mean() - y.mean())
    for _ in range(_ITERATIONS):
        moved = x + slide + 1j * (y + widening)
        closest = np.abs(moved[:, None] - targets).argmin(axis=1)
        gap, slope = targets[closest] - moved, slopes[closest]
        # Least squares on the distances to the tangents, for the slide and for a change of width.
        error, lean = gap.imag - slope * gap.real, slope - slope.mean()
        step = -(float(lean @ error) + _DAMPING * slide) / (float(lean @ lean) + _DAMPING)
        slide += step
        widening += float(error.mean() + slope.mean() * step)
    return slide
