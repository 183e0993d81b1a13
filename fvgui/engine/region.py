"""The outline of an image that is already cut to a region of the finger."""

import numpy as np

from fvgui.domain.image import Array

_STEEP = 0.05
"""A change of log brightness per row that only the finger's edge makes in a region."""
_FEWEST_COLUMNS = 0.35
_NEAR = 4
_LEAST_SLOPE = 0.25
"""Of the region's width, over its length."""


def region_sides(rise: Array) -> Array:
    """Both long sides as shares of the width, at each column of a columns × rows map of gradients.

    These are the image's own borders, unless it was cut so askew that one edge of the finger crosses it.
    The region is then laid along that edge.
    """
    columns, rows = rise.shape
    borders = np.repeat([[0.0], [1.0]], columns, axis=1)
    along = (np.arange(columns) + 0.5) / columns
    for steepness in (rise, -rise):
        peaks = steepness.argmax(axis=1)
        on_edge = steepness.max(axis=1) > _STEEP
        for tolerance in (4 * _NEAR, _NEAR, _NEAR):
            if on_edge.mean() < _FEWEST_COLUMNS:
                break
            line = np.polyval(np.polyfit(along[on_edge], peaks[on_edge], 1), along)
            on_edge &= np.abs(line - peaks) < tolerance
        else:
            edge = (line + 0.5) / rows
            if np.ptp(edge) > _LEAST_SLOPE:
                return borders + edge - (edge.mean() > 0.5)
    return borders
