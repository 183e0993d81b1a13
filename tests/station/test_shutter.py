"""Exposure and gain under mains flicker, on the rig's image sensor without its USB."""

from dataclasses import replace

import numpy as np
import pytest

from fvgui.capture.settings import DeviceSettings
from fvgui.capture.source import Capabilities, Control, Level, Source
from fvgui.station.exposure import AutoExposure
from fvgui.station.shutter import MeteredExposure, Shutter
from fvgui.synthetic.pulses import beat
from rig.image_sensor import MANUAL, Flicker, ImageSensor
from rig.scenes import SIZE, small
from tests.fingers import image

FINGER = small(image(1))


class Camera(Source):
    id = name = "rolling shutter"

    def __init__(self, flicker=None, exposure=150, gain=0, has_gain=True, rate=30):
        self.sensor, self.rate, self.time = ImageSensor(flicker), rate, 0.0
        self.sensor.values.update(exposure_mode=MANUAL, varies_rate=0, gain=gain)
        self.sensor.show(FINGER * 100 / exposure, 0.06 * beat(np.arange(999) / 25), FINGER.mean() < FINGER)
        levels = {Control.EXPOSURE: Level(100, 1, 1000)}
        if has_gain:
            levels[Control.GAIN] = Level(gain, 0, 100)
        self.settings = DeviceSettings(levels={Control.EXPOSURE: exposure})
        self.shutter = Shutter(self, Capabilities(levels=levels), pytest.fail)

    open = close = None

    def set_level(self, control, value):
        self.sensor.values[control] = round(value)
        return replace(self.shutter.device_levels[control], value=round(value))

    def read(self):
        self.shutter.apply(self.settings)
        self.time += 1 / self.rate
        frame = self.sensor.expose(SIZE, self.time, 1 / self.rate).clip(0, 255).astype(np.uint8)
        if mains_hertz := self.shutter.watch(frame, self.time, self.settings.mains_hertz):
            self.settings = replace(self.settings, mains_hertz=mains_hertz)
        return frame

    def after(self, frames, **changes):
        """The mains that it has found, its exposure and its gain."""
        self.settings = replace(self.settings, **changes)
        for _ in range(frames):
            self.read()
        return self.settings.mains_hertz, self.sensor.values["exposure"], self.sensor.values["gain"]


@pytest.mark.parametrize(
    ("hertz", "rate", "expected"),
    [
        (100, 30, (50, 100, 25)),
        (121.2, 30, (60, 83, 40)),
        (120.2, 30, (60, 83, 40)),
        (120, 25, (60, 83, 40)),
        (100, 15, (50, 100, 25)),
        (121, 20, (60, 83, 40)),  # At this rate both mains beat alike, so it tries one after the other.
    ],
)
def test_flicker_gets_whole_half_periods_and_the_gain_makes_up_the_rest(hertz, rate, expected):
    camera = Camera(Flicker(hertz, 0.2), rate=rate)
    assert camera.after(200) == expected
    assert camera.shutter.light == pytest.approx(150, abs=1)
    assert camera.shutter.levels[Control.GAIN].value == 0


def test_a_global_shutter_shows_its_flicker_too(monkeypatch):
    monkeypatch.setattr("rig.image_sensor._READOUT", 0)
    assert Camera(Flicker(100, 0.2)).after(60) == (50, 100, 25)


def test_a_strong_pulse_is_not_taken_for_flicker():
    assert Camera().after(400) == (None, 150, 0)


def test_a_camera_that_was_taken_abroad_learns_the_other_mains():
    assert Camera(Flicker(121, 0.2)).after(90, mains_hertz=50) == (60, 83, 40)


def test_an_exposure_that_was_set_by_hand_stays():
    assert Camera(Flicker(100, 0.2)).after(90, auto_exposure=False)[1:] == (150, 0)


@pytest.mark.parametrize(("gain", "expected"), [(0, (60, 0)), (50, (100, 10))])
def test_a_bright_picture_keeps_its_short_exposure_unless_the_gain_can_go_down(gain, expected):
    assert Camera(exposure=60, gain=gain).after(1, mains_hertz=50)[1:] == expected


def test_without_a_gain_a_wish_takes_the_next_half_period_in_its_direction():
    camera = Camera(has_gain=False)
    wishes = ({Control.EXPOSURE: each} for each in (130, 260, 280, 150))
    assert [camera.after(1, mains_hertz=50, levels=each)[1] for each in wishes] == [200, 300, 200, 100]


def test_a_camera_that_knows_only_doublings_is_still_metered(monkeypatch):
    camera = Camera()
    set_level = camera.set_level

    def in_doublings(control, value):
        return set_level(control, 78 * 2 ** round(np.log2(value / 78)) if control == "exposure" else value)

    monkeypatch.setattr(camera, "set_level", in_doublings)
    wishes = ({Control.EXPOSURE: each} for each in (300, 160, 80))
    assert [camera.after(1, mains_hertz=50, levels=each)[1:] for each in wishes] == [
        (312, 0),
        (156, 0),
        (78, 0),
    ]


@pytest.mark.parametrize(("wish", "expected"), [(640, (320, 50)), (1500, (500, 100))])
def test_the_gain_is_raised_before_an_exposure_outlasts_its_frame(wish, expected):
    assert Camera(exposure=wish).after(1)[1:] == expected


@pytest.mark.parametrize(("rate", "frames_per_look"), [(30, 1), (10, 1), (15, 3)])
def test_metering_does_not_overshoot_on_a_slow_camera_or_computer(engine, rate, frames_per_look):
    camera, metering, wishes = Camera(exposure=250, rate=rate), AutoExposure(), []
    camera.after(9, levels={Control.EXPOSURE: 100})
    for _ in range(20):
        frame, time, level = camera.read(), camera.time, camera.shutter.levels[Control.EXPOSURE]
        camera.after(frames_per_look - 1)
        if wish := metering.next_value(frame, engine.extract(frame), level, time):
            wishes.append(wish)
            camera.after(0, levels={Control.EXPOSURE: wish})
    assert wishes
    assert max(wishes) < 450, wishes


@pytest.mark.parametrize(("brightness", "is_lengthened"), [(0.5, True), (0.8, False)])
def test_metering_takes_a_brighter_finger_for_a_steady_one(engine, brightness, is_lengthened):
    frame = (
        (image(1) * (255 * brightness / np.percentile(image(1)[90:150], 95))).clip(0, 255).astype(np.uint8)
    )
    sample = engine.extract(frame)
    assert AutoExposure().next_value(frame, sample, Level(65, 1, 1000), 0) is None
    wish = AutoExposure().next_value(frame, sample, MeteredExposure(65, 1, 1000, steady_from=100), 0)
    assert 100 <= wish < 120 if is_lengthened else wish is None
