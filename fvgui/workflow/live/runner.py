"""Runs live capture on two threads of its own. The window pulls the newest view and the events."""

import threading
import time
from collections import deque
from collections.abc import Callable
from dataclasses import replace

import cv2
from threadpoolctl import threadpool_limits

from fvgui.capture.source import Source
from fvgui.domain.sample import Features
from fvgui.engine.glass.pattern import Glass
from fvgui.engine.pipeline import Engine
from fvgui.workflow.live.feed import Feed, Frame
from fvgui.workflow.live.view import LiveEvent, LiveView
from fvgui.workflow.live.watcher import Watcher

_POLL_SECONDS = 0.05
_UNREAD_EVENTS = 16


def limit_thread_pools() -> None:
    """Frames are too small to gain from these pools, whose idle threads spin and halve the frame rate."""
    threadpool_limits(1, "blas")
    cv2.setNumThreads(1)


class LiveRunner:
    """Runs once. Any thread may assign `engine`, `glass`, `reference` and `draw` at any time."""

    def __init__(self, engine: Engine, source: Source, glass: Glass | None = None) -> None:
        self.engine = engine
        self.glass = glass or Glass()
        self.source = source
        self.feed = Feed(source)
        self.reference: Features | None = None
        """What the preview is matched against."""
        self.draw: Callable[[LiveView], object] | None = None
        """Prepares each view's picture off the UI thread."""
        self._watcher = Watcher(self.feed)
        self._view = LiveView()
        self._events: deque[LiveEvent] = deque(maxlen=_UNREAD_EVENTS)
        self._handover = threading.Lock()
        self._frame_times: deque[float] = deque(maxlen=31)
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._run, name="fvgui-live", daemon=True)

    def start(self) -> None:
        self.feed.start()
        self._thread.start()

    def stop(self) -> None:
        """Returns when both threads have ended and the device is free."""
        self._stopping.set()
        self.feed.stop()
        if self._thread.is_alive():
            self._thread.join()

    def latest(self) -> LiveView:
        """The same object until there is something new."""
        return self._view

    def take_events(self) -> list[LiveEvent]:
        """Each event once, oldest first."""
        with self._handover:
            events = list(self._events)
            self._events.clear()
        return events

    def _run(self) -> None:
        limit_thread_pools()
        faults = 0
        while not self._stopping.is_set():
            frame = self.feed.take(_POLL_SECONDS)
            if (fault := self.feed.fault) or faults != self.feed.faults or self.feed.is_paused:
                faults = self.feed.faults
                self._interrupt(fault)
            elif frame:
                try:
                    self._process(frame)
                except Exception as error:  # Shown as a fault; a dead thread would leave a verdict standing.
                    self._interrupt(f"A frame could not be processed: {error!r}")
            elif self.source.has_ended and not self._view.has_ended:
                self._publish(replace(self._view, has_ended=True, hint=None, frames_per_second=0.0), [])

    def _process(self, frame: Frame) -> None:
        view, events = self._watcher.look(frame, self.engine, self.glass, self.reference)
        self._frame_times.append(time.monotonic())
        span = self._frame_times[-1] - self._frame_times[0]
        view = replace(view, frames_per_second=(len(self._frame_times) - 1) / span if span else 0.0)
        draw = self.draw
        self._publish(replace(view, drawing=draw(view)) if draw else view, events)

    def _interrupt(self, fault: str | None) -> None:
        """No frame is looked at, so no verdict may stand, and a finger that had one must still be lifted."""
        events = self._watcher.flow.fault()
        self._frame_times.clear()
        if events or fault != self._view.fault or self._view.frame is not None:
            self._publish(LiveView(state=self._watcher.flow.state, fault=fault), events)

    def _publish(self, view: LiveView, events: list[LiveEvent]) -> None:
        # Together, so that whoever has taken an event finds a view at least as new.
        with self._handover:
            self._view = view
            self._events.extend(events)
