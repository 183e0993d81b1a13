"""Smooth random fields, the raw material of everything procedural here."""

import cv2
import numpy as np

from fvgui.domain.image import Array

Random = np.random.Generator
Shape = tuple[int, int]


def smooth_noise(random: Random, shape: tuple[int, ...], knots: tuple[int, int]) -> Array:
    """Noise of about unit spread, with `knots` independent values down and across."""
    coarse = random.standard_normal(knots, np.float32)
    return cv2.resize(coarse, shape[::-1], interpolation=cv2.INTER_CUBIC)


def log_uniform(random: Random, low: float, high: float) -> float:
    """A random number between the two, with each ratio as likely as any other."""
    return float(low * (high / low) ** random.random())


def blur(field: Array, sigma: float) -> Array:
    return cv2.GaussianBlur(field, (0, 0), sigma)
