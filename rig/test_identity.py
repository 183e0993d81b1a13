"""A source keeps to its camera, and a camera to its settings."""

import gc
import json
import os
import random
import shutil
import subprocess
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np
import pytest

from fvgui.capture.catalog import find_devices, source_for
from fvgui.capture.settings import Crop, DeviceSettings, save_settings
from fvgui.capture.source import Control, Encoding, Mode, SourceError
from fvgui.cli import main

RISING, FALLING = np.float32([[40, 200]]), np.float32([[200, 40]])
NOBODY = 65534


def rises(frame):
    return frame.image[:, :9].mean() < frame.image[:, -9:].mean()


def id_of(route):
    """Of the only camera."""
    (sensor,) = (each for each in find_devices().sensors if each.id.startswith(route))
    return sensor.id


def descriptors():
    gc.collect()
    return len(list(Path("/proc/self/fd").iterdir()))


@contextmanager
def as_a_user_in_no_group():
    os.setresgid(NOBODY, NOBODY, 0)
    os.setresuid(NOBODY, NOBODY, 0)
    try:
        yield
    finally:
        os.setresuid(0, 0, 0)
        os.setresgid(0, 0, 0)


@pytest.mark.parametrize("serials", [("", ""), ("0001", "0001")], ids=["no serial", "one serial"])
def test_when_a_camera_is_unplugged_its_twin_does_not_take_over(plug, watch, route, serials):
    first = plug(0, serial=serials[0])
    watched = watch(first.address(route))
    watched.frames_until(bool)
    plug(1, serial=serials[1]).show(FALLING)
    first.unplug()
    frames = watched.fault("unplugged")
    faults = watched.feed.faults
    frames += watched.frames_until(lambda _: watched.feed.faults >= faults + 2)
    assert ("unplugged" in watched.feed.fault, all(map(rises, frames))) == (True, True)


def test_twenty_random_plugs_and_unplugs_give_no_wrong_frame_and_leak_nothing(plug, watch):
    """One camera is read through the driver and the other directly. Neither has a serial number."""
    cameras, feeds, chance = [], [], random.Random(36)
    for port, route in enumerate(("camera", "usb")):
        cameras.append(plug(port))
        feeds.append(id_of(route))
        cameras[port].unplug()
    before = descriptors()
    feeds, counts = [watch(each) for each in feeds], [0, 0]
    is_plugged = [False, False]

    def check(frames, port):
        assert [rises(each) for each in frames] == [port == 0] * len(frames)
        counts[port] += len(frames)

    for _ in range(20):
        port = chance.randrange(2)
        is_plugged[port] = not is_plugged[port]
        if is_plugged[port]:
            cameras[port] = plug(port, picture=(RISING, FALLING)[port])
        else:
            cameras[port].unplug()
        for port, watched in enumerate(feeds):
            check(watched.frames_until(bool) if is_plugged[port] else watched.fault("unplugged"), port)
    for camera, watched in zip(cameras, feeds, strict=True):
        watched.feed.close()
        camera.unplug()
    assert (min(counts) > 0, descriptors()) == (True, before)


def test_a_serial_number_is_followed_to_another_port(plug, watch, route):
    first = plug(0, serial="S1")
    watched = watch(first.address(route))
    watched.frames_until(bool)
    first.unplug()
    watched.fault("unplugged")
    plug(2, serial="S1", picture=FALLING)
    assert not rises(watched.frames_until(bool)[-1])


@pytest.mark.parametrize("address", ["camera:0", "usb:1d6b:0102", "camera", "/dev/v4l/by-id/{link}"])
def test_a_camera_that_is_plugged_in_late_is_as_if_it_had_been_there(plug, watch, address):
    model = {"serial": "S1", "sizes": ((160, 120), (80, 60))}
    camera = plug(**model)
    address = (
        id_of("camera")
        if address == "camera"
        else address.format(link="usb-Test_Vein_camera_S1-video-index0")
    )
    source, small = source_for(address), Mode(80, 60, Encoding.GREY)
    save_settings(source, DeviceSettings(small, flip=True, crop=Crop(right=0.5)))
    camera.unplug()
    watched = watch(address)
    watched.fault("unplugged")
    plug(**model)
    frame, feed = watched.frames_until(bool)[0], watched.feed
    assert (frame.image.shape, rises(frame)) == ((60, 40), False)
    assert (feed.source.id, feed.source.model, feed.source.name) == (source.id, source.model, source.name)
    assert (len(feed.capabilities.modes), feed.capabilities.levels[Control.GAIN].maximum) == (2, 100)


def test_two_of_one_model_have_an_address_each_and_keep_it_without_permission(plug, capsys):
    plug(0, serial="S1")
    plug(1, picture=FALLING)
    assert main(["devices", "--json"]) == 0
    rows = [json.loads(line) for line in capsys.readouterr().out.splitlines()][:-1]
    places = ["S1", "usb-vhci_hcd.0-2"]
    ids = [
        f"{model}@{place}"
        for model in ("camera:1d6b:0102:Vein camera: Vein camera", "usb:1d6b:0102")
        for place in places
    ]
    assert sorted(row["id"] for row in rows) == ids
    assert sorted(row["source"] for row in rows) == ["camera:0", "camera:2", *ids[2:]]
    with pytest.raises(SourceError, match="fits 2 cameras"):
        source_for("usb:1d6b:0102")
    with as_a_user_in_no_group():
        assert sorted(each.id for each in find_devices().sensors) == ids
        for each in ids:
            with closing(source_for(each)) as source, pytest.raises(SourceError, match="No permission"):
                source.open()


def test_the_udev_rule_marks_a_camera_for_whoever_is_logged_in(plug):
    rule = Path(shutil.copy("packaging/60-fvgui.rules", "/etc/udev/rules.d"))
    subprocess.run(["udevadm", "control", "--reload"], check=True)
    plug()
    facts = subprocess.run(["udevadm", "info", "/sys/bus/usb/devices/1-1"], capture_output=True, text=True)
    rule.unlink()
    assert ":uaccess:" in facts.stdout


def test_a_node_for_metadata_is_named_as_such(plug):
    with pytest.raises(SourceError, match="gives no pictures"):
        source_for(str(plug().nodes[1])).open()
