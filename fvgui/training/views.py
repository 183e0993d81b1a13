"""One strip of a procedural finger, with all that a real sensor and a careless placement add to it."""

from dataclasses import dataclass

import cv2
import numpy as np

from fvgui.domain.image import Array
from fvgui.domain.sample import STRIP_SHAPE
from fvgui.synthetic.anatomy import Anatomy
from fvgui.synthetic.fields import Random, blur, log_uniform, smooth_noise
from fvgui.synthetic.tissue import layers_in_view

_ROWS, _COLUMNS = STRIP_SHAPE
_Y, _X = np.indices(STRIP_SHAPE, np.float32)
_SIDEWAYS = (_Y + 0.5) / _ROWS * 2 - 1


@dataclass(frozen=True, eq=False)
class Sensor:
    """A sensor's light, dirt and noise. They stay from finger to finger, so must never count as a match."""

    contrast: float
    blur: float
    noise: float
    unrest: float
    """Up to 1: how much light and pressure change between views. Most real sensors are far steadier."""
    lighting: Array
    dirt: Array
    """Absorbance: dust and scratches are positive, reflections negative."""


@dataclass(frozen=True, eq=False)
class View:
    """A finger's strip as one placement shows it."""

    brightness: Array
    inside: Array
    veins: Array
    """The true vein map."""


def random_sensor(random: Random) -> Sensor:
    lighting = random.uniform(0.05, 0.25) * smooth_noise(random, STRIP_SHAPE, (3, 5))
    lighting += random.normal(0, 0.25) * _SIDEWAYS**2
    unrest = log_uniform(random, 0.04, 1)
    return Sensor(
        contrast=log_uniform(random, 0.025, 0.22),
        blur=random.uniform(0.4, 1.1),
        noise=log_uniform(random, 0.001, 0.006),
        unrest=unrest,
        lighting=unrest * lighting,
        dirt=_dirt(random),
    )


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
    if random.random() < 0.15:
        inside[:, -random.integers(2, 30) :] = False
    return light, inside


def _expose(random: Random, light: Array, sensor: Sensor) -> Array:
    if random.random() < 0.25 * sensor.unrest**0.5:
        ceiling = float(np.quantile(light[::4, ::4], random.uniform(0.65, 0.98)))
        light = light / (1 + (light / ceiling) ** 24) ** (1 / 24)
    light = (light / light.max()) ** random.uniform(0.75, 1.5) + random.uniform(0, 0.15)
    if random.random() < 0.15:
        # Compression smooths the noise away, and leaves the steps between grey levels.
        levels = random.uniform(70, 200)
        light = blur(np.round(light * levels) / levels, 0.5)
    grain = blur(random.standard_normal(STRIP_SHAPE, np.float32), random.uniform(0.35, 1.0))
    light = np.maximum(light + grain * (sensor.noise * log_uniform(random, 0.5, 1.8) / float(grain.std())), 0)
    return (light / light.max()).astype(np.float32)
