"""Fits the whole finger's transform to the moves of its patches, for as long as that improves the match."""

import numpy as np

from fvgui.domain.image import Array
from fvgui.domain.match import MatchSettings
from fvgui.domain.sample import CELL, STRIP_SHAPE, Features
from fvgui.engine.patches import PatchGrid, score_patches

_BEYOND_DOUBT = 0.6
_ROUNDS = 5
_CLEAR_GAIN = 0.025
"""A patch pulls towards each of its moves by a softmax of their scores, on this scale."""
_STRIDE = 2.4
"""A pull reaches no further than a move, so it understates the error."""
_HALF = np.array(STRIP_SHAPE[::-1]) / 2
_FROM_MIDDLE = np.array([[1 / _HALF[0], 0, -1], [0, 1 / _HALF[1], -1], [0, 0, 1]])
_STIFFNESS = 0.02 * np.eye(3)
"""Keeps the fit defined where the patches that count lie in one line."""


def refined(
    fixed: Features, moving: Features, transform: Array, grid: PatchGrid, settings: MatchSettings
) -> tuple[Array, PatchGrid]:
    """The global search tries few stretches and twists. This also finds a change of width and a shear."""
    for _ in range(_ROUNDS):
        if grid.agreement > _BEYOND_DOUBT:
            break
        fitted = _following(grid, transform)
        trial = score_patches(fixed, moving, fitted, settings, settings.local_range)
        if trial.agreement <= grid.agreement:
            break
        transform, grid = fitted, trial
    return transform, grid


def _following(grid: PatchGrid, transform: Array) -> Array:
    """Least squares on the patches' pulls, in which a patch counts as far as it agrees."""
    liking = np.exp((grid.tried_scores - grid.tried_scores.max(axis=0)) / _CLEAR_GAIN)
    pulls = (liking / liking.sum(axis=0)).T @ grid.tried_shifts
    places = grid.layout.middles @ _FROM_MIDDLE.T
    weighted = places.T * (grid.weights * np.maximum(grid.scores, 0))
    move = np.linalg.solve(weighted @ places + _STIFFNESS, weighted @ pulls).T @ _FROM_MIDDLE
    return transform + transform[:, :2] @ move * (_STRIDE * CELL)
