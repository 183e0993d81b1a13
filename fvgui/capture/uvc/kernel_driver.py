"""Borrows a sensor from Linux's own camera driver, and gives it back, also after a crash."""

import contextlib
import threading

import usb.core
import usb.util

from fvgui.capture import sysfs
from fvgui.capture.source import SourceError
from fvgui.capture.uvc.bus import UsbDevice, list_usb_devices
from fvgui.capture.v4l2.nodes import list_nodes

_changing_hands = threading.Lock()
"""A sensor has no driver for a moment as it changes hands, and must not be taken for an abandoned one."""


def claim(sensor: UsbDevice, interfaces: tuple[int, int], undo: contextlib.ExitStack) -> None:
    """Claims the interfaces until `undo` is closed. Raises SourceError if a program streams from it."""
    device = sensor.device
    # The kernel would take the camera from under that program.
    if any(
        node.usb and node.usb.device_id == sensor.device_id and node.is_streaming() for node in list_nodes()
    ):
        raise SourceError(f"{sensor.name} is busy in another program. Close that program.")
    with _changing_hands:
        for interface in interfaces:
            with contextlib.suppress(NotImplementedError):  # Windows has no driver to detach.
                if device.is_kernel_driver_active(interface):
                    device.detach_kernel_driver(interface)
                    undo.callback(device.attach_kernel_driver, interface)
        for interface in interfaces:
            usb.util.claim_interface(device, interface)
            undo.callback(usb.util.release_interface, device, interface)


def return_abandoned_sensors() -> None:
    """Gives the driver back each sensor that a killed program left without one, and so without /dev/video."""
    with _changing_hands, contextlib.suppress(SourceError):
        for sensor in list_usb_devices():
            if sensor.video and sensor.video.streams and _has_no_driver(sensor):
                with contextlib.suppress(usb.core.USBError):
                    sensor.device.attach_kernel_driver(sensor.video.control_interface)
                usb.util.dispose_resources(sensor.device)


def _has_no_driver(sensor: UsbDevice) -> bool:
    """A program that has claimed an interface counts as its driver."""
    folders = sensor.folder.glob(f"{sensor.folder.name}:*") if sensor.folder else ()
    video = [each for each in folders if sysfs.attribute(each / "bInterfaceClass") == "0e"]
    return bool(video) and not any(map(sysfs.driver_of, video))
