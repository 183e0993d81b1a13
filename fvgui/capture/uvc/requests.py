"""The class's control requests: agreeing on a stream, exposure and gain."""

import contextlib
import struct

import usb.core

from fvgui.capture.source import Control, Level, SourceError
from fvgui.capture.uvc.descriptors import Stream, VideoFunction

_SET, _GET = 0x21, 0xA1
_SET_CUR, _GET_CUR, _GET_MIN, _GET_MAX = 0x01, 0x81, 0x82, 0x83
_PROBE, _COMMIT = 1, 2
_KEEP_FRAME_INTERVAL = 1
_EXPOSURE_MODE, _MANUAL = 2, 1
_EXPOSURE_TIME, _GAIN = 4, 4
_LARGEST_PAYLOAD = 64 << 20
_TIMEOUT_MS = 1000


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


class Controls:
    """Reads and sets exposure, in units of 100 µs, and gain. A device refuses a control that it lacks."""

    def __init__(self, device: usb.core.Device, function: VideoFunction) -> None:
        self._device = device
        self._interface = function.control_interface
        self._camera = function.camera_terminal
        self._addresses = {
            control: (unit, selector, size)
            for control, unit, selector, size in (
                (Control.EXPOSURE, function.camera_terminal, _EXPOSURE_TIME, 4),
                (Control.GAIN, function.processing_unit, _GAIN, 2),
            )
            if unit is not None
        }
        self._own_exposure_mode: int | None = None

    def take_over(self) -> dict[Control, Level]:
        """Ends the device's own automatic exposure, which meters on the background too."""
        if self._camera is not None:
            with contextlib.suppress(usb.core.USBError):
                self._own_exposure_mode = self._get(_GET_CUR, self._camera, _EXPOSURE_MODE, 1)
                self._set(_MANUAL, self._camera, _EXPOSURE_MODE, 1)
        levels = {}
        for control in self._addresses:
            with contextlib.suppress(usb.core.USBError):
                levels[control] = self._level(control)
        return levels

    def give_back(self) -> None:
        """Restores the exposure mode that the device had."""
        if self._camera is not None and self._own_exposure_mode is not None:
            self._set(self._own_exposure_mode, self._camera, _EXPOSURE_MODE, 1)

    def set_level(self, control: Control, value: float) -> Level:
        level = self._level(control)
        self._set(round(min(max(value, level.minimum), level.maximum)), *self._addresses[control])
        return self._level(control)

    def _level(self, control: Control) -> Level:
        address = self._addresses[control]
        return Level(*(self._get(request, *address) for request in (_GET_CUR, _GET_MIN, _GET_MAX)))

    def _get(self, request: int, unit: int, selector: int, size: int) -> int:
        index = unit << 8 | self._interface
        answer = self._device.ctrl_transfer(_GET, request, selector << 8, index, size, _TIMEOUT_MS)
        return int.from_bytes(answer, "little")

    def _set(self, value: int, unit: int, selector: int, size: int) -> None:
        index, data = unit << 8 | self._interface, value.to_bytes(size, "little")
        self._device.ctrl_transfer(_SET, _SET_CUR, selector << 8, index, data, _TIMEOUT_MS)
