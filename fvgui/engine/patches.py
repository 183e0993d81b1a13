"""Scores overlapping patches, and lets each follow a smooth warp (local registration)."""

from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np

from fvgui.domain.image import Array
from fvgui.domain.match import MatchSettings
from fvgui.domain.sample import CELL, GRID_SHAPE, Features
from fvgui.engine.cells import BITS, strided
from fvgui.engine.patch_layout import PatchLayout, patch_layout

_ROWS, _COLUMNS = GRID_SHAPE
_SHIFT_COST = 0.015
_CENTRE = (CELL - 1) / 2


@dataclass(frozen=True, eq=False)
class PatchGrid:
    """Every array has one entry per patch of the layout, which lies on the fixed finger."""

    scores: Array
    weights: Array
    """The mean over the patch of both cells' confidence multiplied, so 0 outside either finger."""
    shifts: Array
    """Each patch's own move, as (x, y) cells."""
    layout: PatchLayout
    agreement: float
    """The weighted mean of the scores."""
    tried_shifts: Array
    tried_scores: Array
    """Shifts × patches: what each would score at every move that it could make."""

    def matched_middles(self, transform: Array) -> Array:
        """The (x, y) in the moving strip that each patch's middle was compared with."""
        return (self.layout.middles[:, :2] + CELL * self.shifts) @ transform[:, :2].T + transform[:, 2]


def score_patches(
    fixed: Features, moving: Features, transform: Array, settings: MatchSettings, reach: int
) -> PatchGrid:
    """A patch's score is the mean agreement of its cells' bits, weighted by both confidences."""
    layout = patch_layout(settings.patch_height, settings.patch_width, settings.overlap)
    agreement, weights = _patch_sums(fixed, moving, transform, layout, reach)
    shifts, costs = _shifts(reach)
    best = ((agreement - costs * weights) @ layout.pooling).argmax(axis=0)
    chosen = best * len(best) + np.arange(len(best))
    tried = agreement / np.maximum(weights, 1e-9)
    scores, weights = tried.take(chosen), weights.take(chosen)
    mean = float(weights @ scores) / max(float(weights.sum()), 1e-9)
    return PatchGrid(scores, weights, shifts.take(best, 0), layout, mean, shifts, tried)


@cache
def _shifts(reach: int) -> tuple[Array, Array]:
    shifts = np.indices((2 * reach + 1,) * 2).reshape(2, -1)[::-1] - reach
    return np.ascontiguousarray(shifts.T), (_SHIFT_COST * np.hypot(*shifts)).astype(np.float32)[:, None]


def _patch_sums(
    fixed: Features, moving: Features, transform: Array, layout: PatchLayout, reach: int
) -> tuple[Array, Array]:
    """Shifts × patches of weighted agreement, and of the weights alone."""
    span = 2 * reach + 1
    to_cells = _between_cells(transform, margin=reach)

    def at_every_shift(plane: Array) -> Array:
        size = _COLUMNS + 2 * reach, _ROWS + 2 * reach
        moved = cv2.warpAffine(plane, to_cells, size, flags=cv2.INTER_NEAREST | cv2.WARP_INVERSE_MAP)
        cells = moved.view(np.uint32) if moved.ndim == 3 else moved.astype(np.float32)
        return strided(cells, (span, span, _ROWS, _COLUMNS), (size[0], 1) * 2).reshape(span**2, -1)

    planes = np.empty((2, span**2, _ROWS * _COLUMNS), np.float32)
    planes[0] = np.bitwise_count(at_every_shift(moving.bits) ^ fixed.bits.ravel().view(np.uint32))
    np.multiply(
        at_every_shift(moving.confidence), fixed.confidence.ravel() * np.float32(255**-2), out=planes[1]
    )
    planes[0] *= planes[1]
    down = layout.row_means @ planes.reshape(-1, _ROWS, _COLUMNS)
    differing, weights = (down.reshape(-1, _COLUMNS) @ layout.column_means).reshape(2, span**2, -1)
    return weights - differing * np.float32(2 / BITS), weights


def _between_cells(transform: Array, margin: int) -> Array:
    """The same map from cell to cell, for a grid that starts `margin` cells early."""
    start = _CENTRE - margin * CELL
    return np.array(
        [[a, b, ((a + b) * start + shift - _CENTRE) / CELL] for a, b, shift in transform.tolist()]
    )
