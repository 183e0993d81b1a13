import numpy as np
import pytest

from fvgui.domain.image import levels_of
from tests.fingers import image


def in_video_range(picture, light=1.0):
    return (16 + picture * light).clip(16, 235).astype(np.uint8)


@pytest.mark.parametrize("stuck", [np.s_[120, 160], np.s_[120], np.s_[:, 160], np.s_[100:104, 100:104]])
def test_no_stuck_pixel_moves_the_white(engine, stuck):
    deep = image(1).astype(np.uint16) * 4
    deep[stuck] = 65535
    assert levels_of(deep).white == 1023
    assert engine.extract(deep).quality.hint is None


@pytest.mark.parametrize(
    ("white", "dtype"), [(255, "u1"), (235, "u1"), (940, "u2"), (2047, "u2"), (4080, "u2")]
)
def test_a_clipped_frame_shows_its_white(white, dtype):
    assert levels_of((image(1) * (white / 90)).clip(0, white).astype(dtype)).white == white


@pytest.mark.parametrize("light", [2.8, 5.6])
def test_a_burnt_out_finger_in_video_range_is_too_bright(engine, light):
    found = engine.extract(in_video_range(image(1), light))
    assert getattr(found, "quality", found).hint == "Too bright"


def test_a_dark_finger_in_video_range_is_too_dark(engine):
    found = engine.extract(in_video_range(image(1) - 15.0, 0.12))
    assert getattr(found, "quality", found).hint == "Too dark"
