"""Fuses patch scores into one score, by the three rules of Arican's patch-based verification."""

from collections.abc import Callable

import numpy as np

from fvgui.domain.calibration import Calibration
from fvgui.domain.image import Array
from fvgui.domain.match import MINIMUM_SCORE, Fusion
from fvgui.domain.sample import GRID_SHAPE
from fvgui.engine.registration import Registered

_ENOUGH_OVERLAP = 0.35
"""The patches' mean weight when two clear images share half the strip."""
_ENOUGH_SHOWN = 0.65
"""A finger that shows less than this has more places where it can fit another by chance."""


def patch_thresholds(rule: Fusion, positions: Array, calibration: Calibration) -> Array:
    """What each patch must exceed to vote. Only the fixed-FAR rule has a threshold per position."""
    if rule is not Fusion.FIXED_FAR:
        return np.full(len(positions), calibration.vote_threshold)
    table = np.array(calibration.patch_thresholds)
    return table[tuple((positions * table.shape // GRID_SHAPE).T)]


def _mean(scores: Array, thresholds: Array) -> Array:
    return scores


def _vote(scores: Array, thresholds: Array) -> Array:
    return scores > thresholds


_CONTRIBUTIONS: dict[Fusion, Callable[[Array, Array], Array]] = {
    Fusion.MEAN: _mean,
    Fusion.VOTE: _vote,
    Fusion.FIXED_FAR: _vote,
}


def fuse(rule: Fusion, registered: Registered, calibration: Calibration) -> float:
    """The weighted mean of what the patches contribute.

    Chance agreement grows as the evidence shrinks, by its square root. Scaling by that root where evidence
    is short makes one score mean one risk.
    """
    grid = registered.grid
    total = float(grid.weights.sum())
    if total <= 0:
        return MINIMUM_SCORE
    contributions = _CONTRIBUTIONS[rule](
        grid.scores, patch_thresholds(rule, grid.layout.centres, calibration)
    )
    evidence = min(1.0, total / len(grid.weights) / _ENOUGH_OVERLAP, registered.least_shown / _ENOUGH_SHOWN)
    return min(1.0, max(MINIMUM_SCORE, float(grid.weights @ contributions) / total * evidence**0.5))
