"""Image files and videos, played as a camera would deliver them."""

from collections.abc import Sequence
from contextlib import ExitStack, closing, suppress
from pathlib import Path

import numpy as np

from fvgui.capture.images import IMAGE_SUFFIXES, ImageFileError, read_image
from fvgui.capture.read_ahead import FrameClock
from fvgui.capture.source import BrokenFrameError, Capabilities, Mode, Recording, SourceError, SourceKind
from fvgui.capture.video import decode_video
from fvgui.domain.image import Image

VIDEO_SUFFIXES = frozenset(
    {".avi", ".m4v", ".mkv", ".mov", ".mp4", ".mpeg", ".mpg", ".nut", ".ts", ".webm", ".wmv"}
    | {".264", ".h264", ".h265", ".hevc", ".mjpeg", ".mjpg", ".y4m"}
)
_STILL_RATE = 10
_SHOWN_FRAMES, _EMPTY_FRAMES = 16, 6


class ImagePlayer(Recording):
    """Plays each image as one placement, with an empty sensor before the next."""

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
    """Plays a video file once. A loop would decide, and log, the same placements again and again."""

    kind = SourceKind.VIDEO

    def __init__(self, path: Path, frame_rate: float | None = None) -> None:
        """`frame_rate` overrules the video's own times."""
        self.path = path.absolute()
        self.id = f"video:{self.path}"
        self.name = path.name
        self.frame_rate = frame_rate
        self._undo = ExitStack()

    def open(self, mode: Mode | None = None) -> Capabilities:
        try:
            file = self._undo.enter_context(self.path.open("rb"))
        except OSError as error:
            raise SourceError(f"{self.path} cannot be read: {error.strerror}.") from None
        self._frames = self._undo.enter_context(closing(decode_video(file, str(self.path))))
        self._clock = FrameClock(self.frame_rate)
        self._has_played = False
        return Capabilities()

    def read(self) -> Image | None:
        frame = next(self._frames, None)
        if frame is None:
            if not self._has_played:
                raise SourceError(f"{self.path}: the video has no frame that can be read.")
            return None
        self.seconds = self._clock.advance(frame.seconds)
        if frame.image is None:
            raise BrokenFrameError(f"{self.name} has damaged frames, which are left out.")
        self._has_played, self.has_interframe_compression = True, frame.has_interframe_compression
        return frame.image

    def close(self) -> None:
        self._undo.close()


def is_video(path: Path) -> bool:
    """Whether a file is a video: by its name or, if that says nothing, by whether it has a second frame."""
    suffix = path.suffix.lower()
    if suffix in IMAGE_SUFFIXES or not path.is_file():
        return False
    if suffix in VIDEO_SUFFIXES:
        return True
    with suppress(SourceError), closing(VideoPlayer(path)) as player:
        player.open()
        return all(player.read() is not None for _ in range(2))
    return False
