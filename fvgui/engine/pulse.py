"""A run of frames → whether the finger in them is alive. docs/method.md has the formulas."""

import math
from collections import deque
from collections.abc import Iterable
from functools import cache

import cv2
import numpy as np

from fvgui.assets import asset
from fvgui.domain.image import Array, Image, white_level
from fvgui.domain.sample import Pulse, Sample
from fvgui.engine.networks import Network

MODEL, INPUT, OUTPUTS = "pulse.onnx", (4, 1, 60), {"alive": 1}
RATE = 30
"""Traces are resampled to so many points a second."""
SHORTEST, LONGEST = 2.0, 8.0
"""Seconds of trace. In less, two chance dips pass for beats."""
SURE = 2.5
"""The network's logit for a pulse. `benchmarks/pulse.py --thresholds` sets it from real recordings."""

_SMALL_LENGTH = 112
_LOWEST_FLICKER = 3.5
"""In hertz. Mains light beats against the frame rate above this, and no heart does."""
_GAIN_PER_SHIFT = 0.01
"""How much brighter a print may well get for each small pixel that it moves through uneven light."""
_EXPOSURE_STEP = 0.2
"""A larger jump in log brightness would drown every beat near it, so the trace starts again."""
_PULSE_SIZE = 0.002
_EDGE_DOUBT = 0.04
"""In finger widths: how far the finger may reach beyond its outline."""
_LAMP_SLOPE = 0.6
"""A lamp moves the ground by at least this share of what it moves the finger, despite a black level."""


def small_copy(image: Image) -> Array:
    """Averaged as floats, which keeps changes of brightness far below one grey level."""
    step = _step(image)
    rows, columns = (max(1, side // step) for side in image.shape)
    whole = image[: rows * step, : columns * step].astype(np.float32)
    return cv2.resize(whole, (columns, rows), interpolation=cv2.INTER_AREA)


class PulseReader:
    """Follows the small copies of one placement's frames."""

    def __init__(self, sample: Sample) -> None:
        small, outline, white = small_copy(sample.image), sample.outline, white_level(sample.image)
        edges = (np.array([outline.first_edge, outline.second_edge]) + 0.5) / _step(sample.image)
        width = outline.width / _step(sample.image)
        is_clipped = small > 0.97 * white
        depth = cv2.distanceTransform(_between(edges, small.shape), cv2.DIST_L2, 3)
        self._inside = np.nonzero((depth > 0.12 * width) & ~is_clipped)
        self._ground = _ground(edges, width, ~is_clipped)
        self._black = 0.01 * float(np.percentile(small, 99)) + 1e-3
        self._across = [(places - places.mean()) / width for places in self._inside if len(places)]
        self._last: tuple[float, Array] | None = None
        self._times: deque[float] = deque()
        self._levels: deque[Array] = deque()

    def follow(self, frames: Iterable[tuple[float, Array]]) -> None:
        """It skips those that it has seen."""
        for time, small in frames:
            if self._last and time <= self._last[0]:
                continue
            log = np.log(cv2.blur(small, (3, 3)) + self._black)
            level = self._levels[-1] + self._change(self._last[1], log) if self._last else np.zeros(5)
            level[-1] = math.log(float(small[self._ground].sum(dtype=np.float64)) + 1e-3)
            self._last = time, log
            if self._levels and abs(level[0] - self._levels[-1][0]) > _EXPOSURE_STEP:
                self._times.clear()
                self._levels.clear()
            self._times.append(time)
            self._levels.append(level)
            while time - self._times[0] > LONGEST:
                self._times.popleft()
                self._levels.popleft()

    def read(self) -> Pulse:
        times = np.array(self._times) - self._times[0]
        if len(times) < 6 or times[-1] < 0.3:
            return Pulse(np.zeros(0), -math.inf)
        levels = _without_flicker(times, np.array(self._levels))
        finger, *motion, ground = (resampled(times, each) for each in levels.T)
        finger = _without_motion(finger, np.array(motion))
        logit = -math.inf
        if times[-1] >= SHORTEST:
            logit = _network().run(planes(finger, times))[0].item() - _lamp_evidence(finger, ground)
        return Pulse(-_in_band(finger), logit)

    def _change(self, before: Array, after: Array) -> Array:
        """In log brightness. A shift and a turn are fitted with it, so that they do not pass for it."""
        if len(self._inside[0]) < 20 or before.shape != after.shape:
            return np.zeros(5)
        down, right = (each[self._inside] for each in np.gradient((before + after) / 2))
        rows, columns = self._across
        causes = np.array([np.ones_like(down), down, right, down * columns - right * rows])
        products = causes @ causes.T + 1e-6 * np.eye(4)
        return np.append(np.linalg.solve(products, causes @ (after - before)[self._inside]), 0)


def _between(edges: Array, shape: tuple[int, ...]) -> Array:
    corners = np.vstack([edges[0], edges[1, ::-1]]).astype(np.int32)
    return cv2.fillPoly(np.zeros(shape, np.uint8), [corners], (1,))


def _ground(edges: Array, width: float, is_usable: Array) -> Array:
    """The half of what lies beside the finger that is farthest from it, and so from its glow."""
    # The outline may end before the finger does, so it is drawn on past both ends of the frame.
    along = (edges[:, -1] - edges[:, 0]).mean(axis=0)
    along *= sum(is_usable.shape) / max(np.hypot(*along), 1)
    endless = np.concatenate([edges[:, :1] - along, edges, edges[:, -1:] + along], axis=1)
    distance = cv2.distanceTransform(1 - _between(endless, is_usable.shape), cv2.DIST_L2, 3)
    is_beside = is_usable & (distance > _EDGE_DOUBT * width)
    return is_beside & (distance >= np.median(distance[is_beside])) if is_beside.any() else is_beside


def resampled(times: Array, values: Array) -> Array:
    """Each point is the mean over its own stretch of time, so that a quick camera's extra frames count."""
    fine = np.interp((np.arange(4 * int(times[-1] * RATE)) + 0.5) / (4 * RATE), times, values)
    return fine.reshape(-1, 4).mean(axis=1)


def planes(trace: Array, times: Array) -> Array:
    """The network's input: the steps as they are and by their usual size, the wave, and the frames' gaps."""
    steps, wave = np.diff(trace, prepend=trace[0]), _in_band(trace)
    gaps = np.interp(np.arange(len(trace)) / RATE, times[1:], np.diff(times))
    rows = (
        np.arcsinh(steps / 3e-4) / 2,
        np.arcsinh(steps / (np.abs(steps).mean() + 1e-7)),
        np.arcsinh(wave / (np.abs(wave).mean() + 1e-7)),
        np.minimum(10 * gaps, 3),
    )
    return np.array(rows, np.float32)[:, None]


def _step(image: Image) -> int:
    return math.ceil(max(image.shape) / _SMALL_LENGTH)


@cache
def _network() -> Network:
    return Network(asset(f"models/{MODEL}"), INPUT, OUTPUTS)


def _in_band(trace: Array) -> Array:
    """What lies between a camera's noise and a breath."""
    level = (trace - np.linspace(trace[0], trace[-1], len(trace)))[None]
    fine, broad = (cv2.GaussianBlur(level, (0, 0), sigma, sigmaY=0.01) for sigma in (1.0, 10.0))
    return (fine - broad)[0]


def _without_flicker(times: Array, levels: Array) -> Array:
    """Takes out a pure tone that makes most of the change from frame to frame, and then another."""
    highest = 0.5 / np.median(np.diff(times))
    rates = np.arange(_LOWEST_FLICKER, highest + 0.1, 0.15 / max(times[-1], 1))
    tones = np.exp(2j * np.pi * np.outer(rates, times).astype(np.float32))
    for _ in range(2 if len(rates) else 0):
        steps = np.diff(levels, axis=0)
        steps -= steps.mean(axis=0)
        changes = np.diff(tones)
        tone = tones[np.argmax(np.abs(changes @ steps[:, 0]) / np.linalg.norm(changes, axis=1))]
        # With time as a factor, the fit can also mend the tone's rate.
        waves = np.array([tone.real, tone.imag, times * tone.real, times * tone.imag]).T
        sizes = np.linalg.lstsq(np.diff(waves, axis=0), steps, rcond=1e-3)[0]
        if np.var(steps[:, 0] - np.diff(waves @ sizes[:, 0])) > np.var(steps[:, 0]) / 2:
            break
        levels = levels - waves @ sizes
    return levels


def _without_motion(finger: Array, motion: Array) -> Array:
    """Takes out what goes with the motion. A throb too small to change the light explains nothing."""
    moves = np.array([_in_band(each) for each in motion])
    damping = (_PULSE_SIZE / _GAIN_PER_SHIFT) ** 2 * np.eye(len(moves))
    return finger - np.linalg.solve(moves @ moves.T + damping, moves @ _in_band(finger)) @ motion


def _lamp_evidence(finger: Array, ground: Array) -> float:
    """The log odds that the ground follows the finger, as under a dimmed lamp, or 0 if they are against."""
    ours, theirs = _in_band(finger), _in_band(ground)
    power = ours @ ours + 1e-18
    slope = ours @ theirs / power
    # Neighbouring points share their noise, so only about one in five counts.
    variance = 5 * np.var(theirs - slope * ours) / power + 1e-6
    return max(0.0, float(_LAMP_SLOPE * (2 * slope - _LAMP_SLOPE) / (2 * variance)))
