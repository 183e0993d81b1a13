"""Batches of synthetic pairs: one procedural finger seen twice, and where each cell went."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from fvgui.domain.image import Array
from fvgui.domain.sample import CELL, STRIP_SHAPE
from fvgui.engine.describing.features import network_input
from fvgui.engine.parameters import DEFAULTS
from fvgui.synthetic.anatomy import TRAINING_SEEDS, Anatomy, grow_finger
from fvgui.synthetic.fields import Random, log_uniform, smooth_noise
from fvgui.training.views import Sensor, photograph, random_sensor

_POOL = 1200
_FINGERS_PER_SENSOR = 4
_SHARED_BONES = 0.15
_Y, _X = np.indices(STRIP_SHAPE, np.float32) - (np.array(STRIP_SHAPE, np.float32)[:, None, None] - 1) / 2


@dataclass(frozen=True, eq=False)
class Pair:
    """Two views of one finger, with where their cells face each other."""

    inputs: Array
    """The network's input for the first and the second view."""
    origins: Array
    """For each cell of the second view, its (x, y) in the first, from −1 to 1."""
    veins: Array
    """Both vein maps."""


def synthetic_batches(seed: int, size: int, miscut: float = 0.0) -> Iterator[list[Pair]]:
    """Endless batches of pairs. For hard negatives, groups of fingers share a sensor or their bones.

    The share `miscut` of the sensors give noisy regions, cut at quite another scale or angle each time.
    """
    random = np.random.default_rng(seed)
    pool: dict[int, Anatomy] = {}

    def any_finger() -> Anatomy:
        number = int(random.integers(_POOL))
        if number not in pool:
            pool[number] = grow_finger(TRAINING_SEEDS + seed * _POOL + number)
        return pool[number]

    def turned(layer: Array) -> Array:
        return np.ascontiguousarray(layer[:: random.choice((-1, 1)), :: random.choice((-1, 1))])

    while True:
        batch = []
        for _ in range(size // _FINGERS_PER_SENSOR):
            sensor, hand = random_sensor(random), any_finger()
            is_miscut = miscut > 0 and random.random() < miscut
            if is_miscut:
                sensor = replace(sensor, noise=sensor.noise * random.uniform(1, 2.5))
            for _ in range(_FINGERS_PER_SENSOR):
                # Mixing layers from the pool gives far more fingers than could be grown in the time.
                shallow, middle, deep = (turned(any_finger().veins[depth]) for depth in range(3))
                frame = hand if random.random() < _SHARED_BONES else any_finger()
                finger = replace(frame, veins=(shallow, middle, deep), skin=any_finger().skin)
                batch.append(_pair(random, finger, sensor, is_miscut))
        yield batch


def _pair(random: Random, finger: Anatomy, sensor: Sensor, is_miscut: bool) -> Pair:
    zoom = log_uniform(random, 0.7, 1.3)
    degrees = 2.1 * zoom * log_uniform(random, 0.85, 1.18)
    columns = 1.08 * zoom * log_uniform(random, 0.85, 1.18)
    middle = random.normal(105, 6)
    roll = random.normal(0, 10)
    is_rolled = random.random() < (0.1 if is_miscut else 0.5)
    turn = random.uniform(-55, 55) if is_rolled else random.normal(0, 8)
    strengths = np.exp(random.normal(0, 0.5, 4)) * (0.5, 1.0, 1.1, 0.8)

    # Where each pixel of the second view lies in the first.
    wobble = random.uniform(0.2, 1.3)
    careless = 3 if random.random() < 0.2 else 1
    stretch = np.exp(careless * random.normal(0, 0.045)).item()
    x = _X * stretch + random.normal(0, 7) + random.normal(0, 0.05) * _Y
    y = _Y * (1 + random.normal(0, 0.05)) + careless * random.normal(0, 0.025) * _X
    if is_miscut:
        columns *= log_uniform(random, 0.6, 1.0)
        angle = random.normal(0, 0.18)
        x = x * log_uniform(random, 0.58, 1.7) - 0.7 * angle * _Y
        y = y * log_uniform(random, 0.76, 1.3) + angle * _X
    x, y = (axis + wobble * smooth_noise(random, STRIP_SHAPE, (3, 5)) for axis in (x, y))
    first = photograph(random, finger, _Y * degrees, middle + _X * columns, roll, strengths, sensor)
    second = photograph(random, finger, y * degrees, middle + x * columns, roll + turn, strengths, sensor)

    # Registration is never exact, so the network is not told the whole truth.
    error = [0.5 * smooth_noise(random, STRIP_SHAPE, (4, 7)) for _ in range(2)]
    origins = np.stack(
        [(x + error[0]) / (STRIP_SHAPE[1] / 2), (y + turn / degrees + error[1]) / (STRIP_SHAPE[0] / 2)],
        axis=-1,
    )
    origins = (origins[::CELL, ::CELL] + origins[1::CELL, 1::CELL]) / 2
    inputs = np.stack([network_input(view.brightness, view.inside, DEFAULTS) for view in (first, second)])
    return Pair(inputs, origins.astype(np.float32), np.stack([first.veins, second.veins]))
