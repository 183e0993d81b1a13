"""The live walk through one person's fingers. It fills the page, so that only one name is on the screen."""

from collections.abc import Callable

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QApplication, QFrame, QProgressBar

from fvgui.domain.study import Capture
from fvgui.station.events import Event, Failed, LiveView, VisitChanged
from fvgui.station.frame_processor import PLACE_AGAIN
from fvgui.station.walk import Standing, Walk
from fvgui.ui.context import Context
from fvgui.ui.enrol.hand_diagram import HandDiagram
from fvgui.ui.widgets.basics import STRETCH, Panel, Text, boxed, button, column, row, set_style
from fvgui.ui.widgets.finger_view import FingerView
from fvgui.ui.widgets.messages import Notice
from fvgui.ui.wording import RECORDING_ENDED


class WalkPanel(Panel):
    began = Signal()
    ended = Signal(str, str)
    """With what to say of it, and in which tone."""

    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context = context
        self.walk: Walk | None = None
        self._standing: Standing | None = None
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
            "Keep anyway", lambda: self._ask(Walk.keep_anyway), tip="It will be listed in To review (K)"
        )
        self.retake = button(
            "Retake", lambda: self._ask(Walk.retake), "undo", tip="Discard the last placement (Backspace)"
        )
        self.skip = button("Skip finger", lambda: self._ask(Walk.skip), tip="S")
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
        context.live.happened.connect(self._handle)
        context.live.viewed.connect(self._show_view)
        context.source_changed.connect(self.end)

    def begin(self, person: str, visit: int, instead_of: Capture | None) -> None:
        def show(walk: Walk) -> None:
            if walk.standing.finger is None:
                self.ended.emit(f"Visit {visit} of {person} is complete already.", "info")
                return
            self.walk, self._standing = walk, None
            self._context.replay()
            self._context.live.ask(walk)
            self._walked()
            self.began.emit()

        people = self._context.people
        self._context.worker.submit(
            lambda: Walk(people, person, visit, instead_of),
            show,
            lambda error: self.ended.emit(str(error), "bad"),
            "walk",
        )

    def end(self, message: str = "", tone: str = "info") -> None:
        self._context.worker.drop("walk")
        if self.walk:
            self.walk = None
            self._context.live.ask(None)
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
            Walk.file_as_recognised if self._standing and self._standing.recognised else Walk.place_again
        )

    def _ask(self, step: Callable[[Walk], None]) -> None:
        if walk := self.walk:
            self._context.worker.submit(lambda: step(walk), lambda _: self._walked(), self.notice.show_error)

    def _handle(self, event: Event) -> None:
        if isinstance(event, VisitChanged) and event.walk is self.walk:
            self._walked()
        elif isinstance(event, Failed) and self.walk and event.task is self.walk:
            self.notice.say(f"Not captured. {event.error}", "bad")

    def _walked(self) -> None:
        if (walk := self.walk) is None or (standing := walk.standing) is self._standing:
            return
        self._standing = standing
        if (finger := standing.finger) is None:
            done = (
                "The capture is replaced."
                if walk.instead_of
                else f"Visit {walk.visit} of {walk.person} is over."
            )
            self.end(f"{done} {standing.remark}".strip(), "warning" if standing.remark else "good")
            return
        self.name.setText(walk.person)
        self.place.setText(f"Visit {walk.visit}" + (", one capture again" if walk.instead_of else ""))
        self.change.setText("Change finger! Now the" if standing.has_changed else "Place the")
        self.instruction.setText(finger.words.capitalize())
        set_style(self._banner, "tone", "warning" if standing.has_changed else "")
        if standing.has_changed:
            QApplication.beep()
        self.hands.choose(finger)
        self.hands.mark_enrolled(standing.complete)
        taken, wanted = (0, 1) if walk.instead_of else (standing.taken, walk.plan.placements)
        self.count.setText(f"{taken} of {wanted} taken")
        self.bar.setRange(0, wanted)
        self.bar.setValue(taken)
        advice = f" Nothing is saved. The {finger.words} finger is wanted." if standing.is_held else ""
        self.notice.say(standing.remark + advice, "warning")
        self.main.setText(f"File as {standing.recognised.words}" if standing.recognised else "Place again")
        self.main.setAccessibleName(self.main.text())
        for action in (self.main, self.keep):
            action.setVisible(standing.is_held)
        self.retake.setVisible(not walk.instead_of)
        self.skip.setVisible(not walk.instead_of)

    def _show_view(self, view: LiveView) -> None:
        if self.walk and (standing := self._standing):
            self.view.show_picture(view.drawing.frame if view.drawing else None)
            hint = RECORDING_ENDED if view.has_ended else view.hint or PLACE_AGAIN
            if standing.has_changed and standing.finger and view.placement and not view.has_ended:
                hint = f"Change to the {standing.finger.words} finger"
            self.view.show_hint(view.fault or hint)
