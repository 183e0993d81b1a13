"""Fuses patch scores into one score, by the three rules of Arican's patch-based verification."""

from collections.abc import Callable

import numpy as np

from fvgui.domain.calibration import Calibration
from fvgui.domain.image import Array
from fvgui.domain.match import MINIMUM_SCORE, Fusion
from fvgui.domain.sample import GRID_SHAPE

_FULL_WEIGHT = 0.35
"""The mean weight of two clear images that overlap entirely."""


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


def fuse(rule: Fusion, scores: Array, weights: Array, positions: Array, calibration: Calibration) -> float:
    """The weighted mean of what the patches contribute, given every patch of the grid.

    Chance agreement grows as the evidence shrinks, by its square root. Scaling by that root makes one
    score mean one risk, whether the overlap is small or large and the veins faint or clear.
    """
    total = float(weights.sum())
    if total <= 0:
        return MINIMUM_SCORE
    contributions = _CONTRIBUTIONS[rule](scores, patch_thresholds(rule, positions, calibration))
    evidence = min(1.0, total / len(weights) / _FULL_WEIGHT)
    return min(1.0, max(MINIMUM_SCORE, float(weights @ contributions) / total * evidence**0.5))
