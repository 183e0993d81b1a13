"""Brings the live runner's frames and events onto the UI thread."""

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from fvgui.capture.source import Source
from fvgui.domain.sample import Features
from fvgui.engine.glass.pattern import Glass
from fvgui.engine.pipeline import Engine
from fvgui.ui.pictures import Drawing, frame_picture, match_drawing
from fvgui.ui.worker import Worker
from fvgui.workflow.live.runner import LiveRunner
from fvgui.workflow.live.view import LiveView

_PULL_MILLISECONDS = 6


def _draw(view: LiveView) -> Drawing:
    if view.sample and view.reference and view.match:
        return match_drawing(view.sample, view.reference, view.match)
    if view.frame is None:
        return Drawing()
    return Drawing(frame_picture(view.frame, view.sample.outline if view.sample else None))


class LiveLink(QObject):
    runner_changed = Signal(object)
    happened = Signal(object)
    """A `Placed` or a `Lifted`."""
    viewed = Signal(object)
    """A new `LiveView`, whose `drawing` is a `Drawing` or None."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.is_paused = False
        self.runner: LiveRunner | None = None
        self.view = LiveView()
        self._source: Source | None = None
        # Its own, because a device may take a second to let go, and the next must wait for that.
        self._worker = Worker(self)
        self._timer = QTimer(self, interval=_PULL_MILLISECONDS, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._pull)

    def run(self, source: Source, engine: Engine, glass: Glass) -> None:
        if source is not self._source:
            self.stop()
            self._source = source
            self._worker.submit(lambda: LiveRunner(engine, source, glass), self._start, key="start")
        elif self.runner:
            self.runner.engine, self.runner.glass = engine, glass

    def stop(self) -> None:
        self._worker.drop("start")
        self._timer.stop()
        runner, self.runner, self._source, self.view = self.runner, None, None, LiveView()
        if runner:
            self.runner_changed.emit(None)
            self._worker.submit(runner.stop)

    def close(self) -> None:
        self.stop()
        self._worker.close()

    def pause(self, is_paused: bool) -> None:
        self.is_paused = is_paused
        if self.runner:
            self.runner.feed.is_paused = is_paused

    def match_against(self, reference: Features | None) -> None:
        if self.runner:
            self.runner.reference = reference

    def _start(self, runner: LiveRunner) -> None:
        self.runner = runner
        runner.draw = _draw
        self.pause(self.is_paused)
        runner.start()
        self._timer.start()
        self.runner_changed.emit(runner)

    def _pull(self) -> None:
        if runner := self.runner:
            events, view = runner.take_events(), runner.latest()
            is_new, self.view = view is not self.view, view
            for event in events:
                self.happened.emit(event)
            if is_new:
                self.viewed.emit(view)
