"""Tells when an empty sensor has stopped changing, so that its frames need no search for a finger."""

import math

import cv2
import numpy as np

from fvgui.domain.image import Array, Image, white_level
from fvgui.station.brightness import thumbnail
from fvgui.station.stack import LONGEST_WAIT

QUIET_SECONDS = LONGEST_WAIT + 0.5
"""By then the stack is as deep as it gets, so even the faintest finger would have been found."""
_LEAST_CHANGE = 0.03
"""As a share of a place's own brightness."""
_NOISE = 1.5 / 255
"""As a share of white."""
_NEWEST_SHARE = 0.25
"""Of the newest frame in the running mean, which evens out noise and flicker."""


class Quiet:
    """Compares each frame with the scene from before the quiet began, so that the slowest arrival adds up."""

    def __init__(self) -> None:
        self._since = math.inf
        self._circumstances: object = None
        self._scene: Array = np.zeros((0, 0), np.float32)
        self._mean = self._tolerance = self._scene

    def restart(self) -> None:
        self._since = math.inf

    def holds(self, image: Image, time: float, circumstances: object) -> bool:
        """Whether nothing has changed for long. `circumstances` is all else that a search depends on."""
        scene = thumbnail(image)
        if time >= self._since and circumstances == self._circumstances:
            cv2.accumulateWeighted(scene, self._mean, _NEWEST_SHARE)
            if not (cv2.absdiff(self._mean, self._scene) > self._tolerance).any():
                return time - self._since >= QUIET_SECONDS
            scene = self._mean
        self._since, self._circumstances = time, circumstances
        self._scene, self._mean = scene, scene.copy()
        self._tolerance = _LEAST_CHANGE * scene + np.float32(_NOISE * white_level(image))
        return False
