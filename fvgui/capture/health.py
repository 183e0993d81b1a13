"""The faults that show only across frames: a frozen picture, torn frames, a changing size, silence."""

import math
import zlib
from collections import deque

import numpy as np

from fvgui.capture.source import BrokenFrameError, Source, SourceError
from fvgui.domain.image import Image, levels_of

FROZEN_SECONDS = 1.0
RESTART_SECONDS, FIRST_FRAME_SECONDS = 3.0, 6.0
"""A silent stream is opened again after this long. Cameras take a while over their first frame."""
_BROKEN_FRAMES, _BROKEN_SECONDS = 3, 1.5
"""Fewer than this are only dropped: a stream often starts in the middle of a frame."""
_BLACK, _WHITE = 0.07, 0.9
"""Shares of the full range. Video's black and white are 16 and 235 of 255."""
_STROBE_STEP = 0.2
"""In log brightness. Neither mains flicker nor a hand goes to and fro by this much with each frame."""
_DRIVER_BUFFERS = 8
"""A driver that has lost its device may go on cycling through the frames that it holds."""


class StreamHealth:
    """Watches one connection. Raises SourceError when it should be dropped."""

    def __init__(self, source: Source, now: float) -> None:
        self._source = source
        self._format: tuple[tuple[int, ...], np.dtype] | None = None
        self._checksums: deque[int] = deque(maxlen=_DRIVER_BUFFERS)
        self._last_rows: deque[bytes] = deque(maxlen=_DRIVER_BUFFERS)
        self._broken_at: deque[float] = deque(maxlen=_BROKEN_FRAMES)
        self._fresh_at = now
        self._sound_since: float | None = None

    def admits(self, frame: Image | None, now: float) -> bool:
        """Whether the frame is new and sound. Call it after each read, also with None."""
        name = self._source.name
        if frame is None:
            if now - self._fresh_at > (RESTART_SECONDS if self._format else FIRST_FRAME_SECONDS):
                raise SourceError(f"{name} sends no frames. Check its cable.")
            return False
        self._check_format(frame)
        if self._is_repeat(frame):
            if now - self._fresh_at > FROZEN_SECONDS:
                raise SourceError(f"{name} is frozen on one frame. Check its cable.")
            return False
        if self._source.is_device and self._is_torn(frame):
            raise BrokenFrameError("a frame ends in the rows of an older one.")
        self._fresh_at = now
        if self._sound_since is None:
            self._sound_since = now
        return True

    def count_broken(self, error: BrokenFrameError, now: float) -> None:
        """Notes a broken frame, and raises `SourceError` if several come close together."""
        self._sound_since = None
        self._broken_at.append(now)
        if len(self._broken_at) == _BROKEN_FRAMES and now - self._broken_at[0] <= _BROKEN_SECONDS:
            raise SourceError(f"{self._source.name} sends broken frames: {error}")

    def sound_for(self, now: float) -> float:
        """For how many seconds all frames have been sound."""
        return 0.0 if self._sound_since is None else now - self._sound_since

    def _check_format(self, frame: Image) -> None:
        before, self._format = self._format, (frame.shape, frame.dtype)
        if before not in (None, self._format):
            height, width = frame.shape
            raise SourceError(f"{self._source.name} changed its frame size or depth, to {width} × {height}.")

    def _is_repeat(self, frame: Image) -> bool:
        """Whether the very same frame came before.

        Noise makes live frames differ, unless they are all clipped.
        """
        checksum = zlib.crc32(np.ascontiguousarray(frame).data)
        if checksum in self._checksums:
            levels = levels_of(frame)
            return bool(not levels.is_blank or _BLACK < np.median(frame[::8, ::8]) / levels.white < _WHITE)
        self._checksums.append(checksum)
        return False

    def _is_torn(self, frame: Image) -> bool:
        """Whether the frame ends in the rows of an older one, as a short frame leaves the driver's buffer."""
        sparse = frame[::-4]
        is_noisy = np.count_nonzero(sparse[:, 1:] != sparse[:, :-1], axis=1) > frame.shape[1] / 4
        row = sparse[is_noisy.argmax()].tobytes() if is_noisy.any() else b""
        # What never changes, such as a caption, is in the frame before as well.
        is_torn = bool(row) and row in self._last_rows and row != self._last_rows[-1]
        self._last_rows.append(row)
        return is_torn


class Strobe:
    """Follows an infrared camera that lights only every other frame. The unlit ones show no veins."""

    def __init__(self) -> None:
        self._means: deque[float] = deque(maxlen=7)

    def is_unlit(self, frame: Image) -> bool:
        """Whether the light is strobing and this frame is a dark one. Call it with every frame."""
        self._means.append(math.log(float(frame[::8, ::8].mean()) + 1))
        steps = np.diff(self._means)
        flips = np.sign(steps[np.abs(steps) > _STROBE_STEP])
        newest = list(self._means)[-3:]
        is_strobing = np.count_nonzero(flips[1:] != flips[:-1]) >= 2
        return bool(is_strobing) and newest[-1] < max(newest) - _STROBE_STEP
