"""Asks a Linux camera what OpenCV cannot: its driver, port, modes and controls' ranges. See videodev2.h."""

import struct
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import Any, BinaryIO

from fvgui.capture.source import Control, Encoding, Mode

# Each request's ioctl number, and its `struct` layout.
_CAPABILITY = 0x80685600, "16s32x32s24x"
_FORMAT = 0xC0405602, "II36x4s16x"
_SIZE = 0xC02C564A, "I4sIII24x"
_CONTROL = 0xC0445624, "I36xii20x"
_CONTROLS = {Control.EXPOSURE: 0x009A0902, Control.GAIN: 0x00980913}
_CAPTURE = _DISCRETE = 1


@dataclass(frozen=True)
class Node:
    """What one /dev/video node says of itself."""

    driver: str = ""
    port: str = ""
    serial: str = ""
    modes: tuple[Mode, ...] = ()
    ranges: dict[Control, tuple[int, int]] = field(default_factory=dict)


def describe(path: Path, fourccs: Mapping[str, Encoding]) -> Node:
    """Asks a video node, which does not disturb a program that is streaming.

    What it does not answer stays empty.
    """
    try:
        with path.open("rb", buffering=0) as node:
            driver, port = _ask(node, _CAPABILITY, b"", b"") or (b"", b"")
            limits = {control: _ask(node, _CONTROL, key, 0, 0) for control, key in _CONTROLS.items()}
            ranges = {control: (found[1], found[2]) for control, found in limits.items() if found}
            modes = tuple(_modes(node, fourccs))
    except OSError:
        return Node()
    serial = Path("/sys/class/video4linux", path.name, "device/../serial")
    number = serial.read_text("ascii", "replace").strip() if serial.exists() else ""
    return Node(_text(driver), _text(port), number, modes, ranges)


def _text(field: bytes) -> str:
    return field.rstrip(b"\0").decode("ascii", "replace")


def _modes(node: BinaryIO, fourccs: Mapping[str, Encoding]) -> Iterator[Mode]:
    for index in count():
        if not (listed := _ask(node, _FORMAT, index, _CAPTURE, b"")):
            return
        if encoding := fourccs.get(listed[2].decode("latin-1")):
            for number in count():
                size = _ask(node, _SIZE, number, listed[2], 0, 0, 0)
                if not size or size[2] != _DISCRETE:
                    break
                yield Mode(size[3], size[4], encoding)


def _ask(node: BinaryIO, request: tuple[int, str], *fields: object) -> tuple[Any, ...] | None:
    """Makes one ioctl request, and returns the answer's fields. None if it is refused."""
    import fcntl  # Windows has none.

    code, layout = request
    try:
        return struct.unpack(layout, fcntl.ioctl(node, code, struct.pack(layout, *fields)))
    except OSError:  # A list ends so, too.
        return None
