"""Joins a stream's payloads into frames."""

from collections import deque

from fvgui.capture.source import BrokenFrameError, Encoding
from fvgui.capture.uvc.descriptors import Stream
from fvgui.domain.image import Image

_FRAME_ID, _END_OF_FRAME, _ERROR = 0x01, 0x02, 0x40


class FrameAssembler:
    """Takes payloads with `add`, and gives whole frames with `next_frame`."""

    def __init__(self, stream: Stream) -> None:
        self._stream = stream
        self._is_compressed = stream.mode.encoding is Encoding.MJPEG
        self._longest = 4 * stream.mode.width * stream.mode.height
        self._data = bytearray()
        self._frame_id: int | None = None
        self._damage: str | None = None
        self._finished: deque[tuple[bytes, str | None]] = deque()

    def add(self, payload: bytes) -> None:
        if not payload:
            return
        if not 2 <= payload[0] <= len(payload):
            self._damage = "a payload has no valid header."
            self._finish()
            return
        flags = payload[1]
        if flags & _FRAME_ID != self._frame_id:  # The end-of-frame bit is optional; this toggle is not.
            self._finish()
            self._frame_id = flags & _FRAME_ID
        if flags & _ERROR:
            self._damage = "it reports a transfer error."
        self._data += payload[payload[0] :]
        if flags & _END_OF_FRAME or len(self._data) > self._longest:
            self._finish()

    def next_frame(self) -> Image | None:
        """The oldest finished frame, or None. It raises `BrokenFrameError` for one that is not whole."""
        if not self._finished:
            return None
        data, damage = self._finished.popleft()
        if damage:
            raise BrokenFrameError(damage)
        if not self._is_compressed and len(data) != self._stream.frame_bytes:
            raise BrokenFrameError(f"a frame has {len(data):,} bytes, not {self._stream.frame_bytes:,}.")
        return self._stream.pixel_format.decode(data, self._stream.mode)

    def _finish(self) -> None:
        if self._data or self._damage:
            self._finished.append((bytes(self._data), self._damage))
        self._data, self._damage = bytearray(), None
