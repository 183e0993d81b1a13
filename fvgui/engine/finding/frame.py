"""Reads a frame at any scale and angle, so that later stages see neither its size nor its bit depth."""

import math

import cv2
import numpy as np

from fvgui.domain.arrays import Bytes, Floats, Mask
from fvgui.domain.image import Image


class Frame:
    """Keeps the picture at every halving that was asked for, so that no reading skips over pixels."""

    def __init__(self, pixels: Image | Floats) -> None:
        self.shape = pixels.shape
        self._levels: list[Floats] = [pixels.astype(np.float32)]

    def view(self, to_frame: Floats, shape: tuple[int, int]) -> Floats:
        """A picture of `shape`, whose pixels the 2×3 map `to_frame` leads to the frame's."""
        pixels, zoom = self._level(float(np.hypot(*to_frame[:, :2]).min()) / 2)
        fine = to_frame @ [[0.5, 0, -0.25], [0, 0.5, -0.25], [0, 0, 1]]
        fine[:, 2] += 0.5
        fine *= zoom
        fine[:, 2] -= 0.5
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        rows, columns = shape
        view = cv2.warpAffine(pixels, fine, (2 * columns, 2 * rows), None, flags, cv2.BORDER_REPLICATE)
        return cv2.resize(view, (columns, rows), interpolation=cv2.INTER_AREA)

    def at(self, x: Floats, y: Floats, step: float) -> Floats:
        """The brightness at places that lie about `step` frame pixels apart."""
        pixels, zoom = self._level(step)
        if zoom != 1:
            x, y = (x + 0.5) * zoom - 0.5, (y + 0.5) * zoom - 0.5
        return cv2.remap(pixels, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)

    def holds(self, x: Floats, y: Floats) -> Mask:
        """Whether each place lies inside the frame."""
        return (x >= -0.5) & (x <= self.shape[1] - 0.5) & (y >= -0.5) & (y <= self.shape[0] - 0.5)

    def reaches(self, to_frame: Floats, shape: tuple[int, int]) -> Bytes:
        """For each pixel of such a view, 1 if it lies inside the frame and 0 if not."""
        whole = np.ones(self.shape, np.uint8)
        return cv2.warpAffine(whole, to_frame, shape[::-1], flags=cv2.INTER_NEAREST | cv2.WARP_INVERSE_MAP)

    def _level(self, step: float) -> tuple[Floats, float]:
        level = max(0, min(round(math.log2(step)), int(math.log2(min(self.shape)))))
        while len(self._levels) <= level:
            pixels = self._levels[-1]
            even = pixels[: len(pixels) // 2 * 2, : pixels.shape[1] // 2 * 2]
            self._levels.append(cv2.resize(even, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA))
        return self._levels[level], 0.5**level
