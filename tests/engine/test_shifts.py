import cv2
import numpy as np
import pytest

from fvgui.engine.glass.shifts import Marks, moved, moved_by_pixels, shift_between
from fvgui.engine.parameters import DEFAULTS

MARKS = cv2.GaussianBlur(np.random.default_rng(0).standard_normal((50, 70), np.float32), (0, 0), 1.2)


@pytest.mark.parametrize("shift", [(0, 0), (7, -7), (-3, 5), (2.4, -1.3)])
def test_a_shift_is_found_again(shift):
    marks = (Marks(plane, DEFAULTS) for plane in (moved(MARKS, np.array(shift, float)), MARKS))
    assert shift_between(*marks) == pytest.approx(shift, abs=0.15)


@pytest.mark.parametrize("shift", [(0, 0), (7, -7), (-3, 5), (0, 2)])
def test_moving_by_whole_pixels_is_the_same_move(shift):
    shift = np.array(shift, float)
    assert moved_by_pixels(MARKS + 9, shift, 9) == pytest.approx(moved(MARKS, shift) + 9, abs=1e-5)
