"""The emulated camera's inside: a lamp, a rolling shutter, its controls and its own automatics."""

from collections import deque
from dataclasses import dataclass

import cv2
import numpy as np

CAMERA_TERMINAL, PROCESSING_UNIT = 1, 2
MANUAL, APERTURE_PRIORITY = 1, 8
_READOUT = 0.75
"""The share of a frame's time in which the shutter rolls from the first row to the last."""
_CONTROL_DELAY = 2
"""Frames, until a control shows."""
_METERING_FRAMES, _METERED_GREY = 14, 80
_MOSAIC = np.float32([[0.8, 1.0], [1.0, 0.9]])


@dataclass
class UvcControl:
    unit: int
    selector: int
    bit: int
    """In its unit's list of controls."""
    size: int
    minimum: int
    maximum: int
    step: int
    default: int
    steered_by: str = ""
    """The switch that makes it refuse a value."""


CONTROLS = {
    "exposure_mode": UvcControl(
        CAMERA_TERMINAL, 0x02, 1, 1, 1, 8, MANUAL | APERTURE_PRIORITY, APERTURE_PRIORITY
    ),
    "varies_rate": UvcControl(CAMERA_TERMINAL, 0x03, 2, 1, 0, 1, 1, 1),
    "exposure": UvcControl(CAMERA_TERMINAL, 0x04, 3, 4, 1, 5000, 1, 100, "exposure_mode"),
    "focus": UvcControl(CAMERA_TERMINAL, 0x06, 5, 2, 0, 250, 5, 0, "autofocus"),
    "autofocus": UvcControl(CAMERA_TERMINAL, 0x08, 17, 1, 0, 1, 1, 1),
    "backlight": UvcControl(PROCESSING_UNIT, 0x01, 8, 2, 0, 2, 1, 1),
    "gain": UvcControl(PROCESSING_UNIT, 0x04, 9, 2, 0, 100, 1, 0),
    "white_balance": UvcControl(PROCESSING_UNIT, 0x0B, 12, 1, 0, 1, 1, 1),
}
"""A webcam's usual set. An exposure is in units of 100 µs, and a gain of 100 is 12 dB."""


@dataclass(frozen=True)
class Flicker:
    hertz: float
    """Twice the frequency of the mains."""
    depth: float
    """How far the light swings above and below its mean, as a share."""

    def collected(self, starts, seconds):
        """The mean light in exposures of that length which begin at these times."""
        light = np.ones(len(starts))
        for harmonic, share in ((1, 1.0), (2, 0.2)):  # As in a rectified sine.
            hertz = harmonic * self.hertz
            swing = share * self.depth * np.sinc(hertz * seconds)
            light += swing * np.cos(2 * np.pi * hertz * (starts + seconds / 2))
        return light


class ImageSensor:
    def __init__(self, flicker=None):
        self.values = {name: control.default for name, control in CONTROLS.items()}
        self.flicker = flicker
        self._on_their_way = deque(maxlen=1 + _CONTROL_DELAY)
        self._noise = 1.5 * np.random.default_rng(0).standard_normal(100_000, np.float32)
        self._random = np.random.default_rng(1)
        self._count = 0
        self.show(np.float32([[40, 200]]))

    def is_automatic(self, switch):
        return self.values[switch] != (MANUAL if switch == "exposure_mode" else 0)

    def show(self, picture, pulse=None, inside=1.0):
        """`picture` is in grey levels at 10 ms and no gain. `pulse`, 30 a second, acts `inside`."""
        self._picture, self._pulse, self._inside = picture, pulse, inside
        self._shown_at = None

    def frame_seconds(self, nominal):
        """A long exposure slows the frames if the camera may vary their rate. Otherwise it is cut short."""
        return max(nominal, self.values["exposure"] / 10_000) if self.values["varies_rate"] else nominal

    def expose(self, size, time, nominal_seconds):
        """One frame's grey levels, as floats."""
        self._on_their_way.append((self.values["exposure"], self.values["gain"]))
        exposure, gain = self._on_their_way[0]
        seconds = min(exposure / 10_000, self.frame_seconds(nominal_seconds))
        rows = np.full(size[1], 100 * seconds * 4 ** (gain / 100))
        if self.flicker:
            starts = time + _READOUT * nominal_seconds * np.arange(size[1]) / size[1]
            rows *= self.flicker.collected(starts, seconds)
        light = self._scene(size, time) * rows.astype(np.float32)[:, None]
        self._count += 1
        if self.is_automatic("exposure_mode") and self._count % _METERING_FRAMES == 0:
            self._meter(float(light[::8, ::8].mean()))
        start = self._random.integers(len(self._noise) - light.size)
        return light + self._noise[start : start + light.size].reshape(light.shape)

    def _scene(self, size, time):
        if self._picture.shape != size[::-1]:
            self._picture = cv2.resize(self._picture, size)
        if self._pulse is None:
            return self._picture
        self._shown_at = self._shown_at or time
        beat = np.interp((time - self._shown_at) * 30, np.arange(len(self._pulse)), self._pulse)
        return self._picture * (1 + np.float32(beat) * self._inside)

    def _meter(self, mean):
        """Steers the gain, and the exposure once that is at an end. It always steps, so it hunts."""
        steps = float(np.clip(np.log(_METERED_GREY / (mean + 1)) / np.log(4) * 100, -25, 25))
        gain = self.values["gain"] + int(np.copysign(max(2, abs(steps)), steps))
        self.values["gain"] = min(max(gain, 0), 100)
        left_over = 4 ** ((gain - self.values["gain"]) / 100)
        self.values["exposure"] = min(max(round(self.values["exposure"] * left_over), 1), 330)


def encode(light, name):
    """A frame's bytes, in the format with that start of its GUID."""
    if name in ("BA81", "GBRG", "GRBG", "RGGB", "BG16"):
        light = light * np.tile(_MOSAIC, (light.shape[0] // 2, light.shape[1] // 2))
    if name in ("Y10 ", "Y12 ", "Y16 ", "BG16"):
        return (light.clip(0, 255.99) * 2 ** (int(name.strip()[-2:]) - 8)).astype("<u2").tobytes()
    if name in ("YUY2", "UYVY", "NV12"):
        light = 16 + light * np.float32(219 / 255)
    grey = cv2.convertScaleAbs(cv2.max(light, 0))
    if name == "MJPG":
        return cv2.imencode(".jpg", cv2.merge([grey] * 3))[1].tobytes()
    if name in ("YUY2", "UYVY"):
        planes = [grey, np.full_like(grey, 128)]
        return cv2.merge(planes if name == "YUY2" else planes[::-1]).tobytes()
    return grey.tobytes() + (b"\x80" * (grey.size // 2) if name == "NV12" else b"")
