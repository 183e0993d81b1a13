"""How well a frame shows its veins, and the one thing to change for a better one."""

import cv2
import numpy as np

from fvgui.domain.image import Array, Image, white_level
from fvgui.domain.sample import Hint, Outline, Quality, Strip

_CLEAR = 12.0
"""The ratio of vein contrast to noise in the clearest images."""
_LEAST_NOISE = 0.0008
_GOOD = 0.5
_MOST_SATURATED = 0.25
_DARKEST = 0.06
_LEAST_INSIDE = 0.7
_MOST_DEGREES = 12
_MOST_SMEAR = 0.45
_SPARSE = np.s_[::2, ::2]


def judge(image: Image, outline: Outline, strip: Strip, smear: float) -> Quality:
    """The value is the veins' clarity, times the share of the strip that shows unsaturated finger."""
    levels = _levels(image, strip)
    saturated, inside = (
        np.count_nonzero(levels > 0.98) / len(levels),
        len(levels) / strip.inside[_SPARSE].size,
    )
    value = min(1.0, _contrast_to_noise(strip) / _CLEAR) ** 0.5 * inside * (1 - saturated)
    hint = None
    if saturated > _MOST_SATURATED:
        hint = Hint.TOO_BRIGHT
    elif inside < _LEAST_INSIDE:
        hint = Hint.MOVE_IN
    elif _degrees_askew(outline) > _MOST_DEGREES:
        hint = Hint.STRAIGHTEN
    elif levels.mean() < _DARKEST:
        hint = Hint.TOO_DARK
    elif smear > _MOST_SMEAR:
        hint = Hint.SMEARED
    return Quality(float(value), hint, is_good=bool(hint is None and value >= _GOOD))


def _levels(image: Image, strip: Strip) -> Array:
    """The finger's pixels as the sensor gave them, from 0 to 1."""
    raw = cv2.remap(
        image,
        strip.frame_x[_SPARSE],
        strip.frame_y[_SPARSE],
        cv2.INTER_NEAREST,
        borderMode=cv2.BORDER_REPLICATE,
    )
    return raw[strip.inside[_SPARSE]] / np.float32(white_level(image))


def _contrast_to_noise(strip: Strip) -> float:
    logarithm = np.log(strip.brightness + np.float32(0.03))
    fine, veins = cv2.GaussianBlur(logarithm, (3, 3), 0.7), cv2.GaussianBlur(logarithm, (7, 7), 1.2)
    bands = np.abs([logarithm - fine, veins - cv2.blur(logarithm, (13, 13))])[:, ::2, ::2][
        :, strip.inside[_SPARSE]
    ]
    middle = bands.shape[1] // 2
    noise, contrast = np.partition(bands, middle, axis=1)[:, middle].tolist()
    return contrast / max(noise, _LEAST_NOISE)


def _degrees_askew(outline: Outline) -> float:
    centres = outline.first_edge + outline.second_edge
    run = np.abs(centres[-1] - centres[0])
    return float(np.degrees(np.arctan2(run.min(), run.max())))
