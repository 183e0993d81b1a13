"""How well a frame shows its veins, and the one thing to change for a better one."""

import math

import cv2
import numpy as np

from fvgui.domain.arrays import Floats
from fvgui.domain.image import Image, levels_of
from fvgui.domain.sample import Hint, Loss, Quality, Strip
from fvgui.engine.parameters import Parameters

_SPARSE = np.s_[::2, ::2]
_BLOCK = 8
"""The side of the squares that JPEG codes one by one."""


def measure_quality(image: Image, strip: Strip, parameters: Parameters) -> Quality:
    """Measures how well a strip shows its veins.

    The value is the veins' clarity, times the share of the strip that shows unsaturated finger.

    Blur and compression remove noise along with veins, so each is measured apart, and lowers the value.
    """
    levels = _levels(image, strip)
    saturated = np.count_nonzero(levels > parameters.saturated_level) / len(levels)
    inside = len(levels) / strip.inside[_SPARSE].size
    noise, thin, contrast = _bands(strip, parameters)
    clarity = min(1.0, contrast / max(noise, parameters.least_noise) / parameters.clear_contrast) ** 0.5
    shown = float(clarity * inside * (1 - saturated))

    sharpness = float(np.interp(thin / (contrast + 1e-9), parameters.thin_share, (0, 1)))
    blocks = _block_contrast(image, strip, parameters) / (contrast + 1e-9)
    loss = Loss.COMPRESSION if blocks > 1 else Loss.BLUR if 2 * sharpness < 1 else None
    value = shown * sharpness / max(1, blocks)

    is_burnt = saturated > parameters.most_saturated
    hint = Hint.TOO_BRIGHT if is_burnt else placement_hint(image, strip, parameters)
    if hint is None and levels.mean() < parameters.darkest:
        hint = Hint.TOO_DARK
    is_good = hint is None and loss is None and value >= parameters.good_quality
    return Quality(value, hint, is_good, shown >= parameters.least_quality, loss)


def placement_hint(image: Image, strip: Strip, parameters: Parameters) -> Hint | None:
    """How to move the finger, if the frame has room for more of it than it shows."""
    if strip.inside.all():
        return None
    middle = len(strip.inside) // 2
    seen = strip.inside.any(axis=0)
    places = np.stack([strip.frame_x[middle], strip.frame_y[middle]])
    reach = np.abs(places[:, -1] - places[:, 0])
    room = min(1.0, float((np.array(image.shape[::-1]) / np.maximum(reach, 1)).min()))
    if not seen.any() or seen.mean() < parameters.well_in_view * room:
        return Hint.MOVE_IN
    return Hint.CENTRE if strip.inside[:, seen].mean() < parameters.well_in_view else None


def _levels(image: Image, strip: Strip) -> Floats:
    """The finger's pixels as the sensor gave them, from 0 to 1."""
    x, y = strip.frame_x[_SPARSE], strip.frame_y[_SPARSE]
    raw = cv2.remap(image, x, y, cv2.INTER_NEAREST, borderMode=cv2.BORDER_REPLICATE)
    return levels_of(image).share(raw[strip.inside[_SPARSE]])


def _bands(strip: Strip, parameters: Parameters) -> list[float]:
    """The median log contrast of the noise, of the thin veins, and of all veins."""
    logarithm = np.log(strip.brightness + np.float32(parameters.strip_black))
    sigmas = parameters.noise_sigma, parameters.vein_sigma
    fine, smooth = (cv2.GaussianBlur(logarithm, (0, 0), sigma) for sigma in sigmas)
    veins = smooth - cv2.blur(logarithm, (parameters.vein_surround,) * 2)
    planes = logarithm - fine, veins - cv2.blur(veins, (parameters.thin_vein,) * 2), veins
    bands = np.abs([plane[_SPARSE][strip.inside[_SPARSE]] for plane in planes])
    middle = bands.shape[1] // 2
    return np.partition(bands, middle, axis=1)[:, middle].tolist()


def _block_contrast(image: Image, strip: Strip, parameters: Parameters) -> float:
    """The steps between JPEG's blocks on the finger, as a share of its brightness, wherever their grid lies.

    A sensor's stripes run one way and blocks run both, so the lesser of the two directions counts.
    """
    x, y = strip.frame_x[_SPARSE], strip.frame_y[_SPARSE]
    finger = image[max(0, int(y.min())) : int(y.max()) + 1, max(0, int(x.min())) : int(x.max()) + 1]
    if min(finger.shape) <= 2 * _BLOCK:
        return 0.0
    down, along = cv2.absdiff(finger[1:], finger[:-1]), cv2.absdiff(finger[:, 1:], finger[:, :-1])
    steps = []
    for changes, axis in ((down, 1), (along, 0)):
        lines = cv2.reduce(changes, axis, cv2.REDUCE_AVG, dtype=cv2.CV_32F).ravel()
        # The median over the blocks leaves out an edge that happens to lie between two.
        by_place = np.sort(lines[: len(lines) // _BLOCK * _BLOCK].reshape(-1, _BLOCK), axis=0)
        usual = sorted(by_place[len(by_place) // 2].tolist())
        steps.append(usual[-1] - usual[_BLOCK // 2])
    pixel = math.hypot(x[0, 1] - x[0, 0], y[0, 1] - y[0, 0]) / 2
    return min(steps) / (cv2.mean(finger)[0] + 1e-9) * min(1, _BLOCK / pixel / parameters.block_vein)
