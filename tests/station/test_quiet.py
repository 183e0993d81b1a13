"""An empty sensor that does not change runs no network, and still misses no finger."""

from types import SimpleNamespace

import numpy as np
import pytest

from fvgui.capture.settings import DeviceSettings
from fvgui.capture.source import Capabilities, SourceKind
from fvgui.engine.glass.pattern import Glass
from fvgui.engine.networks import Network
from fvgui.station.feed import TimedFrame
from fvgui.station.frame_processor import FrameProcessor
from fvgui.station.placements import Placement
from fvgui.station.quiet import QUIET_SECONDS, Quiet
from tests.fingers import image

RATE = 5
FINGER = image(1).astype(np.float32)
EMPTY = np.full(FINGER.shape, 30.0)


class Watch:
    def __init__(self, engine):
        source = SimpleNamespace(kind=SourceKind.VIDEO, is_device=False, has_interframe_compression=False)
        feed = SimpleNamespace(
            source=source, settings=DeviceSettings(), capabilities=Capabilities(), checks_pulse=False
        )
        self.processor, self.engine, self.glass = FrameProcessor(feed), engine, Glass()
        self.random, self.time = np.random.default_rng(0), 0.0

    def show(self, scenes):
        """Gives the number of placements."""
        events = []
        for scene in scenes:
            self.time += 1 / RATE
            frame = self.random.normal(scene, 1.5).clip(0, 255).astype(np.uint8)
            view, new = self.processor.look([TimedFrame(frame, self.time)], self.engine, self.glass)
            assert view.frame is frame
            events += new
        return sum(isinstance(each, Placement) for each in events)


@pytest.fixture
def quiet(engine):
    watch = Watch(engine)
    assert watch.show([EMPTY] * round(RATE * (QUIET_SECONDS + 1))) == 0
    return watch


def test_no_network_runs_until_a_finger_comes_even_while_frames_are_drawn(quiet, monkeypatch):
    quiet.processor.is_drawn = True
    with monkeypatch.context() as patch:
        patch.setattr(Network, "run", None)
        patch.setattr(quiet.engine, "extract", None)
        assert quiet.show([EMPTY] * 20) == 0
    assert quiet.show([FINGER] * 4) == 1


def test_a_finger_that_fades_in_by_less_than_the_noise_is_captured(quiet):
    steps = round(np.abs(FINGER - EMPTY).max())
    assert quiet.show(EMPTY + share * (FINGER - EMPTY) for share in np.linspace(0, 0.5, steps // 2)) == 1


def test_a_change_of_one_level_a_minute_adds_up():
    quiet = Quiet()
    frames = ((EMPTY + second // 60).astype(np.uint8) for second in range(200))
    held = [quiet.holds(frame, second, None) for second, frame in enumerate(frames)]
    assert all(held[10:120])
    assert not all(held[120:])
