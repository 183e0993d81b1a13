"""Fuses patch scores into one score, by the three rules of Arican's patch-based verification."""

import math
from collections.abc import Callable

import numpy as np

from fvgui.domain.calibration import Calibration
from fvgui.domain.image import Array
from fvgui.domain.match import MINIMUM_SCORE, Doubts, Fusion
from fvgui.domain.sample import GRID_SHAPE
from fvgui.engine.registration import Registered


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
    """The weighted mean of what the patches contribute, less what chance or the sensor could."""
    grid = registered.grid
    total = float(grid.weights.sum())
    if total <= 0:
        return MINIMUM_SCORE
    contributions = _CONTRIBUTIONS[rule](
        grid.scores, patch_thresholds(rule, grid.layout.centres, calibration)
    )
    return _allowing_for(registered.doubts, float(grid.weights @ contributions) / total)


def _allowing_for(doubts: Doubts, mean: float) -> float:
    """Chance agreement grows as the evidence shrinks, by its square root.

    Richness scales the odds, so that a picture still scores 1 against itself. Extent scales the score, so
    that a sliver cannot pass however well it agrees. The glass and chance are rival explanations, as one
    needs a single alignment and the other the best of thousands, so the stronger stands alone.
    """
    mean = min(1.0, max(MINIMUM_SCORE, mean))
    lowered = mean * math.sqrt(doubts.richness)
    beyond_chance, beyond_glass = lowered / (lowered + 1 - mean), (mean - doubts.glass) / (1 - doubts.glass)
    return max(MINIMUM_SCORE, min(beyond_chance, beyond_glass)) * math.sqrt(doubts.extent)
