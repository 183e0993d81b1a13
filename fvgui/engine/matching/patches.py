"""alignment → patch scores. The patches overlap, and each may follow a smooth warp (local registration)."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache

import cv2
import numpy as np

from fvgui.domain.arrays import Floats, Integers, Mask
from fvgui.domain.match import MatchSettings
from fvgui.domain.sample import CELL, GRID_SHAPE, STRIP_SHAPE
from fvgui.engine.arithmetic import strided
from fvgui.engine.matching.search import Pair
from fvgui.engine.parameters import BITS, ScoreParameters

_ROWS, _COLUMNS = GRID_SHAPE
_CENTRE = (CELL - 1) / 2
_FROM_MIDDLE = np.array([[2 / STRIP_SHAPE[1], 0, -1], [0, 2 / STRIP_SHAPE[0], -1], [0, 0, 1]])
_NEAREST = cv2.INTER_NEAREST | cv2.WARP_INVERSE_MAP
_PLANES_TOGETHER = 27
"""Pairs times shifts. More would not fit the processor's nearest caches."""


@dataclass(frozen=True, eq=False)
class PatchLayout:
    """Where the patches lie on the fixed finger's grid of cells."""

    size: Integers
    """A patch's width and height."""
    corners: Integers
    """(x, y) of each patch's first cell."""
    centres: Integers
    """(row, column) of its middle cell."""
    middles: Floats
    """(x, y, 1) of its very middle, in strip pixels."""
    row_means: Floats
    column_means: Floats
    """`row_means @ cells @ column_means` is the mean over each patch."""
    pooling: Floats
    """Patches × patches: how much say each has in another's shift."""


@dataclass(frozen=True, eq=False)
class PatchGrid:
    """The patches of many pairs. Every array is pairs × patches, unless stated."""

    scores: Floats
    weights: Floats
    """The mean over the patch of both cells' confidence multiplied, so 0 outside either finger."""
    shifts: Integers
    """Each patch's own move, as (x, y) cells."""
    agreement: Floats
    """For each pair, the weighted mean of the scores."""

    @classmethod
    def blank(cls, pairs: int, layout: PatchLayout) -> "PatchGrid":
        scores, weights = np.zeros((2, pairs, len(layout.corners)), np.float32)
        return cls(scores, weights, np.zeros((*scores.shape, 2), int), np.zeros(pairs, np.float32))

    def __getitem__(self, pairs: slice | Integers | Mask) -> "PatchGrid":
        return PatchGrid(*(array[pairs] for array in vars(self).values()))

    def __setitem__(self, pairs: slice | Integers | Mask, other: "PatchGrid") -> None:
        for mine, theirs in zip(vars(self).values(), vars(other).values(), strict=True):
            mine[pairs] = theirs


@lru_cache(maxsize=32)
def patch_layout(settings: MatchSettings, parameters: ScoreParameters) -> PatchLayout:
    """Where patches of the size and overlap in `settings` lie."""
    size = np.clip((settings.patch_width, settings.patch_height), 1, (_COLUMNS, _ROWS))
    tops, lefts = _starts(_ROWS, size[1], settings.overlap), _starts(_COLUMNS, size[0], settings.overlap)
    corners = np.stack(np.meshgrid(lefts, tops), axis=-1).reshape(-1, 2)
    return PatchLayout(
        size=size,
        corners=corners,
        centres=(corners + size // 2)[:, ::-1],
        middles=np.column_stack([CELL * (corners + size / 2) - 0.5, np.ones(len(corners))]),
        row_means=_means(_ROWS, tops, size[1]),
        column_means=np.ascontiguousarray(_means(_COLUMNS, lefts, size[0]).T),
        pooling=np.kron(
            _nearness(tops, parameters.neighbourhood[0]), _nearness(lefts, parameters.neighbourhood[1])
        ),
    )


def score_patches(
    pairs: Sequence[Pair],
    transforms: Floats,
    layout: PatchLayout,
    reach: int,
    parameters: ScoreParameters,
) -> tuple[PatchGrid, Floats]:
    """Scores each pair's patches, each of which may move by up to `reach` cells.

    A patch's score is the mean agreement of its cells' bits, weighted by both confidences.

    The array is pairs × moves × patches: what each would score at every move that it could make.
    """
    agreement, weights = _patch_sums(pairs, transforms, layout, reach)
    shifts, distances = _shifts(reach)
    costs = (parameters.shift_cost * distances).astype(np.float32)
    gains = (agreement - costs * weights).reshape(-1, len(layout.pooling)) @ layout.pooling
    best = gains.reshape(agreement.shape).argmax(axis=1)
    tried = agreement / np.maximum(weights, 1e-9)
    chosen = np.arange(len(best))[:, None], best, np.arange(best.shape[1])
    scores, weights = _stretched(tried[chosen], parameters), weights[chosen]
    mean = (weights * scores).sum(axis=1) / np.maximum(weights.sum(axis=1), 1e-9)
    return PatchGrid(scores, weights, shifts[best], mean), tried


def refined(
    pairs: Sequence[Pair], transforms: Floats, layout: PatchLayout, reach: int, parameters: ScoreParameters
) -> tuple[Floats, PatchGrid]:
    """Scores the patches. A pair in doubt has its transform fitted to their moves, for as long as that helps.

    The global search tries few stretches and twists. This also finds a change of width and a shear.
    """
    grid, tried = score_patches(pairs, transforms, layout, reach, parameters)
    transforms, (least, most) = transforms.copy(), parameters.worth_refining
    rows = ((grid.agreement > least) & (grid.agreement <= most)).nonzero()[0]
    tried = tried[rows]
    for _ in range(parameters.refining_rounds if reach else 0):
        if not len(rows):
            break
        fitted = _fitted(transforms[rows], grid[rows], tried, layout, reach, parameters)
        trial, tried = score_patches([pairs[i] for i in rows.tolist()], fitted, layout, reach, parameters)
        is_better = trial.agreement > grid.agreement[rows]
        transforms[rows[is_better]], grid[rows[is_better]] = fitted[is_better], trial[is_better]
        goes_on = is_better & (trial.agreement <= most)
        rows, tried = rows[goes_on], tried[goes_on]
    return transforms, grid


def _fitted(
    transforms: Floats,
    grid: PatchGrid,
    tried: Floats,
    layout: PatchLayout,
    reach: int,
    parameters: ScoreParameters,
) -> Floats:
    """The transforms after least squares on the patches' pulls. A patch counts as far as it agrees."""
    places = layout.middles @ _FROM_MIDDLE.T
    liking = np.exp((tried - tried.max(axis=1, keepdims=True)) / parameters.clear_gain)
    pulls = (liking / liking.sum(axis=1, keepdims=True)).mT @ _shifts(reach)[0]
    weighted = places.T * (grid.weights * np.maximum(grid.scores, 0))[:, None]
    moves = np.linalg.solve(weighted @ places + parameters.pull_stiffness * np.eye(3), weighted @ pulls).mT
    return transforms + transforms[:, :, :2] @ moves @ _FROM_MIDDLE * (parameters.pull_stride * CELL)


def matched_middles(layout: PatchLayout, shifts: Integers, transform: Floats) -> Floats:
    """The (x, y) in the moving strip that each patch's middle was compared with."""
    return (layout.middles[:, :2] + CELL * shifts) @ transform[:, :2].T + transform[:, 2]


def matched_cells(layout: PatchLayout, shifts: Integers, transform: Floats) -> Floats:
    """The same for each cell, in the moving finger's cells, with the patches' moves spread smoothly."""
    rows, columns = (means / means.sum(axis=0) for means in (layout.row_means, layout.column_means.T))
    field = rows.T @ shifts.T.reshape(2, len(rows), len(columns)).astype(np.float32) @ columns
    cells = (np.indices(GRID_SHAPE, np.float32)[::-1] + field).transpose(1, 2, 0)
    return (cv2.transform(CELL * cells + _CENTRE, transform) - _CENTRE) / CELL


def _stretched(agreement: Floats, parameters: ScoreParameters) -> Floats:
    """The agreement with its odds multiplied by a gain, which leaves −1, 0 and 1 as they are."""
    gain = parameters.agreement_gain
    return gain * agreement / (1 + (gain - 1) * np.abs(agreement))


def _patch_sums(
    pairs: Sequence[Pair], transforms: Floats, layout: PatchLayout, reach: int
) -> tuple[Floats, Floats]:
    """Pairs × shifts × patches of weighted agreement, and of the weights alone."""
    shifts = (2 * reach + 1) ** 2
    # The same maps from cell to cell, for a grid that starts `reach` cells early.
    to_cells = transforms.copy()
    to_cells[:, :, 2] = (transforms @ (_CENTRE - reach * CELL, _CENTRE - reach * CELL, 1) - _CENTRE) / CELL
    step = max(1, _PLANES_TOGETHER // shifts)
    planes = (
        _cell_planes(pairs[i : i + step], to_cells[i : i + step], reach) for i in range(0, len(pairs), step)
    )
    down = np.concatenate([layout.row_means @ each for each in planes], axis=1)
    means = down.reshape(-1, down.shape[-1])[:, :_COLUMNS] @ (layout.column_means / 255**2)
    wrong, total = means.reshape(2, len(pairs), shifts, -1)
    return total - wrong * np.float32(2 / BITS), total


def _cell_planes(pairs: Sequence[Pair], to_cells: Floats, reach: int) -> Floats:
    """Two planes: each cell's differing bits times its weight, and that weight.

    The shape is 2 × (pairs × shifts) × rows × columns, and the columns beyond the grid's are padding.
    """
    count, span = len(pairs), 2 * reach + 1
    rows, columns = _ROWS + span, _COLUMNS + 2 * reach
    bits, confidence = (
        np.empty((count, rows, columns, BITS // 8), np.uint8),
        np.empty((count, rows, columns), np.uint8),
    )
    own_bits, own_weights = (
        np.zeros((count, _ROWS, columns), np.uint32),
        np.zeros((count, _ROWS, columns), np.float32),
    )
    for i, (fixed, moving) in enumerate(pairs):
        cv2.warpAffine(moving.bits, to_cells[i], (columns, rows), bits[i], _NEAREST)
        cv2.warpAffine(moving.confidence, to_cells[i], (columns, rows), confidence[i], _NEAREST)
        own_bits[i, :, :_COLUMNS] = fixed.bits.view(np.uint32)[..., 0]
        own_weights[i, :, :_COLUMNS] = fixed.confidence
    # With both fingers' rows of one length, each shift's window is one run of memory.
    windows = (count, span, span, _ROWS * columns), (rows * columns, columns, 1, 1)
    planes = np.empty((2, *windows[0]), np.float32)
    planes[0] = np.bitwise_count(strided(bits.view(np.uint32), *windows) ^ own_bits.reshape(count, 1, 1, -1))
    np.multiply(
        strided(confidence.astype(np.float32), *windows), own_weights.reshape(count, 1, 1, -1), out=planes[1]
    )
    planes[0] *= planes[1]
    return planes.reshape(2, -1, _ROWS, columns)


@cache
def _shifts(reach: int) -> tuple[Integers, Floats]:
    shifts = np.indices((2 * reach + 1,) * 2).reshape(2, -1)[::-1] - reach
    return np.ascontiguousarray(shifts.T), np.hypot(*shifts)[:, None]


def _starts(cells: int, size: int, overlap: float) -> Integers:
    count = 1 + round((cells - size) / max(1, size * (1 - overlap)))
    if count == 1:
        return np.array([(cells - size) // 2])
    return np.linspace(0, cells - size, count).round().astype(int)


def _means(cells: int, starts: Integers, size: int) -> Floats:
    offsets = np.arange(cells) - starts[:, None]
    return (((offsets >= 0) & (offsets < size)) / size).astype(np.float32)


def _nearness(starts: Integers, spread: float) -> Floats:
    return np.exp(-0.5 * ((starts - starts[:, None]) / spread) ** 2).astype(np.float32)
