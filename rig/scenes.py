"""What the suite's cameras look at: synthetic fingers, and a pulse."""

import os
from pathlib import Path

import cv2
import numpy as np

from fvgui.synthetic.frames import synthetic_image
from fvgui.synthetic.pulses import beat

SIZE = 160, 120
"""Small, since every pixel is emulated."""


def for_the_suite():
    return {
        "owner": [small(synthetic_image(1, placement)) for placement in range(7)],
        "stranger": small(synthetic_image(2)),
        "pulse": _pulse(),
    }


def small(image):
    return cv2.resize(image, SIZE, interpolation=cv2.INTER_AREA).astype(np.float32)


def fingertips(data):
    """Real pulses of 8 s, as shares of the light, 30 a second."""
    return [np.loadtxt(path) / 100 for path in sorted(Path(data, "pulse/fingertips").iterdir())]


def _pulse():
    """A real one if `FVGUI_DATA` is set, and else a procedural one."""
    if data := os.environ.get("FVGUI_DATA"):
        return fingertips(data)[0]
    seconds = np.arange(240) / 30
    return 0.008 * beat(1.2 * seconds + 0.05 * np.sin(seconds))
