"""patch scores → fused score, by the three rules of Arican's patch-based verification."""

from collections.abc import Callable, Sequence

import numpy as np

from fvgui.domain.calibration import Calibration
from fvgui.domain.image import Array
from fvgui.domain.match import MINIMUM_SCORE, Fusion
from fvgui.domain.sample import GRID_SHAPE, Features
from fvgui.engine.matching.patches import PatchGrid
from fvgui.engine.matching.search import search_plan
from fvgui.engine.parameters import ScoreParameters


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


def fuse(rule: Fusion, grid: PatchGrid, thresholds: Array, penalties: Array) -> Array:
    """For each pair, the weighted mean of what the patches contribute, less what chance or the sensor could.

    Chance agreement grows as the evidence shrinks, by its square root. Richness scales the odds, so that a
    picture still scores 1 against itself. Extent scales the score, so that a sliver cannot pass however well
    it agrees. `penalties` is pairs × the fields of `ScorePenalties`.
    """
    glass, richness, extent = penalties.T
    total = (grid.weights * _CONTRIBUTIONS[rule](grid.scores, thresholds)).sum(axis=1, dtype=float)
    mean = (total / np.maximum(grid.weights.sum(axis=1, dtype=float), 1e-9)).clip(MINIMUM_SCORE, 1)
    lowered = mean * np.sqrt(richness)
    return lowered / (lowered + (1 - mean)) * np.sqrt(extent) * (1 - glass)


def extent(
    fixed: Sequence[Features], moving: Sequence[Features], grid: PatchGrid, parameters: ScoreParameters
) -> Array:
    """Up to 1: how much of a finger was compared."""
    shown = np.array([min(first.shown, second.shown) for first, second in zip(fixed, moving, strict=True)])
    return np.minimum(
        1.0,
        np.minimum(grid.weights.mean(axis=1) / parameters.enough_overlap, shown / parameters.enough_shown),
    )


def richness(fixed: Sequence[Features], moving: Sequence[Features], parameters: ScoreParameters) -> Array:
    """Up to 1. The variance of chance agreement is the product of the two power spectra.

    It grows where noise, blur or glare leaves only broad shapes, whose power lies in few frequencies.
    """
    coarse = search_plan(parameters).coarse
    products = [
        coarse(first).spectrum @ coarse(second).spectrum for first, second in zip(fixed, moving, strict=True)
    ]
    return parameters.rich_pattern / np.maximum(parameters.rich_pattern, products)
