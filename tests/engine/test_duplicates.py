import cv2
import numpy as np
import pytest

from fvgui.engine.describing.duplicates import is_same_picture
from fvgui.engine.parameters import DEFAULTS
from tests.fingers import image

COPIES = {
    "16 bits": lambda frame: frame.astype(np.uint16) * 257,
    "JPEG": lambda frame: cv2.imdecode(cv2.imencode(".jpg", frame)[1], cv2.IMREAD_GRAYSCALE),
    "enlarged": lambda frame: cv2.resize(frame, None, fx=2, fy=2),
}


@pytest.mark.parametrize("copy", COPIES.values(), ids=COPIES)
def test_a_copy_is_the_same_picture(engine, copy):
    assert is_same_picture(engine.extract(image(1)), engine.extract(copy(image(1))), DEFAULTS)


def test_another_placement_is_not(engine):
    assert not is_same_picture(engine.extract(image(1, 0)), engine.extract(image(1, 1)), DEFAULTS)
