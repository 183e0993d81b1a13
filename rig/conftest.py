"""Fixtures for tests that run as root in the virtual machine."""

import subprocess
import time

import pytest

from fvgui.capture.catalog import source_for
from fvgui.station.feed import feed_for
from rig.host import guest_scenes
from rig.plugging import PluggedCamera


@pytest.fixture(autouse=True)
def own_folders(tmp_path, monkeypatch):
    for name in ("CONFIG", "DATA", "CACHE", "STATE"):
        monkeypatch.setenv(f"XDG_{name}_HOME", str(tmp_path / name.lower()))


@pytest.fixture(params=["camera", "usb"])
def route(request):
    """Through the kernel's driver, or through libusb."""
    return request.param


@pytest.fixture(scope="session")
def scenes():
    return guest_scenes()


@pytest.fixture(scope="session")
def engine():
    from fvgui.engine.pipeline import Engine

    return Engine()


@pytest.fixture
def plug():
    cameras = []

    def plug(port=0, **model):
        cameras.append(PluggedCamera(port, **model))
        return cameras[-1]

    yield plug
    for camera in cameras:
        camera.unplug()


@pytest.fixture
def vivid():
    """The kernel's own virtual camera: camera:0 has one plane of memory, and camera:1 has several."""
    options = "n_devs=2 multiplanar=1,2 node_types=1,1 num_inputs=1,1 input_types=0,0"
    subprocess.run(["modprobe", "vivid", *options.split()], check=True)
    subprocess.run(["udevadm", "settle"], check=True)
    yield
    subprocess.run(["modprobe", "-r", "vivid"], check=True)


class Watched:
    """A running feed, which reconnects as the product does."""

    def __init__(self, address):
        self.warnings = []
        self.feed = feed_for(source_for(address), self.warnings.append)

    def frames_until(self, condition, seconds=30):
        """All that come until the condition holds for them."""
        frames, deadline = [], time.monotonic() + seconds
        while True:
            frames += self.feed.take()
            if condition(frames):
                return frames
            assert time.monotonic() < deadline, self.feed.fault

    def fault(self, words):
        return self.frames_until(lambda _: words in (self.feed.fault or ""))


@pytest.fixture
def watch(plug):
    watched = []

    def watch(address):
        watched.append(Watched(address))
        return watched[-1]

    yield watch
    for each in watched:
        each.feed.close()
