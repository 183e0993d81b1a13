"""What kind of camera is emulated, and how it says so on USB. See the USB video class specification."""

import struct
from dataclasses import dataclass

from rig.image_sensor import CAMERA_TERMINAL, CONTROLS, PROCESSING_UNIT, Flicker

VENDOR = 0x1D6B
ISOCHRONOUS_PACKET = 3072
_CLASS = 0x24
_BITS = {"Y800": 8, "BA81": 8, "GBRG": 8, "GRBG": 8, "RGGB": 8, "NV12": 12}
_GUID_END = bytes.fromhex("00001000800000aa00389b71")


@dataclass(frozen=True)
class Model:
    serial: str = ""
    product: int = 0x0102
    version: int = 0x0110
    formats: tuple[str, ...] = ("Y800",)
    sizes: tuple[tuple[int, int], ...] = ((160, 120),)
    rates: tuple[int, ...] = (30,)
    """The default comes first."""
    is_isochronous: bool = False
    """As most webcams are. Otherwise it streams over a bulk endpoint."""
    stuck: tuple[str, ...] = ()
    """Controls that refuse every new value."""
    flicker: Flicker | None = None

    @property
    def intervals(self):
        return [10**7 // rate for rate in self.rates]

    @property
    def probe_size(self):
        return {0x0100: 26, 0x0110: 34, 0x0150: 48}[self.version]


def bits_per_pixel(name):
    return _BITS.get(name, 16)


def descriptors(model):
    """By the value with which the host asks for each."""
    ids = VENDOR, model.product, 0x100
    device = _block(1, "H4B3H4B", 0x200, 0xEF, 2, 1, 64, *ids, 1, 2, 3 if model.serial else 0, 1)
    found = {0x100: device, 0x200: _configuration(model)}
    for index, text in enumerate(("\u0409", "Test", "Vein camera", model.serial)):
        found[0x300 + index] = _block(3, f"{2 * len(text)}s", text.encode("utf-16-le"))
    return found


def _block(kind, layout, *fields):
    body = struct.pack("<" + layout, *fields)
    return bytes([len(body) + 2, kind]) + body


def _configuration(model):
    units, formats, count = _units(model), _formats(model), len(model.formats)
    protocol = int(model.version == 0x0150)
    body = (
        _block(11, "6B", 0, 2, 14, 3, 0, 2)
        + _block(4, "7B", 0, 0, 0, 14, 1, protocol, 2)
        + _block(_CLASS, "BHHIBB", 1, model.version, 13 + len(units), 48_000_000, 1, 1)
        + units
        + _block(4, "7B", 1, 0, not model.is_isochronous, 14, 2, protocol, 0)
        + _block(_CLASS, f"BBH7B{count}x", 1, count, 13 + count + len(formats), 0x81, 0, 3, 0, 0, 0, 1)
        + formats
    )
    if model.is_isochronous:
        body += _block(4, "7B", 1, 1, 1, 14, 2, protocol, 0) + _block(5, "BBHB", 0x81, 5, 0x1400, 1)
    else:
        body += _block(5, "BBHB", 0x81, 2, 512, 0)
    return _block(2, "H5B", 9 + len(body), 2, 1, 0, 0x80, 250) + body


def _units(model):
    def listed(unit, size):
        return sum(1 << each.bit for each in CONTROLS.values() if each.unit == unit).to_bytes(size, "little")

    size = 3 if model.version == 0x0150 else 2
    standards = "" if model.version == 0x0100 else "x"
    processing = PROCESSING_UNIT, CAMERA_TERMINAL, 0, size, listed(PROCESSING_UNIT, size)
    return (
        _block(_CLASS, "BBH8xB3s", 2, CAMERA_TERMINAL, 0x201, 3, listed(CAMERA_TERMINAL, 3))
        + _block(_CLASS, f"BBBHB{size}sx{standards}", 5, *processing)
        + _block(_CLASS, "BBHBBB", 3, 3, 0x101, 0, PROCESSING_UNIT, 0)
    )


def _formats(model):
    blocks, intervals = b"", model.intervals
    for index, name in enumerate(model.formats, 1):
        if name == "MJPG":
            blocks += _block(_CLASS, "BBBBB4x", 6, index, len(model.sizes), 1, 1)
        else:
            guid = name.encode() + _GUID_END
            blocks += _block(_CLASS, "BBB16sBB4x", 4, index, len(model.sizes), guid, bits_per_pixel(name), 1)
        for number, (width, height) in enumerate(model.sizes, 1):
            pixels = width * height
            head = 7 if name == "MJPG" else 5, number, 0, width, height, pixels * 16, pixels * 960, pixels * 2
            layout = f"BBBHHIIIIB{len(intervals)}I"
            blocks += _block(_CLASS, layout, *head, intervals[0], len(intervals), *sorted(intervals))
    return blocks
