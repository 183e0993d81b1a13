"""Agrees on a mode with a camera's driver, and takes frames from buffers that are shared with it."""

import contextlib
import ctypes
import errno
import mmap
import select
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import count

import cv2
import numpy as np

from fvgui.capture.pixels import PIXEL_FORMATS
from fvgui.capture.source import (
    COMMON_SIZES,
    LEAST_FRAME_RATE,
    BrokenFrameError,
    Encoding,
    Mode,
    best_frame_rate,
)
from fvgui.capture.v4l2 import ioctls
from fvgui.capture.v4l2.ioctls import AnyStructure, ask, try_asking
from fvgui.domain.image import Image

_BUFFERS = 4
_READ_MILLISECONDS = 500
_FROM_VIDEO_RANGE = np.rint((np.arange(256) - 16) * 255 / 219).clip(0, 255).astype(np.uint8)
"""Video's black and white are 16 and 235."""


@dataclass(frozen=True)
class Offer:
    """One mode, and how to ask for it."""

    mode: Mode
    code: bytes
    rates: tuple[float, ...]
    """Frames a second. Empty if the driver does not say."""

    @property
    def is_too_slow(self) -> bool:
        return bool(self.rates) and max(self.rates) < LEAST_FRAME_RATE


class Stream:
    """The frames of one open node. Its methods raise OSError."""

    def __init__(self, node: int) -> None:
        self._node = node
        abilities = ask(node, ioctls.QUERYCAP, ioctls.Capability()).device_caps
        self._has_planes = not abilities & ioctls.CAN_CAPTURE
        self._type = ioctls.CAPTURE_PLANES if self._has_planes else ioctls.CAPTURE
        self._planes = (ioctls.Plane * ioctls.MOST_PLANES)()
        self._memory: list[mmap.mmap] = []
        self._poll = select.poll()
        self._poll.register(node, select.POLLIN)
        self.seconds: float | None = None
        """When the frame last read was taken, if the driver says."""

    def offers(self) -> dict[Mode, Offer]:
        """Of several formats that give one mode, the driver's first is taken."""
        offers: dict[Mode, Offer] = {}
        for each in self._list(ioctls.ENUM_FMT, lambda index: ioctls.FormatDescription(index, self._type)):
            if pixel_format := PIXEL_FORMATS.get(code := each.pixelformat):
                for size in self._sizes(code):
                    if (mode := Mode(*size, pixel_format.encoding)) not in offers:
                        offers[mode] = Offer(mode, code, tuple(self._rates(code, *size)))
        return offers

    def start(self, offer: Offer) -> Mode:
        """Returns the mode that the driver took. It fails with EBUSY if another program has the stream."""
        wish = ioctls.Format(self._type)
        picture = wish.fmt.pix_mp if self._has_planes else wish.fmt.pix
        picture.width, picture.height, picture.pixelformat = offer.mode.width, offer.mode.height, offer.code
        ask(self._node, ioctls.S_FMT, wish)
        if picture.pixelformat not in PIXEL_FORMATS:
            raise OSError(errno.EINVAL, f"it does not agree to {offer.mode}")
        self._format = PIXEL_FORMATS[picture.pixelformat]
        self._mode = Mode(picture.width, picture.height, self._format.encoding)
        self._stride = picture.bytesperline
        is_full_range = picture.quantization == ioctls.FULL_RANGE or picture.colorspace == ioctls.JPEG_COLOURS
        self._is_video_range = self._mode.encoding in (Encoding.YUY2, Encoding.YUV) and not is_full_range
        if offer.rates:
            rate = round(1000 * best_frame_rate(offer.rates))
            interval = ioctls.StreamParameters(type=self._type, numerator=1000, denominator=rate)
            try_asking(self._node, ioctls.S_PARM, interval)
        self._share_buffers()
        ask(self._node, ioctls.STREAMON, ioctls.StreamType(self._type))
        return self._mode

    def read(self) -> Image | None:
        """The next frame, or None if none came in half a second. Raises BrokenFrameError."""
        if not self._poll.poll(_READ_MILLISECONDS):
            return None
        try:
            buffer = ask(self._node, ioctls.DQBUF, self._buffer())
        except BlockingIOError:
            return None
        first = self._planes[0]
        start, end = (first.data_offset, first.bytesused) if self._has_planes else (0, buffer.bytesused)
        data, flags = self._memory[buffer.index][start:end], buffer.flags
        self.seconds = buffer.seconds + buffer.microseconds / 1e6 if flags & ioctls.BUFFER_TIMED else None
        ask(self._node, ioctls.QBUF, buffer)
        if flags & ioctls.BUFFER_DAMAGED:
            raise BrokenFrameError("its driver reports a damaged frame.")
        grey = self._format.decode(data, self._mode, self._stride)
        return cv2.LUT(grey, _FROM_VIDEO_RANGE) if self._is_video_range else grey

    def close(self) -> None:
        """Lets go of the buffers. The stream ends once the node is closed too."""
        while self._memory:
            self._memory.pop().close()

    def _share_buffers(self) -> None:
        wish = ioctls.BufferRequest(_BUFFERS, self._type, ioctls.MEMORY_MAPPED)
        for index in range(ask(self._node, ioctls.REQBUFS, wish).count):
            buffer = ask(self._node, ioctls.QUERYBUF, self._buffer(index))
            first = self._planes[0] if self._has_planes else buffer
            self._memory.append(mmap.mmap(self._node, first.length, offset=first.offset & 0xFFFFFFFF))
            ask(self._node, ioctls.QBUF, buffer)

    def _buffer(self, index: int = 0) -> ioctls.Buffer:
        buffer = ioctls.Buffer(index=index, type=self._type, memory=ioctls.MEMORY_MAPPED)
        if self._has_planes:
            buffer.offset, buffer.length = ctypes.addressof(self._planes), len(self._planes)
        return buffer

    def _sizes(self, code: bytes) -> list[tuple[int, int]]:
        listed = list(self._list(ioctls.ENUM_FRAMESIZES, lambda index: ioctls.FrameSize(index, code)))
        if listed and listed[0].type == ioctls.DISCRETE:
            return [(each.values[0], each.values[1]) for each in listed]
        return list(COMMON_SIZES)  # The driver takes the nearest that it can.

    def _rates(self, code: bytes, width: int, height: int) -> Iterator[float]:
        listed = self._list(
            ioctls.ENUM_FRAMEINTERVALS, lambda index: ioctls.FrameInterval(index, code, width, height)
        )
        for each in listed:
            with contextlib.suppress(ZeroDivisionError):
                fastest = each.values[1] / each.values[0]
                yield fastest if each.type == ioctls.DISCRETE else min(fastest, 30)

    def _list(self, request: int, question: Callable[[int], AnyStructure]) -> Iterator[AnyStructure]:
        for index in count():
            if (answer := try_asking(self._node, request, question(index))) is None:
                return
            yield answer
