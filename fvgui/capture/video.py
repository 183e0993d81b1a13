"""Decodes and encodes video with FFmpeg, through PyAV. Files and pipes are read by the same code."""

from collections.abc import Generator, Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, BinaryIO, Protocol, Self

import av
import numpy as np
from av.video.reformatter import VideoReformatter

from fvgui.capture.images import MAX_PIXELS
from fvgui.capture.source import BrokenFrameError, SourceError
from fvgui.domain.image import Array, Image

DEFAULT_FRAME_RATE = 30.0
"""For video that carries no times."""
_OPTIONS = {
    # A playlist or a stream description would otherwise make FFmpeg open the files and addresses it names.
    "protocol_whitelist": "none",
    # By default five seconds of a stream are studied before its first frame is given.
    "analyzeduration": "1",
    "fpsprobesize": "0",
}
_DECODER_OPTIONS = {
    "err_detect": "crccheck+explode",  # Or a decoder paints over what it has lost.
    "max_pixels": str(MAX_PIXELS),
}
# PyAV 18, the last for Python 3.11, refuses a video whose tags are not UTF-8. Later ones never do.
_ANY_TAGS: dict[str, Any] = {"metadata_errors": "ignore"} if av.__version__.startswith("18.") else {}
_READ_BYTES = 1 << 20
_GREY_FORMATS = {8: "gray", 10: "gray10le", 12: "gray12le", 14: "gray14le", 16: "gray16le"}
_TIME_BASE = Fraction(1, 1000)


class Readable(Protocol):
    def read(self, size: int, /) -> bytes: ...


@dataclass(frozen=True, eq=False)
class VideoFrame:
    """One decoded frame of a video."""

    image: Image | None
    """None for a frame that is damaged."""
    seconds: float | None = None
    """None if the video carries no times."""
    has_interframe_compression: bool = False


class NotVideoError(SourceError):
    """FFmpeg finds no video in the data."""


def decode_video(file: Readable, name: str) -> Generator[VideoFrame, None, None]:
    """Yields grey frames at their full depth, turned and mirrored as the video's tag asks.

    It goes by the content alone. Raises SourceError, with `name` in its message.
    """
    content = _Content(file)
    try:
        container = av.open(content, "r", container_options=_OPTIONS, buffer_size=_READ_BYTES, **_ANY_TAGS)
    except (av.FFmpegError, OSError):
        raise NotVideoError(f"{name} holds no video that can be played.") from None
    with container:
        stream = container.streams.best("video")
        if not isinstance(stream, av.VideoStream) or stream.codec_context is None:
            raise NotVideoError(f"{name} holds no video that can be played.")
        try:
            yield from _frames(container, stream)
        except (av.FFmpegError, OSError):
            if not content.has_ended:  # Some formats take their own end for damage.
                raise SourceError(f"{name} breaks off in data that is not video.") from None


def decode_jpeg_frame(jpeg: bytes) -> Image:
    """Decodes one frame of a camera's MJPEG to grey, or raises `BrokenFrameError`."""
    decoder = av.CodecContext.create("mjpeg", "r")
    decoder.options, decoder.thread_count = dict(_DECODER_OPTIONS), 1
    try:
        (frame,) = decoder.decode(av.Packet(jpeg))
    except (av.FFmpegError, ValueError):
        raise BrokenFrameError("a JPEG frame is damaged.") from None
    return _grey(frame, VideoReformatter())


class _Content:
    """Hides a file's name, by which FFmpeg would take a text file for a film, or `%d` for a series."""

    def __init__(self, file: Readable) -> None:
        self.has_ended = False
        self._file = file

    def read(self, size: int) -> bytes:
        data = self._file.read(size)
        self.has_ended = not data
        return data

    def __getattr__(self, attribute: str) -> Any:
        if attribute == "name":
            raise AttributeError(attribute)
        return getattr(self._file, attribute)


def _frames(container: av.container.InputContainer, stream: av.VideoStream) -> Iterator[VideoFrame]:
    decoder, layout = stream.codec_context, container.format
    decoder.options = dict(_DECODER_OPTIONS)
    is_interframe = decoder.codec.lossy and not decoder.codec.intra_only
    # FFmpeg makes up 25 frames a second for pictures that merely follow one another.
    is_bare = layout.name.endswith("_pipe") or layout.name in ("mjpeg", "mpjpeg")
    reformatter, orientation, count = VideoReformatter(), None, 0
    for packet in container.demux(stream):
        try:
            frames = decoder.decode(packet)
        except av.FFmpegError:
            yield VideoFrame(None)
            continue
        for frame in frames:
            if orientation is None:
                orientation = _orientation(frame)
            seconds = None if is_bare else frame.time
            if seconds is None and not is_bare and decoder.framerate:  # Raw H.264 may state its rate.
                seconds = float(count / decoder.framerate)
            count += 1
            image = None if frame.is_corrupt else _oriented(_grey(frame, reformatter), orientation)
            yield VideoFrame(image, seconds, is_interframe)


def _grey(frame: av.VideoFrame, reformatter: VideoReformatter) -> Image:
    bits = max(component.bits for component in frame.format.components)
    depth = next((depth for depth in _GREY_FORMATS if depth >= bits), 16)
    return reformatter.reformat(frame, format=_GREY_FORMATS[depth], threads=1).to_ndarray()


def _orientation(frame: av.VideoFrame) -> Array:
    """The display matrix's upper left 2 × 2, which maps a stored (x, y) to a shown one."""
    matrix = frame.side_data.get("DISPLAYMATRIX")
    return np.frombuffer(bytes(matrix), np.int32).reshape(3, 3)[:2, :2] if matrix else np.eye(2)


def _oriented(image: Image, orientation: Array) -> Image:
    (x_to_x, x_to_y), (y_to_x, y_to_y) = orientation.tolist()
    if abs(x_to_y) > abs(x_to_x):
        image, to_x, to_y = image.T, y_to_x, x_to_y
    else:
        to_x, to_y = x_to_x, y_to_y
    if to_y < 0:
        image = np.flipud(image)
    if to_x < 0:
        image = np.fliplr(image)
    return np.ascontiguousarray(image)


class LosslessWriter:
    """Writes grey frames as FFV1 in Matroska, with each frame's own time to a millisecond."""

    def __init__(self, file: BinaryIO, like: Image) -> None:
        self._container = av.open(file, "w", format="matroska")
        self._format = "gray" if like.dtype == np.uint8 else "gray16le"
        self._stream = self._container.add_stream("ffv1", time_base=_TIME_BASE)
        assert isinstance(self._stream, av.VideoStream)
        encoder = self._stream.codec_context
        encoder.height, encoder.width = like.shape
        encoder.pix_fmt = self._format
        encoder.time_base = _TIME_BASE
        self._last_tick = -1

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def add(self, image: Image, seconds: float) -> None:
        frame = av.VideoFrame.from_ndarray(image, self._format)
        frame.pts = self._last_tick = max(self._last_tick + 1, round(seconds / _TIME_BASE))
        frame.time_base = _TIME_BASE
        self._container.mux(self._stream.encode(frame))

    def close(self) -> None:
        with self._container:
            self._container.mux(self._stream.encode(None))
