"""Procedural brightness over time, as a logarithm: a living finger's, a print's and a lamp's."""

import cv2
import numpy as np

from fvgui.domain.image import Array
from fvgui.synthetic.fields import Random, log_uniform

_TICK = 1 / 90
_WARM_UP = 5.0
"""Seconds for which a heart has beaten before a trace begins."""


def beat(phase: Array | float, fall: float = 0.17, notch: float = 0.1, curve: float = 0.7) -> Array:
    """A heartbeat, from 0 to −1 and back for each whole `phase`: blood darkens quickly, and drains slowly."""
    part = np.mod(phase, 1)
    rising = np.maximum(part - fall, 0) / (1 - fall)
    drained = np.expm1(-curve * rising) / np.expm1(-curve)
    drained += notch * np.sin(2 * np.pi * np.minimum(rising / 0.55, 1)) * np.sin(np.pi * rising) ** 0.5
    return np.where(part < fall, -(np.sin(np.pi / 2 * part / fall) ** 2), drained - 1)


def living(random: Random, times: Array) -> Array:
    """A living finger's log brightness at these times, with beats of 0.05% to 25%."""
    size = log_uniform(random, 0.0005, 0.25) if random.random() < 0.5 else log_uniform(random, 0.002, 0.08)
    # What else changes the light does not grow with the beat, so it matters less to a strong one.
    others = min(1.0, (0.008 / size) ** random.uniform(0, 0.7), 0.03 / size)
    trace = heartbeats(random, times) + others * _drift(random, times)
    if random.random() < 0.6:
        trace += others * _jitter(random, times)
    if random.random() < 0.12:
        trace += random.uniform(0.1, 0.5) * others * disturbance(random, times)
    return size * trace


def lifeless(random: Random, times: Array) -> Array:
    """The log brightness of a print that a hand holds, presses and shades."""
    trace = log_uniform(random, 0.1, 1) * _drift(random, times)
    if random.random() < 0.7:
        trace += _jitter(random, times)
    if random.random() < 0.6:
        trace += _fitful(random, times)
    else:
        shares = (1, random.uniform(0, 1), random.uniform(0, 0.7))[: random.choice([0, 1, 1, 1, 1, 2, 2, 3])]
        trace += sum(share * disturbance(random, times) for share in shares)
    return log_uniform(random, 0.0005, 0.2) * trace / max(1.0, np.ptp(trace) / 3)


def _fitful(random: Random, times: Array) -> Array:
    """A poor lamp or contact: it jumps between levels, dips at every scale, and is never smooth."""
    ticks = np.arange(-1, times[-1] + 1, _TICK)

    def smoothed(course: Array, seconds: float) -> Array:
        return cv2.GaussianBlur(course[None], (0, 0), seconds / _TICK, sigmaY=0.01)[0]

    trace = np.zeros(len(ticks))
    if random.random() < 0.5:
        stays = log_uniform(random, 0.4, 4) * np.exp(random.choice([0.05, 0.6]) * random.standard_normal(40))
        jumps = np.searchsorted(np.cumsum(stays) - 1 - stays[0] * random.random(), ticks)
        levels = (jumps + random.integers(2)) % 2 + 0.15 * random.standard_normal(41)[jumps]
        trace += smoothed(levels, log_uniform(random, 0.008, 0.05))
    for width, depth, rate in ((0.06, 1.2, 1.2), (0.03, 0.6, 3), (0.015, 0.3, 8)):
        if random.random() < 0.65:
            is_dip = random.random(len(ticks)) < rate * log_uniform(random, 0.2, 1.5) * _TICK
            seconds = width * log_uniform(random, 0.6, 1.6)
            dips = smoothed(is_dip * random.uniform(0.2, 1, len(ticks)), seconds) * (2.5 * seconds / _TICK)
            trace -= depth * log_uniform(random, 0.3, 1.2) * dips
    if random.random() < 0.3:
        row = np.maximum(np.sin(2 * np.pi * random.uniform(2.2, 5) * ticks) + random.uniform(-0.3, 0.8), 0)
        trace -= random.uniform(0.3, 0.8) * row * (wander(random, ticks, 3) > random.uniform(-0.5, 0.5))
    for seconds in (0.015, log_uniform(random, 0.03, 0.3)):
        roughness = smoothed(random.standard_normal(len(ticks)), seconds)
        trace += log_uniform(random, 0.008, 0.13) * roughness / roughness.std()
    return np.interp(times, ticks, trace)


def heartbeats(random: Random, times: Array) -> Array:
    """Beats of about 1 in size, with a random rate, shape and rhythm."""
    period = 60 / (random.uniform(48, 110) if random.random() < 0.7 else log_uniform(random, 36, 195))
    starts = _beat_starts(random, period, times[-1])
    shape = _pumped if random.random() < 0.65 else _stretched
    brightness = shape(random, starts, period, times)
    return brightness * (1 + random.uniform(0, 0.2) * wander(random, times, random.uniform(1.5, 4)))


def _beat_starts(random: Random, period: float, end: float) -> Array:
    """From `_WARM_UP` before time 0. The rhythm follows the breath, and may have early beats or no order."""
    count = round(1.5 * (end + _WARM_UP) / period) + 4
    breath = random.uniform(0, 0.12) * wander(random, period * np.arange(count), 2.0)
    spread = random.uniform(0.1, 0.25) if random.random() < 0.12 else random.uniform(0, 0.05)
    gaps = np.exp(breath + spread * random.standard_normal(count))
    if random.random() < 0.1:
        early = np.flatnonzero(random.random(count - 1) < 0.2)
        gaps[early] *= 0.65
        gaps[early + 1] *= 1.35
    return np.cumsum(np.maximum(period * gaps, 0.28)) - _WARM_UP - period * (1 + random.random())


def _pumped(random: Random, starts: Array, period: float, times: Array) -> Array:
    """Each beat pumps blood in, with two echoes. The more is there, the more drains."""
    quickness = min(1.0, period / 0.75) ** 0.7
    age = np.arange(0, 1, _TICK)
    upstroke = quickness * log_uniform(random, 0.11, 0.34)
    inflow = np.sin(np.pi * np.minimum(age / upstroke, 1) ** random.uniform(0.6, 1.2)) ** 2
    inflow /= inflow.sum()

    def wave(delay: float, width: float) -> Array:
        bell = np.exp(-(((age - delay) / (quickness * width)) ** 2) / 2)
        return bell / bell.sum()

    notch = upstroke + quickness * random.uniform(0.03, 0.2)
    inflow += random.uniform(0, 0.45) * (random.random() < 0.5) * wave(upstroke + 0.03 * quickness, 0.05)
    inflow -= random.uniform(0, 0.2) * (random.random() < 0.4) * wave(notch, 0.04)
    echo = wave(notch + quickness * random.uniform(0.07, 0.16), random.uniform(0.035, 0.09))
    inflow += random.uniform(0, 0.6) * (random.random() < 0.8) * echo
    inflow += random.uniform(0, 0.8) * (random.random() < 0.4) * wave(notch + 0.15 * quickness, 0.16)

    ticks = np.arange(-_WARM_UP, times[-1] + 0.1, _TICK)
    # A heart that has had longer to fill pumps more.
    strokes = (np.diff(starts, prepend=starts[0] - period) / period) ** random.uniform(0, 1)
    beats = np.histogram(starts, len(ticks), (ticks[0], ticks[-1] + _TICK), weights=strokes)[0]
    flow = np.convolve(beats, inflow)[: len(ticks)]
    draining = quickness * log_uniform(random, 0.17, 6)
    volume = np.convolve(flow - flow.mean(), np.exp(-np.arange(0, _WARM_UP, _TICK) / draining))
    return -np.interp(times, ticks, volume[: len(ticks)])


def _stretched(random: Random, starts: Array, period: float, times: Array) -> Array:
    """One shape, stretched to fill each beat."""
    phase = np.interp(times, starts, np.arange(len(starts)))
    part = np.mod(phase, 1)
    fall = float(np.clip(random.uniform(0.11, 0.28) / period, 0.1, 0.38))
    match random.choice(3, p=(0.35, 0.45, 0.2)):
        case 0:
            notch = random.uniform(0, 0.25) * (random.random() < 0.6)
            return beat(phase, fall, notch, random.uniform(-1.5, 3.5))
        case 1:  # In stiffer vessels the dark part lasts, and only the bright part is a peak.
            distance = np.abs(part - fall) / np.where(part < fall, fall, 1 - fall)
            return distance ** random.uniform(1.1, 2.6) - 1
        case _:  # A dip, and a broader and shallower one after it.
            width = fall * random.uniform(0.35, 0.55)
            late_width = width * random.uniform(1.1, 2)
            delay = min(0.45, (width + late_width) * random.uniform(0.9, 1.7))
            first = np.exp(-(((part - 0.5) / width) ** 2) / 2)
            second = np.exp(-(((np.mod(phase - delay, 1) - 0.5) / late_width) ** 2) / 2)
            return -first - random.uniform(0.3, 0.7) * second


def wander(random: Random, times: Array, seconds: float) -> Array:
    """Smooth noise of unit size that turns about once in `seconds`."""
    rates, phases = random.uniform(0.2, 0.8, (6, 1)) / seconds, random.random((6, 1))
    return np.sin(2 * np.pi * (rates * times + phases)).sum(axis=0) / np.sqrt(3)


def _drift(random: Random, times: Array) -> Array:
    """Breathing, and a finger that settles."""
    trace = log_uniform(random, 0.03, 2.5) * wander(random, times, random.uniform(2.5, 8))
    trace += random.normal(0, log_uniform(random, 0.05, 0.6)) * times
    if random.random() < 0.2:
        trace += random.normal(0, 2.5) * np.exp(-times / random.uniform(0.15, 1.5))
    return trace


def _jitter(random: Random, times: Array) -> Array:
    """A lamp's noise, and mains light as the frame rate aliases it."""
    trace = log_uniform(random, 0.005, 0.15) * random.standard_normal(len(times))
    for chance, size in ((0.6, 0.3), (0.3, 0.15)):
        if random.random() < chance:
            phase = random.uniform(7, 15) * times + random.random()
            trace += size * log_uniform(random, 0.1, 1) * np.sin(2 * np.pi * phase)
    return trace


def disturbance(random: Random, times: Array) -> Array:
    """What a lamp or a hand that holds paper does. Each is about 1 in size."""
    sign, period = random.choice([-1, 1]), log_uniform(random, 0.25, 1.8)
    phase = times / period + random.random()
    loose_phase = phase + random.choice([0, 0.03, 0.1]) * wander(random, times, 1.5)
    moments = np.cumsum(random.exponential(log_uniform(random, 0.4, 3), (16, 1)), axis=0) - random.random()
    match random.integers(13):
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
        case 10:  # To and fro, and each time it settles or swings in.
            since = np.mod(loose_phase, 1) * period
            swing = np.exp(-since / log_uniform(random, 0.03, 0.4)) * np.cos(random.choice([0, 12]) * since)
            return (np.floor(loose_phase) % 2 - 0.5) * (1 - 2 * swing)
        case 11:  # A jump now and then, which fades.
            since = times - 2 * moments
            fading = np.exp(-np.abs(since) / log_uniform(random, 0.1, 4)) * (since > 0)
            return (random.normal(-0.5, 0.7, (16, 1)) * fading).sum(axis=0)
        case _:
            return wander(random, times, log_uniform(random, 0.15, 0.7)) / 3
