"""What a UVC device says about itself. Reading this needs no permission and disturbs no driver."""

import struct
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import takewhile

import usb.core
import usb.util

from fvgui.capture.source import Encoding, Mode

_VIDEO_CLASS, _CONTROL, _STREAMING = 0x0E, 1, 2
_CLASS_DESCRIPTOR = 0x24
_HEADER, _INPUT_TERMINAL, _PROCESSING_UNIT = 1, 2, 5
_RAW_FORMAT, _RAW_FRAME, _MJPEG_FORMAT, _MJPEG_FRAME = 4, 5, 6, 7
_CAMERA_TERMINAL = b"\x01\x02"
_GUID_STARTS = {
    b"Y800": Encoding.GREY,
    b"Y8  ": Encoding.GREY,
    b"\x32\0\0\0": Encoding.GREY,  # Both of Windows' 8-bit luminance formats, plain and infrared.
    b"Y16 ": Encoding.GREY_16,
    b"YUY2": Encoding.YUY2,
}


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


@dataclass(frozen=True)
class VideoFunction:
    """A device's camera: its control interface, the units behind its controls, and its streams."""

    version: int
    control_interface: int
    camera_terminal: int | None
    processing_unit: int | None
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
            camera = block[3]
        elif block[2] == _PROCESSING_UNIT:
            processing = block[3]
    # A device may hold a second camera, whose interfaces follow its own control interface.
    following = video[video.index(control) + 1 :]
    own = list(takewhile(lambda each: each.bInterfaceSubClass == _STREAMING, following))
    streams = tuple(stream for each in own if each.bAlternateSetting == 0 for stream in _streams(each))
    is_isochronous = not streams and any(_endpoint(each, usb.util.ENDPOINT_TYPE_ISO) for each in own)
    return VideoFunction(version, control.bInterfaceNumber, camera, processing, streams, is_isochronous)


def _streams(interface: usb.core.Interface) -> Iterator[Stream]:
    endpoint = _endpoint(interface, usb.util.ENDPOINT_TYPE_BULK)
    if endpoint is None:
        return
    encoding, format_index = None, 0
    for block in _blocks(interface):
        if block[2] in (_RAW_FORMAT, _MJPEG_FORMAT):
            encoding = Encoding.MJPEG if block[2] == _MJPEG_FORMAT else _GUID_STARTS.get(block[5:9])
            format_index = block[3]
        elif block[2] in (_RAW_FRAME, _MJPEG_FRAME) and encoding and len(block) >= 25:
            width, height, interval = struct.unpack_from("<HH12xI", block, 5)
            yield Stream(
                Mode(width, height, encoding),
                interface.bInterfaceNumber,
                endpoint.bEndpointAddress,
                endpoint.wMaxPacketSize,
                format_index,
                block[3],
                interval,
            )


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
