import cv2
import numpy as np
import pytest

from fvgui.engine import pictures
from fvgui.engine.views import HEAT_RANGE, in_frame, patch_tiles
from tests.fingers import image


def test_veins_are_orange_blue_and_white_where_they_agree():
    painted = pictures.paint_veins(
        np.zeros((1, 4, 3), np.uint8), np.array([[255, 0, 255, np.nan]]), np.array([[0, 255, 255, np.nan]])
    )
    colours = [pictures.TEMPLATE_COLOUR, pictures.PROBE_COLOUR, pictures.AGREEMENT_COLOUR, (0, 0, 0)]
    assert np.array_equal(painted[0], colours)


def test_heat_has_a_fixed_scale_that_grows_lighter_all_the_way():
    low, high = HEAT_RANGE
    assert np.array_equal(
        pictures.heat_colours(np.array([low - 1, high + 1])), pictures.HEAT_COLOURS[[0, -1]]
    )
    lightness = cv2.cvtColor(pictures.heat_colours(np.linspace(low, high, 11)[None]), cv2.COLOR_RGB2LAB)[
        0, :, 0
    ]
    assert np.diff(lightness.astype(int)).min() > 5


def test_each_patch_is_a_tile_of_its_own_colour_and_an_accept_is_no_slab(engine):
    reference, probe = (engine.extract(image(1, each)) for each in range(2))
    match = engine.match(reference.features, probe.features)
    pixels = pictures.match_drawing(probe, reference.features, match).heatmap.pixels.astype(int)
    is_heavy = match.patches.weights > 0.5 * match.patches.weights.max()
    x, y = in_frame(patch_tiles(match), probe.strip).mean(axis=1)[is_heavy].round().astype(int).T
    colours = pictures.heat_colours(match.patches.scores[is_heavy])
    assert np.median(np.abs(pixels[y, x] - colours).max(axis=1)) < 30
    assert np.ptp(colours[:, 0]) > 60
    is_coloured = (np.ptp(pixels, axis=2) > 60).astype(np.uint8)
    assert cv2.connectedComponents(is_coloured, connectivity=4)[0] > 10


@pytest.mark.parametrize("bits", [10, 12, 16])
def test_a_deep_frame_looks_like_an_8_bit_one(bits):
    deep = image(1, 0).astype(np.uint16) << (bits - 8)
    assert np.abs(pictures.frame_picture(deep).pixels[..., 0].astype(int) - image(1, 0)).max() <= 1


def test_a_large_frame_is_drawn_small_with_its_outline(engine):
    sample = engine.extract(np.kron(image(1, 0), np.ones((4, 4), np.uint8)))
    picture = pictures.frame_picture(sample.image, sample.outline)
    assert picture.pixels.shape == (480, 640, 3)
    assert np.allclose(picture.edges[0], (sample.outline.first_edge / 2).clip(0, (639, 479)))
