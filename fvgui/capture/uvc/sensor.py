"""A UVC sensor with a bulk endpoint, as a source."""

import contextlib
import errno
import time
from collections.abc import Iterator

import usb.core
import usb.util

from fvgui.capture.source import (
    BrokenFrameError,
    Capabilities,
    Control,
    Level,
    Mode,
    Source,
    SourceError,
    SourceKind,
    best_mode,
)
from fvgui.capture.uvc import bus
from fvgui.capture.uvc.descriptors import Stream, describe
from fvgui.capture.uvc.payloads import FrameAssembler
from fvgui.capture.uvc.requests import Controls, start_stream
from fvgui.domain.image import Image

_READ_SECONDS = 0.3


class UsbSensor(Source):
    """A sensor that is streamed directly over USB, with no camera driver."""

    kind = SourceKind.USB

    def __init__(self, vendor: int, product: int, name: str) -> None:
        self.id = bus.usb_id(vendor, product)
        self.name = name
        self._vendor, self._product = vendor, product
        self._undo = contextlib.ExitStack()

    def open(self, mode: Mode | None = None) -> Capabilities:
        with self._explained():
            device = bus.find_device(self._vendor, self._product)
            if device is None:
                raise SourceError(f"{self.name} is unplugged. Plug it in again.")
            self._undo.callback(usb.util.dispose_resources, device)
            function = describe(device)
            if function is None or not function.streams:
                raise SourceError(
                    f"{self.name} streams no grey, 16-bit, YUY2 or MJPEG video over a bulk endpoint. "
                    "If `fvgui devices` lists it as a camera, choose that."
                )
            streams = {each.mode: each for each in reversed(function.streams)}
            stream = streams[best_mode(streams, mode)]
            self._claim(device, (function.control_interface, stream.interface))
            self._controls = Controls(device, function)
            self._undo.callback(self._controls.give_back)
            levels = self._controls.take_over()
            self._payloads = _Payloads(device, stream, start_stream(device, function, stream))
            self._undo.callback(device.clear_halt, stream.endpoint)  # This is how a bulk stream is ended.
        self._assembler = FrameAssembler(stream.mode)
        return Capabilities(stream.mode, tuple(each.mode for each in function.streams), levels)

    def read(self) -> Image | None:
        deadline = time.monotonic() + _READ_SECONDS
        with self._explained():
            while (frame := self._assembler.next_frame()) is None and time.monotonic() < deadline:
                self._assembler.add(self._payloads.read())
        return frame

    def set_level(self, control: Control, value: float) -> Level:
        with self._explained():
            return self._controls.set_level(control, value)

    def close(self) -> None:
        # Every step is tried, though on an unplugged device each of them fails.
        with contextlib.suppress(usb.core.USBError, NotImplementedError):
            self._undo.close()

    def _claim(self, device: usb.core.Device, interfaces: tuple[int, int]) -> None:
        for interface in interfaces:
            with contextlib.suppress(NotImplementedError):  # Windows has no driver to detach.
                if device.is_kernel_driver_active(interface):
                    device.detach_kernel_driver(interface)
                    self._undo.callback(device.attach_kernel_driver, interface)
        for interface in interfaces:
            usb.util.claim_interface(device, interface)
            self._undo.callback(usb.util.release_interface, device, interface)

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
