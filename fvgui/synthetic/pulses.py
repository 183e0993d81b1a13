"""Procedural brightness over time, as a logarithm: a living finger's, a print's and a lamp's."""

import numpy as np

from fvgui.domain.image import Array
from fvgui.synthetic.fields import Random, log_uniform


def beat(phase: Array | float, fall: float = 0.17, notch: float = 0.1, curve: float = 0.7) -> Array:
    """A heartbeat, from 0 to −1 and back for each whole `phase`: blood darkens quickly, and drains slowly."""
    part = np.mod(phase, 1)
    rising = np.maximum(part - fall, 0) / (1 - fall)
    drained = np.expm1(-curve * rising) / np.expm1(-curve)
    drained += notch * np.sin(2 * np.pi * np.minimum(rising / 0.55, 1)) * np.sin(np.pi * rising) ** 0.5
    return np.where(part < fall, -(np.sin(np.pi / 2 * part / fall) ** 2), drained - 1)


def living(random: Random, times: Array) -> Array:
    """A living finger's log brightness at these times."""
    size = log_uniform(random, 0.0014, 0.012 if random.random() < 0.85 else 0.03)
    trace = heartbeats(random, times) + _background(random, times, log_uniform(random, 0.015, 0.25))
    if random.random() < 0.15:
        trace += random.uniform(0.1, 0.6) * disturbance(random, times)
    return size * trace


def lifeless(random: Random, times: Array) -> Array:
    """The log brightness of a print that a hand holds, presses and shades."""
    trace = _background(random, times, log_uniform(random, 0.005, 0.3))
    for share in (1, random.uniform(0, 1), random.uniform(0, 0.7))[: random.choice([0, 1, 1, 1, 1, 2, 2, 3])]:
        trace += share * disturbance(random, times)
    return log_uniform(random, 0.0005, 0.01 if random.random() < 0.8 else 0.1) * trace


def heartbeats(random: Random, times: Array) -> Array:
    """Beats of about 1 in size, with a random rate, shape and unevenness."""
    period = 60 / (random.uniform(55, 105) if random.random() < 0.75 else random.uniform(44, 135))
    starts = np.cumsum(period * (1 + random.uniform(0.005, 0.06) * random.standard_normal(30)))
    phase = np.interp(times + starts[0] + random.uniform(0, period), starts, np.arange(30))
    fall = min(0.3, random.uniform(0.09, 0.22) / period)
    shape = beat(phase, fall, random.uniform(0, 0.25) * (random.random() < 0.6), random.uniform(-0.7, 2.2))
    if random.random() < 0.4:  # In stiffer vessels the dark part lasts, and only the bright part is a peak.
        fall = random.uniform(0.2, 0.4)
        part = np.mod(phase, 1)
        shape = (np.abs(part - fall) / np.where(part < fall, fall, 1 - fall)) ** random.uniform(1.3, 2.6) - 1
    return shape * (1 + random.uniform(0, 0.2) * wander(random, times, 1.2))


def wander(random: Random, times: Array, seconds: float) -> Array:
    """Smooth noise of unit size that turns about once in `seconds`."""
    rates, phases = random.uniform(0.2, 0.8, (6, 1)) / seconds, random.random((6, 1))
    return np.sin(2 * np.pi * (rates * times + phases)).sum(axis=0) / np.sqrt(3)


def _background(random: Random, times: Array, noise: float) -> Array:
    """Breathing, a finger that settles, and the camera's noise."""
    trace = log_uniform(random, 0.03, 2.5) * wander(random, times, random.uniform(2.5, 8))
    trace += random.normal(0, 0.4) * times + noise * random.standard_normal(len(times))
    if random.random() < 0.25:
        trace += random.normal(0, 3) * np.exp(-times / random.uniform(0.1, 1.5))
    if random.random() < 0.4:
        trace += random.uniform(0, 0.3) * np.sin(2 * np.pi * random.uniform(7, 15) * times)
    return trace


def disturbance(random: Random, times: Array) -> Array:
    """What a lamp or a hand that holds paper does. Each is about 1 in size."""
    sign, period = random.choice([-1, 1]), log_uniform(random, 0.3, 1.6)
    phase = times / period + random.random()
    loose_phase = phase + random.choice([0, 0.03, 0.1]) * wander(random, times, 1.5)
    moments = np.cumsum(random.exponential(log_uniform(random, 0.4, 3), (16, 1)), axis=0) - random.random()
    match random.integers(11):
        case 0:  # To and fro between two levels.
            wave = np.sin(2 * np.pi * loose_phase / random.uniform(1, 3)) + random.uniform(-0.7, 0.7)
            return np.tanh(wave * log_uniform(random, 4, 100)) / 2
        case 1:
            return (random.normal(random.choice([-1, 0, 1]), 0.6, (16, 1)) * (times > moments)).sum(axis=0)
        case 2 | 3:  # Dips, at random or in rhythm.
            moments = (
                moments if random.random() < 0.7 else period * (np.arange(16)[:, None] - random.random())
            )
            widths = log_uniform(random, 0.025, 0.14) * random.uniform(0.6, 1.5, (16, 1))
            dips = np.exp(-(np.abs((times - moments) / widths) ** random.choice([1, 2, 4])))
            return random.choice([-1, -1, -1, 1]) * (random.uniform(0.3, 1.3, (16, 1)) * dips).sum(axis=0)
        case 4:
            return np.sin(2 * np.pi * loose_phase) / 2
        case 5:  # Flicker that comes and goes.
            wave = np.sin(2 * np.pi * random.uniform(2, 5) * times + 2 * wander(random, times, 2))
            return np.minimum(wave, random.uniform(0, 1)) * (wander(random, times, 3) > -0.3) / 2
        case 6:  # Jumps that come on the dot, and fade.
            return sign * np.exp(-np.mod(phase, 1) * log_uniform(random, 0.7, 10))
        case 7:
            return np.abs(np.sin(np.pi * loose_phase)) ** log_uniform(random, 0.7, 2.5)
        case 8:
            return -beat(loose_phase, random.uniform(0.1, 0.3))
        case 9:
            return np.abs(2 * np.mod(loose_phase, 1) - 1)
        case _:
            return wander(random, times, log_uniform(random, 0.15, 0.7)) / 3
