"""Repeated line tracking: many walkers follow dark lines, and veins are where they pass most often.

N. Miura, A. Nagasaka and T. Miyatake, "Feature extraction of finger-vein patterns based on repeated line
tracking and its application to personal identification", Machine Vision and Applications 15, 2004.
"""

import numpy as np

from fvgui.baselines.filters import above_median
from fvgui.domain.image import Array

_STEPS = np.array([(down, along) for down in (-1, 0, 1) for along in (-1, 0, 1) if down or along])
_ALLOWED = np.array([_STEPS[:, axis] == way for axis in (1, 0) for way in (-1, 1)] + [np.ones(8, bool)])
"""The steps that are open to a walker who must go left, right, up or down, or may go anywhere."""
_ANYWHERE = 4
_ALONG_SHARE, _ACROSS_SHARE = 0.5, 0.25
"""The paper's chances that a step keeps to the walker's way along the finger, or across it."""


def repeated_lines(image: Array, mask: Array, profile_width: int, walkers: int) -> Array:
    """Finds the veins, as a boolean image. `image` and `mask` are rows × columns.

    A valley's depth is taken across `profile_width` pixels. All walkers move at once. Their draws are seeded,
    so an image always gives the same result.
    """
    depths = _valley_depths(image, mask, profile_width // 2)
    moves = _STEPS @ (image.shape[1] + 2, 1)
    random = np.random.default_rng(0)
    places = random.choice(np.flatnonzero(np.pad(mask, 1)), walkers)
    # Rows of `_ALLOWED`: each walker keeps to left or right, and to up or down.
    along, across = random.integers(2, size=(2, walkers)) + np.array([[0], [2]])
    visited = np.zeros((walkers, len(depths)), bool)
    walking, trodden = np.arange(walkers), []
    while len(walking):
        draw = random.random(len(walking))
        way = np.where(draw < _ALONG_SHARE, along[walking], across[walking])
        way[draw >= _ALONG_SHARE + _ACROSS_SHARE] = _ANYWHERE
        is_open = _ALLOWED[way] & ~visited[walking[:, None], places[:, None] + moves]
        candidates = depths[places] * is_open
        goes_on = candidates.max(axis=1) > 0
        walking, places = walking[goes_on], places[goes_on]
        visited[walking, places] = True
        trodden.append(places)
        places = places + moves[candidates[goes_on].argmax(axis=1)]
    locus_space = np.bincount(np.concatenate(trodden), minlength=len(depths))
    return above_median(locus_space.reshape(image.shape[0] + 2, -1)[1:-1, 1:-1])


def _valley_depths(image: Array, mask: Array, reach: int) -> Array:
    """The depth of the valley that each step enters, as pixels × 8 steps.

    The pixels include a border of one.
    """
    padded, (rows, columns) = np.pad(image, reach, mode="edge"), image.shape
    depths = []
    for down, along in _STEPS.tolist():
        aside = np.round(np.array([along, -down]) * reach / np.hypot(down, along)).astype(int)
        sides = (padded[y : y + rows, x : x + columns] for y, x in (reach + aside, reach - aside))
        depth = np.pad((sum(sides) - 2 * image) * mask, 2)
        depths.append(depth[1 + down : rows + 3 + down, 1 + along : columns + 3 + along].ravel())
    return np.column_stack(depths)
