import numpy as np
import pytest

from fvgui.synthetic.camera import AutoExposure, Camera, Codec, Mains, RunningCamera

GREY = np.full((48, 64), 100.0)


def film(seconds=2, scene=lambda _time: GREY, **faults):
    times, frames = zip(*Camera(**faults).film(scene, seconds, np.random.default_rng(0)), strict=True)
    return np.array(times), np.array(frames, float)


def test_gamma_softens_a_change_of_exposure():
    recording = RunningCamera(Camera(gain=0.5, gamma=2), np.random.default_rng(0))
    assert recording.frame(GREY, 0, exposure=4).mean() == 100


def test_shot_noise_grows_with_the_root_of_the_light():
    dark, bright = (film(shot_noise=4, gain=gain)[1].std() for gain in (0.25, 1))
    assert (dark, bright) == pytest.approx((2, 4), rel=0.05)


def test_fixed_noise_outlasts_averaging_and_other_noise_does_not():
    assert film(noise=4)[1].mean(axis=0).std() == pytest.approx(4 / 60**0.5, rel=0.1)
    assert film(noise=4, pixel_noise=0.03)[1].mean(axis=0).std() == pytest.approx(3, rel=0.1)


def test_mains_light_rolls_down_the_rows():
    times, frames = film(mains=Mains(0.04, 121.2, 1.7))
    phases = 1.2 * times[:, None] + 1.7 * np.arange(48) / 48
    assert np.abs(frames[:, :, 0] - 100 * (1 + 0.04 * np.abs(np.sin(np.pi * phases)))).max() <= 0.501


def test_an_automatic_exposure_settles_or_hunts():
    settling = film(auto_exposure=AutoExposure(0.1))[1][:, 0, 0]
    hunting = film(auto_exposure=AutoExposure(0.02, 0.01, 0.04, hunting=1, interval=0.3))[1][:, 0, 0]
    assert (settling[0], settling[-1], set(hunting[30:])) == (111, 100, {98, 102})


@pytest.mark.parametrize("codec", Codec)
def test_dropped_frames_keep_their_times_through_a_codec(codec):
    times, frames = film(dropped=0.3, codec=codec)
    assert 30 < len(times) < 55
    assert times == pytest.approx(film(dropped=0.3)[0], abs=0.001)
    assert frames.mean() == pytest.approx(100, abs=1)
