"""Removes the stripes that a sensor's columns leave, each with its own black level. Averaging keeps them."""

import cv2
import numpy as np

from fvgui.domain.arrays import Floats

_FAINTEST = 0.005
"""As a share of the picture's mean. Fainter stripes change no result."""
_BROADEST = 4.0
"""A sigma in pixels. What is broader in the mean of the columns is the finger's shading."""
_FEWEST_LINES = 16
"""Among fewer, stripes cannot be told from shading."""
_SPREAD_PER_MEDIAN = 1.48


def without_stripes(picture: Floats) -> Floats:
    """Removes a sensor's fixed stripes from a float32 picture: in rows too, since it may have been turned."""
    for axis in (0, 1):
        profile = cv2.reduce(picture, axis, cv2.REDUCE_AVG)
        if (stripes := _stripes_in(profile.ravel())) is not None:
            picture = picture - stripes.reshape(profile.shape)
    return picture


def _stripes_in(profile: Floats) -> Floats | None:
    if len(profile) < _FEWEST_LINES:
        return None
    # Neighbouring stripes are unrelated, so they alone are left in a fourth difference, √70 times as large.
    spread = _SPREAD_PER_MEDIAN * float(np.median(np.abs(np.diff(profile, 4)))) / np.sqrt(70)
    if spread <= _FAINTEST * profile.mean():
        return None
    detail = profile - cv2.GaussianBlur(profile[None], (0, 0), _BROADEST, sigmaY=0.01)[0]
    # What is far stronger than a stripe is an edge.
    return detail.clip(-3 * spread, 3 * spread).astype(np.float32)
