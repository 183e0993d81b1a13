"""Teaches the checker to tell one finger seen twice from two fingers behind the same marks."""

from collections.abc import Iterator
from dataclasses import replace

import cv2
import numpy as np

from fvgui.domain.image import Array
from fvgui.domain.sample import GRID_SHAPE, STRIP_SHAPE, Features, Strip
from fvgui.engine.describing.features import Reading, describe
from fvgui.engine.glass.check import pair_planes
from fvgui.engine.matching.registration import laid_together
from fvgui.engine.networks import Network
from fvgui.engine.parameters import DEFAULTS
from fvgui.synthetic.anatomy import Anatomy, training_finger, with_plain_joints
from fvgui.synthetic.fields import Random, blur, log_uniform, smooth_noise
from fvgui.synthetic.marks import hot_spots, random_marks, smear
from fvgui.training.views import Sensor, View, empty_view, out_of_focus, photograph, random_sensor, strip_of

_LEAST_AGREEMENT = 0.27
"""The checker is asked only about pairs that would pass, or nearly."""
_LEAST_LIKENESS = 0.45
_FAULTY, _OUT_OF_FOCUS = 0.4, 0.15
_SECOND_DEVICE = 0.2
_GLASS = (110, 260)
_FINE = 2 * STRIP_SHAPE[0], 2 * STRIP_SHAPE[1]
_Y, _X = np.indices(STRIP_SHAPE, np.float32) - (np.array(STRIP_SHAPE, np.float32)[:, None, None] - 1) / 2


def checker_examples(random: Random, describer: Network, are_strangers: bool) -> Iterator[Array]:
    """Endless inputs for the checker: pairs of one finger, or of two, behind the same marks."""
    while True:
        sensor = replace(
            random_sensor(random, _FAULTY, with_marks=False), unrest=log_uniform(random, 0.04, 1.3)
        )
        sensor = out_of_focus(random, sensor) if random.random() < _OUT_OF_FOCUS else sensor
        gain = log_uniform(random, 0.5, 3.6)
        looks = [random_look(random) for _ in range(4)] if are_strangers else [random_look(random)] * 3
        if are_strangers and random.random() < 0.5:
            # Real fingers are built much alike, which helps faint marks over the threshold.
            like = looks[0][0]
            looks = [(replace(each, bones=like.bones, build=like.build), *looks[0][1:]) for each, *_ in looks]
        views = [placed_view(random, *look, sensor, gain) for look in looks]
        if not are_strangers and random.random() < _SECOND_DEVICE:
            views[2] = placed_view(random, *looks[2], random_sensor(random), log_uniform(random, 0.7, 2))
        # Every real sensor has some marks, so one finger is often seen behind fainter ones.
        ratio = log_uniform(random, 0.4, 5) if are_strangers else log_uniform(random, 0.02, 1.6)
        strength = np.mean([_strength(np.log(view.brightness + 0.03)) for view in views])
        is_unmoved = random.random() < (0.05 if are_strangers else 0.14)
        if is_unmoved:
            # Nothing differs but noise. Only the finger under the marks tells it from an empty sensor.
            seen = empty_view(random, sensor) if are_strangers else views[0]
            views = [_again(random, seen, sensor) for _ in range(2)]
            ratio = ratio if are_strangers else log_uniform(random, 0.02, 3)
        marks = _marks(random) * (ratio * strength)
        marks /= max(1.0, float(np.abs(marks).max()) / 0.9)
        is_region = random.random() < 0.3
        # Marks that repeat also fit far off, or end for end. A small overlap must not pass for an owner.
        stray = random.choice((1, 1, 4, 8))
        seeds = random.integers(2**32, size=len(views))
        outlines = (np.random.default_rng(seeds[0] if is_unmoved else seed) for seed in seeds)
        found = [
            _behind(outline, describer, view, marks, is_region, stray)
            for outline, view in zip(outlines, views, strict=True)
        ]
        for one in range(len(views)):
            first, second = found[one - 1], found[one]
            moving, sources, agreement = laid_together(first, second, DEFAULTS)
            # One finger that was laid on its marks and not on its veins looks just like two.
            is_fair = are_strangers or (
                moving is second and _lie_together(views[one - 1], views[one], sources)
            )
            if agreement >= _LEAST_AGREEMENT and is_fair:
                yield pair_planes(first, moving, sources, DEFAULTS)


def _lie_together(first: View, second: View, sources: Array) -> bool:
    """Whether the true veins of two views face each other, where `sources` says that their cells do."""
    ours, theirs = (cv2.resize(view.veins.astype(np.float32), GRID_SHAPE[::-1]) for view in (first, second))
    theirs = cv2.remap(theirs, sources, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    return bool(cv2.matchTemplate(ours, theirs, cv2.TM_CCOEFF_NORMED).item() > _LEAST_LIKENESS)


def random_look(random: Random) -> tuple[Anatomy, Array, float]:
    """A finger, how strongly each of its layers shows, and its scale."""
    body, *others = (training_finger(random) for _ in range(4))
    shallow, middle, deep = (other.veins[depth] for depth, other in enumerate(others))
    body = with_plain_joints(random, body) if random.random() < 0.3 else body
    finger = replace(body, veins=(shallow, middle, deep), bones=body.bones * log_uniform(random, 0.5, 2))
    return finger, np.exp(random.normal(0, 0.5, 4)) * (0.5, 1.0, 1.1, 0.8), log_uniform(random, 0.6, 1.2)


def placed_view(
    random: Random, finger: Anatomy, strengths: Array, zoom: float, sensor: Sensor, gain: float
) -> View:
    """One placement of a finger on a sensor."""
    careless = random.choice((0.15, 0.6, 1, 2))
    x = _X * np.exp(random.normal(0, 0.03 * careless)) + careless * (
        random.normal(0, 4) + random.normal(0, 0.03) * _Y
    )
    y = _Y * np.exp(random.normal(0, 0.03 * careless)) + careless * random.normal(0, 0.02) * _X
    x, y = (axis + careless * 0.6 * smooth_noise(random, STRIP_SHAPE, (3, 5)) for axis in (x, y))
    roll = random.normal(0, 11 * careless)
    # Between visits, whole layers of veins can fade or fill.
    strengths = strengths * np.exp(random.normal(0, random.choice((0, 0, 0.45)), 4))
    view = photograph(random, finger, y * 2.1 * zoom, 105 + x * 1.15 * zoom, roll, strengths, sensor)
    return replace(view, brightness=view.brightness**gain)


def _again(random: Random, view: View, sensor: Sensor) -> View:
    noise = sensor.grain * log_uniform(random, 0.01, 1.2) * random.standard_normal(STRIP_SHAPE, np.float32)
    return replace(view, brightness=np.maximum(view.brightness + noise, 0))


def _marks(random: Random) -> Array:
    """Of unit strength. Some are a finger's very veins, so that no mark can be known by its looks."""
    if random.random() < 0.12:
        marks: Array = hot_spots(random, _GLASS).astype(np.float32)
    elif random.random() < 0.2:
        marks = smear(random, _GLASS)
    elif random.random() < 0.3:
        veins = training_finger(random).veins[random.integers(3)]
        marks = cv2.resize(veins, None, fx=random.uniform(1.2, 2.4), fy=random.uniform(1, 2.4))
        marks = marks[: _GLASS[0], : _GLASS[1]]
    else:
        marks = np.sum([random_marks(random, _GLASS) for _ in range(random.choice((1, 1, 2)))], axis=0)
    return marks / (_strength(cv2.resize(marks, STRIP_SHAPE[::-1], interpolation=cv2.INTER_AREA)) + 1e-5)


def _strength(plane: Array) -> float:
    return float(np.abs(blur(plane, 0.8) - blur(plane, 3))[6:-6, 6:-6].mean())


def _behind(
    random: Random, describer: Network, view: View, marks: Array, is_region: bool, stray: float
) -> Features:
    """The glass is flat, and each finger's outline unwraps it in another way."""
    sway = 0.25 if is_region else 1.0
    along, around = np.linspace(-1, 1, _FINE[1]), np.sin(np.linspace(-1.15, 1.15, _FINE[0]))[:, None]
    centre, radius = (sway * 0.04 * smooth_noise(random, (1, _FINE[1]), (1, 4)) for _ in range(2))
    beside, further = sway * stray * random.normal(0, (0.06, 0.03))
    y = around * (0.95 + radius + sway * random.normal(0, 0.05)) + centre + beside
    x = along * (0.92 + sway * random.normal(0, 0.04)) + further + 0 * around
    columns, rows = (
        ((axis + 1) * size / 2).astype(np.float32) for axis, size in ((x, _GLASS[1]), (y, _GLASS[0]))
    )
    absorbance = cv2.remap(
        marks.astype(np.float32), columns, rows, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT
    )
    fine = cv2.resize(view.brightness.astype(np.float32), _FINE[::-1], interpolation=cv2.INTER_CUBIC).clip(0)
    # On a dark finger, stray light washes the marks out.
    faintest = 0.6 if random.random() < 0.2 else 0.93
    fine *= np.exp(-absorbance * np.float32(random.uniform(faintest, 1.07)))
    return features_of(describer, strip_of(fine), view.inside)


def features_of(describer: Network, brightness: Array, inside: Array) -> Features:
    """The features of a procedural strip, which has no outline and is never turned."""
    strip = Strip(brightness, inside, _X, _Y, np.zeros(STRIP_SHAPE[1], np.float32), STRIP_SHAPE[1])
    return describe(describer, strip, Reading.of(brightness, inside, DEFAULTS), DEFAULTS).one_way()
