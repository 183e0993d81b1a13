"""Turns a match into maps that lie on the probe's strip, or on the finger in its frame."""

import cv2
import numpy as np

from fvgui.domain.image import Array
from fvgui.domain.match import Match
from fvgui.domain.sample import STRIP_SHAPE, Sample

HEAT_RANGE = (0.0, 0.8)
"""The fixed scale of patch scores, so that a colour means the same in every picture."""
_ROWS, _COLUMNS = STRIP_SHAPE


def heat_strip(match: Match) -> Array:
    """The mean score of the patches over each pixel, fading towards their borders. NaN where none lies."""
    patches = match.patches
    left, top, width, height = patches.probe_boxes.T.astype(np.float32)
    down, along = _tents(top, height, _ROWS), _tents(left, width, _COLUMNS)
    down *= patches.weights[:, None]
    cover = down.T @ along
    heat = (down.T * patches.scores) @ along / np.maximum(cover, 1e-12)
    return np.where(cover > 0, heat, np.nan).astype(np.float32)


def _tents(starts: Array, sizes: Array, length: int) -> Array:
    share = (np.arange(length, dtype=np.float32) + 0.5 - starts[:, None]) / sizes[:, None]
    return np.maximum(np.minimum(share, 1 - share), 0)


def onto_probe(reference_map: Array, transform: Array) -> Array:
    """A map of the reference's strip, moved onto the probe's. 0 where the reference shows nothing."""
    return cv2.warpAffine(
        reference_map, transform, (_COLUMNS, _ROWS), flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    )


def onto_frame(strip_map: Array, sample: Sample, shape: tuple[int, ...] | None = None) -> Array:
    """A map of the strip, wrapped back round the finger in a frame of `shape`. NaN off the finger."""
    strip = sample.strip
    height, width = sample.image.shape
    rows, columns = (shape or sample.image.shape)[:2]
    # The strip's columns are evenly spaced lines across the finger, so each frame pixel projects onto one.
    first, last = (np.stack([strip.frame_x[row], strip.frame_y[row]], axis=1) for row in (0, -1))
    normal = (last - first)[_COLUMNS // 2] / np.hypot(*(last - first)[_COLUMNS // 2])
    axis = np.array([normal[1], -normal[0]])
    x = ((np.arange(columns, dtype=np.float32) + 0.5) * (width / columns) - 0.5)[None]
    y = ((np.arange(rows, dtype=np.float32) + 0.5) * (height / rows) - 0.5)[:, None]
    start, stop = first[[0, -1]] @ axis
    step = (stop - start) / (_COLUMNS - 1)
    column = x * (axis[0] / step) + (y * axis[1] - start) / step
    nearest = np.clip(column + 0.5, 0, _COLUMNS - 1).astype(np.intp)
    near, breadth = first @ normal, np.maximum((last - first) @ normal, 1e-3)
    share = (x * normal[0] + y * normal[1] - near.take(nearest)) / breadth.take(nearest)

    # Resample the rows to even steps across the frame, which undoes the cylinder.
    middle = strip.frame_x[:, _COLUMNS // 2] * normal[0] + strip.frame_y[:, _COLUMNS // 2] * normal[1]
    even_rows = np.interp(np.linspace(middle[0], middle[-1], _ROWS), middle, np.arange(_ROWS))
    source_x, source_y = np.meshgrid(np.arange(_COLUMNS, dtype=np.float32), even_rows.astype(np.float32))
    shown = np.where(strip.inside, strip_map, np.nan).astype(np.float32)
    flat = cv2.remap(shown, source_x, source_y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    return cv2.remap(
        flat,
        column.astype(np.float32),
        (share * (_ROWS - 1)).astype(np.float32),
        cv2.INTER_LINEAR,
        borderValue=(np.nan,),
    )
