from dataclasses import replace
from itertools import product

import cv2
import numpy as np
import pytest

from fvgui.engine.matching.coarse import halved
from fvgui.engine.parameters import DEFAULTS
from fvgui.engine.templates.gallery import likeness, shortlist, sketch_of
from tests.fingers import image

PROBES = {
    "as enrolled": lambda frame: frame,
    "end for end": lambda frame: frame[::-1, ::-1],
    "stretched": lambda frame: cv2.resize(frame, None, fx=1.12, fy=1)[:, 19:339],
}


@pytest.fixture(scope="module")
def sketches(engine):
    """Finger 1 is at place 150, among 200 others."""
    own, *others = (sketch_of(engine.extract(image(finger)).features, DEFAULTS) for finger in range(1, 22))
    return [*(others * 10)[:150], own, *(others * 10)[150:]]


@pytest.mark.parametrize("change", PROBES.values(), ids=PROBES)
def test_the_right_finger_heads_the_shortlist(engine, sketches, change):
    two_passes = replace(DEFAULTS, shortlist=5, second_pass_size=(20, 0))
    probe = engine.extract(change(image(1, 1))).features
    for search in DEFAULTS.first_pass, DEFAULTS.second_pass:
        assert likeness(sketches, probe, search, DEFAULTS).argmax() == 150
    assert 150 in shortlist(sketches, probe, two_passes)
    assert len(shortlist(sketches, probe, two_passes)) == two_passes.shortlist


def test_a_small_gallery_is_searched_whole(engine, sketches):
    features = engine.extract(image(1)).features
    assert shortlist(sketches[:3], features, DEFAULTS).tolist() == [0, 1, 2]
    assert shortlist([], features, DEFAULTS).tolist() == []


def plain_likeness(finger, probe, stretches, parameters):
    """Tries each direction, roll, slide and stretch in turn."""

    def smoothed(features):
        cells = np.pad(halved(features), ((0, 0), (1, 1), (0, 0)))
        return (cells[:, :-2] + cells[:, 1:-1] + cells[:, 2:]) / 3

    columns, reach = np.arange(1, 32, parameters.shortlist_stride), parameters.shortlist_shifts
    period, shifts, products = 16 + reach, range(-reach, reach + 1), []
    waves = np.fft.rfft(smoothed(finger)[:, columns], period, axis=0)[: parameters.shortlist_frequencies]
    waves *= parameters.shortlist_spread / np.sqrt(np.mean(np.abs(waves) ** 2) / 2)
    sketch = np.fft.irfft(waves.real.clip(-127, 127) + 1j * waves.imag.clip(-127, 127), period, axis=0)
    for way in probe, probe.turned():
        padded = np.pad(smoothed(way), ((0, reach), (16, 16), (0, 0)))
        for roll, slide, stretch in product(shifts, shifts, stretches):
            along = columns + slide + np.round(stretch * (columns - 15.5)).astype(int)
            facing = np.roll(padded[:, 16 + along], -roll, axis=0)
            products.append((facing * sketch).sum() / np.linalg.norm(facing[:16]))
    return max(products)


@pytest.mark.parametrize("shifts", [7, 2])
def test_likeness_is_what_trying_every_shift_gives(engine, shifts):
    parameters, stretches = replace(DEFAULTS, shortlist_shifts=shifts), (-0.12, 0, 0.12)
    fingers = [engine.extract(image(finger)).features for finger in (1, 2, 3)]
    probe = engine.extract(image(1, 1)).features
    expected = [plain_likeness(finger, probe, stretches, parameters) for finger in fingers]
    sketches = [sketch_of(finger, parameters) for finger in fingers] * 100
    assert likeness(sketches, probe, (1, stretches), parameters) == pytest.approx(expected * 100, rel=1e-2)
