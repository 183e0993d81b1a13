"""Unwraps the finger as a cylinder about its centre line, so that a roll becomes a plain shift."""

import cv2
import numpy as np

from fvgui.domain.image import Array
from fvgui.domain.sample import STRIP_SHAPE, Outline, Strip
from fvgui.engine.specks import without_specks

_HALF_ANGLE = np.radians(66)
_LONGEST = 3.8
"""The most finger that a strip holds, in finger widths. It applies where the frame is far longer."""
_ROWS, _COLUMNS = STRIP_SHAPE
_SINES = np.sin(((np.arange(_ROWS) + 0.5) / _ROWS * 2 - 1) * _HALF_ANGLE)


def unwrap(brightness: Array, outline: Outline) -> tuple[Strip, Array]:
    """The strip, and the finger's radius at each of its columns."""
    height, width = brightness.shape
    origin, axis, normal = _centre_line(outline)
    first, second = (
        (edge - origin) @ np.stack([axis, normal], axis=1)
        for edge in (outline.first_edge, outline.second_edge)
    )
    start, stop = (first[0, 0] + second[0, 0]) / 2, (first[-1, 0] + second[-1, 0]) / 2

    frame_length = width if abs(axis[0]) > abs(axis[1]) else height
    length = float(frame_length)
    if outline.has_edges:
        length = min(length, _LONGEST * float((second[:, 1] - first[:, 1]).mean()))
    slack = (frame_length - length) / 2
    frame_middle = (np.array([width - 1, height - 1]) / 2 - origin) @ axis
    middle = np.clip((start + stop) / 2, frame_middle - slack, frame_middle + slack)
    step = length / _COLUMNS
    along = middle + (np.arange(_COLUMNS) + 0.5 - _COLUMNS / 2) * step

    near, far = np.interp(along, *first.T), np.interp(along, *second.T)
    radius = (far - near) / 2
    # A cut region is taken to reach just as far round the finger as a strip does.
    sines = _SINES if outline.has_edges else _SINES / np.sin(_HALF_ANGLE)
    across = (near + far) / 2 + sines[:, None] * radius
    x = (origin[0] + along * axis[0] + across * normal[0]).astype(np.float32)
    y = (origin[1] + along * axis[1] + across * normal[1]).astype(np.float32)

    reach = frame_length / 100
    seen = (along > start - reach) & (along < stop + reach)
    inside = seen & (x > -1) & (x < width) & (y > -1) & (y < height)
    pixels = _resample(brightness, x, y)
    pixels /= max(float(pixels.max(where=inside, initial=0)), 1e-6)
    return Strip(pixels, inside, x, y), (radius / step * (seen & outline.has_edges)).astype(np.float32)


def _resample(brightness: Array, x: Array, y: Array) -> Array:
    """Samples at twice the strip's size first, where dust can still be told from a thin vein."""
    fine_x, fine_y = (cv2.resize(place, (2 * _COLUMNS, 2 * _ROWS)) for place in (x, y))
    fine = cv2.remap(brightness, fine_x, fine_y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    clean = without_specks(cv2.GaussianBlur(fine, (3, 3), 0.7))
    return cv2.resize(clean, (_COLUMNS, _ROWS), interpolation=cv2.INTER_AREA)


def _centre_line(outline: Outline) -> tuple[Array, Array, Array]:
    """A point on the finger's axis, the axis from the first points to the last, and its normal."""
    centres = (outline.first_edge + outline.second_edge) / 2
    origin = centres.mean(axis=0)
    axis = (np.arange(len(centres)) - (len(centres) - 1) / 2) @ (centres - origin)
    axis /= np.hypot(*axis)
    return origin, axis, np.array([-axis[1], axis[0]])
