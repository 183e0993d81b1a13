"""The structures and requests of linux/videodev2.h that fvgui uses. Other fields count as padding."""

import ctypes
from ctypes import Structure, Union, c_char, c_int32, c_long, c_uint8, c_uint32, c_ulong, c_void_p
from typing import TypeVar

CAN_CAPTURE, CAN_CAPTURE_PLANES = 0x1, 0x1000
CAPTURE, CAPTURE_PLANES = 1, 9
MEMORY_MAPPED = 1
DISCRETE = 1
BUFFER_DAMAGED, BUFFER_TIMED = 0x40, 0x2000
CONTROL_DISABLED = 0x1
FULL_RANGE, JPEG_COLOURS = 1, 7
MOST_PLANES = 8


def _numbers(names: str) -> list[tuple[str, type]]:
    return [(name, c_uint32) for name in names.split()]


class Capability(Structure):
    _fields_ = (
        ("driver", c_char * 16),
        ("card_and_bus", c_char * 64),
        *_numbers("version capabilities device_caps"),
        ("padding", c_uint32 * 3),
    )


class FormatDescription(Structure):
    _fields_ = (
        *_numbers("index type flags"),
        ("description", c_char * 32),
        ("pixelformat", c_char * 4),
        ("padding", c_uint32 * 4),
    )


class FrameSize(Structure):
    """`values` are width and height if it is discrete. Else they are the least, most and step of each."""

    _fields_ = (
        ("index", c_uint32),
        ("pixelformat", c_char * 4),
        ("type", c_uint32),
        ("values", c_uint32 * 8),
    )


class FrameInterval(Structure):
    """`values` are one fraction of a second if it is discrete. Else they are the least, most and step."""

    _fields_ = (
        ("index", c_uint32),
        ("pixelformat", c_char * 4),
        *_numbers("width height type"),
        ("values", c_uint32 * 8),
    )


class _Picture(Structure):
    _fields_ = (
        *_numbers("width height"),
        ("pixelformat", c_char * 4),
        *_numbers("field bytesperline sizeimage colorspace priv flags ycbcr_enc quantization"),
    )


class _PictureInPlanes(Structure):
    """`sizeimage` and `bytesperline` are the first plane's."""

    _fields_ = (
        *_numbers("width height"),
        ("pixelformat", c_char * 4),
        *_numbers("field colorspace sizeimage bytesperline"),
        ("other_planes", c_uint8 * 152),
        ("num_planes", c_uint8),
        ("flags", c_uint8),
        ("ycbcr_enc", c_uint8),
        ("quantization", c_uint8),
    )


class _AnyPicture(Union):
    _fields_ = (
        ("pix", _Picture),
        ("pix_mp", _PictureInPlanes),
        ("padding", c_uint8 * 200),
        ("align", c_void_p),
    )


class Format(Structure):
    _fields_ = (("type", c_uint32), ("fmt", _AnyPicture))


class StreamParameters(Structure):
    _fields_ = (*_numbers("type capability mode numerator denominator"), ("padding", c_uint8 * 184))


class BufferRequest(Structure):
    _fields_ = (*_numbers("count type memory"), ("padding", c_uint32 * 2))


class Plane(Structure):
    _fields_ = (
        *_numbers("bytesused length"),
        ("offset", c_ulong),
        ("data_offset", c_uint32),
        ("padding", c_uint32 * 11),
    )


class Buffer(Structure):
    """With planes, `offset` holds the address of their array, and `length` their number."""

    _fields_ = (
        *_numbers("index type bytesused flags field"),
        ("seconds", c_long),
        ("microseconds", c_long),
        ("timecode", c_uint32 * 4),
        *_numbers("sequence memory"),
        ("offset", c_ulong),
        ("length", c_uint32),
        ("padding", c_uint32 * 2),
    )


class StreamType(Structure):
    _fields_ = (("type", c_uint32),)


class ControlValue(Structure):
    _fields_ = (("id", c_uint32), ("value", c_int32))


class ControlDescription(Structure):
    _fields_ = (
        *_numbers("id type"),
        ("name", c_char * 32),
        *((name, c_int32) for name in ("minimum", "maximum", "step", "default_value")),
        ("flags", c_uint32),
        ("padding", c_uint32 * 2),
    )


def _request(number: int, structure: type[Structure], direction: int = 3) -> int:
    """The header's _IOWR. With a direction of 1 it is _IOW, and with 2, _IOR."""
    return direction << 30 | ctypes.sizeof(structure) << 16 | ord("V") << 8 | number


QUERYCAP = _request(0, Capability, direction=2)
ENUM_FMT = _request(2, FormatDescription)
S_FMT = _request(5, Format)
REQBUFS = _request(8, BufferRequest)
QUERYBUF = _request(9, Buffer)
QBUF = _request(15, Buffer)
DQBUF = _request(17, Buffer)
STREAMON = _request(18, StreamType, direction=1)
S_PARM = _request(22, StreamParameters)
G_CTRL = _request(27, ControlValue)
S_CTRL = _request(28, ControlValue)
QUERYCTRL = _request(36, ControlDescription)
ENUM_FRAMESIZES = _request(74, FrameSize)
ENUM_FRAMEINTERVALS = _request(75, FrameInterval)

AnyStructure = TypeVar("AnyStructure", bound=Structure)


def ask(node: int, request: int, structure: AnyStructure) -> AnyStructure:
    """Makes a request, whose answer fills the structure in. Raises OSError."""
    import fcntl  # Windows has none.

    fcntl.ioctl(node, request, structure)
    return structure


def try_asking(node: int, request: int, structure: AnyStructure) -> AnyStructure | None:
    """None if the request is refused, which is also how a list ends."""
    try:
        return ask(node, request, structure)
    except OSError:
        return None
