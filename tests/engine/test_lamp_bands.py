import numpy as np
import pytest

from fvgui.engine.lamp_bands import without_bands
from tests.fingers import image


def banded(picture, period, depth, duty=0.5, phase=0.3):
    """Each row is exposed for two rows' time, during which the lamp may switch."""
    moments = np.arange(len(picture))[:, None] + np.linspace(0, 2, 16)
    is_off = (moments / period + phase) % 1 < duty
    return (picture * (1 - depth * is_off.mean(axis=1, keepdims=True))).round().astype(np.uint8)


@pytest.mark.parametrize("turns", [0, 1])
@pytest.mark.parametrize(("period", "depth", "duty"), [(7.3, 0.1, 0.5), (20, 0.1, 0.3), (41.5, 0.3, 0.6)])
def test_the_picture_comes_back_as_under_a_steady_lamp(period, depth, duty, turns):
    spoiled, clean = np.rot90(banded(image(1), period, depth, duty), turns), np.rot90(image(1), turns)
    before, after = (
        np.log(each[clean > 40] / clean[clean > 40]).std() for each in (spoiled, without_bands(spoiled))
    )
    assert after < before / 3


@pytest.mark.parametrize("finger", range(1, 9))
def test_a_picture_without_bands_is_left_alone(finger):
    assert without_bands(image(finger)) is image(finger)


@pytest.mark.parametrize("level", [0, 255])
def test_a_blank_picture_is_left_alone(level):
    blank = np.full((240, 320), level, np.uint8)
    assert without_bands(blank) is blank


def test_the_same_bands_refuse_no_owner_and_admit_no_stranger(engine):
    owner, stranger, probe = (
        engine.extract(banded(image(*each), 20, 0.15)) for each in ((1, 0), (2, 0), (1, 1))
    )
    genuine, impostor = engine.scores([owner.features, stranger.features], probe.features)
    assert impostor < engine.calibration.threshold < genuine
