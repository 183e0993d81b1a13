"""Saves each placement as a lossless video, in the layout that `evaluate` reads for attacks."""

import re
import threading
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from itertools import count
from pathlib import Path
from queue import SimpleQueue

from fvgui.capture.source import SourceKind
from fvgui.capture.video import LosslessWriter
from fvgui.domain.errors import FvguiError
from fvgui.files import atomic_file, check_outside_vaults, file_errors
from fvgui.station.events import Finding, LiveView
from fvgui.station.feed import Feed, TimedFrame
from fvgui.station.placements import State

LIVING = "live"
"""The folder for living fingers. Any other holds one kind of attack."""
LONGEST_SECONDS = 15.0
"""After the finger has come to rest. A pulse is waited for no longer than half of that."""
_LEAD_SECONDS = 1.0


class Recorder:
    """A station's tool. A video runs from a second before the finger rests until it has been lifted.

    The frames are those that fvgui looks at, so cropped and turned as set. Any thread may call `close`.
    """

    title = "Recording"
    prompt = "Place a finger, keep it still for ten seconds, and lift it"
    findings: list[Finding] | None = None

    def __init__(self, folder: Path, kind: str) -> None:
        """The videos go into `folder/kind`, where `kind` is `LIVING` or the name of an attack."""
        if not re.fullmatch(r"\w([\w -]{0,38}\w)?", kind):
            raise FvguiError("Name what is presented in up to 40 letters, digits, spaces and hyphens.")
        self.folder = folder / kind
        self.saved: list[Path] = []
        self.problem: str | None = None
        """Why the last video could not be saved."""
        check_outside_vaults(self.folder)
        with file_errors("write", self.folder):
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._lead: deque[TimedFrame] = deque()
        self._video: SimpleQueue[TimedFrame | None] | None = None
        """The frames that the encoder has yet to write. None among them ends the video."""
        self._placement: int | None = None
        self._ends_at = 0.0
        self._is_closed = False
        self._guard = threading.Lock()
        self._encoder = ThreadPoolExecutor(1, "fvgui-record")

    @property
    def is_filming(self) -> bool:
        return self._video is not None

    def see(self, view: LiveView, frames: Sequence[TimedFrame], feed: Feed) -> None:
        with self._guard:
            if view.frame is None:  # A fault, or a change of the frames' size.
                self._lead.clear()
                self._end_video()
            elif not self._is_closed:
                self._film(view, frames, is_simulated=feed.source.kind is SourceKind.DEMO)
                if view.state is State.WAITING or view.has_ended or feed.now() > self._ends_at:
                    self._end_video()

    def close(self) -> None:
        """Returns once the last video is on disk."""
        with self._guard:
            self._is_closed = True
            self._end_video()
        self._encoder.shutdown()

    def _film(self, view: LiveView, frames: Sequence[TimedFrame], is_simulated: bool) -> None:
        self._lead.extend(frames)
        while self._lead and self._lead[-1].time - self._lead[0].time > _LEAD_SECONDS:
            self._lead.popleft()
        if self._lead and view.placement not in (None, self._placement):
            self._end_video()
            self._placement, self._ends_at = view.placement, self._lead[-1].time + LONGEST_SECONDS
            self._video = SimpleQueue()
            self._encoder.submit(self._write, iter(self._video.get, None), is_simulated)
        while self._video and self._lead:
            self._video.put(self._lead.popleft())

    def _end_video(self) -> None:
        if self._video:
            self._video.put(None)
            self._video = None

    def _write(self, frames: Iterator[TimedFrame], is_simulated: bool) -> None:
        first = next(frames)
        stem = f"{'simulated-' if is_simulated else ''}{datetime.now():%Y%m%d-%H%M%S}"
        paths = (self.folder / f"{stem}-{number}.mkv" for number in count(1))
        try:
            path = next(path for path in paths if not path.exists())
            with atomic_file(path, private=True) as file, LosslessWriter(file, first.image) as writer:
                writer.add(first.image, 0.0)
                for frame in frames:
                    writer.add(frame.image, frame.time - first.time)
        except Exception as error:  # Nobody else would hear of it, on this thread.
            self.problem = str(error)
        else:
            self.problem = None
            self.saved.append(path)
