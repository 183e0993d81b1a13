from dataclasses import replace

import pytest

from fvgui.capture.source import Level
from fvgui.station.exposure import AutoExposure
from fvgui.synthetic.anatomy import grow_finger
from fvgui.synthetic.frames import Rig, render

FINGER = grow_finger(1)


class Sensor:
    def __init__(self, engine, step=1):
        self.engine, self.step = engine, step
        self.automatic, self.level, self.time = AutoExposure(last_good=100), Level(100, 1, 1000), 0.0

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


def test_a_white_empty_sensor_is_searched_once_and_a_washed_out_finger_on_it_is_still_found(engine):
    sensor, rig = Sensor(engine), Rig(bright_ground=True)
    value, requests = sensor.show(None, rig=rig, frames=12)
    assert (value, requests > 0) == (100, True)
    assert sensor.show(None, rig=rig) == (100, 0)
    assert sensor.show(FINGER, lamp=5, rig=rig)[0] < 40


def test_a_finger_is_not_metered_on_its_way_in_but_one_that_never_rests_is(engine):
    automatic, dark = AutoExposure(last_good=100), render(FINGER, exposure=0.5)
    sample, level = engine.extract(dark), Level(100, 1, 1000)
    assert [automatic.next_value(dark, sample, level, time, True) for time in (0, 0.4, 0.8)] == [
        None,
        None,
        200,
    ]


def test_a_well_exposed_frame_ends_the_wait_for_a_change(engine):
    automatic, level = AutoExposure(last_good=100), Level(100, 1, 1000)
    dark = render(FINGER, exposure=0.8)
    value = automatic.next_value(dark, engine.extract(dark), level, 0.0)
    for time, frame, waits in ((0.03, dark, True), (0.06, render(FINGER, exposure=0.8 * value / 100), False)):
        assert automatic.next_value(frame, engine.extract(frame), level, time) is None
        assert automatic.is_adjusting(time) is waits


def test_stops_asking_a_device_that_cannot_follow(engine):
    assert Sensor(engine, step=100).show(FINGER, lamp=2.6) == (100, 1)
