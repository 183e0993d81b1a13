"""Whole frames of a procedural finger in a procedural sensor."""

from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np

from fvgui.domain.image import Array, Image
from fvgui.synthetic.anatomy import MAP_SHAPE, Anatomy, grow_finger
from fvgui.synthetic.camera import WHITE
from fvgui.synthetic.fields import blur, smooth_noise
from fvgui.synthetic.tissue import layers_in_view

_SCENE_LENGTH = 256
"""The scene is drawn this long and then enlarged: light through tissue holds no finer detail."""
_TIP_COLUMN = 212
_NOISE_MARGIN = 64


@dataclass(frozen=True)
class Pose:
    """How a finger lies in the sensor."""

    roll: float = 0.0
    """Degrees about the finger's own axis."""
    slide: float = 0.0
    """In frame lengths: 0 is seated, −1 is fully withdrawn."""
    offset: float = 0.0
    """Sideways, in frame heights."""
    angle: float = 0.0
    """Degrees in the image plane."""
    lift: float = 0.0
    """The relative change in magnification."""


@dataclass(frozen=True)
class Rig:
    """A procedural sensor: its frame's size, its ground and its housing."""

    width: int = 320
    height: int = 240
    upright: bool = False
    bright_ground: bool = False
    housing: bool = True
    tip_in_view: bool = False
    seed: int = 0


def render(
    finger: Anatomy | None,
    pose: Pose = Pose(),
    rig: Rig = Rig(),
    exposure: float = 1.0,
    age: float = 0.0,
    seed: int = 0,
) -> Image:
    """A still of `finger`, or of the empty sensor, with a little grain that `seed` chooses."""
    top, left = np.random.default_rng([2, seed]).integers(_NOISE_MARGIN, size=2)
    frame = picture(finger, pose, rig, exposure, age)
    frame += _grain(rig.height, rig.width)[top : top + rig.height, left : left + rig.width]
    return np.clip(frame, 0, WHITE, out=frame).astype(np.uint8)


def picture(
    finger: Anatomy | None,
    pose: Pose = Pose(),
    rig: Rig = Rig(),
    light: float = 1.0,
    age: float = 0.0,
    passed: float = 1.0,
) -> Array:
    """What a camera is shown. `age` runs from 0 to 1.

    `passed` scales the light through the finger alone, as a pulse does.
    """
    scene = _empty_scene(rig)
    if finger is not None:
        scene = _with_finger(scene, finger, pose, rig, age, passed)
    if rig.upright:
        scene = cv2.rotate(scene, cv2.ROTATE_90_CLOCKWISE)
    return cv2.resize(
        scene * np.float32(WHITE * light), (rig.width, rig.height), interpolation=cv2.INTER_CUBIC
    )


def synthetic_image(finger: int, placement: int = 0, rig: Rig = Rig()) -> Image:
    """Finger number `finger`, laid down as a careful user would, a little differently each placement."""
    random = np.random.default_rng([3, finger, placement])
    roll, slide, offset, angle, lift, exposure = random.uniform(-1, 1, 6).tolist()
    pose = Pose(9 * roll, 0.03 * slide, 0.03 * offset, 2.5 * angle, 0.02 * lift)
    return render(_grown(finger), pose, rig, 1 + 0.12 * exposure, seed=int(random.integers(2**31)))


_grown = lru_cache(maxsize=32)(grow_finger)


@lru_cache(maxsize=4)
def _grain(height: int, width: int) -> Array:
    """Not the simulated camera's noise, so that a change to that camera moves no pinned result."""
    shape = height + _NOISE_MARGIN, width + _NOISE_MARGIN
    return 0.5 + 1.3 * np.random.default_rng(4).standard_normal(shape, np.float32)


@lru_cache(maxsize=4)
def _empty_scene(rig: Rig) -> Array:
    """The sensor with no finger, turned so that a finger would lie from left to right."""
    length, breadth = (rig.height, rig.width) if rig.upright else (rig.width, rig.height)
    rows, columns = shape = round(_SCENE_LENGTH * breadth / length), _SCENE_LENGTH
    random = np.random.default_rng([5, rig.seed])
    level = 1.1 if rig.bright_ground else 0.045
    scene = level * np.exp(
        0.12 * smooth_noise(random, shape, (3, 4)) + 0.03 * smooth_noise(random, shape, (50, 70))
    )
    if rig.housing:
        wall = round(rows * random.uniform(0.06, 0.1))
        rest = round(columns * random.uniform(0.86, 0.9))
        scene[:, rest : rest + columns // 14] *= 0.6 if rig.bright_ground else 2.2
        scene[:wall] *= 0.5
        scene[-wall:] *= 0.5
        for column in (columns // 10, rest - columns // 12):
            for row in (wall, rows - wall):
                cv2.ellipse(scene, (column, row), (5, 2), 0, 0, 360, (0.2,), -1)
    return blur(scene, 0.8)


def _with_finger(scene: Array, finger: Anatomy, pose: Pose, rig: Rig, age: float, passed: float) -> Array:
    rows, columns = scene.shape
    y = (np.arange(rows, dtype=np.float32)[:, None] - rows * (0.5 + pose.offset)) / columns
    x = np.arange(columns, dtype=np.float32) / columns - 0.5
    cosine, sine = float(np.cos(np.radians(pose.angle))), float(np.sin(np.radians(pose.angle)))
    span, middle = (190, 128) if rig.tip_in_view else (140, 102)
    columns_per_frame = span / (1 + pose.lift)
    along = middle + (x * cosine + y * sine - pose.slide * 1.35) * columns_per_frame
    across = (y * cosine - x * sine) * columns_per_frame

    usual_radius = min(32.0, 0.3 * span * rows / columns) * finger.size
    girth = finger.girth[np.clip(along, 0, MAP_SHAPE[1] - 1).astype(np.intp)]
    past_tip = np.maximum(along - (_TIP_COLUMN - 0.9 * usual_radius), 0) / (0.9 * usual_radius)
    reach = np.hypot(across / (usual_radius * girth), past_tip)
    around = np.degrees(np.arcsin(np.clip(across / (usual_radius * girth), -1, 1)))

    veins, skin, bones = layers_in_view(finger, around, along, pose.roll)
    if age:
        # With the years shallow veins fade, and the tissue changes unevenly.
        change = smooth_noise(np.random.default_rng(6), scene.shape, (9, 16))
        veins[0] *= 1 - 0.7 * age
        veins[1] *= np.exp(0.6 * age * change)
        skin = skin * (1 - 0.5 * age) + 0.3 * age * change
    facing = np.sqrt(np.maximum(1 - reach**2, 0))
    absorbance = (0.14 * veins[0] + 0.2 * veins[1] + 0.16 * veins[2] + 0.12 * skin) * (0.3 + 0.7 * facing)
    light = (
        0.34 * np.exp(-absorbance - 0.75 * bones) * (0.72 + 0.28 * facing) + 0.12 * np.minimum(reach, 1) ** 14
    )
    cover = np.clip((1 - reach) * usual_radius * 1.1 + 0.5, 0, 1)
    glow = 0.035 * np.exp(-5 * np.maximum(reach - 1, 0))
    return (cover * light * passed + (1 - cover) * (scene + glow)).astype(np.float32)
