"""A visitor's enrolment during a presentation, to be read from across a room."""

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent, QResizeEvent
from PySide6.QtWidgets import QLineEdit

from fvgui.domain.errors import FvguiError
from fvgui.domain.person import Label
from fvgui.people.policy.enrolment import AlreadyEnrolled, DuplicateFinger, EnrolmentRefused
from fvgui.station.draft import PLACEMENTS, EnrolmentDraft, Remark
from fvgui.station.events import DraftChanged, Enrolled, Event, Failed, LiveView
from fvgui.station.hints import LiveHint
from fvgui.ui.context import Context
from fvgui.ui.enrol.hand_diagram import HandDiagram
from fvgui.ui.enrol.steps import Step, guest_name
from fvgui.ui.page import Page
from fvgui.ui.widgets.basics import (
    STRETCH,
    Panel,
    Text,
    boxed,
    button,
    column,
    row,
    set_size,
    set_style,
    split_row,
)
from fvgui.ui.widgets.finger_view import FingerView

_REMARKS = {Remark.KEPT: "", Remark.COMPLETE: ""}
_TAKEN = "That name is taken", "Type another name, and press Enter."
PATIENCE_MILLISECONDS = {Step.PREPARING: 30_000, Step.PLACING: 20_000}
"""Without a key, or a placement that is kept, the visitor has gone. Other people's fingers do not count."""


class GuestPage(Page):
    """Enrols a visitor in memory only. It emits `abandoned` if they walk away."""

    enrolled = Signal()
    abandoned = Signal()

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.step = Step.PREPARING
        self._draft: EnrolmentDraft | None = None
        self.view = FingerView("Your finger", "No picture from the sensor")
        self.headline, self.detail, self.dots = Text(wrap=True), Text(wrap=True), Text(role="good")
        self.name, self.hand = QLineEdit(), HandDiagram()
        self.name.setAccessibleName("Your name")
        self.start = button("Start", self._start, role="primary", tip="Enter")
        self._promise = Text(
            "Nothing is saved. You are forgotten when the program closes, or when you press Forget me.",
            "muted",
            wrap=True,
        )
        self._form = boxed(row(self.hand, column(STRETCH, self.name, self.start, STRETCH), spacing=24))
        words = Panel()
        words.body.setContentsMargins(32, 16, 32, 16)
        words.body.addLayout(
            column(
                STRETCH, self.dots, self.headline, self.detail, self._form, STRETCH, self._promise, spacing=14
            )
        )
        self.setLayout(split_row({self.view: 1, words: 1}))
        self._walk_away_timer = QTimer(self, singleShot=True)
        self._walk_away_timer.timeout.connect(self.abandoned)
        self.name.textEdited.connect(self._note_presence)
        self.hand.chosen.connect(self._note_presence)
        context.live.event_arrived.connect(self._handle)
        context.live.view_changed.connect(self._show_view)

    def entered(self) -> None:
        self.invite_guest()

    def left(self) -> None:
        self._draft = None
        self.context.live.set_task(None, is_paused=True)
        self._walk_away_timer.stop()
        self.name.clear()
        self.view.show_picture(None)

    def invite_guest(self) -> None:
        """Starts from the form, with the first free guest's name filled in."""
        self.name.setText(guest_name(self.context.contents))
        self._prepare("Try it yourself", "Pick a finger, and press Enter.")

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and self.step is Step.PREPARING:
            self._start()
        else:
            super().keyPressEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        unit = min(self.width() / 1330, self.height() / 640)
        for widget, size in ((self.dots, 64), (self.headline, 56), (self.detail, 32), (self._promise, 17)):
            set_size(widget, size * unit, bold=widget is self.headline)
        for control in (self.name, self.start):
            set_size(control, 28 * unit)
            control.setFixedHeight(round(56 * unit))

    def _prepare(self, headline: str, detail: str, tone: str = "") -> None:
        self._show(Step.PREPARING, None, headline, detail, tone)
        self.name.setFocus()
        self.name.selectAll()

    def _start(self) -> None:
        try:
            label = Label.parse(self.name.text(), self.hand.finger, True)
        except FvguiError as error:
            self._prepare("Type a name", str(error) if self.name.text() else "Then press Enter.", "warning")
            return
        if label.finger in self.context.contents.fingers_of(label.person, True):
            self._prepare(*_TAKEN, "warning")
        else:
            self._show(
                Step.PLACING,
                EnrolmentDraft(label),
                "",
                f"We need your {label.finger.words} {PLACEMENTS} times.",
            )
            self.setFocus()

    def _show(
        self, step: Step, draft: EnrolmentDraft | None, headline: str, detail: str, tone: str = ""
    ) -> None:
        self.step, self._draft = step, draft
        self.context.live.set_task(draft)
        self._note_presence()
        self._form.setVisible(step is Step.PREPARING)
        self.dots.setHidden(step is Step.PREPARING)
        self.headline.setText(headline)
        set_style(self.headline, "tone", tone)
        self._show_progress(PLACEMENTS if step is Step.DONE else 0, detail)
        self._show_view(self.context.live.view)

    def _note_presence(self) -> None:
        if self.is_in_front and self.step in PATIENCE_MILLISECONDS:
            self._walk_away_timer.start(PATIENCE_MILLISECONDS[self.step])
        else:
            self._walk_away_timer.stop()

    def _show_progress(self, done: int, detail: str) -> None:
        self.dots.setText(" ".join("●" * done + "○" * (PLACEMENTS - done)))
        self.dots.setAccessibleName(f"{done} of {PLACEMENTS}")
        self.detail.setText(detail)

    def _show_view(self, view: LiveView) -> None:
        if self.is_in_front:
            self.view.show_picture(view.drawing.frame if view.drawing else None)
            if self.step is Step.PLACING:
                self.headline.setText(
                    "Sensor fault. Please ask the staff"
                    if view.fault
                    else (view.hint or LiveHint.PLACE_AGAIN).words
                )

    def _handle(self, event: Event) -> None:
        if isinstance(event, DraftChanged) and event.draft is self._draft:
            if event.remark is Remark.STARTED_OVER:
                # More likely the next visitor, who must not be enrolled under the last one's name.
                self.name.setText(guest_name(self.context.contents))
                self._prepare("That was another finger", "To start again, pick yours and press Enter.")
                return
            if event.remark in (Remark.KEPT, Remark.COMPLETE):
                self._note_presence()
            self._show_progress(len(event.draft.samples), _REMARKS.get(event.remark, f"{event.remark}."))
        elif isinstance(event, Enrolled) and event.draft is self._draft:
            self.context.vault_changed.emit()
            self._show(
                Step.DONE,
                None,
                "You are enrolled",
                "Lift your finger, then place it to be recognised.",
                "good",
            )
            self.enrolled.emit()
        elif isinstance(event, Failed) and self._draft and event.task is self._draft:
            self._prepare(*_next_step(event.error), "warning")


def _next_step(error: Exception) -> tuple[str, str]:
    """Words a failed enrolment as a headline and advice, without naming anyone or a fault of the vault."""
    if isinstance(error, DuplicateFinger):
        return (
            "This finger is already enrolled",
            "Go back to Verify to try it, or pick another and press Enter.",
        )
    if isinstance(error, AlreadyEnrolled):
        return _TAKEN
    if isinstance(error, EnrolmentRefused):
        return "That did not work", "Press Enter, and lay the same finger flat each time."
    return "That did not work", "Press Enter to try again, or ask the staff."
