"""Lays soft marks over a finger's strip, and says how much of its pattern they then make."""

import cv2
import numpy as np

from fvgui.domain.image import Array
from fvgui.domain.sample import STRIP_SHAPE
from fvgui.engine.normalise import network_input
from fvgui.synthetic.fields import Random, blur, log_uniform

_CLEAN = 0.25
_CORNER = STRIP_SHAPE[::-1]


def smeared(random: Random, planes: Array) -> tuple[Array, float]:
    """The network's input again, and the marks' share of it at the scale of veins."""
    inside = planes[2] > 0
    brightness = np.maximum(planes[2].astype(np.float32) - 0.5, 0)
    share = 0.0 if random.random() < _CLEAN else random.uniform(0.05, 0.8)
    marks = _mottle(random) if random.random() < 0.5 else _soft_dust(random)
    strength = share / (1 - share) * _contrast(np.log(brightness + 0.03), inside) / _contrast(marks, inside)
    brightness *= np.exp(np.clip(strength * marks, -1.5, 1.5))
    return network_input(brightness / brightness.max(), inside), share


def _contrast(plane: Array, inside: Array) -> float:
    clear_of_edges = cv2.erode(inside.astype(np.uint8), np.ones((9, 9), np.uint8), borderValue=(0,)) > 0
    return float(np.abs(blur(plane, 1.0) - blur(plane, 2.5))[clear_of_edges].mean()) + 1e-6


def _mottle(random: Random) -> Array:
    grain, slant = log_uniform(random, 0.9, 3.5), log_uniform(random, 0.6, 1.4)
    return cv2.GaussianBlur(
        random.standard_normal(STRIP_SHAPE, np.float32), (0, 0), grain * slant, None, grain
    )


def _soft_dust(random: Random) -> Array:
    marks = np.zeros(STRIP_SHAPE, np.uint8)
    for _ in range(int(log_uniform(random, 15, 150))):
        level = (int(random.integers(80, 256)),)
        cv2.circle(marks, random.integers(_CORNER).tolist(), int(random.integers(3)), level, -1)
    for _ in range(random.integers(12)):
        ends = random.integers(_CORNER, size=(2, 2)).tolist()
        cv2.line(marks, ends[0], ends[1], (int(random.integers(60, 256)),), 1, cv2.LINE_AA)
    soft = blur(marks.astype(np.float32), log_uniform(random, 0.6, 2.2))
    return soft if random.random() < 0.2 else -soft
