"""Moves one finger's features onto another's grid, so that they can be summed cell by cell."""

import cv2
import numpy as np

from fvgui.domain.image import Array
from fvgui.domain.match import MatchSettings
from fvgui.domain.sample import CELL, GRID_SHAPE, Features
from fvgui.engine.patches import PatchGrid
from fvgui.engine.registration import register

_CENTRE = (CELL - 1) / 2


def cell_sources(fixed: Features, moving: Features) -> Array:
    """For each cell of the fixed finger, the (x, y) of the moving finger's cell that shows the same."""
    registered = register(fixed, moving, MatchSettings())
    cells = np.indices(GRID_SHAPE, np.float32)[::-1].transpose(1, 2, 0) + _shift_field(registered.grid)
    return (cv2.transform(CELL * cells + _CENTRE, registered.transform) - _CENTRE) / CELL


def warp_onto(fixed: Features, moving: Features) -> Features:
    sources = cell_sources(fixed, moving)
    # Each pixel moves as its cell does.
    within_cell = np.indices(fixed.veins.shape, np.float32)[::-1].transpose(1, 2, 0) % CELL
    vein_sources = CELL * sources.repeat(CELL, axis=0).repeat(CELL, axis=1) + within_cell
    return Features(
        bits=_moved(moving.bits, sources, cv2.INTER_NEAREST),
        confidence=_moved(moving.confidence, sources, cv2.INTER_NEAREST),
        veins=_moved(moving.veins, vein_sources, cv2.INTER_LINEAR),
        radius=fixed.radius,
        places=fixed.places,
        smear=moving.smear,
    )


def _shift_field(grid: PatchGrid) -> Array:
    """The patches' moves, spread smoothly over the cells that they cover."""
    layout = grid.layout
    rows, columns = (means / means.sum(axis=0) for means in (layout.row_means, layout.column_means.T))
    shifts = grid.shifts.T.reshape(2, len(rows), len(columns)).astype(np.float32)
    return (rows.T @ shifts @ columns).transpose(1, 2, 0)


def _moved(plane: Array, sources: Array, method: int) -> Array:
    return cv2.remap(plane, sources[..., 0], sources[..., 1], method)
