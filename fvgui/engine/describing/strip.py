"""outline → strip. Unwrapped as a cylinder about its centre line, a finger's roll becomes a plain shift."""

import cv2
import numpy as np

from fvgui.domain.arrays import Floats
from fvgui.domain.sample import STRIP_SHAPE, Outline, Strip
from fvgui.engine.finding.frame import Frame
from fvgui.engine.parameters import FeatureParameters

_ROWS, _COLUMNS = STRIP_SHAPE
_ACROSS = (np.arange(_ROWS, dtype=np.float32) + 0.5) / _ROWS * 2 - 1


def unwrap(frame: Frame, outline: Outline, parameters: FeatureParameters) -> Strip:
    """Flattens the finger inside an outline to a strip."""
    origin, axis, normal = _centre_line(outline)
    first, second = (
        (edge - origin) @ np.stack([axis, normal], axis=1)
        for edge in (outline.first_edge, outline.second_edge)
    )
    start, stop = (first[0, 0] + second[0, 0]) / 2, (first[-1, 0] + second[-1, 0]) / 2
    length = stop - start
    if outline.has_edges:  # Without them the width is a guess, and no measure for the length.
        shortest, longest = (outline.width * outline.stretch * widths for widths in parameters.strip_lengths)
        length = min(longest, max(shortest, length))
    step = length / _COLUMNS
    along = (start + stop) / 2 + (np.arange(_COLUMNS) + 0.5 - _COLUMNS / 2) * step

    near, far = np.interp(along, *first.T), np.interp(along, *second.T)
    radius = (far - near) / 2
    middles = origin[:, None] + along * axis[:, None] + (near + far) / 2 * normal[:, None]
    sines = np.sin(_ACROSS * np.float32(np.radians(parameters.half_angle)))
    x, y = (
        middle.astype(np.float32) + sines[:, None] * (radius * sideways).astype(np.float32)
        for middle, sideways in zip(middles, normal, strict=True)
    )
    seen = (along > start - step) & (along < stop + step)
    inside = seen & frame.holds(x, y)
    # Sampled at twice the strip's size first, where dust can still be told from a thin vein.
    fine_x, fine_y = (cv2.resize(place, (2 * _COLUMNS, 2 * _ROWS)) for place in (x, y))
    fine: Floats = cv2.GaussianBlur(frame.at(fine_x, fine_y, step / 2), (3, 3), parameters.fine_blur)
    fine /= max(float((fine[::2, ::2] * inside).max()), 1e-6)
    pixels: Floats = cv2.resize(
        without_specks(fine, parameters), (_COLUMNS, _ROWS), interpolation=cv2.INTER_AREA
    )
    pixels /= max(float((pixels * inside).max()), 1e-6)
    radius_in_columns = (radius / step * (seen & outline.has_edges)).astype(np.float32)
    return Strip(pixels, inside, x, y, radius_in_columns, max(frame.shape))


def _centre_line(outline: Outline) -> tuple[Floats, Floats, Floats]:
    """A point on the finger's axis, the axis from the first points to the last, and its normal."""
    centres = (outline.first_edge + outline.second_edge) / 2
    origin = centres.mean(axis=0)
    axis = (np.arange(len(centres)) - (len(centres) - 1) / 2) @ (centres - origin)
    axis /= np.hypot(*axis)
    return origin, axis, np.array([-axis[1], axis[0]])


def without_specks(brightness: Floats, parameters: FeatureParameters) -> Floats:
    """Paints over dust, scratches and reflections: marks that are narrow, and far sharper than the rest."""
    curvature = cv2.Laplacian(brightness, -1, ksize=3, scale=0.25) / (brightness + parameters.speck_black)
    samples = np.abs(curvature[::4, ::4]).ravel()
    usual = float(np.partition(samples, len(samples) // 2)[len(samples) // 2])
    limit = max(parameters.speck_curvature, parameters.speck_above_usual * usual)
    widest, halo = (
        np.ones((side, side), np.uint8) for side in (parameters.speck_size, parameters.speck_halo)
    )
    for operation, sign in ((cv2.MORPH_CLOSE, 1), (cv2.MORPH_OPEN, -1)):
        left, top, width, height = cv2.boundingRect((curvature * sign > limit).view(np.uint8))
        if width:
            # Most strips have few specks, so only the part around them is worked on.
            rows, columns = (
                slice(max(0, start - 2 * parameters.speck_size), start + size + 2 * parameters.speck_size)
                for start, size in ((top, height), (left, width))
            )
            part = brightness[rows, columns]
            marked = cv2.dilate(curvature[rows, columns] * (2 * sign / limit) - 2, halo).clip(0, 1)
            part += (cv2.morphologyEx(part, operation, widest) - part) * marked
    return brightness
