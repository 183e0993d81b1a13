"""Pictures with no finger in them: what a camera sees by mistake, and what an empty sensor shows."""

import string
from collections.abc import Callable

import cv2
import numpy as np

from fvgui.domain.image import Array, Image
from fvgui.synthetic.fields import Random, Shape, blur, log_uniform, smooth_noise


def _plain(random: Random, shape: Shape) -> Array:
    return np.full(shape, log_uniform(random, 0.03, 1), np.float32)


def _clouds(random: Random, shape: Shape) -> Array:
    grain = log_uniform(random, 1, 40)
    octaves = (
        smooth_noise(random, shape, (2 + int(shape[0] / size), 2 + int(shape[1] / size)))
        * (size / grain) ** slope
        for slope in [random.uniform(0, 1)]
        for size in grain * 2.0 ** np.arange(random.integers(1, 5))
    )
    field = np.sum(list(octaves), axis=0)
    return 0.5 + log_uniform(random, 0.02, 0.25) * field / field.std()


def _page(random: Random, shape: Shape) -> Array:
    paper, ink = (235, int(random.integers(0, 170))) if random.random() < 0.8 else (30, 220)
    page = np.full(shape, paper, np.uint8)
    size = log_uniform(random, 0.2, 1.2)
    letters = list(string.ascii_lowercase * 3 + string.ascii_uppercase + " " * 18)
    for row in np.arange(random.uniform(5, 30), shape[0], size * random.uniform(28, 55)):
        line = "".join(random.choice(letters, random.integers(12, 90)))
        cv2.putText(page, line, (int(random.integers(20)), int(row)), cv2.FONT_HERSHEY_SIMPLEX, size, (ink,))
    return page.astype(np.float32) / 255


def _wood(random: Random, shape: Shape) -> Array:
    rows, columns = np.indices(shape, np.float32)
    phase = (
        rows
        + random.normal(0, 0.15) * columns
        + log_uniform(random, 0.3, 10) * smooth_noise(random, shape, (3, 5))
    )
    rings = np.sin(phase * log_uniform(random, 0.06, 1.2)) * random.uniform(0, 1)
    streaks = smooth_noise(
        random, shape, (int(log_uniform(random, 12, shape[0])), int(random.integers(1, 9)))
    )
    return 0.5 + log_uniform(random, 0.02, 0.2) * (rings + random.uniform(0, 1) * streaks)


def _tiles(random: Random, shape: Shape) -> Array:
    rows, columns = np.indices(shape) // random.integers(4, 70, (2, 1, 1))
    return (0.5 + log_uniform(random, 0.03, 0.45) * ((rows + columns) % 2 * 2 - 1)).astype(np.float32)


_SURFACES: list[Callable[[Random, Shape], Array]] = [_plain, _plain, _clouds, _page, _wood, _wood, _tiles]


def surface(random: Random, shape: Shape) -> Array:
    """Something that a camera may see by mistake, such as text, wood or tiles."""
    paint = _SURFACES[random.integers(len(_SURFACES))]
    painted = paint(random, shape) if random.random() < 0.65 else paint(random, shape[::-1]).T
    return np.ascontiguousarray(painted, np.float32)


def bare_skin(random: Random) -> Array:
    """A finger's skin as a photo in visible light shows it: 80×320 pixels, of which 64 make its width.

    Its creases are sharp and dark, its joints do not glow, and it has no veins.
    """
    shape = 80, 320
    lines = np.zeros(shape, np.uint8)
    for joint in np.arange(random.uniform(0, 70), shape[1], random.uniform(60, 95)).tolist():
        for crease in range(random.integers(2, 12)):
            is_deep = crease < 2
            middle = joint + random.normal(0, 3 if is_deep else 18)
            top, bottom = (0, shape[0]) if is_deep else np.sort(random.uniform(0, shape[0], 2))
            rows = np.linspace(top, bottom, 9)
            columns = middle + random.normal(0, 0.002) * (rows - 40) ** 2 + random.normal(0, 0.6, 9)
            level = random.integers(150, 256) if is_deep else random.integers(30, 130)
            cv2.polylines(
                lines, [np.stack([columns, rows], 1).astype(np.int32)], False, (int(level),), 1, cv2.LINE_AA
            )
    creases = blur(lines.astype(np.float32) / 255, random.uniform(0.5, 1.3)) * log_uniform(random, 0.15, 0.9)
    grain = sum(
        smooth_noise(random, shape, knots) * log_uniform(random, low, 4 * low)
        for knots, low in (((60, 240), 0.008), ((20, 70), 0.004), ((4, 12), 0.015))
    )
    return np.asarray(np.exp(grain - creases), np.float32)


def decoy(random: Random, shape: Shape) -> Image:
    """A surface, often with a finger-shaped band of another across it, and things lying on top."""
    height, width = shape
    scene = surface(random, shape)
    if random.random() < 0.7:
        rows, columns = np.indices(shape, np.float32)
        across = (rows - height * random.normal(0.5, 0.05) + random.normal(0, 0.05) * columns) / height
        across /= random.uniform(0.15, 0.42)
        band = surface(random, shape) * (1 - random.uniform(0, 0.6) * across**2)
        scene = np.where(np.abs(across) < 1, band, scene * log_uniform(random, 0.1, 2))
    for _ in range(random.integers(1, 9) if random.random() < 0.5 else 0):
        corner, size = random.integers((width, height)), random.integers(2, (width // 2, height // 2))
        level = (random.uniform(0, 1),)
        if random.random() < 0.5:
            cv2.rectangle(
                scene, corner.tolist(), (corner + size).tolist(), level, int(random.choice((-1, 2)))
            )
        elif random.random() < 0.5:
            cv2.ellipse(
                scene, corner.tolist(), (size // 2).tolist(), random.uniform(0, 180), 0, 360, level, -1
            )
        else:
            cv2.line(
                scene,
                corner.tolist(),
                (corner + 3 * size - (width, height)).tolist(),
                level,
                int(random.integers(1, 6)),
            )
    scene = blur(scene, log_uniform(random, 0.4, 3.5)) * np.exp(
        random.uniform(0, 0.4) * smooth_noise(random, shape, (2, 3))
    )
    scene = scene * random.uniform(60, 255) + log_uniform(random, 0.2, 12) * random.standard_normal(
        shape, np.float32
    )
    return np.clip(scene, 0, 255).astype(np.uint8)
