"""Finds the sensors that are plugged in, and the source that a user's words name."""

import os
import re
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from fvgui.capture.camera import Camera, ListedCamera
from fvgui.capture.drivers import InstalledDriver, installed_drivers
from fvgui.capture.identity import Plugged, PluggedSource
from fvgui.capture.images import list_images, read_image
from fvgui.capture.pi_camera import NEEDS_PICAMERA2, PiCamera, list_pi_cameras
from fvgui.capture.recordings import ImagePlayer, VideoPlayer, is_video
from fvgui.capture.source import Source, SourceError, SourceKind
from fvgui.capture.streams import NamedPipe, StandardInput, is_named_pipe
from fvgui.capture.uvc.bus import UsbDevice, list_usb_devices, usb_id
from fvgui.capture.uvc.kernel_driver import return_abandoned_sensors
from fvgui.capture.uvc.sensor import UsbSensor
from fvgui.capture.v4l2.camera import V4l2Camera
from fvgui.capture.v4l2.nodes import Node

_SystemCamera: type[PluggedSource[Any]] = V4l2Camera if sys.platform == "linux" else Camera
_PIPE_IT_IN = (
    "fvgui opens no network connection, so it takes no URL. Let FFmpeg fetch the stream, and pipe it in: "
    "`ffmpeg -nostdin -use_wallclock_as_timestamps 1 -i URL -c:v rawvideo -pix_fmt gray "
    "-fps_mode passthrough -f nut - | fvgui --source -`."
)


@dataclass(frozen=True)
class Device:
    """One entry in the list of sensors."""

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
    """The sensors that were found, and why USB could not be searched if it could not."""

    devices: tuple[Device, ...]
    usb_problem: str | None

    @property
    def sensors(self) -> list[Source]:
        return [device.source for device in self.devices if device.source]


def find_devices() -> Devices:
    """Lists the Pi cameras, the system's cameras, the installed drivers and the USB devices."""
    cameras = _list_cameras()
    devices = _pi_entries(cameras)
    devices += [
        Device(f"camera:{each.number}", each.name, _SystemCamera(each.id, plugged=each), each.problem)
        for each in cameras
        if not _is_pi_connector(each)
    ]
    devices += map(_driver_entry, installed_drivers())
    try:
        devices += [_usb_entry(each, cameras) for each in list_usb_devices()]
    except SourceError as error:
        return Devices(tuple(devices), str(error))
    return Devices(tuple(devices), None)


def source_for(address: str, frame_rate: float | None = None) -> Source:
    """The source that `--source` names. A sensor may be plugged in later.

    `frame_rate` overrules the times of a video or a stream.
    """
    check_frame_rate(frame_rate)
    source = _sensor(address) or _stream_or_recording(address, frame_rate)
    if frame_rate and source.kind not in (SourceKind.VIDEO, SourceKind.STREAM):
        raise SourceError(
            f"A frame rate can be given only for a video or a stream, which {source.name} is not."
        )
    return source


def check_frame_rate(frame_rate: float | None) -> None:
    """Raises `SourceError` for a frame rate that no video has."""
    if frame_rate is not None and not 1 <= frame_rate <= 1000:
        raise SourceError("A frame rate must lie between 1 and 1,000 a second.")


def _sensor(address: str) -> Source | None:
    """The sensor that an address names. None if it is not a sensor's address."""
    if found := re.fullmatch(r"camera:(\d{1,3})", address, re.IGNORECASE | re.ASCII):
        return _camera(f"camera:{int(found[1])}")
    if re.fullmatch(r"camera:[0-9a-f]{4}:[0-9a-f]{4}:.+", address):
        return _camera(address)
    if _is_video_node(address):
        return _camera(str(Path(address).expanduser().absolute()))
    if found := re.fullmatch(r"pi:(\d)", address, re.IGNORECASE | re.ASCII):
        return _pi_camera(int(found[1]))
    if found := re.fullmatch(
        r"usb:(?:0x)?([0-9a-f]{1,4}):(?:0x)?([0-9a-f]{1,4})(@.+)?", address, re.IGNORECASE
    ):
        return _usb_source(usb_id(int(found[1], 16), int(found[2], 16)) + (found[3] or ""))
    if driver := next((each for each in installed_drivers() if each.address == address), None):
        return driver.create()
    if re.fullmatch(r"pi:.+:.+|driver:.+", address):
        if sensor := next((each for each in find_devices().sensors if each.id == address), None):
            return sensor
        state = "installed" if address.startswith("driver:") else "plugged in"
        raise SourceError(f"{address} is not {state}. `fvgui devices` lists sources.")
    if address.lower().startswith(("camera:", "usb:", "pi:")):
        raise SourceError(
            f"{address} is not like camera:0, pi:0 or usb:1d6b:0102. `fvgui devices` lists sources."
        )
    return None


def _stream_or_recording(address: str, frame_rate: float | None) -> Source:
    if address == "-":
        return StandardInput(frame_rate)
    if not address:
        raise SourceError("The source is empty. `fvgui devices` lists sources.")
    if re.match(r"[a-z][a-z0-9+.-]+://", address, re.IGNORECASE):
        raise SourceError(_PIPE_IT_IN)  # Without the address, which may hold a password.
    path = Path(address).expanduser()
    if is_named_pipe(path):
        return NamedPipe(path, frame_rate)
    if path.is_dir():
        if images := list_images(path):
            return ImagePlayer(path, images)
        raise SourceError(f"{path}: there is no image directly in this folder.")
    if is_video(path):
        return VideoPlayer(path, frame_rate)
    read_image(path)  # So that a bad file is refused now, by name and cause.
    return ImagePlayer(path, [path])


def _list_cameras() -> list[Plugged]:
    return_abandoned_sensors()
    return _SystemCamera.list_plugged()


def _is_video_node(address: str) -> bool:
    """Whether it is such as /dev/video0 or a link to that, even one that is yet to appear."""
    if "\0" in address:
        return False
    path = os.path.realpath(os.path.expanduser(address))  # noqa: PTH111  (Path raises for an unknown user.)
    return address.startswith("/dev/v4l/") or bool(re.fullmatch(r"/dev/video\d+", path))


def _camera(address: str) -> Source:
    camera = _SystemCamera(address)
    listed = camera.choose_from(_list_cameras())
    return _pi_camera(0) if _is_pi_connector(listed) else camera


def _is_pi_connector(camera: Plugged | None) -> bool:
    return isinstance(camera, Node) and camera.is_pi_connector


def _pi_camera(number: int) -> PiCamera:
    return next((each for each in list_pi_cameras() if each.number == number), PiCamera(number))


def _pi_entries(cameras: Sequence[Plugged]) -> list[Device]:
    """Lists the Pi cameras. Without a working Picamera2, one on the connector is listed to say so."""
    problem = NEEDS_PICAMERA2
    try:
        if entries := [Device(f"pi:{each.number}", each.name, each) for each in list_pi_cameras()]:
            return entries
    except SourceError as error:
        problem = str(error)
    if any(map(_is_pi_connector, cameras)):
        return [Device("pi:0", PiCamera(0).name, PiCamera(0), problem)]
    return []


def _driver_entry(driver: InstalledDriver) -> Device:
    try:
        source = driver.create()
    except SourceError as error:
        return Device(driver.address, driver.entry_point.name, None, str(error))
    return Device(driver.address, source.name, source, note=f"From {driver.entry_point.module}.")


def _usb_source(address: str) -> Source:
    cameras = _list_cameras()
    sensor = UsbSensor(address)
    device = sensor.choose_from(list_usb_devices())
    if device is None or (device.video and device.video.streams):
        return sensor
    if camera := _same_camera(device, cameras):
        return _SystemCamera(camera.id, plugged=camera)
    entry = _usb_entry(device, cameras)
    raise SourceError(f"{entry.name} cannot be used: {entry.problem or entry.note}")


def _usb_entry(device: UsbDevice, cameras: Sequence[Plugged]) -> Device:
    if device.video is None:
        return Device(device.model, device.name, None, note="It is not a USB video class device.")
    if device.video.streams:
        sensor = UsbSensor(device.id, plugged=device)
        return Device(
            device.id, device.name, sensor, device.problem, "Streamed directly, over a bulk endpoint."
        )
    how = "isochronously" if device.video.is_isochronous else "in an encoding that is not read directly"
    if camera := _same_camera(device, cameras):
        note = f"It streams {how}, so it opens as camera:{camera.number}."
        return Device(device.id, device.name, None, note=note)
    return Device(device.id, device.name, None, f"It streams {how}, and needs the system's camera driver.")


def _same_camera(device: UsbDevice, cameras: Sequence[Plugged]) -> Plugged | None:
    """The system's camera that a USB device is. Only Linux says which of several of one model that is."""
    for each in cameras:
        if isinstance(each, Node) and each.usb and each.usb.device_id == device.device_id:
            return each
    ids = device.vendor, device.product
    alike = [each for each in cameras if isinstance(each, ListedCamera) and each.usb_ids == ids]
    return alike[0] if len(alike) == 1 else None
