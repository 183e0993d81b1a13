"""The devices on the USB bus, and what their errors mean for the user."""

import errno
import sys
from dataclasses import dataclass, field
from pathlib import Path

import usb.backend
import usb.core
import usb.util

from fvgui.capture import sysfs
from fvgui.capture.identity import Plugged, told_apart
from fvgui.capture.source import SourceError
from fvgui.capture.uvc.descriptors import VideoFunction, describe

_HUB_CLASS = 9
_PERMISSION_REMEDY = {
    "linux": "Copy packaging/60-fvgui.rules to /etc/udev/rules.d/, then plug the sensor in again.",
    "darwin": "macOS keeps video devices for itself: choose the sensor as a camera.",
    "win32": "Close other programs that use it.",
}
_DRIVER_REMEDY = (
    "Choose it as a camera if it is listed as one, or else bind the WinUSB driver to it with Zadig."
)
_last_strings: dict[tuple[str, str, int], tuple[str, str]] = {}
"""Names and serial numbers, by model, port and address. Windows lets nobody ask a device that is in use."""


@dataclass(frozen=True, kw_only=True)
class UsbDevice(Plugged):
    """A device on the USB bus."""

    vendor: int
    product: int
    video: VideoFunction | None
    """None if it is not a video class device."""
    device: usb.core.Device = field(compare=False)
    folder: Path | None
    """Its folder in Linux's /sys."""

    @property
    def device_id(self) -> str:
        return f"{self.vendor:04x}:{self.product:04x}@{self.port}"


def usb_id(vendor: int, product: int) -> str:
    return f"usb:{vendor:04x}:{product:04x}"


def load_backend() -> usb.backend.IBackend:
    try:
        import libusb_package
    except ModuleNotFoundError:
        raise SourceError(
            "Direct USB needs libusb-package, which Windows on Arm lacks. Choose the sensor as a camera."
        ) from None
    backend = libusb_package.get_libusb1_backend()
    if backend is None:
        raise SourceError("USB cannot be used: libusb did not start. Reinstall libusb-package.")
    return backend


def list_usb_devices() -> list[UsbDevice]:
    """Lists every USB device but hubs. Only video devices are opened, to ask their names."""
    try:
        devices = list(usb.core.find(find_all=True, backend=load_backend()))
    except usb.core.USBError as error:
        raise SourceError(f"USB devices cannot be listed: {error.strerror}.") from None
    inspected = (_inspect(device) for device in devices if device.bDeviceClass != _HUB_CLASS)
    return told_apart([each for each in inspected if each])


def explain(error: usb.core.USBError | NotImplementedError, name: str) -> str:
    """Turns a USB error into its cause and its remedy, in words for the user."""
    if isinstance(error, NotImplementedError) or (sys.platform == "win32" and error.errno == errno.ENOENT):
        return f"{name} has no driver that allows direct access. {_DRIVER_REMEDY}"
    if error.errno == errno.EACCES:
        return f"No permission to open {name}. {_PERMISSION_REMEDY.get(sys.platform, '')}"
    if error.errno == errno.EBUSY:
        return f"{name} is busy in another program. Close that program."
    if error.errno == errno.ENODEV:
        return f"{name} is unplugged. Plug it in again."
    return f"{name} does not answer ({error.strerror}). Check its cable."


def _inspect(device: usb.core.Device) -> UsbDevice | None:
    """None for a device that has just been unplugged."""
    model, ports = usb_id(device.idVendor, device.idProduct), device.port_numbers or ()
    folder = sysfs.usb_folder(device.bus, ports)
    facts = sysfs.usb_facts(folder)
    port = facts.port if facts else folder.name
    key = model, port, device.address
    video = failure = None
    try:
        if video := describe(device):
            _last_strings[key] = _string(device, device.iProduct), _string(device, device.iSerialNumber)
    except (usb.core.USBError, NotImplementedError) as error:
        if getattr(error, "errno", None) == errno.ENODEV:
            return None
        failure = error
    finally:
        usb.util.dispose_resources(device)
    name, serial = (facts.name, facts.serial) if facts else _last_strings.get(key, ("", ""))
    name = name or f"USB device {model.removeprefix('usb:')}"
    return UsbDevice(
        model=model,
        name=name,
        port=port,
        serial=serial,
        problem=explain(failure, name) if failure else None,
        former_ids=(model,),
        vendor=device.idVendor,
        product=device.idProduct,
        video=video,
        device=device,
        folder=folder if facts else None,
    )


def _string(device: usb.core.Device, index: int) -> str:
    """Nothing if the device has no such text, or refuses to give it."""
    try:
        languages = usb.util.get_langids(device)
        return usb.util.get_string(device, index, languages[0]).strip("\0 ") if languages and index else ""
    except usb.core.USBError as error:
        if error.errno != errno.EPIPE:
            raise
        return ""
