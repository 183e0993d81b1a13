"""patch scores → fused score, by the three rules of Arican's patch-based verification."""

from collections.abc import Callable, Sequence

import numpy as np

from fvgui.domain.arrays import Floats, Integers, Mask
from fvgui.domain.calibration import Calibration
from fvgui.domain.match import MINIMUM_SCORE, Fusion
from fvgui.domain.sample import GRID_SHAPE
from fvgui.engine.matching.patches import PatchGrid
from fvgui.engine.matching.search import Pair
from fvgui.engine.parameters import ScoreParameters


def patch_thresholds(rule: Fusion, positions: Integers, calibration: Calibration) -> Floats:
    """What each patch must exceed to vote. Only the fixed-FAR rule has a threshold per position."""
    if rule is not Fusion.FIXED_FAR:
        return np.full(len(positions), calibration.vote_threshold)
    table = np.array(calibration.patch_thresholds)
    return table[tuple((positions * table.shape // GRID_SHAPE).T)]


def _mean(scores: Floats, thresholds: Floats) -> Floats:
    return scores


def _vote(scores: Floats, thresholds: Floats) -> Floats | Mask:
    return scores > thresholds


_CONTRIBUTIONS: dict[Fusion, Callable[[Floats, Floats], Floats | Mask]] = {
    Fusion.MEAN: _mean,
    Fusion.VOTE: _vote,
    Fusion.FIXED_FAR: _vote,
}


def fuse(rule: Fusion, grid: PatchGrid, thresholds: Floats, penalties: Floats) -> Floats:
    """For each pair, the weighted mean of what the patches contribute, less what chance or the sensor could.

    Chance agreement grows as the evidence shrinks, by its square root, so a sliver cannot pass however well
    it agrees. `penalties` is pairs × the fields of `ScorePenalties`.
    """
    glass, extent = penalties.T
    total = (grid.weights * _CONTRIBUTIONS[rule](grid.scores, thresholds)).sum(axis=1, dtype=float)
    mean = (total / np.maximum(grid.weights.sum(axis=1, dtype=float), 1e-9)).clip(MINIMUM_SCORE, 1)
    return mean * np.sqrt(extent) * (1 - glass)


def extent(pairs: Sequence[Pair], grid: PatchGrid, parameters: ScoreParameters) -> Floats:
    """For each pair, up to 1: how much clear finger the two share, or the poorer one shows."""
    overlap = grid.weights.mean(axis=1) / parameters.enough_overlap
    shown = np.array([min(fixed.shown, moving.shown) for fixed, moving in pairs]) / parameters.enough_shown
    return np.minimum(overlap, shown).clip(max=1)
