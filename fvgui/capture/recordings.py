"""Image files and videos, played as a camera would deliver them."""

import os
from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np

from fvgui.capture.images import ImageFileError, read_image, to_grey
from fvgui.capture.source import (
    BrokenFrameError,
    Capabilities,
    Encoding,
    Mode,
    Recording,
    SourceError,
    SourceKind,
)
from fvgui.domain.image import Image

os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")  # Quiet: a bad file gets a message of our own.

VIDEO_SUFFIXES = frozenset({".avi", ".m4v", ".mkv", ".mov", ".mp4", ".mpeg", ".mpg", ".webm", ".wmv"})
_STILL_RATE = 10
_SHOWN_FRAMES, _EMPTY_FRAMES = 16, 6
_GRAY16, _BIG_ENDIAN_GRAY16 = b"Y1\0\x10", (b"b16g", b"\x10\x001Y")


class ImagePlayer(Recording):
    """Each image is one placement, with an empty sensor before the next."""

    kind = SourceKind.IMAGES

    def __init__(self, origin: Path, paths: Sequence[Path]) -> None:
        self.path = origin.absolute()
        self.id = f"images:{self.path}"
        self.name = self.path.name
        self._upcoming = list(reversed(paths))
        self._frames: list[Image] = []

    def open(self, mode: Mode | None = None) -> Capabilities:
        return Capabilities()

    def read(self) -> Image | None:
        if not self._frames and self._upcoming:
            try:
                image = read_image(self._upcoming.pop())
            except ImageFileError as error:
                raise BrokenFrameError(str(error)) from None
            empty = [np.zeros_like(image)] * _EMPTY_FRAMES if self._upcoming else []
            self._frames = empty + [image] * _SHOWN_FRAMES
        self.seconds += 1 / _STILL_RATE
        return self._frames.pop() if self._frames else None

    def close(self) -> None:
        """No file stays open."""


class VideoPlayer(Recording):
    """Plays once: a loop would decide, and log, the same placements again and again."""

    kind = SourceKind.VIDEO

    def __init__(self, path: Path) -> None:
        self.path = path.absolute()
        self.id = f"video:{self.path}"
        self.name = path.name
        self._capture = cv2.VideoCapture()

    def open(self, mode: Mode | None = None) -> Capabilities:
        capture = self._capture
        if not capture.open(f"file:{self.path}", cv2.CAP_FFMPEG):
            raise SourceError(f"{self.path}: the file is not a video that can be played.")
        layout = int(capture.get(cv2.CAP_PROP_CODEC_PIXEL_FORMAT)).to_bytes(8, "little", signed=True)[:4]
        if layout in _BIG_ENDIAN_GRAY16:
            raise SourceError(
                f"{self.path}: big-endian 16-bit video would be read at 8 bits. Convert it with "
                "`ffmpeg -i IN -c:v ffv1 -pix_fmt gray16le OUT.mkv`."
            )
        is_deep = layout == _GRAY16
        capture.set(cv2.CAP_PROP_CONVERT_RGB, int(not is_deep))
        rate = capture.get(cv2.CAP_PROP_FPS)
        self._interval = 1 / (rate if 1 <= rate <= 240 else 30)
        self._has_played = False
        width, height = capture.get(cv2.CAP_PROP_FRAME_WIDTH), capture.get(cv2.CAP_PROP_FRAME_HEIGHT)
        return Capabilities(Mode(int(width), int(height), Encoding.GREY_16 if is_deep else Encoding.GREY))

    def read(self) -> Image | None:
        is_read, frame = self._capture.read()
        if is_read:
            # A file that dropped frames says so in its timestamps. Some files have none.
            stamp = self._capture.get(cv2.CAP_PROP_POS_MSEC) / 1000
            self.seconds = stamp if stamp > self.seconds else self.seconds + self._interval * self._has_played
            self._has_played = True
            return to_grey(frame)
        if not self._has_played:
            raise SourceError(f"{self.path}: the video has no frame that can be read.")
        return None

    def close(self) -> None:
        self._capture.release()
