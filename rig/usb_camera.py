"""A video class camera on the guest's USB/IP host controller. See Linux's usbip_protocol.rst."""

import math
import select
import socket
import struct
import time
from pathlib import Path

from rig.descriptors import ISOCHRONOUS_PACKET, bits_per_pixel, descriptors
from rig.image_sensor import CONTROLS, ImageSensor, encode

HOST_CONTROLLER = Path("/sys/devices/platform/vhci_hcd.0")
_BULK_PAYLOAD, _BULK_PACKET, _HEADER = 16384, 512, 12
_CLEAR_HALT, _GET_DESCRIPTOR, _SET_CONFIGURATION, _SET_INTERFACE = 1, 6, 9, 11
_SET_CUR, _GET_CUR, _GET_INFO = 0x01, 0x81, 0x86
_FIELDS = {0x82: "minimum", 0x83: "maximum", 0x84: "step", 0x87: "default"}
_STREAMING_INTERFACE, _COMMIT, _ERROR_CODE = 1, 2, 0x200
_WRONG_STATE, _OUT_OF_RANGE, _NO_SUCH_CONTROL = 2, 4, 6
_STALL, _OVERFLOW, _TAKEN_BACK = -32, -75, -104
_UNLINK = 2


def serve(model, port, picture, orders):
    """Is the camera until this process ends. `orders` brings calls of its methods, and takes results."""
    camera = UsbCamera(model, port)
    if picture is not None:
        camera.show(picture)
    while True:
        camera.stream()
        ready = select.select([camera.link, orders], [], [], camera.idle_seconds())[0]
        if camera.link in ready:
            camera.take_request()
        if orders in ready:
            method, arguments = orders.recv()
            orders.send(getattr(camera, method)(*arguments))


class UsbCamera:
    def __init__(self, model, port):
        self.link, theirs = socket.socketpair()
        with theirs:
            (HOST_CONTROLLER / "attach").write_text(f"{port} {theirs.fileno()} 1 3")
        self._model, self._descriptors = model, descriptors(model)
        self._sensor = ImageSensor(model.flicker)
        self._probe = self._mode = 1, 1, model.intervals[0]
        """The numbers of a format and a size, and a frame's time in units of 100 ns."""
        self._is_streaming = self._is_stalled = False
        self._error = self._toggle = self._bytes_lost = 0
        self._frame_due = self._packets_due = 0.0
        self._reads, self._payloads = [], []

    # What a test may ask

    def show(self, *scene):
        self._sensor.show(*scene)

    def stall(self, is_stalled):
        self._is_stalled = is_stalled

    def cut_next_frame(self, bytes_lost):
        self._bytes_lost = bytes_lost

    def preset(self, name, value):
        self._sensor.values[name] = value

    def controls(self):
        return self._sensor.values

    def streamed(self):
        """The format and the frames a second that the host last chose."""
        return self._model.formats[self._mode[0] - 1], round(10**7 / self._mode[2])

    # USB/IP

    def idle_seconds(self):
        if not (self._is_streaming and self._reads) or self._is_stalled:
            return None
        due = self._packets_due if self._model.is_isochronous else self._frame_due
        return max(due - time.monotonic(), 0.001)

    def take_request(self):
        head = self.link.recv(48, socket.MSG_WAITALL)
        command, number, is_in, endpoint, target, length, count, setup = struct.unpack(
            ">II4xIIII4xi4x8s", head
        )
        if command == _UNLINK:
            was_waiting = any(read[0] == target for read in self._reads)
            self._reads = [read for read in self._reads if read[0] != target]
            self.link.sendall(struct.pack(">II12xi24x", 4, number, _TAKEN_BACK if was_waiting else 0))
        elif endpoint:
            table = self.link.recv(16 * count, socket.MSG_WAITALL) if self._model.is_isochronous else b""
            self._reads.append((number, length, list(struct.iter_unpack(">4I", table))))
        else:
            data = self.link.recv(length, socket.MSG_WAITALL) if length and not is_in else b""
            reply = self._control(setup, data)
            if reply is None:
                self._answer(number, b"", _STALL)
            elif is_in:
                self._answer(number, reply[:length])
            else:
                self._answer(number, b"", length=length)

    def _answer(self, number, data, status=0, length=None, table=b""):
        size = len(data) if length is None else length
        self.link.sendall(
            struct.pack(">II12xiI4xI12x", 3, number, status, size, len(table) // 16) + data + table
        )

    # Control requests. None stalls one.

    def _control(self, setup, data):
        kind, request, value, index, length = struct.unpack("<BBHHH", setup)
        if not kind & 0x60:
            return self._standard(request, value)
        if kind & 0x1F != 1:  # The host controller passes a port reset on.
            return b""
        if index == _STREAMING_INTERFACE:
            return self._negotiate(request, value >> 8, data) if length == self._model.probe_size else None
        if (index, value) == (0, _ERROR_CODE):
            return bytes([self._error])
        for name, control in CONTROLS.items():
            if (control.unit, control.selector) == (index >> 8, value >> 8):
                return self._use_control(name, request, data)
        self._error = _NO_SUCH_CONTROL
        return None

    def _standard(self, request, value):
        if request in (_CLEAR_HALT, _SET_CONFIGURATION, _SET_INTERFACE):
            self._is_streaming = (request, value) == (_SET_INTERFACE, 1)
            self._payloads = []
        if request == _GET_DESCRIPTOR:
            return self._descriptors.get(value)
        return b"\0\0"

    def _use_control(self, name, request, data):
        control, values = CONTROLS[name], self._sensor.values
        if request == _GET_INFO:  # It can be read and set, and the camera may change a level by itself.
            return b"\x0b" if name in ("exposure", "gain", "focus") else b"\x03"
        if request != _SET_CUR:
            number = values[name] if request == _GET_CUR else getattr(control, _FIELDS[request])
            return number.to_bytes(control.size, "little")
        number = int.from_bytes(data, "little")
        is_on_step = number & control.step if name == "exposure_mode" else number % control.step == 0
        if name in self._model.stuck or (
            control.steered_by and self._sensor.is_automatic(control.steered_by)
        ):
            self._error = _WRONG_STATE
        elif len(data) != control.size or not (control.minimum <= number <= control.maximum and is_on_step):
            self._error = _OUT_OF_RANGE
        else:
            values[name] = number
            return b""
        return None

    def _negotiate(self, request, selector, data):
        model = self._model
        if request == _SET_CUR:
            form, size, interval = struct.unpack_from("<BBI", data, 2)
            if not (0 < form <= len(model.formats) and 0 < size <= len(model.sizes)):
                return None
            self._probe = form, size, min(model.intervals, key=lambda each: abs(each - interval))
            if selector == _COMMIT:
                self._mode, self._is_streaming, self._payloads = self._probe, not model.is_isochronous, []
            return b""
        width, height = model.sizes[self._probe[1] - 1]
        frame_bytes = width * height * bits_per_pixel(model.formats[self._probe[0] - 1]) // 8
        block = struct.pack("<HBBI10xIII", 0, *self._probe, frame_bytes, self._payload_bytes(), 48_000_000)
        return block.ljust(48, b"\0")

    # Frames

    def stream(self):
        """Takes a frame if one is due and the last has been sent, and answers the reads that it can."""
        now = time.monotonic()
        if self._is_streaming and now >= self._frame_due and not (self._is_stalled or self._payloads):
            self._take_frame(now)
        if self._model.is_isochronous:
            while self._reads and now >= self._packets_due:
                self._send_packets(now)
        else:
            while self._reads and self._payloads:
                self._send_bulk()

    def _payload_bytes(self):
        return ISOCHRONOUS_PACKET if self._model.is_isochronous else _BULK_PAYLOAD

    def _take_frame(self, now):
        """The sensor keeps its own beat. A frame that the host was not ready for is lost."""
        nominal = self._mode[2] / 1e7
        period = self._sensor.frame_seconds(nominal)
        taken_at = self._frame_due + period * math.floor((now - self._frame_due) / period)
        self._frame_due = taken_at + period
        light = self._sensor.expose(self._model.sizes[self._mode[1] - 1], taken_at, nominal)
        data = encode(light, self._model.formats[self._mode[0] - 1])
        data, self._bytes_lost = data[: len(data) - self._bytes_lost], 0
        self._toggle ^= 1
        room = self._payload_bytes() - _HEADER
        for start in range(0, len(data), room):
            is_last = start + room >= len(data)
            header = bytes([_HEADER, 0x80 | self._toggle | 2 * is_last]).ljust(_HEADER, b"\0")
            self._payloads.append(header + data[start : start + room])

    def _send_packets(self, now):
        """One in each 125 µs, and an empty one if there is nothing to send."""
        number, _, packets = self._reads.pop(0)
        self._packets_due = max(self._packets_due + len(packets) / 8000, now)
        parts = [self._payloads.pop(0) if self._payloads else b"" for _ in packets]
        rows = (
            struct.pack(">4I", *packet[:2], len(part), 0) for packet, part in zip(packets, parts, strict=True)
        )
        self._answer(number, b"".join(parts), table=b"".join(rows))

    def _send_bulk(self):
        number, length, _ = self._reads.pop(0)
        data, status = self._payloads.pop(0), 0
        if len(data) > length:
            self._payloads.insert(0, data[math.ceil(length / _BULK_PACKET) * _BULK_PACKET :])
            status = _OVERFLOW if length % _BULK_PACKET else 0  # The read ends inside a packet.
        self._answer(number, data[:length], status)
