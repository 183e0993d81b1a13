"""Borrows a sensor from Linux's own camera driver, and gives it back, also after a crash."""

import contextlib
import threading
from pathlib import Path

import usb.core
import usb.util

from fvgui.capture import sysfs
from fvgui.capture.source import SourceError
from fvgui.capture.uvc.bus import UsbDevice, list_usb_devices
from fvgui.capture.v4l2.nodes import list_nodes

_CLASS_FILES, _VIDEO_CONTROL = ("bInterfaceClass", "bInterfaceSubClass"), ["0e", "01"]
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
        abandoned = _without_driver()
        for sensor in list_usb_devices() if abandoned else ():
            if sensor.folder in abandoned and sensor.video and sensor.video.streams:
                with contextlib.suppress(usb.core.USBError):
                    sensor.device.attach_kernel_driver(sensor.video.control_interface)
                usb.util.dispose_resources(sensor.device)


def _without_driver() -> set[Path]:
    """The folders of video devices with an unclaimed control interface. A program counts as a driver."""
    return {
        interface.with_name(interface.name.partition(":")[0])
        for interface in (sysfs.ROOT / "bus/usb/devices").glob("*:*")
        if [sysfs.attribute(interface / each) for each in _CLASS_FILES] == _VIDEO_CONTROL
        and not sysfs.driver_of(interface)
    }
