"""Frames that another program sends: on standard input, through a named pipe, or from a Python iterable."""

import os
import select
import sys
import threading
from abc import abstractmethod
from collections.abc import Generator, Iterable
from contextlib import suppress
from numbers import Real
from pathlib import Path
from typing import ClassVar

import numpy as np

from fvgui.capture.images import image_from_array
from fvgui.capture.read_ahead import ReadAhead
from fvgui.capture.source import BrokenFrameError, Capabilities, Mode, Source, SourceError, SourceKind
from fvgui.capture.video import NotVideoError, VideoFrame, decode_video
from fvgui.domain.image import Array, Image

Frames = Iterable[Array] | Iterable[tuple[float, Array]]
"""What anyone's own driver may give: frames, or each with its time in seconds."""
_WAIT_SECONDS = 0.05
_PIPE_BYTES = 1 << 20


class Stream(Source):
    """A source of frames that another program sends.

    Like a recording, it has its own times and may end. Like a sensor, it may be live and may stall.
    """

    kind = SourceKind.STREAM
    seconds: float = 0.0
    stays_open = False
    """While it is set, `close` leaves the stream running for the next `open`: a sender cannot restart."""

    def __init__(self, frame_rate: float | None = None) -> None:
        """`frame_rate` overrules the stream's own times."""
        self._frame_rate = frame_rate
        self._reader: ReadAhead | None = None

    @abstractmethod
    def _frames(self) -> Generator[VideoFrame, None, None]:
        """Yields the stream's frames. It runs on the reader's thread."""

    @property
    def reader(self) -> ReadAhead:
        if self._reader is None:
            raise SourceError(f"{self.name} is not open.")
        return self._reader

    def open(self, mode: Mode | None = None) -> Capabilities:
        if not (self._reader and self.stays_open):
            self._reader = ReadAhead(self._frames(), self.name, self._frame_rate)
        return Capabilities()

    def read(self) -> Image | None:
        arrival = self.reader.take(_WAIT_SECONDS)
        if arrival is None:
            return None
        self.seconds = arrival.seconds
        if arrival.frame.image is None:
            raise BrokenFrameError("a frame is damaged.")
        self.has_interframe_compression = arrival.frame.has_interframe_compression
        return arrival.frame.image

    def close(self) -> None:
        if self._reader and not self.stays_open:
            self._reader.stop()


class StandardInput(Stream):
    """Video that is piped into the program.

    Standard input cannot be opened twice, so one reader serves the whole process, and closing leaves it
    running.
    """

    id = "stream:-"
    name = "Standard input"
    _shared_reader: ClassVar[ReadAhead | None] = None

    def open(self, mode: Mode | None = None) -> Capabilities:
        if StandardInput._shared_reader is None:
            StandardInput._shared_reader = ReadAhead(self._frames(), self.name, self._frame_rate)
        self._reader = StandardInput._shared_reader
        return Capabilities()

    def close(self) -> None:
        """The window opens it again after a change of vault, and must not miss the stream's header."""

    def _frames(self) -> Generator[VideoFrame, None, None]:
        if sys.stdin is None or sys.stdin.isatty():
            raise SourceError(
                "Nothing is piped to standard input. The manual's page on sensors has examples."
            )
        yield from _decode_pipe(_Pipe(sys.stdin.fileno(), threading.Event()), self.name)


class NamedPipe(Stream):
    """Video that another program writes to a named pipe."""

    def __init__(self, path: Path, frame_rate: float | None = None) -> None:
        super().__init__(frame_rate)
        self.path = path.absolute()
        self.id = f"stream:{self.path}"
        self.name = f"The pipe {path.name or path}"
        self._closing = threading.Event()

    def open(self, mode: Mode | None = None) -> Capabilities:
        if not self.stays_open:
            self._closing = threading.Event()
        return super().open(mode)

    def close(self) -> None:
        if not self.stays_open:
            self._closing.set()
        super().close()

    def _frames(self) -> Generator[VideoFrame, None, None]:
        try:
            # Without O_NONBLOCK, opening would wait for a writer, and could not be broken off.
            descriptor = os.open(
                self.path, os.O_RDONLY | getattr(os, "O_BINARY", 0) | getattr(os, "O_NONBLOCK", 0)
            )
        except OSError as error:
            raise SourceError(f"{self.name} cannot be opened: {error.strerror}.") from None
        try:
            yield from _decode_pipe(_Pipe(descriptor, self._closing), self.name)
        finally:
            os.close(descriptor)


class IterableFrames(Stream):
    """Frames from a Python iterable."""

    id = "stream:iterable"
    name = "The iterable of frames"

    def __init__(self, frames: Frames, frame_rate: float | None = None) -> None:
        super().__init__(frame_rate)
        self._iterable = frames

    def _frames(self) -> Generator[VideoFrame, None, None]:
        for item in self._iterable:
            seconds, pixels = item if isinstance(item, tuple | list) and len(item) == 2 else (None, item)
            if seconds is not None and not (isinstance(seconds, Real) and np.isfinite(seconds)):
                raise SourceError(f"{self.name} must give frames, or pairs of (seconds, frame).")
            yield VideoFrame(sensor_frame(pixels), None if seconds is None else float(seconds))


def sensor_frame(pixels: Array) -> Image:
    """Checks a driver's frame, and returns a grey copy. It must be uint8 or uint16."""
    image = image_from_array(pixels)
    dtype = np.asarray(pixels).dtype
    if dtype.kind != "u" or dtype.itemsize > 2:
        # Each would be scaled by its own brightest pixel, which hides the pulse.
        raise SourceError(f"A sensor's frames must be uint8 or uint16, and these are {dtype}.")
    return image


def is_named_pipe(path: Path) -> bool:
    # On Windows, asking the system about a pipe would use up its connection.
    return str(path).lower().startswith("\\\\.\\pipe\\") or path.is_fifo()


class _Pipe:
    """A file for FFmpeg, whose `read` returns what has arrived without waiting for a buffer to fill."""

    def __init__(self, descriptor: int, closing: threading.Event) -> None:
        self.has_sent = False
        self._descriptor, self._closing = descriptor, closing
        if sys.platform == "linux":
            import fcntl

            with suppress(OSError):  # At the usual 64 kB, a large frame takes dozens of reads.
                fcntl.fcntl(descriptor, fcntl.F_SETPIPE_SZ, _PIPE_BYTES)

    def read(self, size: int) -> bytes:
        # Windows cannot wait on a pipe with a timeout.
        while sys.platform != "win32" and not select.select([self._descriptor], [], [], _WAIT_SECONDS)[0]:
            if self._closing.is_set():
                return b""
        data = os.read(self._descriptor, size)
        self.has_sent |= bool(data)
        return data


def _decode_pipe(pipe: _Pipe, name: str) -> Generator[VideoFrame, None, None]:
    try:
        yield from decode_video(pipe, name)
    except NotVideoError:
        if not pipe.has_sent:
            raise SourceError(
                f"{name} ended before it sent anything. Check the program that feeds it."
            ) from None
        raise SourceError(
            f"{name} sends something that is not video. Send Y4M, MJPEG, H.264, Matroska or the like: "
            "bare pixels have no size, and an MP4 cannot be piped."
        ) from None
