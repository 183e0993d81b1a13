"""A UVC sensor in the place of libusb, so that pyusb's own code runs. It stalls what a device would."""

import array
import errno
import struct
import time
from collections import deque
from types import SimpleNamespace

import cv2
import numpy as np
import usb.backend
from usb.core import USBError, USBTimeoutError

from fvgui.capture.source import Encoding, Mode
from fvgui.capture.uvc import bus
from tests.videos import with_pulse

VENDOR, PRODUCT, NAME = 0x1209, 0x0001, "Scripted vein sensor"
ADDRESS = "usb:1209:0001"
ID = f"{ADDRESS}@200-1"
"""Its bus is one that no computer has, so that Linux knows nothing of it."""
ENDPOINT, PACKET = 0x81, 512
CAMERA, PROCESSING = 1, 3
GUIDS = {Encoding.GREY: b"Y800", Encoding.GREY_16: b"Y16 ", Encoding.YUY2: b"YUY2"}
GUID_END = bytes.fromhex("00001000800000aa00389b71")
INTERVAL = 333_333
SMALL = Mode(320, 240, Encoding.GREY)


def block(subtype, content):
    return bytes([len(content) + 3, 0x24, subtype]) + content


def descriptor(**fields):
    """Fields that pyusb copies but the test does not care about are 0."""
    return type("Descriptor", (SimpleNamespace,), {"__getattr__": lambda self, name: 0})(**fields)


class ScriptedSensor(usb.backend.IBackend):
    def __init__(self, modes=(SMALL,), version=0x0110, is_isochronous=False, has_controls=True):
        self.modes, self.version, self.is_isochronous = modes, version, is_isochronous
        self.picture = None
        """What lies on the sensor at the normal exposure of 100. None is a dark, empty sensor."""
        self.noise = 1
        self.alter = lambda data: data
        """Changes a frame's bytes."""
        self.is_plugged, self.is_silent, self.is_frozen, self.marks_frame_end = True, False, False, True
        self.open_error = self.claim_error = None
        self.payload_size, self.extra_flags = 32 * 1024, 0
        # (unit, selector): [size, value, minimum, maximum]
        controls = {(CAMERA, 2): [1, 8, 1, 8], (CAMERA, 4): [4, 100, 5, 2000], (PROCESSING, 4): [2, 0, 0, 63]}
        self.controls = controls if has_controls else {}
        self.driver_on, self.claimed, self.handles = {0, 1}, set(), 0
        self.probed = self.streaming = None
        self.queue = deque()
        self._frame_id, self._data = 0, b""
        self._random, self._due = np.random.default_rng(0), 0.0

    def install(self, monkeypatch):
        monkeypatch.setattr(bus, "load_backend", lambda: self)
        monkeypatch.setattr("fvgui.capture.catalog._SystemCamera.list_plugged", staticmethod(list))
        return self

    @property
    def exposure(self):
        return self.controls[CAMERA, 4][1] if self.controls else 100

    @property
    def light(self):
        """The exposure times the gain."""
        return self.exposure * (4 ** (self.controls[PROCESSING, 4][1] / 63) if self.controls else 1)

    def enumerate_devices(self):
        return ["sensor"] if self.is_plugged else []

    def get_device_descriptor(self, dev):
        return descriptor(
            idVendor=VENDOR,
            idProduct=PRODUCT,
            iProduct=2,
            bDeviceClass=0xEF,
            bNumConfigurations=1,
            bus=200,
            port_numbers=(1,),
        )

    def get_configuration_descriptor(self, dev, config):
        return descriptor(bNumInterfaces=2, bConfigurationValue=1, extra_descriptors=[])

    def get_interface_descriptor(self, dev, intf, alt, config):
        if alt > (intf == 1 and self.is_isochronous):
            raise IndexError(alt)
        return descriptor(
            bInterfaceNumber=intf,
            bAlternateSetting=alt,
            bInterfaceClass=0x0E,
            bInterfaceSubClass=intf + 1,
            bNumEndpoints=int(intf == 1 and alt == self.is_isochronous),
            extra_descriptors=[] if alt else list(self._formats() if intf else self._units()),
        )

    def get_endpoint_descriptor(self, dev, ep, intf, alt, config):
        kind = 1 if self.is_isochronous else 2
        return descriptor(
            bEndpointAddress=ENDPOINT, bmAttributes=kind, wMaxPacketSize=PACKET, extra_descriptors=[]
        )

    def open_device(self, dev):
        self._check_plugged()
        if self.open_error:
            raise self.open_error
        self.handles += 1
        return "handle"

    def close_device(self, handle):
        self.handles -= 1

    def get_configuration(self, handle):
        return 1

    def is_kernel_driver_active(self, handle, intf):
        return intf in self.driver_on

    def detach_kernel_driver(self, handle, intf):
        self.driver_on.remove(intf)

    def attach_kernel_driver(self, handle, intf):
        self._check_plugged()
        if intf in self.claimed:
            raise USBError("Resource busy", errno=errno.EBUSY)
        self.driver_on.add(intf)

    def claim_interface(self, handle, intf):
        if self.claim_error or intf in self.driver_on:
            raise self.claim_error or USBError("Resource busy", errno=errno.EBUSY)
        self.claimed.add(intf)

    def release_interface(self, handle, intf):
        self.claimed.remove(intf)
        self._check_plugged()

    def clear_halt(self, handle, ep):
        self.streaming = None
        self.queue.clear()
        self._check_plugged()

    def ctrl_transfer(self, handle, request_type, request, value, index, data, timeout):
        self._check_plugged()
        if (request_type, request) == (0x80, 6):
            text = NAME.encode("utf-16-le") if value & 0xFF else b"\x09\x04"
            answer = bytes([len(text) + 2, 3]) + text
        elif request_type != (0xA1 if request & 0x80 else 0x21) or value & 0xFF:
            answer = None
        elif index == 1:
            answer = self._negotiate(request, value >> 8, bytes(data))
        else:
            answer = self._control(request, (index >> 8, value >> 8), bytes(data))
        if answer is None:
            raise USBError("Pipe error", errno=errno.EPIPE)
        data[: len(answer)] = array.array("B", answer)
        return len(answer)

    def bulk_read(self, handle, ep, intf, buffer, timeout):
        self._check_plugged()
        if self.is_silent or self.streaming is None:
            time.sleep(timeout / 1000)
            raise USBTimeoutError("Operation timed out", errno=errno.ETIMEDOUT)
        if not self.queue:
            time.sleep(max(0.0, self._due - time.monotonic()))
            self._due = max(self._due, time.monotonic() - 1 / 30) + 1 / 30
            self._queue_frame()
        payload = self.queue.popleft()
        if callable(payload):
            payload = payload(timeout)
        if len(payload) > len(buffer):
            raise USBError("Overflow", errno=errno.EOVERFLOW)
        buffer[: len(payload)] = array.array("B", payload)
        return len(payload)

    def payloads(self, data):
        self._frame_id ^= 1
        room = self.payload_size - 12
        for start in range(0, len(data), room):
            is_last = self.marks_frame_end and start + room >= len(data)
            flags = 0x8C | self._frame_id | 2 * is_last | self.extra_flags
            yield bytes([12, flags]) + bytes(10) + data[start : start + room]

    def _check_plugged(self):
        if not self.is_plugged:
            raise USBError("No such device", errno=errno.ENODEV)

    def _units(self):
        header = block(1, struct.pack("<HHIBB", self.version, 0, 48_000_000, 1, 1))
        camera = block(2, struct.pack("<BH8xB3s", CAMERA, 0x0201, 3, b"\x0a"))
        return header + camera + block(5, struct.pack("<BBHB2sB", PROCESSING, CAMERA, 0, 2, b"\0\2", 0))

    def _formats(self):
        """A format for each mode, with one frame, whose index is 7 so that a mix-up shows."""
        blocks = block(1, struct.pack("<BHB6x", len(self.modes), 0, ENDPOINT))
        for index, mode in enumerate(self.modes, 1):
            frame = struct.pack("<BBHH3IIBI", 7, 0, mode.width, mode.height, 1, 1, 1, INTERVAL, 1, INTERVAL)
            if mode.encoding is Encoding.MJPEG:
                blocks += block(6, bytes([index, 1, 0, 7, 0, 0, 0, 0])) + block(7, frame)
            else:
                guid = GUIDS[mode.encoding] + GUID_END
                blocks += block(4, bytes([index, 1]) + guid + bytes([8, 7, 0, 0, 0, 0])) + block(5, frame)
        return blocks

    def _negotiate(self, request, selector, data):
        if len(data) != {0x0100: 26, 0x0110: 34, 0x0150: 48}[self.version]:
            return None
        if (request, selector) == (0x01, 1) and data[3:8] == struct.pack("<BI", 7, INTERVAL):
            self.probed = data[:18] + struct.pack("<II", 1 << 20, self.payload_size) + data[26:]
            return data
        if (request, selector) == (0x81, 1):
            return self.probed
        if (request, selector) == (0x01, 2) and data == self.probed:
            self.streaming = self.modes[data[2] - 1]
            return data
        return None

    def _control(self, request, address, data):
        control = self.controls.get(address)
        if control is None or len(data) != control[0]:
            return None
        if request != 0x01:
            answers = {0x81: control[1], 0x82: control[2], 0x83: control[3], 0x84: 1, 0x87: control[2]}
            return answers[request].to_bytes(control[0], "little")
        value = int.from_bytes(data, "little")
        is_automatic = address == (CAMERA, 4) and self.controls[CAMERA, 2][1] != 1
        if is_automatic or not control[2] <= value <= control[3]:
            return None
        control[1] = value
        return data

    def _queue_frame(self):
        if not (self.is_frozen and self._data):
            self._data = self._encode(self._expose())
        self.queue.extend(self.payloads(self.alter(self._data)))

    def _expose(self):
        mode, picture = self.streaming, self.picture
        light = (
            np.full((mode.height, mode.width), 0.15 * self.light)
            if picture is None
            else (with_pulse(picture, time.monotonic()) if self.noise else picture) * (self.light / 100)
        )
        return (light + self._random.uniform(-self.noise, self.noise, light.shape)).clip(0, 255)

    def _encode(self, light):
        grey = light.astype(np.uint8)
        if self.streaming.encoding is Encoding.GREY_16:
            return (light * 16).astype("<u2").tobytes()
        if self.streaming.encoding is Encoding.YUY2:
            return np.dstack([grey, np.full_like(grey, 128)]).tobytes()
        if self.streaming.encoding is Encoding.MJPEG:
            return cv2.imencode(".jpg", grey, [cv2.IMWRITE_JPEG_QUALITY, 98])[1].tobytes()
        return grey.tobytes()
