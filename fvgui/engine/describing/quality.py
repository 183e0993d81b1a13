"""How well a frame shows its veins, and the one thing to change for a better one."""

import cv2
import numpy as np

from fvgui.domain.image import Array, Image, levels_of
from fvgui.domain.sample import Hint, Quality, Strip
from fvgui.engine.parameters import Parameters

_SPARSE = np.s_[::2, ::2]


def judge(image: Image, strip: Strip, parameters: Parameters) -> Quality:
    """The value is the veins' clarity, times the share of the strip that shows unsaturated finger."""
    levels = _levels(image, strip)
    saturated = np.count_nonzero(levels > parameters.saturated_level) / len(levels)
    inside = len(levels) / strip.inside[_SPARSE].size
    value = (
        min(1.0, _contrast_to_noise(strip, parameters) / parameters.clear_contrast) ** 0.5
        * inside
        * (1 - saturated)
    )
    hint = (
        Hint.TOO_BRIGHT if saturated > parameters.most_saturated else placement_hint(image, strip, parameters)
    )
    if hint is None and levels.mean() < parameters.darkest:
        hint = Hint.TOO_DARK
    return Quality(float(value), hint, is_good=bool(hint is None and value >= parameters.good_quality))


def placement_hint(image: Image, strip: Strip, parameters: Parameters) -> Hint | None:
    """Only where the frame has room for more of the finger than it shows."""
    middle = len(strip.inside) // 2
    seen = strip.inside.any(axis=0)
    places = np.stack([strip.frame_x[middle], strip.frame_y[middle]])
    reach = np.abs(places[:, -1] - places[:, 0])
    room = min(1.0, float((np.array(image.shape[::-1]) / np.maximum(reach, 1)).min()))
    if not seen.any() or seen.mean() < parameters.well_in_view * room:
        return Hint.MOVE_IN
    return Hint.CENTRE if strip.inside[:, seen].mean() < parameters.well_in_view else None


def _levels(image: Image, strip: Strip) -> Array:
    """The finger's pixels as the sensor gave them, from 0 to 1."""
    x, y = strip.frame_x[_SPARSE], strip.frame_y[_SPARSE]
    raw = cv2.remap(image, x, y, cv2.INTER_NEAREST, borderMode=cv2.BORDER_REPLICATE)
    return levels_of(image).share(raw[strip.inside[_SPARSE]])


def _contrast_to_noise(strip: Strip, parameters: Parameters) -> float:
    logarithm = np.log(strip.brightness + np.float32(parameters.strip_black))
    fine, veins = (
        cv2.GaussianBlur(logarithm, (0, 0), sigma)
        for sigma in (parameters.noise_sigma, parameters.vein_sigma)
    )
    surround = cv2.blur(logarithm, (parameters.vein_surround, parameters.vein_surround))
    bands = np.abs([(logarithm - fine)[_SPARSE], (veins - surround)[_SPARSE]])[:, strip.inside[_SPARSE]]
    middle = bands.shape[1] // 2
    noise, contrast = np.partition(bands, middle, axis=1)[:, middle].tolist()
    return contrast / max(noise, parameters.least_noise)
