"""Grows one procedural finger: its veins at three depths, its skin, its joints and its shape."""

from dataclasses import dataclass, replace
from functools import cache

import cv2
import numpy as np

from fvgui.domain.image import Array
from fvgui.synthetic.fields import Random, blur, log_uniform, smooth_noise

MAP_SHAPE = (128, 224)
"""Each layer is a map of the finger laid flat: around it, and from the palm to the tip."""
DEGREES_PER_ROW = 2.2
TRAINING_SEEDS = 1_000_000
"""The first seed of the fingers that train the models, far from those of the demo and the tests."""
_TRAINING_FINGERS = 400
_ROWS, _COLUMNS = MAP_SHAPE
_STEP = 2.0
_SUBPIXEL_BITS = 3
_Count = int | np.integer


@dataclass(frozen=True, eq=False)
class Anatomy:
    """A procedural finger, as maps of absorbance: the light that passes is their negative exponential."""

    veins: tuple[Array, Array, Array]
    """Shallow, middle and deep."""
    skin: Array
    bones: Array
    build: Array
    """What all fingers have in much the same place: a step at each joint, and an artery down each side."""
    girth: Array
    """The radius at each column, relative to its usual value."""
    size: float
    joints: Array
    """The columns of both joints."""


def grow_finger(seed: int) -> Anatomy:
    """A procedural finger. The same seed gives the same one."""
    random = np.random.default_rng([1, seed])
    joints = np.array([random.uniform(45, 62), random.uniform(132, 150)])
    winding = random.uniform(0.1, 0.3)
    veins = (
        _vein_layer(random, random.integers(2, 7), random.integers(10, 40), 1.3 * winding, width=0.75),
        _vein_layer(random, random.integers(3, 7), random.integers(5, 18), winding, width=1.35),
        _vein_layer(random, random.integers(2, 6), random.integers(2, 8), 0.7 * winding, width=2.7),
    )
    columns = np.arange(_COLUMNS)
    knuckles = np.exp(-(((columns[:, None] - joints) / 20) ** 2)) @ random.uniform(0.02, 0.07, 2)
    girth = 1.08 - random.uniform(0.18, 0.34) * columns / _COLUMNS + knuckles
    skin, bones, build = _skin(random, joints), _bones(random, joints), _build(random, joints)
    return Anatomy(veins, skin, bones, build, girth.astype(np.float32), random.uniform(0.9, 1.1), joints)


def with_plain_joints(random: Random, finger: Anatomy) -> Anatomy:
    """The finger with a bright band across each joint, which starts sharply and outshines its veins."""
    rows, columns = np.indices(MAP_SHAPE, np.float32)
    build = finger.build.copy()
    for joint in finger.joints.tolist():
        past = columns - joint + random.uniform(3, 12) + smooth_noise(random, MAP_SHAPE, (6, 1))
        start = 0.5 + 0.5 * np.tanh(past / random.uniform(0.7, 3))
        band = start * np.exp(-((np.maximum(past, 0) / log_uniform(random, 5, 30)) ** 2))
        sideways = np.exp(-(((rows - _ROWS / 2) / random.uniform(20, 70)) ** 2))
        build -= log_uniform(random, 0.6, 3.5) * band * sideways
    return replace(finger, build=build)


def training_finger(random: Random) -> Anatomy:
    """One of a few hundred cached fingers. Mixing their layers gives far more than could be grown."""
    return _training_finger(int(random.integers(_TRAINING_FINGERS)))


@cache
def _training_finger(number: int) -> Anatomy:
    return grow_finger(TRAINING_SEEDS + number)


def _wander(random: Random, start: Array, heading: float, steps: _Count, winding: float) -> Array:
    """A winding path that sets off on `heading` and slowly turns to run along the finger."""
    lengthwise = np.pi * round(heading / np.pi)
    drift = lengthwise + (heading - lengthwise) * np.exp(-np.arange(steps) / random.uniform(6, 40))
    kernel = np.exp(-np.arange(20) / 7)
    headings = drift + np.convolve(random.normal(0, winding, steps + 19), kernel, "valid")
    return start + _STEP * np.cumsum(np.stack([np.cos(headings), np.sin(headings)], axis=1), axis=0)


def _stroke(canvas: Array, path: Array, level: float, thickness: int = 1) -> None:
    points = np.round(path * 2**_SUBPIXEL_BITS).astype(np.int32)
    cv2.polylines(canvas, [points], False, (int(255 * level),), thickness, cv2.LINE_AA, _SUBPIXEL_BITS)


def _vein_layer(random: Random, trunks: _Count, branches: _Count, winding: float, width: float) -> Array:
    paths = [
        _wander(
            random,
            random.uniform((-20, 0), (50, _ROWS)),
            random.normal(0, 0.35),
            random.integers(50, 130),
            winding,
        )
        for _ in range(trunks)
    ]
    for _ in range(branches):
        parent = paths[random.integers(len(paths))]
        heading = random.choice((-1, 1)) * random.uniform(0.4, 1.6) + np.pi * (random.random() < 0.35)
        paths.append(
            _wander(random, parent[random.integers(len(parent))], heading, random.integers(8, 45), winding)
        )
    canvas = np.zeros(MAP_SHAPE, np.uint8)
    for index in reversed(range(len(paths))):
        is_trunk = index < trunks
        level = random.uniform(0.55, 1) if is_trunk else random.uniform(0.25, 0.85)
        _stroke(canvas, paths[index], level, 2 if random.random() < 0.15 + 0.25 * is_trunk else 1)

    # A vein dives and surfaces along its course, and so blurs and fades.
    lines = canvas.astype(np.float32) / 255
    depth = np.clip(0.4 + 0.4 * smooth_noise(random, MAP_SHAPE, (6, 8)), 0, 1)
    layer = blur(lines, width) * (1 - depth) + 1.3 * blur(lines, 1.9 * width) * depth
    return layer * (0.5 + width) * np.exp(0.35 * smooth_noise(random, MAP_SHAPE, (8, 12)))


def _skin(random: Random, joints: Array) -> Array:
    """Creases at the joints, which let more light through, fine wrinkles and mottled tissue."""
    creases = np.zeros(MAP_SHAPE, np.uint8)
    places = [joint + random.normal(-4, 4) for joint in joints for _ in range(random.integers(1, 4))]
    wrinkles = random.uniform(0, _COLUMNS, random.integers(0, 14))
    for index, column in enumerate([*places, *wrinkles]):
        is_crease = index < len(places)
        start = np.array([random.uniform(0, 40 if is_crease else 100), column])
        steps = random.integers(25, 60) if is_crease else random.integers(6, 25)
        path = _wander(random, start, random.normal(0, 0.15), steps, 0.04)[:, ::-1]
        _stroke(creases, path, random.uniform(0.4, 1) if is_crease else random.uniform(0.1, 0.4))
    lines = blur(creases.astype(np.float32) / 255, random.uniform(0.6, 1.4))
    lines *= np.exp(0.4 * smooth_noise(random, MAP_SHAPE, (8, 8))) * random.uniform(-1.2, 0.3)
    mottle = sum(
        smooth_noise(random, MAP_SHAPE, knots) * log_uniform(random, 0.012, 0.05) * gain
        for knots, gain in (((64, 100), 0.7), ((32, 44), 1.0), ((16, 20), 2.0), ((9, 12), 3.5))
    )
    return lines + mottle


def _bones(random: Random, joints: Array) -> Array:
    """Bone shades the finger, and the gaps at the joints shine."""
    rows, columns = np.indices(MAP_SHAPE, np.float32)
    shade = 0.07 * smooth_noise(random, MAP_SHAPE, (5, 8))
    for joint in joints:
        distance = columns - float(joint) + 3 * smooth_noise(random, MAP_SHAPE, (6, 2))
        spread = np.where(distance < 0, np.float32(random.uniform(6, 22)), np.float32(random.uniform(14, 28)))
        sideways = (rows - random.normal(_ROWS / 2, 5)) / random.uniform(22, 60)
        shade -= random.uniform(0.35, 0.95) * np.exp(-((distance / spread) ** 2) - sideways**2)
    return shade


def _build(random: Random, joints: Array) -> Array:
    rows, columns = np.indices(MAP_SHAPE, np.float32)
    build = np.zeros(MAP_SHAPE, np.float32)
    for joint in joints:
        distance = columns - float(joint) + random.uniform(4, 14) + smooth_noise(random, MAP_SHAPE, (5, 1))
        step = np.tanh(distance / random.uniform(0.8, 4)) * np.exp(-((distance / 25) ** 2))
        build -= random.uniform(0, 0.45) * step
    for side in (-1, 1):
        course = _ROWS / 2 + side * random.uniform(14, 24) + 1.5 * smooth_noise(random, MAP_SHAPE, (1, 6))
        build += random.uniform(0, 0.7) * np.exp(-(((rows - course) / random.uniform(3, 7)) ** 2))
    return build
