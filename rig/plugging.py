"""Plugs emulated cameras into the guest. Each is a process of its own."""

import multiprocessing
import os
import time
from pathlib import Path

from rig.descriptors import Model
from rig.usb_camera import HOST_CONTROLLER, serve

_PROCESSES = multiprocessing.get_context("forkserver")
_PROCESSES.set_forkserver_preload(["rig.usb_camera"])
_PORT_IS_FREE = "004"


def until(condition, seconds=30):
    """Waits for a true value, and returns it."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return value


class PluggedCamera:
    """Plugs a camera in, and returns once udev has set its nodes up. It has `UsbCamera`'s methods."""

    def __init__(self, port=0, picture=None, **model):
        assert os.environ.get("FVGUI_RIG"), "this runs only in the virtual machine: use rig/run"
        self.port = port
        self._folder = Path(f"/sys/bus/usb/devices/1-{port + 1}")
        self._orders, theirs = _PROCESSES.Pipe()
        self._process = _PROCESSES.Process(
            target=serve, args=(Model(**model), port, picture, theirs), daemon=True
        )
        self._process.start()
        theirs.close()
        until(lambda: len(self.nodes) == 2 and all(map(_is_known_to_udev, self.nodes)), seconds=120)

    @property
    def nodes(self):
        """Its node for pictures, and then the one for metadata."""
        try:
            folders = list(self._folder.glob("*:1.0/video4linux/*"))
            folders.sort(key=lambda each: (each / "index").read_text())
        except OSError:
            return []
        return [Path("/dev", each.name) for each in folders]

    def address(self, route):
        """What `--source` takes, for the route `camera` or `usb`."""
        return self.nodes[0].name.replace("video", "camera:") if route == "camera" else "usb:1d6b:0102"

    def unplug(self):
        if self._orders.closed:
            return
        self._process.kill()
        self._process.join()
        self._process.close()
        self._orders.close()
        until(lambda: not self._folder.exists() and self._port_state() == _PORT_IS_FREE)

    def __getattr__(self, method):
        def call(*arguments):
            self._orders.send((method, arguments))
            return self._orders.recv()

        return call

    def _port_state(self):
        return (HOST_CONTROLLER / "status").read_text().splitlines()[1 + self.port].split()[2]


def _is_known_to_udev(node):
    """udev makes this link once it has set the node's permissions."""
    return any(os.path.realpath(link) == str(node) for link in Path("/dev/v4l/by-path").glob("*"))
