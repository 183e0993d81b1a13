"""Draws a stream's frames on a thread, and tells a live stream from a recorded one by its pace.

A recorded stream comes faster than it was filmed. Its producer can be made to wait, so no frame is lost,
and it gives the verdicts that its file gives. A live stream cannot wait. Frames that nobody asked for are
dropped, so that the delay stays short and an earlier visitor's finger answers no later question. Where a live
stream's own times run off the clock, as when FFmpeg has made them up, the clock sets their pace.
"""

import math
import threading
import time
from collections import deque
from collections.abc import Generator
from contextlib import closing
from dataclasses import dataclass

from fvgui.capture.source import SourceError
from fvgui.capture.video import DEFAULT_FRAME_RATE, VideoFrame
from fvgui.domain.errors import FvguiError

STALE_SECONDS = 0.5
"""A live frame that has waited this long, with nobody reading, is dropped."""
_BUFFER_SECONDS, _BUFFER_BYTES = 10.0, 128 << 20
"""Room for what a live producer has queued while fvgui started. Its pace shows only after that."""
_PACE_SECONDS = 1.0
_LIVE_PACE = 0.8
"""A second of a live stream takes at least this long to come."""
_LIVE_IDLE_SECONDS = 0.011
"""Without times, a stream is live if a frame is waited for this long on average, as at 60 a second."""
_LONGEST_WAIT_SECONDS = 0.25
"""Counted for one frame, so that a single stall does not make a recording look live."""

_SLIP_MEMORY_SECONDS, _SLIP_EVIDENCE_SECONDS = 5.0, 0.5
_MOST_SLIP = 1.15
"""A live stream's times may run so much quicker or slower than the clock. Jitter explains that much."""


@dataclass(frozen=True, eq=False)
class Arrival:
    """A stream's frame, with when it was filmed and when it came."""

    frame: VideoFrame
    seconds: float
    """Its time from the stream's start. It always rises."""
    arrived_at: float
    """When it came, by `time.perf_counter`."""

    @property
    def size(self) -> int:
        return 0 if self.frame.image is None else self.frame.image.nbytes


class FrameClock:
    """Gives each frame a rising time from the start, whatever its own times lack or repeat."""

    def __init__(self, frame_rate: float | None = None) -> None:
        """`frame_rate` overrules the video's own times."""
        self.seconds = 0.0
        self._frame_rate = frame_rate
        self._origin: float | None = None
        self._has_started = False

    def advance(self, own: float | None, interval: float = 1 / DEFAULT_FRAME_RATE) -> float:
        """Returns the next frame's time, given the time that the video has for it, if any.

        `interval` is the step for a frame whose own time is missing or does not rise.
        """
        if self._frame_rate:
            own, interval = None, 1 / self._frame_rate
        if own is not None and self._origin is not None and own - self._origin > self.seconds:
            self.seconds = own - self._origin
        else:
            self.seconds += interval if self._has_started else 0.0
            self._origin = self._origin if own is None else own - self.seconds
        self._has_started = True
        return self.seconds


class Pace:
    """Measures how long the newest second of a stream took to come."""

    def __init__(self) -> None:
        self._recent: deque[tuple[float, float, float]] = deque()
        """For each frame: its time in the stream, how long it took to come, and how much of that was idle."""

    def note(self, seconds: float, took: float, idle: float) -> None:
        """Adds a frame: its time in the stream, how long it took to come, and how much of that was idle."""
        self._recent.append((seconds, min(took, _LONGEST_WAIT_SECONDS), min(idle, _LONGEST_WAIT_SECONDS)))
        while len(self._recent) > 2 and seconds - self._recent[1][0] >= _PACE_SECONDS:
            self._recent.popleft()

    def is_live(self, has_times: bool) -> bool:
        """Whether frames come no faster than they were filmed."""
        span = self._recent[-1][0] - self._recent[0][0]
        _, took, idle = (sum(column[1:]) for column in zip(*self._recent, strict=True))
        if max(span, idle) < _PACE_SECONDS:
            return False
        frames = len(self._recent) - 1
        if has_times:
            return took >= _LIVE_PACE * min(span, _LONGEST_WAIT_SECONDS * frames) and frames > 2
        return idle >= _LIVE_IDLE_SECONDS * frames

    @property
    def interval(self) -> float:
        """The mean time between arrivals, which is free of their jitter."""
        return sum(took for _, took, _ in self._recent) / len(self._recent)


class Slip:
    """Compares a live stream's own times with the clock, over its last few seconds."""

    def __init__(self) -> None:
        self._stamped = self._took = self._idle = 0.0

    def note(self, step: float, took: float, idle: float) -> None:
        """Adds a frame: how far its time is past the last one's, how long it took, and how much was idle."""
        if max(step, took) > 2 * _LONGEST_WAIT_SECONDS:  # A stall says nothing of the pace.
            return
        kept = math.exp(-took / _SLIP_MEMORY_SECONDS)
        self._stamped = kept * self._stamped + step
        self._took = kept * self._took + took
        self._idle = kept * self._idle + idle

    @property
    def stretch(self) -> float:
        """The factor that turns a step of the stream's times into true seconds."""
        # A producer that computes all the time is slow, and no camera.
        if self._idle < max(_SLIP_EVIDENCE_SECONDS, self._took / 2):
            return 1.0
        ratio = self._took / self._stamped
        return 1.0 if 1 / _MOST_SLIP < ratio < _MOST_SLIP else ratio


class ReadAhead:
    """Reads `frames` into a buffer, on a thread that starts at once and is the only one to touch them."""

    def __init__(
        self, frames: Generator[VideoFrame, None, None], name: str, frame_rate: float | None
    ) -> None:
        self.is_live = False
        self.dropped = 0
        self.newest_seconds = 0.0
        """The time of the last frame that came, read or not."""
        self._name, self._frame_rate = name, frame_rate
        self._unread: deque[Arrival] = deque()
        self._unread_bytes = 0
        self._asked_at = time.perf_counter()
        self._is_over = self._is_stopped = False
        self._failure: SourceError | None = None
        self._guard = threading.Condition()
        # A daemon, since nothing can wake it from a read that blocks in a driver.
        self._thread = threading.Thread(target=self._run, args=(frames,), name="fvgui-stream", daemon=True)
        self._thread.start()

    @property
    def has_ended(self) -> bool:
        return self._is_over and not self._unread

    @property
    def waiting(self) -> int:
        return len(self._unread)

    def take(self, timeout: float) -> Arrival | None:
        """Returns the oldest unread frame, or None after `timeout`.

        After the last frame, it raises the `SourceError` that ended the stream, if one did.
        """
        with self._guard:
            self._drop_stale()
            self._asked_at = math.inf
            self._guard.wait_for(lambda: self._unread or self._is_over, timeout)
            self._asked_at = time.perf_counter()
            if self._unread:
                return self._pop()
            if self._failure:
                raise self._failure
            return None

    def stop(self) -> None:
        with self._guard:
            self._is_stopped = True
            self._unread.clear()
            self._guard.notify_all()
        self._thread.join(STALE_SECONDS)

    def _run(self, frames: Generator[VideoFrame, None, None]) -> None:
        try:
            with closing(frames):
                self._read(frames)
        except FvguiError as error:
            self._failure = SourceError(str(error))
        except Exception as error:  # Someone's own driver may raise anything.
            self._failure = SourceError(f"{self._name} failed: {error!r}")
        finally:
            with self._guard:
                self._is_over = True
                self._guard.notify_all()

    def _read(self, frames: Generator[VideoFrame, None, None]) -> None:
        clock, pace, slip = FrameClock(self._frame_rate), Pace(), Slip()
        lag = 0.0  # How far the stream's own times have fallen behind the clock.
        started, worked = time.perf_counter(), time.thread_time()
        for frame in frames:
            now = time.perf_counter()
            took = now - started
            idle = took - (time.thread_time() - worked)
            before = clock.seconds
            stamp = clock.advance(frame.seconds, pace.interval if self.is_live else 1 / DEFAULT_FRAME_RATE)
            pace.note(stamp, took, idle)
            self.is_live = pace.is_live(has_times=frame.seconds is not None or self._frame_rate is not None)
            if self.is_live and frame.seconds is not None and self._frame_rate is None:
                slip.note(stamp - before, took, idle)
                lag += (stamp - before) * (slip.stretch - 1)
            self.newest_seconds = stamp + lag
            was_held_up = self._put(Arrival(frame, self.newest_seconds, now))
            if self._is_stopped:
                return
            started, worked = time.perf_counter() if was_held_up else now, time.thread_time()

    def _put(self, arrival: Arrival) -> bool:
        """Adds a frame to the buffer, and returns whether it had to wait for room."""

        def has_room() -> bool:
            return not self._unread or (
                self._unread_bytes < _BUFFER_BYTES
                and arrival.seconds - self._unread[0].seconds < _BUFFER_SECONDS
            )

        with self._guard:
            self._drop_stale()
            is_held_up = not has_room()
            self._guard.wait_for(lambda: has_room() or self._is_stopped)
            if not self._is_stopped:
                self._unread.append(arrival)
                self._unread_bytes += arrival.size
                self._guard.notify_all()
        return is_held_up

    def _drop_stale(self) -> None:
        oldest_wanted = time.perf_counter() - STALE_SECONDS
        if self.is_live and self._asked_at < oldest_wanted:
            while self._unread and self._unread[0].arrived_at < oldest_wanted:
                self._pop()
                self.dropped += 1

    def _pop(self) -> Arrival:
        arrival = self._unread.popleft()
        self._unread_bytes -= arrival.size
        self._guard.notify_all()
        return arrival
