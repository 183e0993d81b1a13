"""A V4L2 node as uvcvideo presents it, where stand_in.c is preloaded. Offsets are videodev2.h's."""

import ctypes
import errno
import mmap
import os
import struct
import tempfile
import time
from collections import deque
from pathlib import Path

import cv2
import numpy as np

from tests.fingers import image
from tests.videos import with_pulse

EXPOSURE, EXPOSURE_MODE, GAIN = 0x009A0902, 0x009A0901, 0x00980913
BUFFER_BYTES, BUFFERS, ERROR_FLAG = 1 << 20, 4, 0x40
NODES = {}


class Node:
    def __init__(self, number, formats=("YUYV",), port="usb-0000:00:14.0-1", light=1.0):
        self.formats, self.port, self.light = [each.encode() for each in formats], port, light
        self.format, self.size, self.sizes = self.formats[0], (320, 240), [(320, 240), (160, 120)]
        self.controls = {EXPOSURE: [100, 1, 5000], EXPOSURE_MODE: [3, 0, 3], GAIN: [0, 0, 1023]}
        self.picture = lambda count: with_pulse(image(1, 3), time.monotonic())
        self.alter = lambda count, data: data
        self.file, path = tempfile.mkstemp()
        Path(path).unlink()
        os.ftruncate(self.file, BUFFERS * BUFFER_BYTES)
        self._memory, self._queue = mmap.mmap(self.file, 0), deque()
        self._count, self._due, self._random = 0, 0.0, np.random.default_rng(0)
        NODES[number] = self

    def ask(self, number, data):
        """Fills `data` in, and returns an error number."""

        def get(offset, layout="I"):
            return struct.unpack_from(layout, data, offset)[0]

        def put(offset, layout, *values):
            struct.pack_into(layout, data, offset, *values)

        if number == 0:  # QUERYCAP
            put(0, "16s32s32sIII", b"uvcvideo", b"Stand-in", self.port.encode(), 0, 0x84200001, 0x04200001)
        elif number == 2 and get(0) < len(self.formats):  # ENUM_FMT
            put(44, "4s", self.formats[get(0)])
        elif number == 74 and get(0) < len(self.sizes):  # ENUM_FRAMESIZES
            put(8, "III", 1, *self.sizes[get(0)])
        elif number in (4, 5):  # G_FMT, S_FMT. What it lacks is replaced, and never refused.
            if number == 5:
                self.format = get(16, "4s") if get(16, "4s") in self.formats else self.formats[0]
                self.size = min(self.sizes, key=lambda size: abs(size[0] - get(8)) + abs(size[1] - get(12)))
            line = self.size[0] * (1 if self.format == b"GREY" else 2)
            put(
                8, "II4sIII", *self.size, self.format, 1, line * (self.format != b"MJPG"), line * self.size[1]
            )
        elif number in (21, 22):  # G_PARM, S_PARM
            put(4, "IIII", 0x1000, 0, 1, 30)
        elif number == 8:  # REQBUFS
            put(0, "I", BUFFERS if get(0) else 0)
            self._queue.clear()
        elif number == 9:  # QUERYBUF
            put(64, "QI", get(0) * BUFFER_BYTES, BUFFER_BYTES)
        elif number == 15:  # QBUF
            self._queue.append(get(0))
        elif number == 17 and self._queue:  # DQBUF
            index, (frame, flags) = self._queue.popleft(), self._frame()
            self._memory[index * BUFFER_BYTES : index * BUFFER_BYTES + len(frame)] = frame
            put(0, "IIII", index, 1, len(frame), 1 | flags)
            put(64, "QI", index * BUFFER_BYTES, BUFFER_BYTES)
        elif number in (27, 28, 36) and (control := self.controls.get(get(0))):  # G_CTRL, S_CTRL, QUERYCTRL
            if number == 28 and get(0) == EXPOSURE and self.controls[EXPOSURE_MODE][0] != 1:
                return errno.EACCES
            if number == 28:
                control[0] = min(max(get(4, "i"), control[1]), control[2])
            put(*((40, "ii", *control[1:]) if number == 36 else (4, "i", control[0])))
        elif number not in (18, 19):  # STREAMON, STREAMOFF
            return errno.EINVAL
        return 0

    def _frame(self):
        time.sleep(max(0.0, self._due - time.monotonic()))
        self._due, self._count = max(self._due, time.monotonic() - 1 / 30) + 1 / 30, self._count + 1
        light = cv2.resize(self.picture(self._count), self.size) * (
            self.light * self.controls[EXPOSURE][0] / 100
        )
        light = (light + 3 * self._random.random(light.shape, np.float32)).clip(0, 255)
        if self.format == b"MJPG":
            data = cv2.imencode(".jpg", np.dstack([light.astype("u1")] * 3))[1]
        elif self.format == b"YUYV":
            data = np.dstack([16 + light * (219 / 255), np.full_like(light, 128)]).astype("u1")
        else:
            bits = 8 if self.format == b"GREY" else int(self.format[1:3])
            data = (light * (2**bits - 1) / 255).astype("u1" if bits == 8 else "<u2")
        sent = self.alter(self._count, data.tobytes())
        return sent, ERROR_FLAG * (len(sent) < data.nbytes)


@ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_int)
def open_node(number):
    return os.dup(NODES[60 + number].file) if 60 + number in NODES else -1


@ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_int, ctypes.c_uint, ctypes.c_void_p)
def ask_node(number, request, argument):
    if request >> 8 & 0xFF != ord("V"):
        return errno.ENOTTY
    return NODES[60 + number].ask(
        request & 0xFF, (ctypes.c_char * (request >> 16 & 0x3FFF)).from_address(argument)
    )


def install():
    for name, function in (("open_node", open_node), ("ask_node", ask_node)):
        ctypes.c_void_p.in_dll(ctypes.CDLL(None), name).value = ctypes.cast(function, ctypes.c_void_p).value
