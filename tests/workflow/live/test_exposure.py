from dataclasses import replace

import pytest

from fvgui.capture.source import Level
from fvgui.synthetic.anatomy import grow_finger
from fvgui.synthetic.frames import Rig, render
from fvgui.workflow.live.exposure import AutoExposure

FINGER = grow_finger(1)


class Sensor:
    def __init__(self, engine, step=1):
        self.engine, self.step = engine, step
        self.automatic, self.level, self.time = AutoExposure(is_searching=False), Level(100, 1, 1000), 0.0

    def show(self, finger, lamp=1.0, rig=Rig(), frames=10):
        """The exposure after a while, and how often it was asked to change."""
        requests = 0
        for _ in range(frames):
            self.time += 0.2
            frame = render(finger, rig=rig, exposure=lamp * self.level.value / 100)
            value = self.automatic.next_value(frame, self.engine.extract(frame), self.level, self.time)
            if value is not None:
                requests += 1
                self.level = replace(self.level, value=round(value / self.step) * self.step)
        return self.level.value, requests


def test_the_background_has_no_say(engine):
    on_dark, on_bright = (
        Sensor(engine).show(FINGER, 0.5, Rig(bright_ground=each))[0] for each in (False, True)
    )
    assert on_dark == pytest.approx(on_bright, rel=0.2)
    assert on_dark >= 200


def test_an_empty_sensor_changes_nothing(engine):
    assert Sensor(engine).show(None) == (100, 0)


def test_returns_to_the_last_good_value_after_a_glare(engine):
    sensor = Sensor(engine)
    good, _ = sensor.show(FINGER)
    assert sensor.show(FINGER, lamp=8, frames=2)[0] < good / 2
    assert sensor.show(None)[0] == good


def test_a_well_exposed_frame_ends_the_wait_for_a_change(engine):
    automatic, level = AutoExposure(is_searching=False), Level(100, 1, 1000)
    dark = render(FINGER, exposure=0.9)
    value = automatic.next_value(dark, engine.extract(dark), level, 0.0)
    for time, frame, waits in ((0.03, dark, True), (0.06, render(FINGER, exposure=0.9 * value / 100), False)):
        assert automatic.next_value(frame, engine.extract(frame), level, time) is None
        assert automatic.is_adjusting(time) is waits


def test_stops_asking_a_device_that_cannot_follow(engine):
    assert Sensor(engine, step=100).show(FINGER, lamp=2.6) == (100, 1)
