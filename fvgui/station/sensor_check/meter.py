"""How clearly the veins show and how sharp they are, live, for someone who aims a lamp or turns a lens."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from fvgui.domain.image import Array
from fvgui.domain.sample import STRIP_SHAPE, Sample
from fvgui.engine.pipeline import Engine
from fvgui.station.events import Finding, LiveView
from fvgui.station.feed import Feed, TimedFrame

LEAST_CONTRAST, LEAST_THINNESS, LEAST_SHARPNESS = 0.002, 0.18, 0.33
"""Real fingers lie above these, and blurred ones below. `benchmarks/sensor_check.py` counts exceptions."""
_AVERAGED_FRAMES = 8
_READING_SECONDS = 0.2
_MIDDLE_ROWS = slice(STRIP_SHAPE[0] // 4, -STRIP_SHAPE[0] // 4)
"""Further out, the finger's blurred edge would pass for a vein."""
_BORDER = np.ones((17, 9), np.uint8)
_LENGTHWISE = 41
"""In strip pixels. Shading that runs straight for so long is the finger's shape, since a vein wanders."""


@dataclass(frozen=True)
class Clarity:
    contrast: float
    """How much darker than their surroundings the clearest veins are, at a vein's scale, as a share."""
    thinness: float
    """The detail at a thin vein's scale, as a share of that at thrice it. Shadows have little."""
    sharpness: float
    """The finest detail, as a share of that at a vein's scale. A soft lens lowers it first."""

    @property
    def has_contrast(self) -> bool:
        return self.contrast >= LEAST_CONTRAST

    @property
    def is_sharp(self) -> bool:
        return self.sharpness >= LEAST_SHARPNESS


def clarity_of(sample: Sample) -> Clarity | None:
    """None if too little of the finger is in view. Noise counts as detail, so average it away first."""
    measured = np.zeros(STRIP_SHAPE, bool)
    inner = cv2.erode(sample.strip.inside.astype(np.uint8), _BORDER, borderValue=0)
    measured[_MIDDLE_ROWS] = inner[_MIDDLE_ROWS]
    if not measured.any():
        return None
    log_brightness = np.log(sample.strip.brightness + np.float32(0.03))
    bands = [_detail(log_brightness, measured, sigma) for sigma in (0.8, 1.0, 1.5, 3.0)]
    contrast = np.percentile(-bands[2] * sample.features.veins[measured] / 255, 95)
    finest, thin, veins, broad = (float(band.std()) + 1e-9 for band in bands)
    return Clarity(max(0.0, float(contrast)), thin / broad, finest / veins)


def _detail(strip: Array, measured: Array, sigma: float) -> Array:
    """A band-pass of a 64 × 128 strip, stretched along the finger. It gives the `measured` pixels."""

    def blurred(plane: Array, across: float, along: float) -> Array:
        return cv2.GaussianBlur(plane, (0, 0), along, sigmaY=across, borderType=cv2.BORDER_REFLECT)

    band = blurred(strip, sigma, 1.5 * sigma) - blurred(strip, 2 * sigma, 3 * sigma)
    band -= blurred(band, 2 * sigma, 2 * sigma)
    weights, window = measured.astype(np.float32), (_LENGTHWISE, 1)
    return (band - cv2.blur(band * weights, window) / (cv2.blur(weights, window) + 1e-6))[measured]


class ClarityMeter:
    """A station's tool that never ends. Any thread may read `clarity`."""

    title = "Sensor check"
    prompt = "Place a finger. Move the lamp and turn the lens until both meters are as high as they go"
    findings: list[Finding] | None = None

    def __init__(self, engine: Engine) -> None:
        self.clarity: Clarity | None = None
        """None while no finger shows."""
        self._engine = engine
        self._average: Array = np.zeros(0, np.float32)
        self._averaged = 0
        self._placement: int | None = None
        self._read_at = -math.inf

    def see(self, view: LiveView, frames: Sequence[TimedFrame], feed: Feed) -> None:
        if view.frame is None:
            self.clarity, self._averaged = None, 0
        if not frames:
            return
        if view.placement != self._placement:  # The finger's way in or out must not blur it.
            self._placement, self._averaged, self._read_at = view.placement, 0, frames[-1].time
        for frame in frames[-_AVERAGED_FRAMES:]:
            self._add(frame)
        if frames[-1].time - self._read_at >= _READING_SECONDS:
            self._read_at = frames[-1].time
            to_16_bits = 256 if frames[-1].image.dtype == np.uint8 else 1
            found = self._engine.extract((self._average * to_16_bits).round().astype(np.uint16))
            self.clarity = clarity_of(found) if isinstance(found, Sample) else None

    def _add(self, frame: TimedFrame) -> None:
        if not self._averaged or self._average.shape != frame.image.shape:
            self._average, self._averaged = frame.image.astype(np.float32), 0
        self._averaged = min(self._averaged + 1, _AVERAGED_FRAMES)
        cv2.accumulateWeighted(frame.image, self._average, 1 / self._averaged)
