"""The live capture of one visit. It fills the page, so that no list of names is on the screen."""

from collections.abc import Callable

from PySide6.QtCore import QTimer, Signal
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QApplication, QPushButton, QWidget

from fvgui.domain.study import Capture
from fvgui.station.events import Event, Failed
from fvgui.station.guide.guidance import Guidance
from fvgui.station.guide.visiting import VisitState
from fvgui.station.visit_capture import VisitCapture, VisitProgress
from fvgui.ui.context import Context
from fvgui.ui.guide.guide import Guide
from fvgui.ui.widgets.basics import STRETCH, ElidedText, Panel, Text, button, column, row, scrolling
from fvgui.ui.widgets.messages import Notice
from fvgui.ui.wording import sensor_trouble

DONE_MILLISECONDS = 2500
"""How long the participant sees that they are done, before the list returns."""


class VisitPanel(QWidget):
    """Guides a participant through a visit, beside what the operator needs to know and can do."""

    began = Signal()
    ended = Signal(str, str)
    """With what to say of it, and in which tone."""

    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context = context
        self.state: VisitState | None = None
        self._shown: VisitProgress | None = None
        self.name = ElidedText(role="title")
        self.place = Text(role="muted", wrap=True)
        self.notice = Notice()
        self.fault = Notice()
        self.guide = Guide()
        self.main = button("Place again", self._main, role="primary", tip="Enter")
        self.keep = self._button(
            "Keep anyway", VisitCapture.keep_anyway, "It will be listed in To review (K)"
        )
        self.retake = self._button("Retake", VisitCapture.retake, "Discard the last placement (Backspace)")
        self.excuse = self._button("Excuse", VisitCapture.excuse, "The visit does without this finger (S)")
        self.stop = button("Stop", self.end, tip="What is captured stays (Q)")
        self._done = QTimer(self, singleShot=True)
        self._done.timeout.connect(self.end)
        side = Panel()
        side.setFixedWidth(270)
        side.body.addLayout(column(self.name, self.place, spacing=2))
        side.body.addWidget(scrolling(column(self.fault, self.notice, STRETCH)), 1)
        side.body.addLayout(
            column(self.main, self.keep, row(self.retake, self.excuse, self.stop, spacing=6), spacing=6)
        )
        self.setLayout(row(side, self.guide, spacing=12))
        keys = {
            "Return": self.main,
            "Enter": self.main,
            "K": self.keep,
            "Backspace": self.retake,
            "S": self.excuse,
            "Q": self.stop,
        }
        for key, action in keys.items():
            QShortcut(QKeySequence(key), action, autoRepeat=False).activated.connect(action.click)
        context.live.event_arrived.connect(self._handle)
        context.live.view_changed.connect(self._render)
        context.source_changed.connect(self.end)

    def begin(self, person: str, visit: int, instead_of: Capture | None) -> None:
        """Starts a visit or, with `instead_of`, takes one placement to replace that capture."""

        def show(visit_capture: VisitCapture) -> None:
            if visit_capture.progress.finger is None:
                self.ended.emit(f"Visit {visit} of {person} is complete already.", "info")
                return
            self.state = VisitState(visit_capture)
            self._context.replay()
            self._context.live.set_task(visit_capture)
            self.began.emit()
            self._render()

        people = self._context.people
        self._context.worker.submit(
            lambda: VisitCapture(people, person, visit, instead_of),
            show,
            lambda error: self.ended.emit(str(error), "bad"),
            "visit",
        )

    def end(self) -> None:
        """Ends the visit, and gives the page a message to show. What was captured stays."""
        self._context.worker.drop("visit")
        self._done.stop()
        if state := self.state:
            self.state = self._shown = None
            self._context.live.set_task(None)
            self._context.guide(Guidance(), self.guide)
            self.ended.emit(_summary(state), "warning" if state.progress.remark else "good")

    def _button(self, text: str, step: Callable[[VisitCapture], None], tip: str) -> QPushButton:
        return button(text, lambda: self._ask(step), tip=tip)

    def _main(self) -> None:
        is_recognised = self.state and self.state.progress.recognised
        self._ask(VisitCapture.file_as_recognised if is_recognised else VisitCapture.place_again)

    def _ask(self, step: Callable[[VisitCapture], None]) -> None:
        if state := self.state:
            self._context.worker.submit(
                lambda: step(state.visit_capture), lambda _: self._render(), self.notice.show_error
            )

    def _handle(self, event: Event) -> None:
        if state := self.state:
            state.handle(event)
            if isinstance(event, Failed) and event.task is state.visit_capture:
                self.notice.say(f"Not captured. {event.error}", "bad")
            self._render()

    def _render(self) -> None:
        if (state := self.state) is None:
            return
        state.follow()
        view, progress, visit_capture = self._context.live.view, state.progress, state.visit_capture
        self._context.guide(state.guidance(view), self.guide)
        self.fault.say(sensor_trouble(view), "warning")
        if progress is self._shown:
            return
        self._shown = progress
        finger = progress.finger
        count = f"{finger.words}: {progress.taken} of {progress.wanted} taken" if finger else "over"
        self.name.setText(visit_capture.person)
        self.place.setText(f"Visit {visit_capture.visit}, {count}")
        self.notice.say(progress.remark + (" Nothing is saved yet." if progress.is_held else ""), "warning")
        self.main.setText(f"File as {progress.recognised.words}" if progress.recognised else "Place again")
        self.main.setAccessibleName(self.main.text())
        for action in (self.main, self.keep):
            action.setEnabled(progress.is_held)
        for action in (self.retake, self.excuse):
            action.setEnabled(finger is not None and not visit_capture.instead_of)
        if progress.has_changed:
            QApplication.beep()
        if finger is None:
            self._done.start(DONE_MILLISECONDS)


def _summary(state: VisitState) -> str:
    visit_capture, progress = state.visit_capture, state.progress
    if progress.finger:
        return ""
    if visit_capture.instead_of:
        return f"The capture is replaced. {progress.remark}".strip()
    return f"Visit {visit_capture.visit} of {visit_capture.person} is over. {progress.remark}".strip()
