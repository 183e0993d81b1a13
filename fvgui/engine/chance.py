"""How readily a pair could agree by chance: the fewer independent cells it has, the more readily."""

from fvgui.engine.cells import Coarse
from fvgui.engine.patches import PatchGrid

_ENOUGH_OVERLAP = 0.35
"""The patches' mean weight when two clear images share half the strip."""
_ENOUGH_SHOWN = 0.7
"""A finger that shows less than this has more places where it can fit another by chance."""
_RICH_PATTERN = 0.0105
"""The product of the power spectra of two usual, clear fingers."""


def extent(first: Coarse, second: Coarse, grid: PatchGrid) -> float:
    """Up to 1: how much of a finger was compared."""
    overlap = float(grid.weights.sum()) / len(grid.weights)
    return min(1.0, overlap / _ENOUGH_OVERLAP, min(first.shown, second.shown) / _ENOUGH_SHOWN)


def richness(first: Coarse, second: Coarse) -> float:
    """Up to 1. The variance of chance agreement is the product of the two power spectra.

    It grows where noise, blur or glare leaves only broad shapes, whose power lies in few frequencies.
    """
    return _RICH_PATTERN / max(_RICH_PATTERN, float(first.spectrum @ second.spectrum))
