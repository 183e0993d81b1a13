"""Image files and videos, played as a camera would deliver them."""

import os
from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np

from fvgui.capture.images import read_image, to_grey
from fvgui.capture.source import (
    Capabilities,
    Encoding,
    FrameClock,
    Mode,
    Source,
    SourceError,
    SourceKind,
)
from fvgui.domain.image import Image

os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")  # Quiet: a bad file gets a message of our own.

VIDEO_SUFFIXES = frozenset({".avi", ".m4v", ".mkv", ".mov", ".mp4", ".mpeg", ".mpg", ".webm", ".wmv"})
_STILL_RATE = 10
_SHOWN_FRAMES, _EMPTY_FRAMES = 16, 6
_GRAY16 = int.from_bytes(b"Y1\0\x10", "little")


class ImagePlayer(Source):
    """Each image is one placement, with an empty sensor before the next. The last one stays."""

    kind = SourceKind.IMAGES

    def __init__(self, origin: Path, paths: Sequence[Path]) -> None:
        self.path = origin.absolute()
        self.id = f"images:{self.path}"
        self.name = self.path.name
        self._upcoming = list(reversed(paths))
        self._image: Image | None = None
        self._file = paths[0]
        self._age = 0
        self._clock = FrameClock(_STILL_RATE)

    def open(self, mode: Mode | None = None) -> Capabilities:
        return Capabilities()

    def read(self) -> Image:
        self._clock.wait()
        if self._image is None or (self._upcoming and self._age >= _SHOWN_FRAMES + _EMPTY_FRAMES):
            self._image, self._age = None, 0
            # Taken off first, so that play goes on after an unreadable file has been reported.
            self._file = self._upcoming.pop() if self._upcoming else self._file
            self._image = read_image(self._file)
        self._age += 1
        return np.zeros_like(self._image) if self._upcoming and self._age > _SHOWN_FRAMES else self._image

    def close(self) -> None:
        """No file stays open, and play goes on from the same place."""


class VideoPlayer(Source):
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
        is_deep = capture.get(cv2.CAP_PROP_CODEC_PIXEL_FORMAT) == _GRAY16
        capture.set(cv2.CAP_PROP_CONVERT_RGB, int(not is_deep))
        rate = capture.get(cv2.CAP_PROP_FPS)
        self._clock = FrameClock(rate if 1 <= rate <= 240 else 30)
        self._has_played = self.has_ended = False
        width, height = capture.get(cv2.CAP_PROP_FRAME_WIDTH), capture.get(cv2.CAP_PROP_FRAME_HEIGHT)
        return Capabilities(Mode(int(width), int(height), Encoding.GREY_16 if is_deep else Encoding.GREY))

    def read(self) -> Image | None:
        self._clock.wait()
        is_read, frame = self._capture.read()
        if is_read:
            self._has_played = True
            return to_grey(frame)
        if not self._has_played:
            raise SourceError(f"{self.path}: the video has no frame that can be read.")
        self.has_ended = True
        return None

    def close(self) -> None:
        self._capture.release()
