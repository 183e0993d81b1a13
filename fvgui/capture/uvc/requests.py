"""The class's control requests: agreeing on a stream, and the camera's controls."""

import contextlib
import struct
from typing import NamedTuple

import usb.core

from fvgui.capture.hold import Knob, Knobs, Limits
from fvgui.capture.source import Automatic, Control, SourceError
from fvgui.capture.uvc.descriptors import Stream, VideoFunction

_SET, _GET = 0x21, 0xA1
_SET_CUR, _GET_CUR, _GET_MIN, _GET_MAX, _GET_RES, _GET_DEF = 0x01, 0x81, 0x82, 0x83, 0x84, 0x87
_PROBE, _COMMIT = 1, 2
_KEEP_FRAME_INTERVAL = 1
_LARGEST_PAYLOAD = 64 << 20
_TIMEOUT_MS = 1000


class _Request(NamedTuple):
    knob: Knob
    bit: int
    """In the unit's list of its controls."""
    selector: int
    size: int


_OF_THE_CAMERA = (
    _Request(Automatic.EXPOSURE, bit=1, selector=0x02, size=1),
    _Request(Automatic.FRAME_RATE, bit=2, selector=0x03, size=1),
    _Request(Control.EXPOSURE, bit=3, selector=0x04, size=4),
    _Request(Control.FOCUS, bit=5, selector=0x06, size=2),
    _Request(Automatic.FOCUS, bit=17, selector=0x08, size=1),
)
_OF_THE_PROCESSING = (
    _Request(Automatic.BACKLIGHT, bit=8, selector=0x01, size=2),
    _Request(Control.GAIN, bit=9, selector=0x04, size=2),
    _Request(Automatic.HUE, bit=11, selector=0x10, size=1),
    _Request(Automatic.WHITE_BALANCE, bit=13, selector=0x0D, size=1),  # By component.
    _Request(Automatic.WHITE_BALANCE, bit=12, selector=0x0B, size=1),  # By temperature.
    _Request(Automatic.TONE, bit=18, selector=0x13, size=1),
)


def start_stream(device: usb.core.Device, function: VideoFunction, stream: Stream) -> int:
    """Agrees on a stream with the device, by probe and commit.

    Returns the largest payload that it will send.
    """
    size = 26 if function.version < 0x0110 else 34 if function.version < 0x0150 else 48
    wish = (_KEEP_FRAME_INTERVAL, stream.format_index, stream.frame_index)
    block = struct.pack("<HBBI", *wish, stream.frame_interval).ljust(size, b"\0")
    device.ctrl_transfer(_SET, _SET_CUR, _PROBE << 8, stream.interface, block, _TIMEOUT_MS)
    offer = bytes(device.ctrl_transfer(_GET, _GET_CUR, _PROBE << 8, stream.interface, size, _TIMEOUT_MS))
    payload_size = int.from_bytes(offer[22:26], "little")
    if tuple(offer[2:4]) != wish[1:] or not 2 < payload_size <= _LARGEST_PAYLOAD:
        raise SourceError(f"The sensor does not agree to stream {stream.mode}. Choose another mode.")
    device.ctrl_transfer(_SET, _SET_CUR, _COMMIT << 8, stream.interface, offer, _TIMEOUT_MS)
    return payload_size


class UvcKnobs(Knobs):
    """The controls that a device's descriptors list. The class has no switch for gain but the exposure's."""

    def __init__(self, device: usb.core.Device, function: VideoFunction) -> None:
        self._device = device
        units = (function.camera_terminal, _OF_THE_CAMERA), (function.processing_unit, _OF_THE_PROCESSING)
        self._addresses = {
            each.knob: (each.selector << 8, unit.id << 8 | function.control_interface, each.size)
            for unit, requests in units
            for each in requests
            if unit and unit.controls >> each.bit & 1
        }
        self._steps: dict[Knob, tuple[int, int]] = {}
        """Each control's least value and step. A device may refuse a value between two steps."""

    def get(self, knob: Knob) -> float | None:
        value = self._ask(_GET_CUR, knob)
        return (
            value.bit_length() - 1 if value and knob is Automatic.EXPOSURE else value
        )  # A bit for each mode.

    def set(self, knob: Knob, value: float) -> None:
        least, step = self._steps.get(knob, (0, 1))
        number = least + round((value - least) / step) * step
        if knob is Automatic.EXPOSURE:
            number = 1 << number
        selector, unit, size = self._addresses[knob]
        with contextlib.suppress(usb.core.USBError, OverflowError):
            data = number.to_bytes(size, "little")
            self._device.ctrl_transfer(_SET, _SET_CUR, selector, unit, data, _TIMEOUT_MS)

    def limits(self, control: Control) -> Limits | None:
        minimum, maximum = self._ask(_GET_MIN, control), self._ask(_GET_MAX, control)
        if minimum is None or maximum is None:
            return None
        self._steps[control] = minimum, self._ask(_GET_RES, control) or 1
        return Limits(minimum, maximum, self._ask(_GET_DEF, control))

    def _ask(self, request: int, knob: Knob) -> int | None:
        if knob not in self._addresses:
            return None
        try:
            answer = self._device.ctrl_transfer(_GET, request, *self._addresses[knob], _TIMEOUT_MS)
        except usb.core.USBError:
            return None
        return int.from_bytes(answer, "little")
