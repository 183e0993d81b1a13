import time
from contextlib import closing

import numpy as np
import pytest

from fvgui.capture.settings import DeviceSettings, load_settings, save_settings
from fvgui.capture.source import Capabilities, Control, Level, Source, SourceKind
from fvgui.cli import main
from fvgui.station.feed import feed_for


class Bench(Source):
    kind, id, name = SourceKind.CAMERA, "bench", "Bench camera"

    def __init__(self, own_times=None):
        self._own_times, self._random = own_times, np.random.default_rng(0)

    def open(self, mode=None):
        return Capabilities(levels={Control.EXPOSURE: Level(100, 1, 1000)})

    def read(self):
        time.sleep(self._random.uniform(0.002, 0.018))
        self.seconds = self._own_times and next(self._own_times)
        return self._random.integers(90, 110, (24, 32), np.uint8)

    def set_level(self, control, value):
        return Level(value, 1, 1000)

    def close(self):
        pass


def frames_until(feed, condition):
    frames, deadline = [], time.monotonic() + 20
    while not (frames and condition(frames)):
        assert time.monotonic() < deadline
        frames += feed.take()
    return frames


def test_frames_are_not_timed_by_the_coarse_clock_of_windows(monkeypatch):
    monkeypatch.setattr(time, "monotonic", lambda: time.perf_counter() // 0.0156 * 0.0156)
    with closing(feed_for(Bench(), print)) as feed:
        times = [frame.time for frame in frames_until(feed, lambda frames: len(frames) > 30)]
    assert np.diff(times).min() > 0


def test_a_sensors_own_times_keep_their_spacing_and_a_reset_clock_is_a_break():
    own = iter([*(5000 + np.arange(20) / 100), *(np.arange(9999) / 100)])
    with closing(feed_for(Bench(own), print)) as feed:
        frames = frames_until(feed, lambda frames: len(frames) > 30)
    steps = np.diff([frame.time for frame in frames])
    assert steps.min() > 0
    assert np.median(np.abs(steps - 0.01)) < 1e-6


def test_a_frame_tells_the_exposure_that_was_set():
    with closing(feed_for(Bench(), print)) as feed:
        assert frames_until(feed, bool)[0].exposure == 100
        feed.set_level(Control.EXPOSURE, 50)
        frames_until(feed, lambda frames: frames[-1].exposure == 50)


@pytest.mark.parametrize("is_noticed", [True, False], ids=["while it runs", "just before it closes"])
def test_a_pulse_check_turned_on_by_a_command_applies_and_stays(monkeypatch, is_noticed):
    source = Bench()
    monkeypatch.setattr("fvgui.capture.catalog.source_for", lambda *_: source)
    main(["sensor", "--source", "bench", "--pulse", "off"])
    with closing(feed_for(source, print)) as feed:
        frames_until(feed, bool)
        assert not feed.settings.check_pulse
        main(["sensor", "--source", "bench", "--pulse", "on"])
        feed.change(flip=True)
        frames_until(feed, lambda _: feed.settings.check_pulse or not is_noticed)
    saved = load_settings(source)
    assert (saved.check_pulse, saved.flip) == (True, True)


def test_a_measurement_neither_follows_nor_changes_the_saved_settings():
    source = Bench()
    save_settings(source, saved := DeviceSettings(flip=True, check_pulse=False))
    with closing(feed_for(source, print)) as feed:
        feed.use_defaults()
        frames_until(feed, bool)
    assert (feed.settings.check_pulse, load_settings(source)) == (True, saved)
