"""A UVC sensor with a bulk endpoint, as a source."""

import contextlib
import errno
import time
from collections.abc import Iterator

import usb.core
import usb.util

from fvgui.capture.identity import PluggedSource
from fvgui.capture.source import BrokenFrameError, Capabilities, Mode, SourceError, SourceKind, best_mode
from fvgui.capture.uvc import bus, kernel_driver
from fvgui.capture.uvc.bus import UsbDevice
from fvgui.capture.uvc.descriptors import Stream
from fvgui.capture.uvc.payloads import FrameAssembler
from fvgui.capture.uvc.requests import UvcKnobs, start_stream
from fvgui.domain.image import Image

_READ_SECONDS = 0.3


class UsbSensor(PluggedSource[UsbDevice]):
    """A sensor that is streamed directly over USB, with no camera driver."""

    kind = SourceKind.USB

    @staticmethod
    def list_plugged() -> list[UsbDevice]:
        return bus.list_usb_devices()

    def read(self) -> Image | None:
        deadline = time.monotonic() + _READ_SECONDS
        with self._explained():
            while (frame := self._assembler.next_frame()) is None and time.monotonic() < deadline:
                self._assembler.add(self._payloads.read())
        return frame

    def close(self) -> None:
        # Every step is tried, though on an unplugged device each of them fails.
        with contextlib.suppress(usb.core.USBError, NotImplementedError):
            super().close()

    def _start(self, plugged: UsbDevice, mode: Mode | None) -> Capabilities:
        device, function = plugged.device, plugged.video
        if function is None or not function.streams:
            raise SourceError(
                f"{self.name} streams no grey, YUV, Bayer or MJPEG video over a bulk endpoint. "
                "If `fvgui devices` lists it as a camera, choose that."
            )
        streams: dict[Mode, Stream] = {}
        for each in function.streams:
            streams.setdefault(each.mode, each)
        too_slow = [each.mode for each in streams.values() if each.is_too_slow]
        stream = streams[best_mode(streams, mode, too_slow)]
        with self._explained():
            self._undo.callback(usb.util.dispose_resources, device)
            kernel_driver.claim(plugged, (function.control_interface, stream.interface), self._undo)
            hold = self._hold_still(UvcKnobs(device, function), plugged.device_id)
            capabilities = hold.capabilities(stream.mode, tuple(streams))
            self._payloads = _Payloads(device, stream, start_stream(device, function, stream))
            self._undo.callback(device.clear_halt, stream.endpoint)  # This is how a bulk stream is ended.
        self._assembler = FrameAssembler(stream)
        return capabilities

    @contextlib.contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (usb.core.USBError, NotImplementedError) as error:
            raise SourceError(bus.explain(error, self.name)) from None


class _Payloads:
    def __init__(self, device: usb.core.Device, stream: Stream, largest: int) -> None:
        self._device, self._stream, self._largest = device, stream, largest
        self._begun = b""

    def read(self) -> bytes:
        """One whole payload, or nothing."""
        started = time.monotonic()
        wanted = self._largest - len(self._begun)
        try:
            data = bytes(self._device.read(self._stream.endpoint, wanted, round(_READ_SECONDS * 1000)))
        except usb.core.USBTimeoutError:
            return b""
        except usb.core.USBError as error:
            if error.errno == errno.EOVERFLOW:
                raise BrokenFrameError("a payload is larger than was agreed.") from None
            raise
        # pyusb hides a timeout that brought some data. What follows then has no header of its own.
        is_cut_short = 0 < len(data) < wanted and len(data) % self._stream.packet_size == 0
        if is_cut_short and time.monotonic() - started >= _READ_SECONDS:
            self._begun += data
            return b""
        payload, self._begun = self._begun + data, b""
        return payload
