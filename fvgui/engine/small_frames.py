"""Small copies of frames, on which a finger's stillness and its pulse are measured."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from fvgui.domain.arrays import Bytes, Floats, Mask
from fvgui.domain.image import Image
from fvgui.domain.sample import Sample

_LENGTH = 112
_EDGE_MARGIN, _EDGE_DOUBT = 0.1, 0.05
"""In finger widths: how far inside its outline the finger is read, and how far it may reach beyond."""


@dataclass(frozen=True, eq=False)
class SmallFrame:
    """A frame's small copy, with its time."""

    time: float
    pixels: Floats
    exposure: float | None = None
    """What fvgui had set, in any unit."""


def small_copy(image: Image) -> Floats:
    """Shrinks a frame by averaging floats, which keeps changes of brightness far below one grey level."""
    step = small_step(image)
    rows, columns = (max(1, side // step) for side in image.shape)
    whole = image[: rows * step, : columns * step].astype(np.float32)
    return cv2.resize(whole, (columns, rows), interpolation=cv2.INTER_AREA)


def small_step(image: Image) -> int:
    """The side of the square that becomes one pixel of a small copy."""
    return math.ceil(max(image.shape) / _LENGTH)


def finger_and_ground(sample: Sample, shape: tuple[int, ...]) -> tuple[Mask, Mask]:
    """Masks for small copies of the sample's frame, which have `shape`. A cut region has no ground."""
    outline, step = sample.outline, small_step(sample.image)
    edges, width = (np.array([outline.first_edge, outline.second_edge]) + 0.5) / step, outline.width / step
    depth = cv2.distanceTransform(_between(edges, shape), cv2.DIST_L2, 3)
    # The outline may end before the finger does, so it is drawn on past both ends of the frame.
    along = (edges[:, -1] - edges[:, 0]).mean(axis=0)
    along *= sum(shape) / max(np.hypot(*along), 1)
    endless = np.concatenate([edges[:, :1] - along, edges, edges[:, -1:] + along], axis=1)
    distance = cv2.distanceTransform(1 - _between(endless, shape), cv2.DIST_L2, 3)
    return depth > _EDGE_MARGIN * width, (distance > _EDGE_DOUBT * width) & outline.has_edges


def _between(edges: Floats, shape: tuple[int, ...]) -> Bytes:
    corners = np.vstack([edges[0], edges[1, ::-1]]).astype(np.int32)
    return cv2.fillPoly(np.zeros(shape, np.uint8), [corners], (1,))
