"""Faults of a sensor, drawn on whole frames by other code than that which soils the training scenes.

Each takes brightness from 0 to 1 and a layout's number. Lengths are in pixels of a frame that is 320 long.
"""

from collections.abc import Callable
from functools import cache, partial

import cv2
import numpy as np

NOISE = np.random.default_rng(1)
Shape = tuple[int, int]


def blurred(plane: np.ndarray, sigma: float) -> np.ndarray:
    return cv2.GaussianBlur(plane.astype(np.float32), (0, 0), sigma * max(plane.shape) / 320)


def pixels(shape: Shape, length: float) -> int:
    return max(1, round(length * max(shape) / 320))


def dust(shape: Shape, random: np.random.Generator, softness: float) -> np.ndarray:
    """120 specks and 12 short scratches, which take up to 60% of the light."""
    marks, size = np.zeros(shape, np.uint8), shape[::-1]
    for _ in range(120):
        radius, level = pixels(shape, random.uniform(0.6, 3.4)), int(random.integers(100, 256))
        cv2.circle(marks, random.integers(size).tolist(), radius, level, -1)
    for _ in range(12):
        start, end = random.integers(size, size=(2, 2)).tolist()
        cv2.line(marks, start, end, int(random.integers(100, 256)), pixels(shape, random.uniform(0.6, 2.2)))
    return 1 - 0.6 * blurred(marks / 255, softness)


def mottle(shape: Shape, random: np.random.Generator, grain: float, spread: float) -> np.ndarray:
    field = blurred(random.standard_normal(shape), grain)
    return 1 + spread * field / field.std()


def scratches(shape: Shape, random: np.random.Generator) -> np.ndarray:
    """Six, from end to end."""
    marks = np.zeros(shape, np.uint8)
    for left, right in (random.uniform(0.1, 0.9, (6, 2)) * shape[0]).astype(int).tolist():
        cv2.line(marks, (0, left), (shape[1], right), 255, pixels(shape, random.uniform(2, 4)), cv2.LINE_AA)
    return 1 - 0.5 * blurred(marks / 255, 1.0)


def streaks(shape: Shape, random: np.random.Generator, depth: float) -> np.ndarray:
    """Six, as wavy and as soft as veins."""
    rows, columns = np.indices(shape)
    marks = np.zeros(shape)
    for _ in range(6):
        wave = np.sin(columns / shape[1] * random.uniform(4, 13) + random.uniform(0, 7)) * random.uniform(
            0.04, 0.14
        )
        distance = (rows - shape[0] * (random.uniform(0.2, 0.8) + wave)) / (shape[1] / 320)
        marks = np.maximum(marks, np.exp(-0.5 * (distance / random.uniform(2.2, 3.8)) ** 2))
    return 1 - depth * marks


def hot_spots(shape: Shape, random: np.random.Generator) -> np.ndarray:
    """A row of lamps, each up to 70% brighter."""
    rows, columns = np.indices(shape)
    count, row = random.integers(6, 11), shape[0] * random.uniform(0.4, 0.6)
    spread = shape[1] / count * random.uniform(0.2, 0.3)
    centres = (np.arange(count) + 0.5) * shape[1] / count
    spots = sum(np.exp(-((columns - x) ** 2 + (rows - row) ** 2) / (2 * spread**2)) for x in centres)
    return (1 + 0.7 * spots) / 1.3


def watermark(shape: Shape, random: np.random.Generator) -> np.ndarray:
    """Three lines of text, 12% brighter."""
    marks, scale = np.zeros(shape, np.uint8), shape[1] / 320 * random.uniform(0.9, 1.3)
    for line, text in enumerate(random.permutation(["SAMPLE 0417 LAB", "Do not copy this", "VEIN CAM demo"])):
        place = int(random.integers(shape[1] // 10)), round(shape[0] / 2 + (line - 0.6) * 32 * scale)
        cv2.putText(marks, text, place, cv2.FONT_HERSHEY_SIMPLEX, scale, 255, pixels(shape, 2), cv2.LINE_AA)
    return 1 + 0.12 * blurred(marks / 255, 0.7)


def cracks(shape: Shape, random: np.random.Generator) -> np.ndarray:
    """Jagged lines that spread from one blow, dark with a bright side."""
    marks = np.zeros(shape, np.uint8)
    blow = random.uniform(0.35, 0.65, 2) * shape[::-1]
    for heading in np.linspace(0, 2 * np.pi, 9, endpoint=False) + random.normal(0, 0.2, 9):
        headings = heading + random.normal(0, 0.35, 14)
        steps = np.stack([np.cos(headings), np.sin(headings)], axis=1) * shape[1] / 20
        path = np.vstack([blow, blow + steps.cumsum(axis=0)]).astype(np.int32)
        cv2.polylines(marks, [path], False, 255, pixels(shape, 2), cv2.LINE_AA)
    line = blurred(marks / 255, 1.0)
    return 1 - 0.45 * line + 0.2 * np.roll(line, pixels(shape, 3), axis=0)


def plaster(shape: Shape, random: np.random.Generator) -> np.ndarray:
    """A perforated band with a thicker pad, across a third of the frame."""
    rows, columns = np.indices(shape) / (shape[1] / 320)
    along = columns - random.uniform(110, 210) + random.normal(0, 0.15) * (rows - rows.mean())
    is_hole = np.hypot(along % 14 - 7, rows % 14 - 7) < 2.2
    passed = np.where(np.abs(along) < 22, 0.5, np.where(is_hole, 0.92, 0.7))
    return blurred(np.where(np.abs(along) < 55, passed, 1), 1.2)


GLASS: dict[str, Callable[[Shape, np.random.Generator], np.ndarray]] = {
    "scratches": scratches,
    **{f"streaks-{depth}": partial(streaks, depth=depth / 100) for depth in (10, 20, 35)},
    "hot-spots": hot_spots,
    "watermark": watermark,
    "dust": partial(dust, softness=0.8),
    "soft-dust": partial(dust, softness=2.2),
    "smear": partial(mottle, grain=4, spread=0.03),
    "thick-smear": partial(mottle, grain=4, spread=0.08),
    "fixed-noise": partial(mottle, grain=0.6, spread=0.03),
    "cracks": cracks,
    "plaster": plaster,
}
"""Each gives the share of light that passes at each pixel of a lying frame."""
HELD_OUT = ("cracks", "plaster")
"""These had no part in any training or tuning."""
OTHER: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "clean": lambda frame: frame,
    "noise": lambda frame: frame + NOISE.normal(0, 0.03, frame.shape),
    "blur": lambda frame: blurred(frame, 4),
    "dark": lambda frame: frame / 8,
    "half-lit": lambda frame: frame * np.where(np.arange(frame.shape[1]) < 0.53 * frame.shape[1], 1, 0.05),
}


@cache
def glass(fault: str, layout: int, shape: Shape) -> np.ndarray:
    lying = GLASS[fault](tuple(sorted(shape)), np.random.default_rng(layout)).astype(np.float32)
    return lying if lying.shape == shape else np.ascontiguousarray(lying.T)


def behind(image: np.ndarray, fault: str, layout: int = 0, jitter: int = 0) -> np.ndarray:
    """An 8-bit image with the fault. With `jitter`, the marks lie up to so many pixels off either way."""
    frame = image / 255
    if fault in OTHER:
        frame = OTHER[fault](frame)
    else:
        passed = glass(fault, layout, image.shape)
        move = np.column_stack([np.eye(2), NOISE.integers(-jitter, jitter + 1, 2)])
        frame = frame * cv2.warpAffine(passed, move, passed.shape[::-1], borderMode=cv2.BORDER_REFLECT)
    return (frame.clip(0, 1) * 255).round().astype(np.uint8)


def smeared(image: np.ndarray, layout: int) -> np.ndarray:
    """An 8-bit image behind a faint, smooth smear. Four layouts of five are also out of focus."""
    random = np.random.default_rng(layout)
    frame = image * mottle(image.shape, random, random.uniform(5, 8), random.uniform(0.02, 0.04))
    return (blurred(frame, 4) if layout % 5 else frame).clip(0, 255).round().astype(np.uint8)
