"""Finds the sensors that are plugged in, and the source that a user's words name."""

import re
from dataclasses import dataclass
from pathlib import Path

from fvgui.capture.camera import Camera, list_cameras
from fvgui.capture.drivers import InstalledDriver, installed_drivers
from fvgui.capture.images import list_images, read_image
from fvgui.capture.pi_camera import NEEDS_PICAMERA2, PiCamera, list_pi_cameras
from fvgui.capture.recordings import ImagePlayer, VideoPlayer, is_video
from fvgui.capture.source import Source, SourceError, SourceKind
from fvgui.capture.streams import NamedPipe, StandardInput, is_named_pipe
from fvgui.capture.uvc.bus import UsbDevice, list_usb_devices, usb_id
from fvgui.capture.uvc.sensor import UsbSensor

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
    cameras = list_cameras()
    devices = _pi_entries(cameras)
    devices += [
        Device(f"camera:{each.index}", each.name, each, each.problem)
        for each in cameras
        if not each.is_pi_connector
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
    if found := re.fullmatch(r"(?:camera:|/dev/video)(\d{1,2})", address, re.IGNORECASE | re.ASCII):
        camera = next((each for each in list_cameras() if each.index == int(found[1])), Camera(int(found[1])))
        return _pi_camera(0) if camera.is_pi_connector else camera
    if found := re.fullmatch(r"pi:(\d)", address, re.IGNORECASE | re.ASCII):
        return _pi_camera(int(found[1]))
    if found := re.fullmatch(r"usb:(?:0x)?([0-9a-f]{1,4}):(?:0x)?([0-9a-f]{1,4})", address, re.IGNORECASE):
        return _usb_source(int(found[1], 16), int(found[2], 16))
    if driver := next((each for each in installed_drivers() if each.address == address), None):
        return driver.create()
    if re.fullmatch(r"camera:[0-9a-f]{4}:[0-9a-f]{4}:.+|pi:.+:.+|driver:.+", address):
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


def _pi_camera(number: int) -> PiCamera:
    return next((each for each in list_pi_cameras() if each.number == number), PiCamera(number))


def _pi_entries(cameras: list[Camera]) -> list[Device]:
    """Lists the Pi cameras. Without Picamera2, one on the connector is listed to say what it needs."""
    entries = [Device(f"pi:{each.number}", each.name, each) for each in list_pi_cameras()]
    if not entries and any(each.is_pi_connector for each in cameras):
        return [Device("pi:0", PiCamera(0).name, PiCamera(0), NEEDS_PICAMERA2)]
    return entries


def _driver_entry(driver: InstalledDriver) -> Device:
    try:
        source = driver.create()
    except SourceError as error:
        return Device(driver.address, driver.entry_point.name, None, str(error))
    return Device(driver.address, source.name, source, note=f"From {driver.entry_point.module}.")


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
