"""Turns results into maps to draw: on the probe's strip, or on the finger in its frame."""

from functools import lru_cache

import cv2
import numpy as np
from numpy.typing import NDArray

from fvgui.domain.arrays import Bytes, Element, Floats
from fvgui.domain.match import Match
from fvgui.domain.sample import STRIP_SHAPE, Pattern, Sample, Strip

HEAT_RANGE = (0.0, 1.0)
"""The fixed scale of patch scores, so that a colour means the same in every picture."""
_TILE_GAP = 0.08
_CORNERS = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])
_PATTERN_RANGE = (-0.3, 0.2)
_ROWS, _COLUMNS = STRIP_SHAPE
_CUTS = np.s_[0], np.s_[:, _COLUMNS // 2], np.s_[-1]
_Map = tuple[Floats, Floats]


def pattern_picture(pattern: Pattern) -> Floats:
    """Draws a sensor's marks.

    From 0 to 1, where clear glass is a middle grey. The scale is fixed, so faint marks look faint.
    """
    return np.interp(pattern.shading, _PATTERN_RANGE, (0, 1)).astype(np.float32)


def heat_strip(match: Match) -> Floats:
    """The mean score of the patches over each pixel, fading towards their borders. NaN where none lies."""
    patches = match.patches
    left, top, width, height = patches.probe_boxes.T.astype(np.float32)
    down, along = _tents(top, height, _ROWS), _tents(left, width, _COLUMNS)
    down *= patches.weights[:, None]
    cover = down.T @ along
    heat = (down.T * patches.scores) @ along / np.maximum(cover, 1e-12)
    return np.where(cover > 0, heat, np.nan).astype(np.float32)


def patch_tiles(match: Match) -> Floats:
    """Patches × 4 corners × (x, y) on the probe's strip: a tile at each patch's middle.

    Patches overlap, and tiles do not. A tile's area is its patch's weight, beside the one that counts most.
    """
    boxes, weights = match.patches.probe_boxes.astype(np.float32), match.patches.weights
    middles = boxes[:, :2] + boxes[:, 2:] / 2 - 0.5
    sides = boxes[:, 2:] * (1 - match.settings.overlap)
    sides -= _TILE_GAP * sides.min(axis=1, keepdims=True)
    sides *= np.sqrt(weights / weights.max(initial=1e-6))[:, None]
    return (middles[:, None] + _CORNERS * sides[:, None] / 2).astype(np.float32)


def in_frame(points: Floats, strip: Strip) -> Floats:
    """Where points of the strip, as rows × columns × (x, y), lie in the frame."""
    places = np.dstack([strip.frame_x, strip.frame_y])
    return cv2.remap(
        places, points[..., 0], points[..., 1], cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE
    )


def _tents(starts: Floats, sizes: Floats, length: int) -> Floats:
    share = (np.arange(length, dtype=np.float32) + 0.5 - starts[:, None]) / sizes[:, None]
    return np.maximum(np.minimum(share, 1 - share), 0)


def onto_probe(reference_map: NDArray[Element], transform: Floats) -> NDArray[Element]:
    """A map of the reference's strip, moved onto the probe's. 0 where the reference shows nothing."""
    return cv2.warpAffine(
        reference_map, transform, (_COLUMNS, _ROWS), flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    )


def onto_frame(strip_map: Floats | Bytes, sample: Sample, shape: tuple[int, ...] | None = None) -> Floats:
    """A map of the strip, wrapped back round the finger in a frame of `shape`. NaN off the finger."""
    flatten, place = _wrapping(sample.strip, sample.image.shape, tuple(shape or sample.image.shape)[:2])
    shown = np.where(sample.strip.inside, strip_map, np.nan).astype(np.float32)
    flat = cv2.remap(shown, *flatten, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    return cv2.remap(flat, *place, cv2.INTER_LINEAR, borderValue=(np.nan,))


@lru_cache(maxsize=2)
def _wrapping(strip: Strip, frame: tuple[int, int], shape: tuple[int, int]) -> tuple[_Map, _Map]:
    """One map that undoes the cylinder, and one that lays the result between the finger's edges."""
    first, middle, last = (np.stack([strip.frame_x[cut], strip.frame_y[cut]], axis=1) for cut in _CUTS)
    normal = (middle[-1] - middle[0]) / np.hypot(*(middle[-1] - middle[0]))
    across = middle @ normal
    even_rows = np.interp(np.linspace(across[0], across[-1], _ROWS), across, np.arange(_ROWS))
    flat_x, flat_y = np.meshgrid(np.arange(_COLUMNS, dtype=np.float32), even_rows.astype(np.float32))

    # The strip's columns are evenly spaced lines across the finger, so each frame pixel projects onto one.
    y, x = (
        (np.arange(n, dtype=np.float32) + 0.5) * (size / n) - 0.5
        for size, n in zip(frame, shape, strict=True)
    )
    axis = np.array([normal[1], -normal[0]])
    start, stop = first[[0, -1]] @ axis
    step = (stop - start) / (_COLUMNS - 1)
    column = x * (axis[0] / step) + (y[:, None] * axis[1] - start) / step
    nearest = np.clip(column + 0.5, 0, _COLUMNS - 1).astype(np.intp)
    near, rows_per_pixel = first @ normal, (_ROWS - 1) / np.maximum((last - first) @ normal, 1e-3)
    row = (x * normal[0] + y[:, None] * normal[1] - near.take(nearest)) * rows_per_pixel.take(nearest)
    return (flat_x, flat_y), (column.astype(np.float32), row.astype(np.float32))
