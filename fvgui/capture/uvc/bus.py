"""The devices on the USB bus, and what their errors mean for the user."""

import errno
import sys
from dataclasses import dataclass

import libusb_package
import usb.backend
import usb.core
import usb.util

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


@dataclass(frozen=True)
class UsbDevice:
    """A device on the USB bus. `video` is None if it is not a video class device."""

    vendor: int
    product: int
    name: str
    video: VideoFunction | None
    problem: str | None
    """Why it cannot be opened, with the remedy."""

    @property
    def id(self) -> str:
        return usb_id(self.vendor, self.product)


def usb_id(vendor: int, product: int) -> str:
    return f"usb:{vendor:04x}:{product:04x}"


def load_backend() -> usb.backend.IBackend:
    backend = libusb_package.get_libusb1_backend()
    if backend is None:
        raise SourceError("USB cannot be used: libusb did not start. Reinstall libusb-package.")
    return backend


def find_device(vendor: int, product: int) -> usb.core.Device | None:
    return usb.core.find(backend=load_backend(), idVendor=vendor, idProduct=product)


def list_usb_devices() -> list[UsbDevice]:
    """Lists every USB device but hubs. Only video devices are opened, to ask their names."""
    try:
        devices = list(usb.core.find(find_all=True, backend=load_backend()))
    except usb.core.USBError as error:
        raise SourceError(f"USB devices cannot be listed: {error.strerror}.") from None
    return [_inspect(device) for device in devices if device.bDeviceClass != _HUB_CLASS]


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


def _inspect(device: usb.core.Device) -> UsbDevice:
    name, video, problem = f"USB device {device.idVendor:04x}:{device.idProduct:04x}", None, None
    try:
        if video := describe(device):
            languages = usb.util.get_langids(device)
            if languages and device.iProduct:
                name = usb.util.get_string(device, device.iProduct, languages[0]).strip("\0 ") or name
    except (usb.core.USBError, NotImplementedError) as error:
        is_only_nameless = getattr(error, "errno", None) == errno.EPIPE
        problem = None if is_only_nameless else explain(error, name)
    finally:
        usb.util.dispose_resources(device)
    return UsbDevice(device.idVendor, device.idProduct, name, video, problem)
