"""A camera is held still, shared politely, and given back."""

import subprocess
import sys
from contextlib import closing

import numpy as np
import pytest

from fvgui.capture.catalog import source_for
from fvgui.capture.source import Automatic, Control, Grip, SourceError
from fvgui.station.sensor_check.findings import of_automatics
from rig.image_sensor import Flicker
from rig.plugging import until
from rig.test_formats import next_frame

SWITCHES = "exposure_mode", "varies_rate", "autofocus", "backlight", "white_balance"
HELD, AS_IT_CAME = [1, 0, 0, 0, 0], [8, 1, 1, 1, 1]


def switches(camera):
    controls = camera.controls()
    return [controls[name] for name in SWITCHES]


def control_of_vivid(name):
    output = subprocess.run(["v4l2-ctl", "-d0", "-C", name], capture_output=True, check=True).stdout
    return int(output.split()[-1])


def test_all_is_held_and_given_back(plug, route):
    camera = plug()
    with closing(source_for(camera.address(route))) as source:
        offered = source.open()
        assert (switches(camera), list(offered.automatics.values())) == (HELD, [Grip.HELD] * 5)
        wishes = {Control.EXPOSURE: 50, Control.GAIN: 999, Control.FOCUS: 42}
        assert [source.set_level(*wish).value for wish in wishes.items()] == [50, 100, 40]
        means = [next_frame(source)[:, :40].mean() for _ in range(45)][10:]
        assert np.ptp(means) < 0.01 * np.mean(means)
    assert switches(camera) == AS_IT_CAME
    assert [camera.controls()[name] for name in ("exposure", "gain", "focus")] == [100, 0, 0]


def test_what_could_not_be_held_is_named(plug, route):
    with closing(source_for(plug(stuck=("autofocus", "backlight")).address(route))) as source:
        finding = of_automatics(source.open().automatics, source.kind)
    assert finding.is_good is False
    assert "Could not hold: autofocus, backlight compensation." in finding.words


def test_vivids_automatic_gain_is_off_while_fvgui_has_it(vivid):
    with closing(source_for("camera:0")) as source:
        assert source.open().automatics == {Automatic.GAIN: Grip.HELD}
        assert source.set_level(Control.GAIN, 77).value == 77
        assert (control_of_vivid("gain_automatic"), control_of_vivid("gain")) == (0, 77)
    assert control_of_vivid("gain_automatic") == 1


@pytest.mark.parametrize(("route", "hertz", "exposure"), [("camera", 121.2, 83), ("usb", 100, 100)])
def test_flicker_is_seen_kept_out_and_remembered(plug, watch, route, hertz, exposure):
    camera = plug(flicker=Flicker(hertz, 0.3), picture=np.float32([[80]]))
    watched = watch(camera.address(route))
    watched.feed.set_level(Control.EXPOSURE, 150)
    before = watched.frames_until(
        lambda _: camera.controls()["exposure"] == exposure and watched.feed.settings.mains_hertz
    )
    after = watched.frames_until(lambda frames: len(frames) > 25)[10:]
    swings = [np.std([each.image[60].mean() for each in frames]) for frames in (before[10:], after)]
    assert (swings[0] > 2, swings[1] < 0.3) == (True, True), swings
    assert (after[-1].image.mean(), after[-1].exposure) == pytest.approx((120, 150), rel=0.07)
    watched.feed.close()
    watch(camera.address(route)).frames_until(bool)
    assert (camera.controls()["exposure"], camera.controls()["gain"] > 0) == (exposure, True)


def test_a_program_that_streams_is_left_alone(plug, route):
    camera = plug()
    line = ["v4l2-ctl", "-d", camera.nodes[0], "--stream-mmap", "--stream-count=30", "--stream-to=-"]
    with subprocess.Popen(line, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as other:
        first = other.stdout.read(1)
        with (
            closing(source_for(camera.address(route))) as source,
            pytest.raises(SourceError, match="busy in another"),
        ):
            source.open()
        assert switches(camera) == AS_IT_CAME
        assert len(first + other.stdout.read()) == 30 * 160 * 120


def test_a_killed_program_is_busy_while_it_lives_and_the_next_run_gives_everything_back(plug):
    camera = plug()
    program = (
        "from fvgui.capture.uvc.sensor import UsbSensor; sensor = UsbSensor('usb:1d6b:0102'); sensor.open(); "
        "print(flush=True); input()"
    )
    with subprocess.Popen(
        [sys.executable, "-c", program], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as killed:
        killed.stdout.readline()
        with (
            closing(source_for("usb:1d6b:0102")) as source,
            pytest.raises(SourceError, match="busy in another"),
        ):
            source.open()
        killed.kill()
    assert (camera.nodes, switches(camera)) == ([], HELD)
    with closing(source_for("camera:0")) as source:
        source.open()
        assert next_frame(source).shape == (120, 160)
    assert (len(until(lambda: camera.nodes)), switches(camera)) == (2, AS_IT_CAME)
