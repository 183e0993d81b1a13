"""Lists the /dev/video nodes that are cameras. A USB camera's identity needs no permission to open it."""

import contextlib
import errno
import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from fvgui.capture import sysfs
from fvgui.capture.identity import Plugged, told_apart, with_former_ids
from fvgui.capture.v4l2 import ioctls

_PI_RECEIVERS = "unicam", "rp1-cfe"
_PI_PROCESSORS = "bcm2835-isp", "bcm2835-codec", "pispbe", "rpivid", "rpi-hevc-dec"
"""The drivers of a Raspberry Pi's video nodes that are not cameras at all."""


@dataclass(frozen=True, kw_only=True)
class Node(Plugged):
    path: Path
    driver: str
    usb: sysfs.UsbFacts | None

    @property
    def is_pi_connector(self) -> bool:
        """Whether it is a Raspberry Pi's camera connector, which only libcamera can set up."""
        return self.driver.startswith(_PI_RECEIVERS)

    def answers_to(self, address: str) -> bool:
        """Also to a link, such as those in /dev/v4l/by-id."""
        if address.startswith("/"):
            return os.path.realpath(address) == str(self.path)
        return super().answers_to(address)

    def is_streaming(self) -> bool:
        """Whether a program streams from it, or may. Asking does not disturb that program."""
        no_buffers = ioctls.BufferRequest(count=0, type=ioctls.CAPTURE, memory=ioctls.MEMORY_MAPPED)
        try:
            with opened(self.path) as node:
                ioctls.ask(node, ioctls.REQBUFS, no_buffers)
        except PermissionError:  # Then all that shows is whether any of the driver's cameras is open.
            return sysfs.attribute(sysfs.ROOT / "module" / self.driver / "refcnt") != "0"
        except OSError as error:
            return error.errno == errno.EBUSY
        return False


def list_nodes() -> list[Node]:
    folders = (sysfs.ROOT / "class/video4linux").glob("video*")
    nodes = [node for folder in folders if (node := _camera_at(folder))]
    nodes.sort(key=lambda each: (each.port, each.part))
    return sorted(told_apart(with_former_ids(nodes)), key=lambda each: each.number or 0)


@contextlib.contextmanager
def opened(path: Path) -> Iterator[int]:
    node = os.open(path, os.O_RDWR | os.O_NONBLOCK)
    try:
        yield node
    finally:
        os.close(node)


def no_permission(path: Path) -> str:
    return f"No permission to open {path}. Add your user to the group `video`, and log in again."


def _camera_at(folder: Path) -> Node | None:
    path, device = Path("/dev", folder.name), (folder / "device").resolve()
    interface = sysfs.attribute(device / "bInterfaceNumber")
    usb = sysfs.usb_facts(device.parent if interface else device)
    driver = sysfs.driver_of(device)
    name, index = sysfs.attribute(folder / "name"), sysfs.attribute(folder / "index")
    if not (name and index) or (interface and not usb):  # It is coming or going.
        return None
    if driver.startswith(_PI_PROCESSORS) or not _is_camera(path, driver, int(index)):
        return None
    position = int(interface or "0", 16), int(index)
    is_allowed = os.access(path, os.R_OK | os.W_OK) or not path.exists()
    return Node(
        model=f"camera:{usb.vendor:04x}:{usb.product:04x}:{name}" if usb else f"camera:0000:0000:{name}",
        name=name,
        port=usb.port if usb else device.name if device.exists() else folder.name,
        serial=usb.serial if usb else "",
        part="#{}.{}".format(*position) if any(position) else "",
        number=int(folder.name.removeprefix("video")),
        problem=None if is_allowed else no_permission(path),
        path=path,
        driver=driver,
        usb=usb,
    )


def _is_camera(path: Path, driver: str, index: int) -> bool:
    if driver == "uvcvideo":  # It follows each camera's node with one for metadata.
        return index % 2 == 0
    try:
        with opened(path) as node:
            abilities = ioctls.ask(node, ioctls.QUERYCAP, ioctls.Capability()).device_caps
    except OSError as error:
        return error.errno in (errno.EACCES, errno.EBUSY)
    return bool(abilities & (ioctls.CAN_CAPTURE | ioctls.CAN_CAPTURE_PLANES))
