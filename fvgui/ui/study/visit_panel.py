"""The live capture of one visit. It fills the page, so that only one name is on the screen."""

from collections.abc import Callable

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QApplication, QFrame, QProgressBar

from fvgui.domain.study import Capture
from fvgui.station.events import Event, Failed, LiveView, VisitChanged
from fvgui.station.hints import LiveHint
from fvgui.station.visit_capture import VisitCapture, VisitProgress
from fvgui.ui.context import Context
from fvgui.ui.enrol.hand_diagram import HandDiagram
from fvgui.ui.widgets.basics import STRETCH, Panel, Text, boxed, button, column, row, set_style
from fvgui.ui.widgets.finger_view import FingerView
from fvgui.ui.widgets.messages import Notice
from fvgui.ui.wording import RECORDING_ENDED


class VisitPanel(Panel):
    """Guides a participant through a visit, finger by finger, on the live sensor."""

    began = Signal()
    ended = Signal(str, str)
    """With what to say of it, and in which tone."""

    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context = context
        self.visit_capture: VisitCapture | None = None
        self._progress: VisitProgress | None = None
        self.name, self.place = Text(role="title", wrap=True), Text(role="muted")
        self.change, self.instruction = Text(role="heading"), Text(role="figure")
        self.count, self.bar = Text(role="heading"), QProgressBar()
        self.bar.setAccessibleName("Placements of this finger")
        self.hands, self.notice = HandDiagram(), Notice(closable=False)
        self.hands.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.hands.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.view = FingerView("Finger to capture", "Waiting for the sensor")
        self.main = button("Place again", self._main, role="primary", tip="Enter")
        self.keep = button(
            "Keep anyway",
            lambda: self._ask(VisitCapture.keep_anyway),
            tip="It will be listed in To review (K)",
        )
        self.retake = button(
            "Retake",
            lambda: self._ask(VisitCapture.retake),
            "undo",
            tip="Discard the last placement (Backspace)",
        )
        self.skip = button("Skip finger", lambda: self._ask(VisitCapture.skip), tip="S")
        self.stop = button("Stop", self.end, tip="What is captured stays (Q)")
        self._lay_out()
        keys = {
            "Return": self.main,
            "Enter": self.main,
            "K": self.keep,
            "Backspace": self.retake,
            "S": self.skip,
            "Q": self.stop,
        }
        for key, action in keys.items():
            QShortcut(QKeySequence(key), action, autoRepeat=False).activated.connect(action.click)
        context.live.event_arrived.connect(self._handle)
        context.live.view_changed.connect(self._show_view)
        context.source_changed.connect(self.end)

    def begin(self, person: str, visit: int, instead_of: Capture | None) -> None:
        """Starts a visit or, with `instead_of`, takes one placement to replace that capture."""

        def show(visit_capture: VisitCapture) -> None:
            if visit_capture.progress.finger is None:
                self.ended.emit(f"Visit {visit} of {person} is complete already.", "info")
                return
            self.visit_capture, self._progress = visit_capture, None
            self._context.replay()
            self._context.live.set_task(visit_capture)
            self._show_progress()
            self.began.emit()

        people = self._context.people
        self._context.worker.submit(
            lambda: VisitCapture(people, person, visit, instead_of),
            show,
            lambda error: self.ended.emit(str(error), "bad"),
            "visit",
        )

    def end(self, message: str = "", tone: str = "info") -> None:
        """Ends the visit, and gives the page a message to show. What was captured stays."""
        self._context.worker.drop("visit")
        if self.visit_capture:
            self.visit_capture = None
            self._context.live.set_task(None)
            self.view.show_picture(None)
            self.ended.emit(message, tone)

    def _lay_out(self) -> None:
        self._banner = QFrame()
        self._banner.setObjectName("verdict")
        banner = column(
            self.change, self.instruction, row(STRETCH, self.hands, STRETCH), self.count, self.bar
        )
        banner.setContentsMargins(16, 14, 16, 16)
        self._banner.setLayout(banner)
        for text in (self.change, self.instruction, self.count):
            text.setAlignment(Qt.AlignmentFlag.AlignCenter)
        side = boxed(column(self.name, self.place, self._banner, STRETCH, spacing=6))
        side.setFixedWidth(310)
        live = column(self.view, self.notice)
        live.setStretch(0, 1)
        self.body.addLayout(row(side, live, spacing=14), 1)
        self.body.addLayout(row(self.main, self.keep, self.retake, self.skip, STRETCH, self.stop, spacing=6))

    def _main(self) -> None:
        self._ask(
            VisitCapture.file_as_recognised
            if self._progress and self._progress.recognised
            else VisitCapture.place_again
        )

    def _ask(self, step: Callable[[VisitCapture], None]) -> None:
        if visit_capture := self.visit_capture:
            self._context.worker.submit(
                lambda: step(visit_capture), lambda _: self._show_progress(), self.notice.show_error
            )

    def _handle(self, event: Event) -> None:
        if isinstance(event, VisitChanged) and event.visit_capture is self.visit_capture:
            self._show_progress()
        elif isinstance(event, Failed) and self.visit_capture and event.task is self.visit_capture:
            self.notice.say(f"Not captured. {event.error}", "bad")

    def _show_progress(self) -> None:
        visit_capture = self.visit_capture
        if visit_capture is None or visit_capture.progress is self._progress:
            return
        self._progress = progress = visit_capture.progress
        if (finger := progress.finger) is None:
            done = (
                "The capture is replaced."
                if visit_capture.instead_of
                else f"Visit {visit_capture.visit} of {visit_capture.person} is over."
            )
            self.end(f"{done} {progress.remark}".strip(), "warning" if progress.remark else "good")
            return
        self.name.setText(visit_capture.person)
        self.place.setText(
            f"Visit {visit_capture.visit}" + (", one capture again" if visit_capture.instead_of else "")
        )
        self.change.setText("Change finger! Now the" if progress.has_changed else "Place the")
        self.instruction.setText(finger.words.capitalize())
        set_style(self._banner, "tone", "warning" if progress.has_changed else "")
        if progress.has_changed:
            QApplication.beep()
        self.hands.choose(finger)
        self.hands.mark_enrolled(progress.complete)
        taken, wanted = (
            (0, 1) if visit_capture.instead_of else (progress.taken, visit_capture.plan.placements)
        )
        self.count.setText(f"{taken} of {wanted} taken")
        self.bar.setRange(0, wanted)
        self.bar.setValue(taken)
        advice = f" Nothing is saved. The {finger.words} finger is wanted." if progress.is_held else ""
        self.notice.say(progress.remark + advice, "warning")
        self.main.setText(f"File as {progress.recognised.words}" if progress.recognised else "Place again")
        self.main.setAccessibleName(self.main.text())
        for action in (self.main, self.keep):
            action.setVisible(progress.is_held)
        self.retake.setVisible(not visit_capture.instead_of)
        self.skip.setVisible(not visit_capture.instead_of)

    def _show_view(self, view: LiveView) -> None:
        if self.visit_capture and (progress := self._progress):
            self.view.show_picture(view.drawing.frame if view.drawing else None)
            hint = RECORDING_ENDED if view.has_ended else (view.hint or LiveHint.PLACE_AGAIN).words
            if progress.has_changed and progress.finger and view.placement and not view.has_ended:
                hint = f"Change to the {progress.finger.words} finger"
            self.view.show_hint(view.fault or hint)
