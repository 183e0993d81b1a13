"""Finds the sensors that are plugged in, and the source that a user's words name."""

import re
from dataclasses import dataclass
from pathlib import Path

from fvgui.capture.camera import Camera, list_cameras
from fvgui.capture.images import list_images, read_image
from fvgui.capture.recordings import VIDEO_SUFFIXES, ImagePlayer, VideoPlayer
from fvgui.capture.source import Source, SourceError
from fvgui.capture.uvc.bus import UsbDevice, list_usb_devices, usb_id
from fvgui.capture.uvc.sensor import UsbSensor


@dataclass(frozen=True)
class Device:
    address: str
    """What `--source` takes."""
    name: str
    source: Source | None
    """None for a device that is listed only to say why it cannot be used."""
    problem: str | None = None
    note: str = ""

    @property
    def is_usable(self) -> bool:
        return self.source is not None and self.problem is None


@dataclass(frozen=True)
class Devices:
    devices: tuple[Device, ...]
    usb_problem: str | None

    @property
    def sensors(self) -> list[Source]:
        return [device.source for device in self.devices if device.source]


def find_devices() -> Devices:
    cameras = list_cameras()
    devices = [Device(f"camera:{each.index}", each.name, each, each.problem) for each in cameras]
    try:
        devices += [_usb_entry(each, cameras) for each in list_usb_devices()]
    except SourceError as error:
        return Devices(tuple(devices), str(error))
    return Devices(tuple(devices), None)


def source_for(address: str) -> Source:
    """An image, a folder, a video, `camera:N` or `usb:VID:PID`. A sensor may be plugged in later."""
    if found := re.fullmatch(r"camera:(\d{1,2})", address, re.IGNORECASE | re.ASCII):
        index = int(found[1])
        return next((each for each in list_cameras() if each.index == index), Camera(index))
    if re.fullmatch(r"camera:[0-9a-f]{4}:[0-9a-f]{4}:.+", address):
        if camera := next((each for each in list_cameras() if each.id == address), None):
            return camera
        raise SourceError(f"{address} is not plugged in. `fvgui devices` lists sources.")
    if found := re.fullmatch(r"usb:(?:0x)?([0-9a-f]{1,4}):(?:0x)?([0-9a-f]{1,4})", address, re.IGNORECASE):
        return _usb_source(int(found[1], 16), int(found[2], 16))
    if address.lower().startswith(("camera:", "usb:")):
        raise SourceError(f"{address} is not like camera:0 or usb:1d6b:0102. `fvgui devices` lists sources.")
    if not address:
        raise SourceError("The source is empty. `fvgui devices` lists sources.")
    return _recording(Path(address).expanduser())


def _recording(path: Path) -> Source:
    if path.is_dir():
        if images := list_images(path):
            return ImagePlayer(path, images)
        raise SourceError(f"{path}: there is no image directly in this folder.")
    if path.suffix.lower() in VIDEO_SUFFIXES and path.exists():
        return VideoPlayer(path)
    read_image(path)  # So that a bad file is refused now, by name and cause.
    return ImagePlayer(path, [path])


def _usb_source(vendor: int, product: int) -> Source:
    device = next((each for each in list_usb_devices() if each.id == usb_id(vendor, product)), None)
    if device is None:
        return UsbSensor(vendor, product, f"USB sensor {vendor:04x}:{product:04x}")
    cameras = list_cameras()
    entry = _usb_entry(device, cameras)
    if source := entry.source or _same_camera(device, cameras):
        return source
    raise SourceError(f"{entry.name} cannot be used: {entry.problem or entry.note}")


def _usb_entry(device: UsbDevice, cameras: list[Camera]) -> Device:
    camera = _same_camera(device, cameras)
    name = camera.name if camera and device.problem else device.name
    if device.video is None:
        return Device(device.id, name, None, note="It is not a USB video class device.")
    if device.video.streams:
        sensor = UsbSensor(device.vendor, device.product, name)
        return Device(device.id, name, sensor, device.problem, "Streamed directly, over a bulk endpoint.")
    how = "isochronously" if device.video.is_isochronous else "in an encoding that is not read directly"
    if camera:
        return Device(device.id, name, None, note=f"It streams {how}, so it opens as camera:{camera.index}.")
    return Device(device.id, name, None, f"It streams {how}, and needs the system's camera driver.")


def _same_camera(device: UsbDevice, cameras: list[Camera]) -> Camera | None:
    return next((each for each in cameras if each.usb_ids == (device.vendor, device.product)), None)
