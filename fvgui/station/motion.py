"""Whether a finger holds still, in a way that noise and a change of exposure don't disturb."""

import cv2
import numpy as np

from fvgui.domain.image import Array, Image, unstuck
from fvgui.domain.sample import Sample, Strip

_STILL_SHIFT = 1
"""In strip pixels, of which a finger is 64 around. Matching absorbs this much, and a hand trembles less."""
_SEARCH = 4
_LEAST_CORRELATION = 0.7
_MOST_CHANGE = 0.75
"""In the log of brightness, at any place in the frame: a little more than one step of exposure."""


class MotionMeter:
    """Compares each frame with the one where the finger came to rest, so that a slow drift adds up."""

    def __init__(self) -> None:
        self._rest: tuple[Strip, Array, Array] | None = None

    def has_moved(self, sample: Sample | None) -> bool:
        if sample is None:
            self._rest = None
            return True
        scene = _log(thumbnail(sample.image))
        if self._rest is not None:
            strip, texture, earlier = self._rest
            # The whole frame too: the strip of a finger that is still arriving may show mostly housing.
            change = scene - earlier
            is_calm = np.abs(change - np.median(change)).max() <= _MOST_CHANGE
            if is_calm and _is_in_place(texture, _texture(sample.image, strip)):
                return False
        self._rest = sample.strip, _texture(sample.image, sample.strip), scene
        return True


def pixels_under(image: Image, strip: Strip) -> Array:
    """The frame's own values at the places that the strip was taken from."""
    x, y = (np.asarray(each, np.float32) for each in (strip.frame_x, strip.frame_y))
    return cv2.remap(image, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)


def thumbnail(image: Image) -> Array:
    """So coarse that neither noise nor a tremble shows."""
    return cv2.resize(unstuck(image[::4, ::4]).astype(np.float32), (16, 12), interpolation=cv2.INTER_AREA)


def _log(pixels: Array) -> Array:
    return np.log(pixels + 0.1 * pixels.mean() + 1)


def _texture(image: Image, strip: Strip) -> Array:
    log = _log(pixels_under(cv2.blur(image, (3, 3)), strip).astype(np.float32))
    return cv2.GaussianBlur(log, (0, 0), 1.5) - cv2.GaussianBlur(log, (0, 0), 5)


def _is_in_place(before: Array, now: Array) -> bool:
    middle = before[_SEARCH:-_SEARCH, _SEARCH:-_SEARCH]
    _, correlation, _, (x, y) = cv2.minMaxLoc(cv2.matchTemplate(now, middle, cv2.TM_CCOEFF_NORMED))
    return correlation >= _LEAST_CORRELATION and max(abs(x - _SEARCH), abs(y - _SEARCH)) <= _STILL_SHIFT
