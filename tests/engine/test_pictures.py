import numpy as np
import pytest

from fvgui.engine import pictures
from fvgui.engine.views import HEAT_RANGE
from tests.fingers import image


def test_veins_are_orange_blue_and_white_where_they_agree():
    painted = pictures.paint_veins(
        np.zeros((1, 4, 3), np.uint8), np.array([[255, 0, 255, np.nan]]), np.array([[0, 255, 255, np.nan]])
    )
    colours = [pictures.TEMPLATE_COLOUR, pictures.PROBE_COLOUR, pictures.AGREEMENT_COLOUR, (0, 0, 0)]
    assert np.array_equal(painted[0], colours)


def test_heat_has_a_fixed_scale_and_leaves_the_rest_alone():
    low, high = HEAT_RANGE
    scores = np.array([[low - 1, (low + high) / 2, high + 1, np.nan]], np.float32).repeat(7, axis=1)
    painted = pictures.paint_heat(np.full((1, 28, 3), 9, np.uint8), scores, opacity=1)[:, 3::7]
    assert (
        np.abs(painted[0].astype(int) - [(68, 1, 84), (33, 144, 141), (253, 231, 37), (9, 9, 9)]).max() <= 1
    )


@pytest.mark.parametrize("bits", [10, 12, 16])
def test_a_deep_frame_looks_like_an_8_bit_one(bits):
    deep = image(1, 0).astype(np.uint16) << (bits - 8)
    assert np.abs(pictures.frame_picture(deep).pixels[..., 0].astype(int) - image(1, 0)).max() <= 1


def test_a_large_frame_is_drawn_small_with_its_outline(engine):
    sample = engine.extract(np.kron(image(1, 0), np.ones((4, 4), np.uint8)))
    picture = pictures.frame_picture(sample.image, sample.outline)
    assert picture.pixels.shape == (480, 640, 3)
    assert np.allclose(picture.edges[0], (sample.outline.first_edge / 2).clip(0, (639, 479)))
