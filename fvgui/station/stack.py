"""Aligns and averages the frames of a finger that holds still. Noise falls with the root of their number."""

import math
from collections import deque

import cv2
import numpy as np

from fvgui.domain.image import Array, Image, white_level
from fvgui.domain.sample import Sample
from fvgui.engine.lamp_bands import without_bands
from fvgui.engine.small_frames import SmallFrame, finger_and_ground, small_copy, small_step
from fvgui.engine.stripes import without_stripes

MOST_FRAMES = 54
"""Older frames fade from the mean, and no capture waits for more: a finger may lift after 60."""
LONGEST_WAIT = 3.0
"""Seconds, for a camera that is slow as well as noisy."""
_CLEAR = 6.0
"""The ratio of the veins' contrast to the noise that is left, from which more frames add nothing."""
_STILL_SHIFT = 0.03
"""In finger widths. A hand trembles less."""
_MOST_CHANGE = 0.6
"""The change in a finger's detail, relative to that detail, from which it has rolled or is another."""
_NOISE_MARGIN = 1.35
_MOST_SCENE_CHANGE = 0.75
"""In log brightness, at any place in the frame: a little more than one step of exposure."""
_MOST_MEAN_CHANGE = 0.12
_EXPOSURE_STEP = 0.2
"""In log brightness. Frames from before a larger change may be clipped, so the stack starts again."""
_FINE, _BROAD = 0.8, 2.5
"""Sigmas in pixels of a small copy, between which veins lie."""
_NOISE_IN_DETAIL = math.sqrt((1 / _FINE**2 + 1 / _BROAD**2 - 4 / (_FINE**2 + _BROAD**2)) / (4 * math.pi))
"""The share of white noise that lies between them."""
_GRAIN = np.array([1, -2, 1], np.float32) / math.sqrt(6)
"""A filter that passes white noise at its own size, and little else."""
_RECENT_FRAMES = 6
_KEPT_SMALL_FRAMES = 600
"""Ten seconds, at 60 frames a second."""


class Stack:
    """The running mean of the frames since the finger last moved, or the exposure jumped.

    Each frame is compared with the mean from where the finger came to rest, so that a slow drift adds up.
    """

    def __init__(self) -> None:
        self.small_frames: deque[SmallFrame] = deque(maxlen=_KEPT_SMALL_FRAMES)
        """The newest frames, also from before this stack, and not aligned."""
        self.started_at = -math.inf
        self.depth = 0
        self._shape: tuple[int, ...] = ()
        self._mean = self._rest = self._recent_change = np.zeros((0, 0), np.float32)
        self._scale = 1
        self._has_bands = False
        self._region = _Region(np.ones((1, 1), bool), 1.0)
        self._contrast = self._noise = 0.0

    @property
    def picture(self) -> Image:
        """The mean, at 16 bits."""
        return cv2.multiply(without_stripes(self._mean), float(self._scale), dtype=cv2.CV_16U)

    @property
    def is_deep_enough(self) -> bool:
        """Whether more frames would show the veins no better, or take too long."""
        if self.depth >= MOST_FRAMES or self.small_frames[-1].time - self.started_at >= LONGEST_WAIT:
            return True
        return self._contrast * math.sqrt(self.depth) >= _CLEAR * self._noise

    def add(self, image: Image, time: float, exposure: float | None = None) -> None:
        """Aligns a frame and adds it to the mean, or starts again with it."""
        small = small_copy(image)
        self.small_frames.append(SmallFrame(time, small, exposure))
        # A dimmed lamp's bands lie elsewhere in each frame, and would pass for a finger that moves.
        if self.depth <= 1 or self._has_bands:
            cleaned = without_bands(image)
            self._has_bands = cleaned is not image
            small = small_copy(cleaned) if self._has_bands else small
        if image.shape != self._shape:
            self._shape, self._region, self.depth = image.shape, _Region.whole(small), 0
        shift = self._shift_from_rest(small) if self.depth else None
        if shift is None:
            self.started_at, self._recent_change = time, np.zeros_like(small)
            self._mean, self._rest, self.depth = image.astype(np.float32, order="C"), small.copy(), 1
            self._scale = 2 ** (16 - white_level(image).bit_length())
            return
        self.depth += 1
        # Whole pixels are near enough, and blur nothing.
        aligned = _moved(image, np.rint(shift * small_step(image)), cv2.INTER_NEAREST)
        cv2.accumulateWeighted(aligned, self._mean, 1 / min(self.depth, MOST_FRAMES))
        if self.depth <= MOST_FRAMES:
            cv2.accumulateWeighted(_moved(small, shift), self._rest, 1 / self.depth)

    def follow(self, sample: Sample) -> None:
        """Aligns later frames on this finger, and not on the housing around it."""
        inside = finger_and_ground(sample, self._rest.shape)[0]
        if inside.sum() >= 16:
            self._region = _Region(inside, sample.outline.width / small_step(sample.image))

    def restart(self) -> None:
        """Makes the next frame the first of a new stack."""
        self.depth = 0

    def _shift_from_rest(self, small: Array) -> Array | None:
        """(x, y) in small pixels, or None if the frame shows something else."""
        # The whole frame too: a fingertip may be arriving beside what was taken for the finger.
        scene = _coarse_change(small, self._rest)
        if np.abs(scene - np.median(scene)).max() > _MOST_SCENE_CHANGE:
            return None
        region = self._region
        gain = region.mean(self._rest) / region.mean(small)
        if abs(math.log(gain)) > _EXPOSURE_STEP:
            return None
        rest, shift = region.detail(self._rest), np.zeros(2)
        slopes = np.array([region.of(cv2.Sobel(rest, -1, x, 1 - x, scale=1 / 8)) for x in (1, 0)], float)
        products = slopes @ slopes.T
        # Veins run lengthwise, and say little of a slide. The damping keeps noise from suggesting one.
        products += (0.02 * np.trace(products) + 1e-9) * np.eye(2)
        difference = gain * small - self._rest
        change = region.of(region.detail(difference))
        for _ in range(2):  # Lucas-Kanade
            shift -= np.linalg.solve(products, slopes @ change)
            difference = gain * _moved(small, shift) - self._rest
            change = region.of(region.detail(difference))
        self._contrast = _typical(region.of(rest))
        self._noise = region.noise(gain * small - _moved(self._rest, -shift))
        # What one frame's noise hides shows in the mean of the last few.
        self._recent_change += (difference - self._recent_change) / _RECENT_FRAMES
        recent = region.of(region.detail(self._recent_change))
        noise_left = math.sqrt(1 / (2 * _RECENT_FRAMES - 1) + 1 / min(self.depth, MOST_FRAMES))
        has_changed = self._is_large(change, self._noise) or self._is_large(recent, self._noise * noise_left)
        return None if has_changed or np.hypot(*shift) > _STILL_SHIFT * region.width else shift

    def _is_large(self, change: Array, noise: float) -> bool:
        return _typical(change) > math.hypot(_MOST_CHANGE * self._contrast, _NOISE_MARGIN * noise)


def is_alike(first: Array, second: Array) -> bool:
    """Whether two small copies look the same at large. Noise does not show, and a lifted finger does."""
    return bool(np.abs(_coarse_change(first, second)).mean() <= _MOST_MEAN_CHANGE)


def _coarse_change(first: Array, second: Array) -> Array:
    """In log brightness."""
    coarse = (cv2.resize(each, (16, 12), interpolation=cv2.INTER_AREA) for each in (first, second))
    return np.subtract(*(np.log(each + 0.1 * each.mean() + 1) for each in coarse))


class _Region:
    """Measures small copies inside a mask, untouched by what lies outside it."""

    def __init__(self, inside: Array, width: float) -> None:
        self.width = width
        self._places, self._mask = np.flatnonzero(inside), inside.astype(np.float32)
        self._covers = [_blur(self._mask, sigma) + 1e-6 for sigma in (_FINE, _BROAD)]

    @classmethod
    def whole(cls, small: Array) -> "_Region":
        return cls(np.ones(small.shape, bool), min(small.shape))

    def of(self, plane: Array) -> Array:
        return plane.take(self._places)

    def mean(self, plane: Array) -> float:
        return _level(self.of(plane))

    def detail(self, plane: Array) -> Array:
        """What lies at the scale of veins."""
        masked = plane * self._mask
        return _blur(masked, _FINE) / self._covers[0] - _blur(masked, _BROAD) / self._covers[1]

    def noise(self, difference: Array) -> float:
        """The typical size that a difference's noise has in its `detail`, told from its finest grain."""
        grain = cv2.sepFilter2D(difference, -1, _GRAIN, _GRAIN)
        return _NOISE_IN_DETAIL * _typical(self.of(grain))


def _typical(values: Array) -> float:
    """The median size, which a bright rim or a speck does not sway."""
    return float(np.partition(np.abs(values), len(values) // 2)[len(values) // 2])


def _level(pixels: Array) -> float:
    return float(pixels.mean()) + 1e-3


def _blur(plane: Array, sigma: float) -> Array:
    return cv2.GaussianBlur(plane, (0, 0), sigma, borderType=cv2.BORDER_CONSTANT)


def _moved(plane: Array, shift: Array, interpolation: int = cv2.INTER_LINEAR) -> Array:
    """With what lay `shift` further on brought back."""
    if not shift.any():
        return plane
    move = np.column_stack([np.eye(2), -shift])
    return cv2.warpAffine(plane, move, plane.shape[::-1], None, interpolation, cv2.BORDER_REPLICATE)
