"""A run of frames → whether the finger in them is alive.

Blood darkens the whole finger at once, quickly, and drains slowly. Light and the camera have other shapes,
or change one band of the finger after another. Each frame is boiled down to a few readings, and a network
judges their course, each measured in its own usual size. The ground may glow with the finger, so it only
helps to see a pulse through unsteady light. No feature or score depends on this.
"""

import math
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np

from fvgui.assets import asset
from fvgui.domain.arrays import Floats, Integers, Mask
from fvgui.domain.image import white_level
from fvgui.domain.sample import Obstacle, Pulse, Sample
from fvgui.engine.limits import LIMITS
from fvgui.engine.networks import Network
from fvgui.engine.small_frames import SmallFrame, finger_and_ground, small_copy

PLANES = 32
MODEL, INPUT, OUTPUTS = "pulse.onnx", (PLANES, 1, 60), {"logits": 3}
"""It gives three logits for each tenth of a second: a pulse so far, unsteady light, and noise."""
RATE = 30
"""Traces are resampled to so many points a second."""
STRIDE = 3
"""The network answers after each so many points."""
SHORTEST, LONGEST = 1.1, 8.0
"""Seconds of trace. In less, an ordinary heart has not beaten once."""
HELD = 2
"""So many answers in a row must show a pulse."""
SURE = LIMITS.pulse
"""The logit that they must reach."""
_DOUBT_AT_FIRST = (1.2, 3.0), (0.75, 0.0)
"""At these seconds, so much is taken off the logit. A print imitates one beat far more often than three."""
_BLAMED = 1.75
"""The logit from which a retry names the light or the noise."""

BANDS = 6
"""Of the finger, by the frame's rows and again by its columns, since the picture may have been turned."""
FINGER, GROUND, EXPOSURE = 0, 1, 2
MOTION, ROW_BANDS, COLUMN_BANDS = slice(3, 6), slice(6, 6 + BANDS), slice(6 + BANDS, 6 + 2 * BANDS)
"""The columns of the readings. Motion is a shift down, a shift right and a turn. The rest are logarithms."""

_FEWEST_FRAMES, _FIRST_WAVE = 4, 0.3
"""With fewer frames, or fewer seconds of them, there is no wave to show yet."""
_CLIPPED = 0.97
_LEAST_STEP = 2e-5
"""In log brightness, from one point to the next. No course is measured in a smaller unit."""
_MOTION_UNIT = 0.4
"""A shift by one finger width is taken to change the brightness by up to this much."""
_GENTLE, _THOROUGH = 0.3, 0.01
"""Dampings of a regression, as shares of the finger's own variance. An uneven pulse survives the first."""
_PERIODS = np.arange(10, 47)
"""In points: a heart beats 39 to 180 times a minute."""
_FOLDED_BEATS = 4


@dataclass(frozen=True, eq=False)
class Trace:
    """All that is kept of a placement's frames, for feeling its pulse."""

    times: Floats
    """From 0."""
    readings: Floats
    ground_level: float
    """As a share of white. 0 if no ground is in view."""
    is_compressed: bool = False


class LightMeter:
    """Reads the finger, its bands, its motion and the ground, each as a weighted sum of a frame's pixels."""

    def __init__(self, picture: Floats, inside: Mask, ground: Mask) -> None:
        """`picture` shows the finger at rest, as a share of white. The others are masks of its shape."""
        rows, columns = np.nonzero(inside)
        pixels = picture[inside].astype(np.float64) + 1e-6
        width = math.sqrt(len(pixels) / 3)
        down, right = width * np.array(np.gradient(picture))[:, inside]
        turn = (down * (columns - columns.mean()) - right * (rows - rows.mean())) / width
        # Motion is fitted together with a gain, and taken out of each band, so that it does not pass for one.
        causes = np.array([pixels, down, right, turn])
        damping = np.diag([0, 1, 1, 1]) * 1e-3 * (pixels @ pixels)
        motion = np.linalg.solve(causes @ causes.T + damping, causes)[1:]
        motion -= np.outer(motion @ pixels, pixels) / (pixels @ pixels)
        parts = np.array([np.ones(len(pixels)), *_bands(rows), *_bands(columns)])
        parts -= parts @ causes[1:].T @ motion
        parts /= (parts @ pixels)[:, None]

        weights = np.zeros((COLUMN_BANDS.stop, *picture.shape))
        weights[FINGER, inside], weights[MOTION, inside] = parts[0], motion
        weights[ROW_BANDS.start :, inside] = parts[1:]
        weights[GROUND, ground] = 1
        self._weights = weights.reshape(len(weights), -1)
        self.ground_level = float(picture[ground].mean()) if ground.any() else 0.0

    def readings(self, frames: Floats, exposures: Floats) -> Floats:
        """One row for each of the frames, which are of the picture's shape and in any unit."""
        sums = frames.reshape(len(frames), -1) @ self._weights.T
        sums[:, EXPOSURE] = exposures
        readings = np.log(np.maximum(sums, 1e-6))
        readings[:, MOTION] = sums[:, MOTION] / np.maximum(sums[:, FINGER, None], 1e-6)
        return readings


class PulseReader:
    """Follows the small copies of one placement's frames."""

    def __init__(self, sample: Sample, since: float = -math.inf, is_compressed: bool = False) -> None:
        """`is_compressed` is for video that stores only what changes between frames, which bends a pulse."""
        self._since = since
        self._is_compressed = is_compressed
        picture = small_copy(sample.image) / white_level(sample.image)
        inside, ground = (mask & (picture < _CLIPPED) for mask in finger_and_ground(sample, picture.shape))
        self._shape = picture.shape
        self._meter = LightMeter(picture, inside, ground) if inside.sum() >= 4 * BANDS else None
        self._times: deque[float] = deque()
        self._readings: deque[Floats] = deque()

    def follow(self, frames: Iterable[SmallFrame]) -> None:
        """Adds the frames that it has not seen."""
        last = self._times[-1] if self._times else -math.inf
        new = [
            each for each in frames if last < each.time >= self._since and each.pixels.shape == self._shape
        ]
        if not (new and self._meter):
            return
        exposures = np.array([frame.exposure or 1.0 for frame in new])
        self._readings.extend(self._meter.readings(np.array([frame.pixels for frame in new]), exposures))
        self._times.extend(frame.time for frame in new)
        while self._times[-1] - self._times[0] > LONGEST:
            self._times.popleft()
            self._readings.popleft()

    def trace(self) -> Trace:
        ground_level = self._meter.ground_level if self._meter else 0.0
        times = np.array(self._times) - self._times[0]
        return Trace(times, np.array(self._readings), ground_level, self._is_compressed)

    def read(self) -> Pulse:
        """What the frames so far show of a pulse."""
        seconds = self._times[-1] - self._times[0] if self._times else 0.0
        if self._meter is None or len(self._times) < _FEWEST_FRAMES or seconds < _FIRST_WAVE:
            return Pulse(np.zeros(0), -math.inf)
        inputs, blood = planes(self.trace())
        alive, unsteady, noisy = judge(inputs)[:, -1].tolist()
        # Time alone takes it half the way, so that it is seen to rise before any evidence can.
        progress = (min(1, seconds / SHORTEST) + (1 + math.tanh(alive / 4)) / 2) / 2
        return Pulse(-_wave(blood), alive, self._obstacle(unsteady, noisy), progress)

    def _obstacle(self, unsteady: float, noisy: float) -> Obstacle | None:
        if self._is_compressed:
            return Obstacle.COMPRESSION
        if unsteady > _BLAMED:
            return Obstacle.UNSTEADY_LIGHT
        return Obstacle.NOISE if noisy > _BLAMED else None


def judge(inputs: Floats) -> Floats:
    """3 × strides: the lowest of the last `HELD` logits of a pulse, and those of unsteady light and noise."""
    logits = _network().run(inputs)[0]
    logits[0, : round(SHORTEST * RATE) // STRIDE - 1] = -np.inf
    padded = np.pad(logits[0], (HELD - 1, 0), constant_values=-np.inf)
    logits[0] = np.lib.stride_tricks.sliding_window_view(padded, HELD).min(axis=1)
    logits[0] -= np.interp(np.arange(1, logits.shape[1] + 1) * STRIDE / RATE, *_DOUBT_AT_FIRST)
    return logits


def planes(trace: Trace) -> tuple[Floats, Floats]:
    """The network's input, and the finger's steps without what bands of light and motion explain.

    No point depends on what came after its own stride, so one pass judges every length of the trace.
    """
    count = int(trace.times[-1] * RATE + 1e-6) // STRIDE * STRIDE
    smoothing, usual = _filter("smooth", count), _filter("usual", count)
    steps = _filter("notch", count) @ _resampled_steps(trace.times, trace.readings, count).astype(np.float32)
    finger, ground = steps[:, FINGER], steps[:, GROUND]
    bands = steps[:, ROW_BANDS.start :] - finger[:, None]
    motion = _MOTION_UNIT * steps[:, MOTION]
    even = _unexplained(finger, np.column_stack([bands, motion]), _GENTLE)
    alone = _unexplained(finger, np.column_stack([bands, motion, ground]), _THOROUGH)

    courses = np.column_stack([finger, even, alone, finger - ground, ground])
    smooth = smoothing @ courses
    # A mean of logarithms, since one jump of the exposure would otherwise drown the beats for seconds.
    units = np.exp(usual @ np.log(np.abs(smooth) + _LEAST_STEP))
    limited = smooth.clip(-5 * units, 5 * units)
    waves = _filter("wave", count) @ limited
    waves /= usual @ np.abs(waves) + _LEAST_STEP
    smooth /= units
    unit = units[:, :1]
    spreads = np.column_stack([np.abs(smoothing @ each).mean(axis=1) for each in (bands, motion)])
    # Blood and light change all bands alike, so what differs between them from frame to frame is noise.
    grain = usual @ np.abs(np.diff(bands, axis=0, prepend=0)).mean(axis=1, keepdims=True)
    gaps = np.interp(np.arange(1, count + 1) / RATE, trace.times[1:], np.diff(trace.times))
    columns = [
        np.arcsinh(courses[:, :4] / units[:, :4]) / 1.5,
        np.arcsinh(smooth),
        np.arcsinh(waves),
        *_rhythm(waves[:, 1], smooth[:, 1].clip(-5, 5)),
        *_rhythm(waves[:, 2], smooth[:, 2].clip(-5, 5)),
        np.log(units[:, 1:] / unit) / 2,
        np.arcsinh(3 * spreads / unit) / 2,
        np.log((grain + _LEAST_STEP) / unit) / 2,
        np.log(unit / (30 * _LEAST_STEP)) / 3,
        np.tanh(50 * steps[:, EXPOSURE]),
        np.minimum(10 * gaps, 3),
        np.full(count, math.sqrt(trace.ground_level)),
        np.full(count, trace.ground_level > 0),
        np.full(count, trace.is_compressed),
        np.exp(-np.arange(count) / RATE),
    ]
    inputs = np.column_stack(columns).T[:, None].astype(np.float32)
    return inputs, (smooth[:, 1].clip(-10, 10) * units[:, 1])


def _wave(steps: Floats) -> Floats:
    """For drawing: their course, less what is as slow as a breath."""
    course = np.cumsum(steps - steps.mean())[None]
    return (course - cv2.GaussianBlur(course, (0, 0), RATE / 3, sigmaY=0.01))[0]


def _resampled_steps(times: Floats, readings: Floats, count: int) -> Floats:
    """The change between points that are each the mean over their own stretch, so that every frame counts."""
    fine = (np.arange(2 * count + 2) - 1) / (2 * RATE)
    place = np.interp(fine, times, np.arange(len(times)))
    before = np.minimum(place.astype(int), len(times) - 2)
    points = readings[before] + (place - before)[:, None] * (readings[before + 1] - readings[before])
    is_quick = len(times) > 1.4 * RATE * times[-1]
    return np.diff((points[::2] + points[1::2]) / 2 if is_quick else points[1::2], axis=0)


def _unexplained(steps: Floats, witnesses: Floats, damping: float) -> Floats:
    """The steps less their ridge regression on the witnesses' steps, fitted on all that has come so far."""
    count, kinds = witnesses.shape
    smooth = (_filter("smooth", count) @ np.column_stack([witnesses, steps])).reshape(-1, STRIDE, kinds + 1)
    strides = len(smooth)
    products = (np.tri(strides) @ (smooth.mT @ smooth).reshape(strides, -1)).reshape(strides, kinds + 1, -1)
    ridge = (damping * products[:, -1:, -1:] + _LEAST_STEP**2) * np.eye(kinds)
    slopes = np.linalg.solve(products[:, :-1, :-1] + ridge, products[:, :-1, -1:])
    return steps - (witnesses.reshape(-1, STRIDE, kinds) @ slopes.astype(np.float32)).ravel()


def _rhythm(wave: Floats, steps: Floats) -> tuple[Floats, Floats]:
    """How well the wave repeats at its best period, and the steps averaged over the last few such periods.

    The average shows a beat's shape through noise that hides any single one.
    """
    points = np.arange(len(wave))
    earlier = points[:, None] - _PERIODS
    likeness = _filter("lasting", len(wave)) @ (wave[:, None] * wave[earlier.clip(0)] * (earlier >= 0))
    beats = points[:, None] - _PERIODS[likeness.argmax(axis=1), None] * np.arange(_FOLDED_BEATS)
    return likeness.max(axis=1), np.mean(steps[beats.clip(0)], axis=1, where=beats >= 0)


def _filter(name: str, count: int) -> Floats:
    return _filters()[name][:count, :count]


@cache
def _filters() -> dict[str, Floats]:
    """Matrices that filter a course of steps, each point from those before it."""
    points = np.arange(round(LONGEST * RATE) + STRIDE)
    age = np.subtract.outer(points, points)

    def fading(seconds: float) -> Floats:
        return np.exp(-np.abs(age) / (seconds * RATE)) * (age >= 0)

    def mean(weights: Floats) -> Floats:
        return weights / weights.sum(axis=1, keepdims=True)

    brief = fading(0.4)
    filters = {
        # It has no response at 10 and 15 Hz, where mains light most often beats against the frame rate.
        "smooth": np.interp(age, range(-1, 5), (0, 1, 2, 2, 1, 0)) / 6,
        # It takes out a steady 10 Hz, which is what 50 Hz mains light becomes at 30 frames a second.
        "notch": np.eye(len(points))
        - 2 * np.cos(2 * np.pi * age / 3) * brief / (brief.sum(1, keepdims=True) + 1),
        "usual": mean(fading(1.0)),
        "lasting": mean(fading(4.0)),
        "wave": brief @ (np.eye(len(points)) - mean(fading(0.6))),
    }
    return {name: matrix.astype(np.float32) for name, matrix in filters.items()}


def _bands(places: Integers) -> Mask:
    """Masks that part the pixels into equal shares, in the order of their places."""
    ranks = np.argsort(np.argsort(places, kind="stable"))
    return ranks * BANDS // len(places) == np.arange(BANDS)[:, None]


@cache
def _network() -> Network:
    return Network(asset(f"models/{MODEL}"), INPUT, OUTPUTS)
