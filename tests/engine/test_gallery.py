from dataclasses import replace
from itertools import product

import cv2
import numpy as np
import pytest

from fvgui.engine.matching.coarse import halved
from fvgui.engine.parameters import DEFAULTS
from fvgui.engine.templates.gallery import Gallery
from tests.fingers import image

PROBES = {
    "as enrolled": lambda frame: frame,
    "end for end": lambda frame: frame[::-1, ::-1],
    "stretched": lambda frame: cv2.resize(frame, None, fx=1.12, fy=1)[:, 19:339],
}


@pytest.mark.parametrize("change", PROBES.values(), ids=PROBES)
def test_the_right_finger_heads_the_shortlist(engine, change):
    strangers = [engine.extract(image(finger)).features for finger in range(2, 22)] * 10
    two_passes = replace(DEFAULTS, shortlist=5, second_pass=(20, 0))
    gallery = Gallery([*strangers[:150], engine.extract(image(1)).features, *strangers[150:]], two_passes)
    probe = engine.extract(change(image(1, 1))).features
    assert gallery.likeness(probe).argmax() == 150
    assert 150 in gallery.shortlist(probe)
    assert len(gallery.shortlist(probe)) == two_passes.shortlist


def test_a_small_gallery_is_searched_whole(engine):
    features = engine.extract(image(1)).features
    assert Gallery([features] * 3, DEFAULTS).shortlist(features).tolist() == [0, 1, 2]
    assert Gallery([], DEFAULTS).shortlist(features).tolist() == []


def plain_likeness(finger, probe, parameters):
    """Tries each direction, roll, slide and stretch in turn."""
    columns, reach = np.arange(1, 32, parameters.shortlist_stride), parameters.shortlist_shifts
    sketch = halved(finger)[:, columns]
    sketch = np.trunc(sketch * parameters.shortlist_spread / np.sqrt(np.mean(sketch**2))).clip(-127, 127)
    shifts, products = range(-reach, reach + 1), []
    for way in probe, probe.turned():
        padded = np.pad(halved(way), ((16, 16), (16, 16), (0, 0)))
        for roll, slide, stretch in product(shifts, shifts, parameters.shortlist_stretches):
            along = columns + slide + np.round(stretch * (columns - 15.5)).astype(int)
            facing = padded[16 + roll : 32 + roll, 16 + along]
            products.append((facing * sketch).sum() / np.linalg.norm(facing))
    return max(products)


@pytest.mark.parametrize("shifts", [7, 2])
def test_likeness_is_what_trying_every_shift_gives(engine, shifts):
    parameters = replace(DEFAULTS, shortlist=1, shortlist_shifts=shifts)
    fingers = [engine.extract(image(finger)).features for finger in (1, 2, 3)]
    probe = engine.extract(image(1, 1)).features
    expected = [plain_likeness(finger, probe, parameters) for finger in fingers]
    assert Gallery(fingers * 100, parameters).likeness(probe) == pytest.approx(expected * 100, rel=1e-3)
