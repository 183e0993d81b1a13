"""Batches of synthetic pairs: one procedural finger seen twice, and where each cell went."""

from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from fvgui.domain.image import Array
from fvgui.domain.sample import CELL, STRIP_SHAPE
from fvgui.engine.describing.features import Reading
from fvgui.engine.parameters import DEFAULTS
from fvgui.synthetic.anatomy import TRAINING_SEEDS, Anatomy, grow_finger, with_plain_joints
from fvgui.synthetic.fields import Random, log_uniform, smooth_noise
from fvgui.training.views import Sensor, photograph, random_sensor

_POOL = 1200
_REPLAYED = 1500
FINGERS_PER_SENSOR = 4
_FAULTY = 0.5
_SECOND_DEVICE = 0.2
_BUILT_ALIKE = 0.45
"""Shares of the groups: on a faulty sensor, seen again on another sensor, and with the same joints."""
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


def _any_sensor(random: Random) -> Sensor:
    return random_sensor(random, _FAULTY)


def synthetic_batches(
    seed: int, size: int, miscut: float = 0.0, new_sensor: Callable[[Random], Sensor] = _any_sensor
) -> Iterator[list[Pair]]:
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
        for _ in range(size // FINGERS_PER_SENSOR):
            sensor = new_sensor(random)
            is_miscut = miscut > 0 and random.random() < miscut
            if is_miscut:
                sensor = replace(sensor, grain=sensor.grain * random.uniform(1, 2.5))
            later = new_sensor(random) if random.random() < _SECOND_DEVICE else sensor
            hand = with_plain_joints(random, any_finger()) if random.random() < _BUILT_ALIKE else None
            zoom = log_uniform(random, 0.7, 1.3)
            for _ in range(FINGERS_PER_SENSOR):
                # Mixing layers from the pool gives far more fingers than could be grown in the time.
                shallow, middle, deep = (turned(any_finger().veins[depth]) for depth in range(3))
                finger = replace(hand or any_finger(), veins=(shallow, middle, deep), skin=any_finger().skin)
                batch.append(_pair(random, finger, (sensor, later), zoom, is_miscut))
        yield batch


def replayed(batches: Iterator[list[Pair]], seed: int) -> Iterator[list[Pair]]:
    """Adds an earlier batch to each, mirrored, which is far quicker than drawing a new one."""
    random = np.random.default_rng([seed, 6])
    earlier: deque[list[Pair]] = deque(maxlen=_REPLAYED)
    for batch in batches:
        older = earlier[random.integers(len(earlier))] if earlier else []
        yield [mirrored(pair, random) for pair in batch + older]
        earlier.append(batch)


def mirrored(pair: Pair, random: Random) -> Pair:
    """One of the pair's four mirror images, each of which is as good as a new finger."""
    down, along = random.choice((-1, 1), 2).tolist()
    flip = np.s_[..., ::down, ::along]
    origins = pair.origins[::down, ::along] * np.array([along, down], np.float32)
    return Pair(pair.inputs[flip], origins, pair.veins[flip])


def _pair(
    random: Random, finger: Anatomy, sensors: tuple[Sensor, Sensor], zoom: float, is_miscut: bool
) -> Pair:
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
    first = photograph(random, finger, _Y * degrees, middle + _X * columns, roll, strengths, sensors[0])
    if sensors[1] is not sensors[0]:
        # Another wavelength or focus brings out other depths.
        strengths = strengths * np.exp(random.normal(0, 0.35, 4))
    second = photograph(random, finger, y * degrees, middle + x * columns, roll + turn, strengths, sensors[1])

    # Registration is never exact, so the network is not told the whole truth.
    error = [0.65 * smooth_noise(random, STRIP_SHAPE, (4, 7)) for _ in range(2)]
    origins = np.stack(
        [(x + error[0]) / (STRIP_SHAPE[1] / 2), (y + turn / degrees + error[1]) / (STRIP_SHAPE[0] / 2)],
        axis=-1,
    )
    origins = (origins[::CELL, ::CELL] + origins[1::CELL, 1::CELL]) / 2
    inputs = np.stack([Reading.of(view.brightness, view.inside, DEFAULTS).planes for view in (first, second)])
    return Pair(inputs, origins.astype(np.float32), np.stack([first.veins, second.veins]))
