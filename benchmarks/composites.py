"""Composite videos: a real image, a real brightness trace inside its finger, and the simulated camera."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

import cv2
import numpy as np

from fvgui.capture.images import read_image
from fvgui.capture.source import Capabilities, Recording, SourceKind
from fvgui.engine.pipeline import Engine
from fvgui.synthetic.camera import AutoExposure, Camera, Codec, Mains
from fvgui.synthetic.pulses import beat

CLEAN = Camera(noise=1.5)
DIM = Camera(gain=0.2, noise=4, pixel_noise=0.01, column_noise=0.4)
Course = Callable[[float], float]
_SDUMLA = "sdumla/*/left/index_2.*"


@dataclass(frozen=True)
class Fault:
    """What the camera, the lamp and the hand do to one video. Courses take the time since the rest."""

    camera: Camera = CLEAN
    light: Course = field(default=lambda _time: 1.0)
    shift: Course | None = None


def _camera(**faults) -> Fault:
    return Fault(replace(CLEAN, **faults))


def _heart(random) -> Course:
    rate, phase = random.uniform(1, 1.5), random.random()
    return lambda time: float(beat(rate * time + phase + 0.05 * np.sin(time)))


def _step(random) -> Fault:
    size, moment = random.choice([-1, 1]) * random.uniform(0.02, 0.05), random.uniform(0.3, 1.4)
    return Fault(light=lambda time: 1 + size * (time > moment))


def _sawtooth(random) -> Fault:
    """Light that rises about 1% a second, against an exposure that steps back 0.8% over three frames."""
    rise = random.uniform(0.008, 0.012)
    return Fault(_camera(auto_exposure=AutoExposure(0.004, 0.1, 0.008)).camera, lambda time: 1 + rise * time)


def _hunting(random) -> Fault:
    step, seconds = random.uniform(0.01, 0.03), random.choice([0.01, 0.1, 0.4])
    return _camera(auto_exposure=AutoExposure(step / 2, seconds, step, 1.0, random.uniform(0.4, 1)))


def _lamp_as_a_heart(random) -> Fault:
    heart = _heart(random)
    return Fault(light=lambda time: 1 + 0.01 * heart(time))


def _lamp_in_a_sine(random) -> Fault:
    speed = random.uniform(6, 9)
    return Fault(light=lambda time: 1 + 0.01 * np.sin(speed * time))


def _waggled(random) -> Fault:
    heart = _heart(random)
    return Fault(shift=lambda time: 1.5 * heart(time))


FAULTS: dict[str, Callable[[np.random.Generator], Fault]] = {
    "clean": lambda _: Fault(),
    "10 a second": lambda _: _camera(rate=10),
    "60 a second": lambda _: _camera(rate=60),
    "dropped frames": lambda _: _camera(dropped=0.2),
    "gamma and shot noise": lambda _: _camera(gamma=2.2, shot_noise=3),
    "dim, fixed noise": lambda _: Fault(DIM),
    "tremor": lambda _: _camera(tremor=0.4),
    "mains, quick": lambda random: _camera(
        mains=Mains(0.04, random.uniform(99.9, 100.1), random.uniform(0, 2))
    ),
    "mains, like a heart": lambda random: _camera(mains=Mains(0.04, 120 + random.uniform(0.9, 1.5))),
    "one step": _step,
    "exposure settles": lambda random: _camera(auto_exposure=AutoExposure(0.1, random.uniform(0.3, 1.2))),
    "exposure hunts": _hunting,
    "exposure saws": _sawtooth,
    "MJPEG": lambda _: _camera(codec=Codec.MJPEG),
    "H.264": lambda _: _camera(codec=Codec.H264),
}
HELD_OUT = {"daylight": lambda random: _camera(daylight=random.uniform(3, 15))}
"""In no training, and first measured with the finished network."""
TRICKS = {"lamp in a sine": _lamp_in_a_sine, "waggled": _waggled, "lamp as a heart": _lamp_as_a_heart}
"""What a forger does to a print."""


def _pulse(random, size=0.02, beats=70.0, unevenness=0.03) -> np.ndarray:
    starts = np.cumsum(np.exp(unevenness * random.standard_normal(60))) * 60 / beats
    phase = np.interp(np.arange(270) / 30 + starts[0] + random.random(), starts, np.arange(60))
    return size * beat(phase, fall=min(0.33, 0.15 * beats / 60))


def _hunts(step: float) -> Fault:
    return _camera(auto_exposure=AutoExposure(step / 2, 0.1, step, 1.0, 0.7))


def _saws(step: float, random) -> Fault:
    rise = step * random.uniform(0.9, 1.5)
    return Fault(_camera(auto_exposure=AutoExposure(0, 0.13, step)).camera, lambda time: np.exp(rise * time))


SWEEPS = {
    "size": ((0.0001, 0.0003, 0.001, 0.002, 0.15, 0.3, 0.5), lambda v, r: (_pulse(r, size=v), Fault())),
    "beats a minute": ((20, 30, 40, 140, 180, 240, 300), lambda v, r: (_pulse(r, beats=v), Fault())),
    "unevenness": ((0, 0.15, 0.3, 0.6), lambda v, r: (_pulse(r, unevenness=v), Fault())),
    "frames a second": ((4, 5, 7.5, 120), lambda v, r: (_pulse(r), _camera(rate=v))),
    "noise": ((10, 20, 40), lambda v, r: (_pulse(r), _camera(noise=v))),
    "tremor": ((1, 2, 4), lambda v, r: (_pulse(r), _camera(tremor=v))),
    "flicker": ((0.1, 0.3, 0.6), lambda v, r: (_pulse(r), _camera(mains=Mains(v, 120 + r.uniform(0.8, 2))))),
    "hunting": ((0.05, 0.1, 0.2), lambda v, r: (_pulse(r), _hunts(v))),
    "a still under flicker": (
        (0.1, 0.3, 0.6),
        lambda v, r: (None, _camera(mains=Mains(v, 120 + r.uniform(-2, 2)))),
    ),
    "a still under hunting": ((0.002, 0.1, 0.2), lambda v, r: (None, _hunts(v))),
    "a still under sawing": ((0.001, 0.002, 0.03, 0.1), lambda v, r: (None, _saws(v, r))),
    "a still, frames a second": (
        (4, 5, 7.5),
        lambda v, r: (None, Fault(replace(_saws(0.01, r).camera, rate=v), _saws(0.01, r).light)),
    ),
}
"""The values of one number, and what gives a procedural trace and a fault for each."""


@dataclass(frozen=True, eq=False)
class Subject:
    picture: np.ndarray
    mask: np.ndarray | float
    """Where the finger is."""
    enrolled: Path
    """Another image of the same finger."""


@cache
def subjects(data: Path, has_ground: bool) -> list[Subject]:
    """In turn SDUMLA-HMT's whole frames and VERA's at half their size, or else FV-USM's cut regions."""
    if not has_ground:
        paths = sorted((data / "fvusm" / "1st_session").rglob("*_1/02.jpg"))
        return [Subject(read_image(path).astype("f4"), 1.0, path.with_stem("01")) for path in paths]
    masks = {path.stem: path for path in (data / "vera-masks").rglob("*.*")}
    vera = [
        Subject(_halved(path), _halved(masks[path.stem]) > 127, path.with_stem(path.stem[:-1] + "1"))
        for path in sorted((data / "vera").rglob("*_L_2.*"))
    ]
    engine = Engine()
    sdumla = [outlined(engine, path, path.with_stem("index_1")) for path in sorted(data.glob(_SDUMLA))]
    return [subject for both in zip(sdumla, vera, strict=False) for subject in both]


def outlined(engine: Engine, path: Path, enrolled: Path) -> Subject:
    """A subject whose finger lies where fvgui finds it."""
    image = read_image(path)
    outline = engine.extract(image).outline
    corners = np.vstack([outline.first_edge, outline.second_edge[::-1]]).astype(np.int32)
    return Subject(image.astype("f4"), cv2.fillPoly(np.zeros_like(image), [corners], (1,)) > 0, enrolled)


def _halved(path: Path) -> np.ndarray:
    return cv2.resize(read_image(path), (332, 124), interpolation=cv2.INTER_AREA).astype("f4")


@cache
def traces(data: Path, pattern: str) -> list[np.ndarray]:
    """The recordings under pulse/ that match, as shares of the light, 30 a second."""
    return [np.loadtxt(path) / 100 for path in sorted((data / "pulse").glob(pattern))]


def film(subject: Subject, trace: np.ndarray | None, fault: Fault, seconds: float, random, glow: float = 0):
    """The frames and their times. The subject is at rest from the first, and None is a perfect still.

    `glow` is the share of the ground's light that follows the trace too.
    """
    uneven = np.linspace(0.85, 1.15, subject.picture.shape[1], dtype="f4")
    blood = subject.picture * np.where(subject.mask, 1, glow).astype("f4")
    moments = None if trace is None else np.arange(len(trace)) / 30

    def scene(time: float) -> np.ndarray:
        picture = subject.picture
        if trace is not None:
            picture = picture + blood * np.float32(np.interp(time, moments, trace))
        if fault.shift:
            move = np.float32([[1, 0, fault.shift(time)], [0, 1, fault.shift(time) / 2]])
            picture = cv2.warpAffine(picture, move, picture.shape[::-1], borderMode=cv2.BORDER_REPLICATE)
            picture *= uneven
        return picture * np.float32(fault.light(time))

    return fault.camera.film(scene, seconds, random)


class Film(Recording):
    """Plays frames from memory, as a video would."""

    kind = SourceKind.VIDEO
    id = name = "composite"

    def __init__(self, frames: Iterable[tuple[float, np.ndarray]], camera: Camera = CLEAN) -> None:
        self._frames = iter(frames)
        self.has_interframe_compression = camera.codec is Codec.H264

    def open(self, mode=None) -> Capabilities:
        return Capabilities()

    def read(self) -> np.ndarray | None:
        self.seconds, image = next(self._frames, (self.seconds, None))
        return image

    def close(self) -> None:
        """Nothing is held."""
