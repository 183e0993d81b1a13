"""Marks that stay on a sensor's glass, as absorbance: the light that passes is its negative exponential."""

import string
from collections.abc import Callable

import cv2
import numpy as np

from fvgui.domain.image import Array
from fvgui.synthetic.fields import Random, Shape, blur, log_uniform, smooth_noise


def _scratches(random: Random, shape: Shape) -> Array:
    canvas = np.zeros(shape, np.uint8)
    for _ in range(random.integers(1, 10)):
        ends = (random.uniform(-0.3, 1.3, (2, 2)) * shape[::-1]).astype(int).tolist()
        thickness = max(1, round(min(shape) * random.uniform(0.002, 0.03)))
        cv2.line(canvas, ends[0], ends[1], (int(random.integers(120, 256)),), thickness, cv2.LINE_AA)
    return blur(canvas.astype(np.float32) / 255, random.uniform(0.3, 1)) * random.uniform(0.1, 1)


def _streaks(random: Random, shape: Shape) -> Array:
    """Grease, wiped along the glass. It can look exactly like veins."""
    canvas = np.zeros(shape, np.uint8)
    along = np.linspace(0, 1, 40)
    thickness = min(shape) * random.uniform(0.012, 0.04)
    for _ in range(random.integers(2, 10)):
        wave = np.sin(along * random.uniform(2, 14) + random.uniform(0, 7)) * random.uniform(0.02, 0.16)
        across = random.uniform(0.1, 0.9) + wave + random.normal(0, 0.15) * (along - 0.5)
        path = (np.stack([along, across], axis=1) * shape[::-1] * 8).astype(np.int32)
        cv2.polylines(canvas, [path], False, (255,), max(1, round(thickness)), cv2.LINE_AA, 3)
    soft = blur(canvas.astype(np.float32), thickness * random.uniform(0.3, 1))
    return soft * (random.uniform(0.05, 0.55) / max(float(soft.max()), 1))


def hot_spots(random: Random, shape: Shape) -> Array:
    """A row or two of lamps that shine through."""
    rows, columns = np.indices(shape, np.float32)
    pitch = shape[1] / random.uniform(3, 14)
    along = (columns + random.uniform(0, pitch)) % pitch - pitch / 2
    spread = pitch * random.uniform(0.12, 0.4)
    lines = shape[0] * random.normal(0.5, 0.15, random.integers(1, 3))
    spots = sum(np.exp(-(along**2 + (rows - float(line)) ** 2) / (2 * spread**2)) for line in lines)
    return np.asarray(spots * -log_uniform(random, 0.1, 1))


def _dust(random: Random, shape: Shape) -> Array:
    canvas = np.zeros(shape, np.uint8)
    for _ in range(int(log_uniform(random, 4, 150))):
        place = random.integers(shape[::-1]).tolist()
        cv2.circle(canvas, place, int(random.integers(3)), (int(random.integers(80, 256)),), -1)
    soft = blur(canvas.astype(np.float32) / 255, log_uniform(random, 0.4, 2))
    return soft * log_uniform(random, 0.15, 1) * (1 if random.random() < 0.75 else -1)


def lamp_bands(random: Random, shape: Shape) -> Array:
    """From 0 to 1: the rows, or the columns, that a dimmed lamp leaves darker on a rolling shutter."""
    axis = int(random.random() < 0.35)
    phase = np.linspace(0, log_uniform(random, 2.5, 20), shape[axis]) + random.random()
    wave = np.tanh((np.sin(2 * np.pi * phase) + random.uniform(-0.5, 0.5)) * log_uniform(random, 0.7, 8))
    return np.broadcast_to(np.expand_dims((wave + 1) / 2, 1 - axis), shape).astype(np.float32)


def smear(random: Random, shape: Shape) -> Array:
    """Grease, from grainy to as smooth as a finger's own mottled tissue."""
    grain = log_uniform(random, 2, 12) if random.random() < 0.5 else random.uniform(8, 24)
    knots = 2 + int(shape[0] / grain), 2 + int(shape[1] / grain)
    return smooth_noise(random, shape, knots) * random.uniform(0.01, 0.1)


def _lettering(random: Random, shape: Shape) -> Array:
    """What a camera's software stamps on its pictures."""
    canvas, size = np.zeros(shape, np.uint8), max(shape) * log_uniform(random, 0.0012, 0.005)
    for line in range(random.integers(1, 5)):
        text = "".join(random.choice(list(string.ascii_letters + string.digits + " " * 12), 30))
        place = round(shape[1] * random.uniform(-0.1, 0.3)), round(shape[0] * 0.25 + (line + 0.5) * 32 * size)
        cv2.putText(canvas, text, place, cv2.FONT_HERSHEY_SIMPLEX, size, (255,), 1, cv2.LINE_AA)
    soft = blur(canvas.astype(np.float32) / 255, random.uniform(0.3, 0.9))
    return soft * log_uniform(random, 0.04, 0.4) * random.choice((-1, 1))


_KINDS: list[Callable[[Random, Shape], Array]] = [
    *[_scratches, _streaks, smear] * 2,
    *[_streaks, hot_spots, _dust, smear, _lettering],
]


def random_marks(random: Random, shape: Shape) -> Array:
    """Marks on a sensor's glass."""
    return _KINDS[random.integers(len(_KINDS))](random, shape).astype(np.float32)
