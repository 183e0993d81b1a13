"""One strip of a procedural finger, with all that a real sensor and a careless placement add to it."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from fvgui.domain.image import Array
from fvgui.domain.sample import STRIP_SHAPE
from fvgui.engine.describing.strip import without_specks
from fvgui.engine.parameters import DEFAULTS
from fvgui.synthetic.anatomy import Anatomy
from fvgui.synthetic.camera import WHITE, Camera, as_jpeg
from fvgui.synthetic.fields import Random, blur, log_uniform, smooth_noise
from fvgui.synthetic.marks import hot_spots, lamp_bands, random_marks
from fvgui.synthetic.tissue import layers_in_view

_ROWS, _COLUMNS = STRIP_SHAPE
_Y, _X = np.indices(STRIP_SHAPE, np.float32)
_SIDEWAYS = (_Y + 0.5) / _ROWS * 2 - 1
_LENGTHWISE = (_X + 0.5) / _COLUMNS * 2 - 1
_FINE_SIZE = 2 * _COLUMNS, 2 * _ROWS


@dataclass(frozen=True, eq=False)
class Sensor:
    """A sensor's light, dirt and camera. They stay from finger to finger, so must never count as a match."""

    contrast: float
    blur: float
    grain: float
    """Noise that is coarser than the camera's pixels, as a share of the brightest part."""
    unrest: float
    """Up to 1: how much light and pressure change between views. Most real sensors are far steadier."""
    lighting: Array
    """Absorbance that stands for the lamps' uneven light, of a strip's shape."""
    dirt: Array
    """Absorbance of the same shape: dust and scratches are positive, reflections negative."""
    camera: Camera
    zoom: float
    """The camera's pixels for each pixel of the strip."""
    peak: float
    """The grey level of the finger's brightest part."""
    crushed: float = 0.0
    """The share of that brightness below which the tone curve gives black."""
    jpeg_quality: int | None = None
    defocus: float = 0.0
    """The lens's blur in strip pixels. It also blurs the marks, and mixes the ground into the finger."""
    ground: float = 0.0
    """The brightness round the finger, as a share of its own."""


@dataclass(frozen=True, eq=False)
class View:
    """A finger's strip as one placement shows it."""

    brightness: Array
    inside: Array
    veins: Array
    """The true vein map."""


def random_sensor(random: Random, faults: float = 0.0, with_marks: bool = True) -> Sensor:
    """A sensor. With the probability `faults` it has one or two, among which may be marks on its glass."""
    lighting = random.uniform(0.05, 0.25) * smooth_noise(random, STRIP_SHAPE, (3, 5))
    lighting += random.normal(0, 0.25) * _SIDEWAYS**2
    unrest = log_uniform(random, 0.04, 1)
    sensor = Sensor(
        contrast=log_uniform(random, 0.025, 0.25),
        blur=random.uniform(0.35, 1.1) if random.random() < 0.8 else random.uniform(1.1, 2),
        grain=log_uniform(random, 0.0006, 0.005),
        unrest=unrest,
        lighting=unrest * lighting + _dim_ends(random),
        dirt=_dirt(random),
        camera=Camera(noise=log_uniform(random, 0.1, 1), shot_noise=log_uniform(random, 0.1, 1)),
        zoom=random.uniform(1.5, 2.4),
        peak=log_uniform(random, 70, 250),
    )
    if random.random() < faults:
        kinds = [fault for fault in _FAULTS if with_marks or fault not in (_marked, _lamps_showing, _banded)]
        for _ in range(random.choice((1, 1, 1, 2))):
            sensor = kinds[random.integers(len(kinds))](random, sensor)
    return sensor


def _dim_ends(random: Random) -> Array:
    """Absorbance where the lamps' light ends, or the housing shades the finger."""
    shade = np.zeros(STRIP_SHAPE, np.float32)
    for end in (_X, _COLUMNS - 1 - _X):
        if random.random() < 0.35:
            border = random.uniform(-3, 12) + random.normal(0, 3) * _SIDEWAYS**2
            step = 0.5 + 0.5 * np.tanh((border - end) / log_uniform(random, 1, 12))
            shade += log_uniform(random, 0.1, 1.5) * step
    return shade


def _noisy(random: Random, sensor: Sensor) -> Sensor:
    noise = sensor.peak * log_uniform(random, 0.012, 0.1)
    columns = noise * random.uniform(0, 0.15) * (random.random() < 0.3)
    camera = replace(sensor.camera, noise=noise, column_noise=columns, serial=int(random.integers(2**31)))
    return replace(sensor, camera=camera)


def _dark(random: Random, sensor: Sensor) -> Sensor:
    """So few grey levels are left that their steps show."""
    camera = replace(sensor.camera, noise=log_uniform(random, 0.02, 0.6), shot_noise=0)
    return replace(sensor, camera=camera, peak=log_uniform(random, 8, 45))


def out_of_focus(random: Random, sensor: Sensor) -> Sensor:
    """The sensor with so much blur that only broad shapes are left, which many fingers share."""
    ground = log_uniform(random, 0.02, 1.5)
    sensor = replace(sensor, defocus=random.uniform(1.2, 6), ground=ground, contrast=1.5 * sensor.contrast)
    if random.random() < 0.5:
        # A picture that was smoothed or enlarged has lost its noise too.
        return replace(sensor, grain=0, camera=Camera(noise=0.02, shot_noise=0))
    return _noisy(random, sensor) if random.random() < 0.3 else sensor


def _compressed(random: Random, sensor: Sensor) -> Sensor:
    return replace(sensor, jpeg_quality=round(log_uniform(random, 14, 75)), zoom=random.uniform(1.2, 2.8))


def _half_lit(random: Random, sensor: Sensor) -> Sensor:
    """One end or one side lies in shadow, whose border may be sharp."""
    distance = _LENGTHWISE if random.random() < 0.65 else _SIDEWAYS
    distance = distance * random.choice((-1, 1)) - random.uniform(-0.1, 0.7)
    distance = distance + random.uniform(0, 0.08) * smooth_noise(random, STRIP_SHAPE, (2, 2))
    shadow = 0.5 + 0.5 * np.tanh(distance / log_uniform(random, 0.015, 0.7))
    return replace(sensor, lighting=sensor.lighting + (random.uniform(0.8, 3.2) * shadow).astype(np.float32))


def _steep(random: Random, sensor: Sensor) -> Sensor:
    """A webcam's tone curve, on which the veins are very dark and the dim parts black."""
    return replace(sensor, crushed=random.uniform(0.2, 0.65), contrast=sensor.contrast * random.uniform(1, 2))


def _in_daylight(random: Random, sensor: Sensor) -> Sensor:
    """Stray light washes the veins out, and differs from one view to the next."""
    camera = replace(sensor.camera, daylight=sensor.peak * random.uniform(0.1, 0.5))
    return replace(sensor, camera=camera, peak=0.55 * sensor.peak, unrest=max(sensor.unrest, 0.6))


def _marked(random: Random, sensor: Sensor) -> Sensor:
    marks = cv2.resize(random_marks(random, (110, 220)), STRIP_SHAPE[::-1], interpolation=cv2.INTER_AREA)
    return replace(sensor, dirt=sensor.dirt + marks * log_uniform(random, 0.35, 1.2))


def _lamps_showing(random: Random, sensor: Sensor) -> Sensor:
    spots = hot_spots(random, STRIP_SHAPE).astype(np.float32)
    return replace(sensor, dirt=sensor.dirt + spots)


def _banded(random: Random, sensor: Sensor) -> Sensor:
    return replace(
        sensor, dirt=sensor.dirt + log_uniform(random, 0.005, 0.05) * lamp_bands(random, STRIP_SHAPE)
    )


def _fixed_noise(random: Random, sensor: Sensor) -> Sensor:
    speckle = blur(random.standard_normal(STRIP_SHAPE, np.float32), log_uniform(random, 0.3, 1))
    return replace(sensor, dirt=sensor.dirt + speckle * (log_uniform(random, 0.003, 0.03) / speckle.std()))


_FAULTS = [
    *(_dark, _steep, _in_daylight, _lamps_showing, _fixed_noise, _banded, _compressed),
    *(_noisy, _compressed, _half_lit, out_of_focus, _marked, _marked) * 2,
]


def _dirt(random: Random) -> Array:
    dirt = np.zeros(STRIP_SHAPE, np.float32)
    for _ in range(random.integers(0, 3)):
        marks = np.zeros((2 * _ROWS, 2 * _COLUMNS), np.uint8)
        is_scratch = random.random() < 0.35
        for _ in range(random.integers(1, 5 if is_scratch else 14)):
            place = random.integers((2 * _COLUMNS, 2 * _ROWS))
            level = (int(random.integers(90, 256)),)
            if is_scratch:
                end = place + random.normal(0, 70, 2).astype(int)
                cv2.line(marks, place.tolist(), end.tolist(), level, 1, cv2.LINE_AA)
            else:
                cv2.circle(marks, place.tolist(), int(random.integers(1, 5)), level, -1)
        small = cv2.resize(marks, STRIP_SHAPE[::-1], interpolation=cv2.INTER_AREA).astype(np.float32) / 255
        dirt += (
            blur(small, random.uniform(0.4, 0.7 if is_scratch else 1.2))
            * log_uniform(random, 0.06, 0.7)
            * random.choice((-1.0, 1.0)).item()
        )
    return dirt


def photograph(
    random: Random,
    finger: Anatomy,
    around: Array,
    along: Array,
    roll: float,
    strengths: Array,
    sensor: Sensor,
) -> View:
    """A view of a finger. `strengths` weighs the three vein layers and the skin."""
    layers, skin, bones = layers_in_view(finger, around, along, roll)
    vein_map = 0.8 * layers[0] + layers[1] + 0.6 * layers[2] > 0.55
    gains = (strengths * np.exp(random.normal(0, 0.2, 4))).tolist()
    pattern = sum(gain * layer for gain, layer in zip(gains, [*layers, skin], strict=True))
    # Pressure and blood flow fade parts of the pattern, and add some that the next view lacks.
    unrest = sensor.unrest
    fading = np.exp(unrest * random.uniform(0.1, 0.55) * smooth_noise(random, STRIP_SHAPE, (4, 6)))
    fading *= 1 - 0.5 * _SIDEWAYS**4
    passing = sum(
        smooth_noise(random, STRIP_SHAPE, knots) * log_uniform(random, 0.01, 0.08) * gain
        for knots, gain in (((8, 12), 1.2), ((16, 24), 0.7), ((30, 50), 0.4))
    )
    absorbance = (
        sensor.contrast * log_uniform(random, 0.7, 1.4) ** unrest * (pattern * fading + unrest * passing)
    )
    absorbance += bones * (0.45 + unrest * random.uniform(-0.18, 0.18)) + sensor.lighting
    absorbance += unrest * random.uniform(0.03, 0.2) * smooth_noise(random, STRIP_SHAPE, (3, 5))
    light = blur(np.exp(-absorbance), sensor.blur * random.uniform(0.85, 1.3))
    # Towards its sides the finger is seen at a slant, through more tissue.
    light += (blur(light, random.uniform(0.8, 2)) - light) * _SIDEWAYS**4
    light = _glare(random, light / light.max(), unrest)
    light, inside = _surroundings(random, light)
    return View(_expose(random, light * np.exp(-sensor.dirt), sensor), inside, vein_map)


def empty_view(random: Random, sensor: Sensor) -> View:
    """The same light, dirt and noise, with no finger."""
    light = np.exp(-sensor.lighting - random.uniform(0, 0.2) * smooth_noise(random, STRIP_SHAPE, (2, 4)))
    light, inside = _surroundings(random, _glare(random, light / light.max(), sensor.unrest))
    return View(_expose(random, light * np.exp(-sensor.dirt), sensor), inside, np.zeros(STRIP_SHAPE, bool))


def _glare(random: Random, light: Array, strength: float) -> Array:
    """Light that leaks round the finger's sides."""
    for side in (-1, 1):
        if random.random() < 0.5:
            depth = random.uniform(0.04, 0.3) * np.exp(0.4 * smooth_noise(random, STRIP_SHAPE, (1, 5)))
            light = light + strength * log_uniform(random, 0.05, 1.0) * np.exp((side * _SIDEWAYS - 1) / depth)
    return light


def _surroundings(random: Random, light: Array) -> tuple[Array, Array]:
    """Ground that a wrong outline lets in, the shadow of a finger rest, and a finger that ends early."""
    for side in (-1, 1):
        if random.random() < 0.12:
            edge = 1.0 + 0.12 * smooth_noise(random, STRIP_SHAPE, (1, 4))
            edge += random.normal(0, 0.6) * (_X / _COLUMNS - 0.5)
            past = side * _SIDEWAYS - edge
            outside = np.clip(past * 20, 0, 1)
            light = light * (1 + random.uniform(0, 0.8) * np.exp(-np.abs(past) * 10))
            light = light * (1 - outside) + outside * log_uniform(random, 0.03, 1.2)
    if random.random() < 0.35:
        end = np.minimum(_X, _COLUMNS - 1 - _X) if random.random() < 0.3 else _COLUMNS - 1 - _X
        border = (
            random.uniform(0, 9)
            + random.normal(0, 4) * _SIDEWAYS**2
            + smooth_noise(random, STRIP_SHAPE, (5, 1))
        )
        light = light * np.exp(
            random.normal(-0.2, 0.4) * np.clip((border - end) / random.uniform(1, 6), 0, 1)
        )
    inside = np.ones(STRIP_SHAPE, bool)
    if random.random() < 0.22:
        inside[:, -random.integers(2, 56) :] = False
        inside[:, : random.integers(24) * (random.random() < 0.5)] = False
    if random.random() < 0.1:
        # The frame's border cuts off one side.
        border = random.uniform(0.4, 1) + random.normal(0, 0.15) * _LENGTHWISE
        inside &= random.choice((-1, 1)) * _SIDEWAYS < border
    return light, inside


def _expose(random: Random, light: Array, sensor: Sensor) -> Array:
    """The strip as the engine would unwrap it from the camera's frame."""
    if random.random() < 0.25 * sensor.unrest**0.5:
        ceiling = float(np.quantile(light[::4, ::4], random.uniform(0.65, 0.98)))
        light = light / (1 + (light / ceiling) ** 24) ** (1 / 24)
    if sensor.defocus:
        light = _defocused(light, sensor)
    light = (light / light.max()) ** random.uniform(0.75, 1.5) + random.uniform(0, 0.15) ** 2 / 0.15
    grain = blur(random.standard_normal(STRIP_SHAPE, np.float32), random.uniform(0.35, 1.0))
    light += grain * (sensor.grain * log_uniform(random, 0.5, 1.8) / float(grain.std()))
    light -= sensor.crushed * random.uniform(0.9, 1.1) * float(light.mean()) * 1.4
    light *= min(WHITE, sensor.peak * random.uniform(0.8, 1.2)) / max(float(light.max()), 1e-3)

    # A margin of a random width, so that JPEG's blocks lie elsewhere on each view.
    top, left = random.integers(8, size=2).tolist()
    picture = cv2.resize(light.astype(np.float32), None, fx=sensor.zoom, fy=sensor.zoom)
    frame = sensor.camera.photograph(cv2.copyMakeBorder(picture, top, 0, left, 0, cv2.BORDER_REFLECT), random)
    if sensor.jpeg_quality:
        frame = as_jpeg(frame, sensor.jpeg_quality)
    fine = cv2.resize(frame[top:, left:].astype(np.float32), _FINE_SIZE)
    return strip_of(cv2.GaussianBlur(fine, (3, 3), DEFAULTS.fine_blur))


def _defocused(light: Array, sensor: Sensor) -> Array:
    """The finger's sides lie a little beyond the strip, and its ends reach on."""
    margin = round(3 * sensor.defocus)
    whole = np.pad(light, ((2, 2), (0, 0)), mode="edge")
    whole = np.pad(whole, ((margin, margin), (0, 0)), constant_values=sensor.ground * light.mean())
    return blur(whole, sensor.defocus)[margin + 2 : -margin - 2]


def strip_of(fine: Array) -> Array:
    """A strip's brightness from a picture of twice its size, with specks painted over as the engine does."""
    fine = without_specks(fine / max(float(fine.max()), 1e-6), DEFAULTS)
    brightness = cv2.resize(fine, STRIP_SHAPE[::-1], interpolation=cv2.INTER_AREA)
    return np.asarray(brightness / max(float(brightness.max()), 1e-6))
