"""What a UVC device says about itself. Reading this needs no permission and disturbs no driver."""

import struct
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import takewhile

import usb.core
import usb.util

from fvgui.capture.pixels import PIXEL_FORMATS, PixelFormat
from fvgui.capture.source import LEAST_FRAME_RATE, Mode, best_frame_rate

_VIDEO_CLASS, _CONTROL, _STREAMING = 0x0E, 1, 2
_CLASS_DESCRIPTOR = 0x24
_HEADER, _INPUT_TERMINAL, _PROCESSING_UNIT = 1, 2, 5
_RAW_FORMAT, _RAW_FRAME, _MJPEG_FORMAT, _MJPEG_FRAME = 4, 5, 6, 7
_CAMERA_TERMINAL = b"\x01\x02"
_GUID_STARTS = {
    b"Y800": b"GREY",
    b"Y8  ": b"GREY",
    b"\x32\0\0\0": b"GREY",  # Both of Windows' 8-bit luminance formats, plain and infrared.
    b"YUY2": b"YUYV",
    b"I420": b"YU12",
    b"BY8 ": b"BA81",
    b"BG16": b"BYR2",
    **{code: code for code in (b"Y10 ", b"Y12 ", b"Y16 ", b"UYVY", b"NV12", b"YV12")},
    **{code: code for code in (b"BA81", b"GBRG", b"GRBG", b"RGGB", b"GB16", b"GR16", b"RG16")},
}
"""The start of each format's GUID, with its code in `PIXEL_FORMATS`."""
_WITH_COLOUR_PLANES = b"NV12", b"YV12", b"YU12"
_INTERVALS_PER_SECOND = 10_000_000


@dataclass(frozen=True)
class Stream:
    """One mode, and how to ask for it."""

    mode: Mode
    interface: int
    endpoint: int
    packet_size: int
    format_index: int
    frame_index: int
    frame_interval: int
    code: bytes

    @property
    def pixel_format(self) -> PixelFormat:
        return PIXEL_FORMATS[self.code]

    @property
    def frame_bytes(self) -> int:
        """The length of an uncompressed frame."""
        first_plane = self.pixel_format.row_bytes(self.mode.width) * self.mode.height
        return first_plane * 3 // 2 if self.code in _WITH_COLOUR_PLANES else first_plane

    @property
    def is_too_slow(self) -> bool:
        return self.frame_interval * LEAST_FRAME_RATE > _INTERVALS_PER_SECOND


@dataclass(frozen=True)
class Unit:
    """A part of the camera that has controls."""

    id: int
    controls: int
    """One bit for each that it has."""


@dataclass(frozen=True)
class VideoFunction:
    """A device's camera: its control interface, the units behind its controls, and its streams."""

    version: int
    control_interface: int
    camera_terminal: Unit | None
    processing_unit: Unit | None
    streams: tuple[Stream, ...]
    """Only those that come over a bulk endpoint, in an encoding that can be read."""
    is_isochronous: bool


def describe(device: usb.core.Device) -> VideoFunction | None:
    """Parses a device's video descriptors. None for a device of another class."""
    video = [each for each in device[0] if each.bInterfaceClass == _VIDEO_CLASS]
    control = next((each for each in video if each.bInterfaceSubClass == _CONTROL), None)
    if control is None:
        return None
    version, camera, processing = 0x0100, None, None
    for block in _blocks(control):
        if block[2] == _HEADER:
            version = int.from_bytes(block[3:5], "little")
        elif block[2] == _INPUT_TERMINAL and block[4:6] == _CAMERA_TERMINAL:
            camera = _unit(block, size_at=14)
        elif block[2] == _PROCESSING_UNIT:
            processing = _unit(block, size_at=7)
    # A device may hold a second camera, whose interfaces follow its own control interface.
    following = video[video.index(control) + 1 :]
    own = list(takewhile(lambda each: each.bInterfaceSubClass == _STREAMING, following))
    streams = tuple(stream for each in own if each.bAlternateSetting == 0 for stream in _streams(each))
    is_isochronous = not streams and any(_endpoint(each, usb.util.ENDPOINT_TYPE_ISO) for each in own)
    return VideoFunction(version, control.bInterfaceNumber, camera, processing, streams, is_isochronous)


def _unit(block: bytes, size_at: int) -> Unit:
    size = block[size_at] if len(block) > size_at else 0
    return Unit(block[3], int.from_bytes(block[size_at + 1 :][:size], "little"))


def _streams(interface: usb.core.Interface) -> Iterator[Stream]:
    endpoint = _endpoint(interface, usb.util.ENDPOINT_TYPE_BULK)
    if endpoint is None:
        return
    code, format_index = None, 0
    for block in _blocks(interface):
        if block[2] in (_RAW_FORMAT, _MJPEG_FORMAT):
            code = b"MJPG" if block[2] == _MJPEG_FORMAT else _GUID_STARTS.get(block[5:9])
            format_index = block[3]
        elif block[2] in (_RAW_FRAME, _MJPEG_FRAME) and code and len(block) >= 25:
            width, height = struct.unpack_from("<HH", block, 5)
            yield Stream(
                Mode(width, height, PIXEL_FORMATS[code].encoding),
                interface.bInterfaceNumber,
                endpoint.bEndpointAddress,
                endpoint.wMaxPacketSize,
                format_index,
                block[3],
                _best_interval(block),
                code,
            )


def _best_interval(frame: bytes) -> int:
    """From a frame's descriptor. Its default, which some sensors set to 5 a second, is the last resort."""
    default = int.from_bytes(frame[21:25], "little")
    listed = [int.from_bytes(frame[at : at + 4], "little") for at in range(26, len(frame) - 3, 4)]
    if len(listed) == 3 and frame[25] == 0:  # A range, in steps.
        shortest, longest, step = listed
        ample = min(max(_INTERVALS_PER_SECOND // 30, shortest), longest)
        return ample - (ample - shortest) % max(step, 1)
    by_rate = {_INTERVALS_PER_SECOND / each: each for each in listed if each}
    return by_rate[best_frame_rate(by_rate)] if by_rate else default


def _endpoint(interface: usb.core.Interface, transfer_type: int) -> usb.core.Endpoint | None:
    for endpoint in interface:
        is_input = usb.util.endpoint_direction(endpoint.bEndpointAddress) == usb.util.ENDPOINT_IN
        if is_input and usb.util.endpoint_type(endpoint.bmAttributes) == transfer_type:
            return endpoint
    return None


def _blocks(interface: usb.core.Interface) -> Iterator[bytes]:
    """Yields the class's descriptors. Some devices put them after the endpoint, not the interface."""
    rest = b"".join(bytes(each.extra_descriptors) for each in (interface, *interface))
    while rest and 2 <= rest[0] <= len(rest):
        block, rest = rest[: rest[0]], rest[rest[0] :]
        if block[1] == _CLASS_DESCRIPTOR and len(block) >= 4:
            yield block
