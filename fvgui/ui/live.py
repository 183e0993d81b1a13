"""Brings the station's frames and events onto the UI thread."""

import sys
import threading

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from fvgui.capture.source import Source
from fvgui.capture.streams import Stream
from fvgui.domain.errors import FvguiError
from fvgui.engine.pictures import Drawing, frame_picture, match_drawing
from fvgui.people.people import People
from fvgui.station.events import Failed, LiveView, Request
from fvgui.station.station import Station
from fvgui.ui.worker import Worker

_PULL_MILLISECONDS = 6


def _draw(view: LiveView) -> Drawing:
    if view.sample and view.reference and view.match:
        return match_drawing(view.sample, view.reference, view.match)
    if view.frame is None:
        return Drawing()
    if view.sample:
        return Drawing(frame_picture(view.sample.image, view.sample.outline))
    return Drawing(frame_picture(view.frame))


class LiveLink(QObject):
    """Runs a `Station` in the background, and emits its views and events as Qt signals."""

    station_changed = Signal(object)
    event_arrived = Signal(object)
    """One of the station's events."""
    view_changed = Signal(object)
    """A new `LiveView`, whose `drawing` is a `Drawing` or None."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.station: Station | None = None
        self.view = LiveView()
        self.is_paused = True
        self._task: Request = None
        self._source: Source | None = None
        self._stopped = threading.Event()
        self._stopped.set()
        # Its own, because a device may take a second to let go, and the next must wait for that.
        self._worker = Worker(self)
        self._timer = QTimer(self, interval=_PULL_MILLISECONDS, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._pull)

    def run(self, people: People, source: Source) -> None:
        """Starts a station on this source, unless one is running on it already."""
        if source is not self._source:
            self.stop()
            self._source = source
            self._worker.submit(
                lambda: Station(people, source, is_paced=True), self._start, lambda _: self.stop(), "start"
            )

    def stop(self) -> None:
        """Stops the station. Its device is closed in the background."""
        self._worker.drop("start")
        self._timer.stop()
        station = self.station
        self.station = None
        self._source = None
        self.view = LiveView()
        if station:
            station.is_paused = True
            self.station_changed.emit(None)
            self._stopped = threading.Event()
            self._worker.submit(station.close)
            self._worker.submit(self._stopped.set)

    def wait_until_stopped(self) -> None:
        """Returns once the last station that was stopped has let go of its vault. Call it on a worker."""
        self._stopped.wait()

    def close(self) -> None:
        """Stops the station, and waits until its device is free."""
        self.stop()
        self._worker.close()

    def set_task(self, task: Request, is_paused: bool = False) -> None:
        """Sets what is done with the next placements, on this station and on any that starts later."""
        self._task, self.is_paused = task, is_paused
        if self.station:
            self.station.task, self.station.is_paused = task, is_paused

    def _start(self, station: Station) -> None:
        self.station = station
        if isinstance(station.source, Stream):
            station.source.stays_open = True
        self.set_task(self._task, self.is_paused)
        station.start(_draw)
        self._timer.start()
        self.station_changed.emit(station)

    def _pull(self) -> None:
        if station := self.station:
            events, view = station.take_events(), station.view
            is_new = view is not self.view
            self.view = view
            for event in events:
                self.event_arrived.emit(event)
                if isinstance(event, Failed) and not isinstance(event.error, FvguiError):
                    sys.excepthook(type(event.error), event.error, event.error.__traceback__)
            if is_new:
                self.view_changed.emit(view)
