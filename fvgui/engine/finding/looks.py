"""The finder's two looks at a frame: an overview of all of it, and a close-up along one finger."""

import math
from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np

from fvgui.domain.arrays import Floats
from fvgui.engine.finding.frame import Frame
from fvgui.engine.parameters import FeatureParameters

PLANES = 4


@dataclass(frozen=True)
class Guess:
    """Roughly where a finger lies, in frame pixels and radians."""

    x: float
    y: float
    angle: float
    width: float
    prominence: float = 1.0
    """How much of it is in view, and how near the frame's middle."""
    stretch: float = 1.0
    """As in `Outline`."""


@dataclass(frozen=True, eq=False)
class Look:
    """A view of a frame, as a network reads it."""

    planes: Floats
    """Brightness, its logarithm, fine detail, and whether the frame reaches there."""
    to_frame: Floats
    """The 2×3 map from the pixels of the networks' maps, which have half the planes' size, to the frame's."""


def overview(frame: Frame, parameters: FeatureParameters) -> Look:
    """The whole frame, shrunk for the locator. An upright frame is laid on its side."""
    height, width = frame.shape
    short, long = sorted(frame.shape)
    step, shape = min(
        (max(short / rows, long / columns), (rows, columns)) for rows, columns in parameters.overview_shapes
    )
    middle = (width - 1) / 2, (height - 1) / 2
    return _look(frame, middle, math.pi / 2 if height > width else 0, (step, step), shape, parameters)


def close_up(frame: Frame, guess: Guess, parameters: FeatureParameters) -> Look:
    """The surroundings of one guess, turned and scaled for the tracer."""
    across, along = (
        guess.width * span / size
        for span, size in zip(parameters.close_up_span, parameters.close_up_shape, strict=True)
    )
    steps = along * guess.stretch, across
    return _look(frame, (guess.x, guess.y), guess.angle, steps, parameters.close_up_shape, parameters)


def region_guesses(frame: Frame, parameters: FeatureParameters) -> list[Guess]:
    """The whole frame as a cut region. Unless it is plainly oblong, the finger may run either way."""
    height, width = frame.shape
    found = []
    for angle, along, across in ((0.0, width, height), (math.pi / 2, height, width)):
        if across < parameters.oblong_region * along:
            finger_width = across / parameters.region_share
            stretch = along / finger_width / parameters.region_length
            found.append(Guess((width - 1) / 2, (height - 1) / 2, angle, finger_width, stretch=stretch))
    return found


def guesses(look: Look, maps: Floats, parameters: FeatureParameters) -> list[Guess]:
    """The fingers in the locator's maps of an overview, most prominent first.

    Each pixel gives the probability that it lies on the middle of a finger, the cosine and sine of twice that
    finger's angle, and the logarithm of its width.
    """
    core = maps[0]
    count, parts = cv2.connectedComponents((core >= core.max() * parameters.core_share).view(np.uint8))
    values = np.concatenate([_places(core.shape), maps[1:]]).reshape(-1, core.size)
    sums = (parts.ravel() == np.arange(1, count)[:, None]) * core.ravel() @ values.T
    (a, b, left), (c, d, top) = look.to_frame.tolist()
    rows, columns = core.shape
    found = []
    for mass, *totals in sums.tolist():
        column, row, cosine, sine, log_width = (total / max(mass, 1e-9) for total in totals)
        off_centre = math.hypot((2 * column + 1) / columns - 1, (2 * row + 1) / rows - 1)
        found.append(
            Guess(
                a * column + b * row + left,
                c * column + d * row + top,
                math.atan2(sine, cosine) / 2 + math.atan2(c, a),
                math.exp(log_width) * math.hypot(a, c),
                mass / (1 + parameters.off_centre_cost * off_centre),
            )
        )
    return sorted(found, key=lambda guess: -guess.prominence)


@cache
def _places(shape: tuple[int, int]) -> Floats:
    """Three planes: ones, each pixel's column, and its row."""
    y, x = np.indices(shape, np.float32)
    return np.array([np.ones_like(x), x, y])


def _look(
    frame: Frame,
    middle: tuple[float, float],
    angle: float,
    steps: tuple[float, float],
    shape: tuple[int, int],
    parameters: FeatureParameters,
) -> Look:
    rows, columns = shape
    cosine, sine = math.cos(angle), math.sin(angle)
    to_frame = np.array([[cosine * steps[0], -sine * steps[1], 0], [sine * steps[0], cosine * steps[1], 0]])
    to_frame[:, 2] = middle - to_frame[:, :2] @ ((columns - 1) / 2, (rows - 1) / 2)
    brightness = frame.view(to_frame, shape)
    planes = np.empty((PLANES, rows, columns), np.float32)
    planes[3] = frame.reaches(to_frame, shape)
    planes[0] = brightness / max(float((brightness * planes[3]).max()), 1e-6)
    logarithm = np.log(planes[0] + np.float32(parameters.view_black))
    side, plain = parameters.view_detail
    planes[1] = logarithm / 2 + 1
    planes[2] = np.tanh((logarithm - cv2.blur(logarithm, (side, side))) / np.float32(plain))
    planes[:3] *= planes[3]
    return Look(planes, to_frame @ [[2, 0, 0.5], [0, 2, 0.5], [0, 0, 1]])
