"""The one simulated camera, through which training, tests, benchmarks and the demo all look.

A *picture* is what a flawless camera would give: grey levels from 0 to 255, as floats that may exceed white.
A *clip* is an array of pictures, frames × rows × columns.
"""

import io
import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from enum import StrEnum
from fractions import Fraction
from functools import lru_cache
from pathlib import Path
from typing import BinaryIO

import cv2
import numpy as np

from fvgui.domain.image import Array, Image
from fvgui.synthetic.fields import Random

WHITE = 255
_MIDDLE_GREY = 100
_LEAST_STORE = 2**21
_TIME_BASE = Fraction(1, 1000)


class Codec(StrEnum):
    """How frames are compressed, by the names of FFmpeg's encoders."""

    LOSSLESS = "ffv1"
    MJPEG = "mjpeg"
    H264 = "libx264"


@dataclass(frozen=True)
class Mains:
    """A lamp that runs on alternating current, seen through a rolling shutter."""

    depth: float = 0.04
    """The share of the light that flickers."""
    hertz: float = 100.0
    """Twice the mains frequency. The frame rate aliases it, often to the rate of a heart."""
    cycles: float = 1.7
    """How often the lamp flickers while the shutter rolls from the first row to the last."""
    sharpness: float = 1.0
    """1 is a rectified sine, as from a cheap LED, and 2 is a sine, as from a filament."""
    skew: float = 1.0
    """Below 1 it brightens more quickly than it fades, as behind a capacitor."""

    def gains(self, times: Array, rows: int) -> Array:
        """The factor on the light, as frames × rows."""
        phases = self.hertz * times[:, None] + self.cycles * np.arange(rows) / rows
        return 1 + self.depth * np.abs(np.sin(np.pi * np.mod(phases, 1) ** self.skew)) ** self.sharpness


@dataclass(frozen=True)
class AutoExposure:
    """A camera's own exposure control, which holds the frame's mean. Errors are in log brightness."""

    start: float = 0.0
    """How much too bright it begins. It settles from there."""
    seconds: float = 0.4
    """How long it takes to mend an error, or to make one step."""
    step: float = 0.0
    """If set, it moves only by steps of this size, once the error is as large."""
    hunting: float = 0.0
    """From 0 to 1: it takes each step this much too early, and at 1 never comes to rest."""
    interval: float = 0.0
    """The seconds that it waits after a step."""


@dataclass(frozen=True)
class Camera:
    """What is wrong with a camera. The default is flawless. Noise is a standard deviation in grey levels."""

    gain: float = 1.0
    gamma: float = 1.0
    """Grey levels grow as the light to the power of 1 / gamma."""
    black: float = 0.0
    """The grey level of no light."""
    noise: float = 0.0
    shot_noise: float = 0.0
    """At middle grey. It grows with the root of the brightness."""
    pixel_noise: float = 0.0
    """Fixed: the spread of the pixels' sensitivities, as a share."""
    column_noise: float = 0.0
    """Fixed: the spread of the columns' black levels."""
    mains: Mains | None = None
    daylight: float = 0.0
    """Stray light over the whole frame, in grey levels. Clouds and passers-by change it by about a third."""
    auto_exposure: AutoExposure | None = None
    tremor: float = 0.0
    """In pixels."""
    rate: float = 30.0
    dropped: float = 0.0
    """The share of frames that never arrive."""
    codec: Codec = Codec.LOSSLESS
    serial: int = 0
    """Cameras with the same number have the same fixed noise."""

    def frame_times(self, random: Random, seconds: float) -> Array:
        """The times of the frames that arrive."""
        times = np.arange(round(seconds * self.rate)) / self.rate
        return times[(random.random(len(times)) >= self.dropped) | (times == 0)]

    def photograph(self, picture: Array, random: Random) -> Image:
        """One frame of a picture."""
        return RunningCamera(self, random).frame(picture, 0.0)

    def film(
        self, scene: Callable[[float], Array], seconds: float, random: Random
    ) -> Iterator[tuple[float, Image]]:
        """Each frame with its time, after the codec. `scene` gives the picture at a time."""
        recording = RunningCamera(self, random)
        times = self.frame_times(random, seconds).tolist()
        frames = ((time, recording.frame(scene(time), time)) for time in times)
        return frames if self.codec is Codec.LOSSLESS else _through_codec(frames, self)

    def save(self, frames: Iterable[tuple[float, Image]], file: Path | BinaryIO) -> None:
        """Writes a Matroska video in this camera's codec, at FFmpeg's default quality for H.264."""
        import av

        with av.open(str(file) if isinstance(file, Path) else file, "w", "matroska") as container:
            stream = container.add_stream(self.codec.value, rate=round(self.rate))
            assert isinstance(stream, av.VideoStream)
            encoder = stream.codec_context
            encoder.pix_fmt = {Codec.MJPEG: "yuvj420p", Codec.H264: "yuv420p"}.get(self.codec, "gray")
            encoder.time_base = _TIME_BASE
            encoder.thread_count = 1
            if self.codec is Codec.MJPEG:
                encoder.qmin = encoder.qmax = 4  # About JPEG's quality of 80.
            for time, image in frames:
                if not encoder.is_open:
                    encoder.height, encoder.width = image.shape
                frame = av.VideoFrame.from_ndarray(image, "gray")
                frame.pts, frame.time_base = round(time / _TIME_BASE), _TIME_BASE
                container.mux(stream.encode(frame))
            container.mux(stream.encode())


def as_jpeg(image: Image, quality: int) -> Image:
    """The image after it was saved as a JPEG file of that quality, from 1 to 100."""
    file = cv2.imencode(".jpg", image, (cv2.IMWRITE_JPEG_QUALITY, quality))[1]
    return np.asarray(cv2.imdecode(file, cv2.IMREAD_GRAYSCALE))


class RunningCamera:
    """A camera while it runs. It remembers its automatic exposure from frame to frame."""

    def __init__(self, camera: Camera, random: Random) -> None:
        self._camera, self._random = camera, random
        self._fixed_noise: tuple[Array, Array] | None = None
        self._tremor = _Waves(random, hertz=(2, 12), count=2) if camera.tremor else None
        self._clouds = _Waves(random, hertz=(0.02, 0.25)) if camera.daylight else None
        self._meter = _Meter(camera.auto_exposure) if camera.auto_exposure else None

    def frame(self, picture: Array, time: float, exposure: float = 1.0) -> Image:
        """The next frame. `exposure` is what a program has set, as a factor on the light."""
        levels = self.expose(picture[None], np.array([time]), np.array([exposure]))[0]
        return np.rint(levels, out=levels).astype(np.uint8)

    def expose(self, clip: Array, times: Array, exposures: Array | None = None) -> Array:
        """The clip's grey levels before they are rounded, as if each pixel were the mean of many."""
        camera = self._camera
        light = np.maximum(self._shaken(clip, times), 0, dtype=np.float32)
        if self._clouds:
            light += _per_frame(camera.daylight * np.exp(0.3 * self._clouds.at(times)[0]))
        # Gamma is a power, so each factor on the light can be applied to the grey levels instead.
        if camera.mains:
            gains = camera.mains.gains(times, light.shape[1]) ** (1 / camera.gamma)
            light *= gains[:, :, None].astype(np.float32)
        gains = camera.gain * (np.ones(len(times)) if exposures is None else exposures) ** (1 / camera.gamma)
        if self._meter:
            gains *= self._meter.gains(gains * light.mean(axis=(1, 2), dtype=np.float64), times)
        light *= _per_frame(gains)
        return self._read_out(light)

    def _shaken(self, clip: Array, times: Array) -> Array:
        if not self._tremor:
            return clip
        moves = np.tile(np.eye(2, 3), (len(times), 1, 1))
        moves[:, :, 2] = self._camera.tremor * self._tremor.at(times).T
        size, border = clip.shape[:0:-1], cv2.BORDER_REPLICATE
        pairs = zip(clip.astype(np.float32, copy=False), moves, strict=True)
        return np.array([cv2.warpAffine(picture, move, size, borderMode=border) for picture, move in pairs])

    def _read_out(self, levels: Array) -> Array:
        camera = self._camera
        if camera.pixel_noise or camera.column_noise:
            sensitivities, offsets = self._fixed_noise_for(levels.shape[1:])
            levels = levels * sensitivities + offsets
        if camera.noise or camera.shot_noise:
            spread: Array | float = camera.noise
            if camera.shot_noise:
                spread = np.sqrt(
                    camera.noise**2 + np.maximum(levels, 0) * (camera.shot_noise**2 / _MIDDLE_GREY)
                )
            levels += spread * _grain(self._random, levels.shape)
        levels += camera.black
        return np.clip(levels, 0, WHITE, out=levels)

    def _fixed_noise_for(self, shape: tuple[int, ...]) -> tuple[Array, Array]:
        if self._fixed_noise is None or self._fixed_noise[0].shape != shape:
            factory = np.random.default_rng([7, self._camera.serial])
            self._fixed_noise = (
                1 + self._camera.pixel_noise * factory.standard_normal(shape, np.float32),
                self._camera.column_noise * factory.standard_normal(shape[1], np.float32),
            )
        return self._fixed_noise


class _Waves:
    """`count` smooth random courses of unit spread, which can be asked for at any time."""

    def __init__(self, random: Random, hertz: tuple[float, float], count: int = 1) -> None:
        self._rates, self._phases = random.uniform(*hertz, (count, 8, 1)), random.random((count, 8, 1))

    def at(self, times: Array) -> Array:
        return np.sin(2 * np.pi * (self._rates * times + self._phases)).sum(axis=1) / 2


class _Meter:
    """Runs an automatic exposure. Each frame's brightness sets the next one's gain."""

    def __init__(self, control: AutoExposure) -> None:
        self._control = control
        self._target: float | None = None
        self._gain = self._goal = control.start
        self._time, self._stepped_at = math.inf, -math.inf
        self._error = 0.0

    def gains(self, means: Array, times: Array) -> Array:
        gains = []
        for brightness, time in zip(np.log(means + 1e-3).tolist(), times.tolist(), strict=True):
            if self._target is None:
                self._target = brightness
            self._advance(time)
            self._error = brightness + self._gain - self._target
            gains.append(self._gain)
        return np.exp(gains)

    def _advance(self, time: float) -> None:
        control, elapsed = self._control, max(0.0, time - self._time)
        self._time = time
        if not control.step:
            self._gain += self._error * math.expm1(-elapsed / control.seconds)
            return
        is_ready = elapsed > 0 and self._gain == self._goal and time - self._stepped_at >= control.interval
        if is_ready and abs(self._error) >= control.step * (1 - control.hunting):
            self._goal -= math.copysign(control.step, self._error)
            self._stepped_at = time
        reach = control.step * elapsed / control.seconds
        self._gain = min(max(self._goal, self._gain - reach), self._gain + reach)


def _grain(random: Random, shape: tuple[int, ...]) -> Array:
    """White noise of unit spread. A stretch of a long store is far quicker than drawing it anew."""
    size = math.prod(shape)
    store = _store_of_noise(max(_LEAST_STORE, 2 ** (2 * size).bit_length()))
    start = random.integers(len(store) - size)
    return store[start : start + size].reshape(shape) * np.float32(random.choice([-1, 1]))


@lru_cache(maxsize=1)
def _store_of_noise(size: int) -> Array:
    return np.random.default_rng(4).standard_normal(size, np.float32)


def _per_frame(values: Array) -> Array:
    return values.astype(np.float32)[:, None, None]


def _through_codec(frames: Iterable[tuple[float, Image]], camera: Camera) -> Iterator[tuple[float, Image]]:
    import av

    file = io.BytesIO()
    camera.save(frames, file)
    file.seek(0)
    with av.open(file, "r") as container:
        for frame in container.decode(video=0):
            yield frame.time or 0.0, frame.to_ndarray(format="gray")
