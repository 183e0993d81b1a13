import cv2
import pytest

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
    gallery = Gallery([*strangers[:150], engine.extract(image(1)).features, *strangers[150:]], DEFAULTS)
    probe = engine.extract(change(image(1, 1))).features
    assert gallery.likeness(probe).argmax() == 150
    assert 150 in gallery.shortlist(probe)
    assert len(gallery.shortlist(probe)) == DEFAULTS.shortlist


def test_a_small_gallery_is_searched_whole(engine):
    features = engine.extract(image(1)).features
    assert Gallery([features] * 3, DEFAULTS).shortlist(features).tolist() == [0, 1, 2]
    assert Gallery([], DEFAULTS).shortlist(features).tolist() == []
