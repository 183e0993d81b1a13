"""Present: the guide on the whole screen, above the few buttons that a visitor needs."""

import time

from PySide6.QtCore import QEvent, QSize, Qt, Signal
from PySide6.QtGui import QKeySequence, QResizeEvent, QShortcut
from PySide6.QtWidgets import QLineEdit, QWidget

from fvgui.domain.errors import FvguiError
from fvgui.domain.person import Label
from fvgui.station.guide.enrolling import Step
from fvgui.station.guide.guidance import Guidance, Prompt
from fvgui.station.guide.presenting import PresentState
from fvgui.ui.context import Context
from fvgui.ui.guide import words
from fvgui.ui.guide.guide import Guide
from fvgui.ui.theme import set_icon
from fvgui.ui.widgets.basics import (
    STRETCH,
    ElidedText,
    boxed,
    button,
    column,
    row,
    set_size,
    set_style,
    split_row,
)


class Presentation(QWidget):
    """Draws a `PresentState`, and passes on what a visitor presses."""

    changed = Signal()

    def __init__(self, context: Context, state: PresentState) -> None:
        super().__init__()
        self._context = context
        self.state = state
        self.guide = Guide()
        self.name = QLineEdit()
        self.enrol = button("", self.invite_guest, "enrol")
        self.forget = button("", self._forget, "delete", "danger")
        self.start = button("", self._start, "play", "primary")
        self.back = button("", self.go_back, "previous")
        self._promise = ElidedText(role="muted")
        self._controls = self.back, self.name, self.start, self.enrol, self.forget
        buttons = boxed(row(STRETCH, *self._controls, STRETCH, spacing=12))
        self._bar = boxed(split_row({self._promise: 2, buttons: 5, QWidget(): 2}))
        self.setLayout(column(self.guide, self._bar, spacing=2))
        enter = QShortcut(self)
        enter.setKeys([QKeySequence("Return"), QKeySequence("Enter")])
        enter.setAutoRepeat(False)
        enter.activated.connect(lambda: (self.start if state.is_at_form else self.enrol).click())
        QShortcut(Qt.Key.Key_Delete, self.forget).activated.connect(self.forget.click)
        self.name.textEdited.connect(self._note_presence)
        self.guide.hands.chosen.connect(self._note_presence)
        self._translate()

    def render_state(self) -> Guidance:
        """Brings the buttons in line with the state, and gives what the guide is to show."""
        context, state, hands = self._context, self.state, self.guide.hands
        guidance = state.guidance(context.live.view, time.monotonic(), hands.finger, context.hides_names)
        if state.is_at_form and not hands.is_choosing:
            self.name.setText(context.contents.free_guest_name())
            hands.set_choosing(True)
            if guidance.prompt in (Prompt.CHOOSE, Prompt.ALREADY_ENROLLED):
                hands.show_finger(None)
            hands.setFocus()
            return self.render_state()
        if hands.is_choosing and not state.is_at_form:
            hands.set_choosing(False)
            self.name.clear()
            self.setFocus()
        may_enrol = state.enrolling is None and state.guest is None and context.source is not None
        self.enrol.setVisible(may_enrol)
        self.enrol.setEnabled(may_enrol)
        role = "primary" if guidance.prompt is Prompt.NEWCOMER else ""
        if role != self.enrol.property("role"):
            set_style(self.enrol, "role", role)
            set_icon(self.enrol, "enrol", "white" if role else "text")
        self.forget.setVisible(state.guest is not None)
        self.back.setVisible(state.enrolling is not None and state.enrolling.step is not Step.DONE)
        self.name.setVisible(state.is_at_form)
        self.start.setVisible(state.is_at_form)
        self.start.setEnabled(hands.finger is not None)
        return guidance

    def invite_guest(self) -> None:
        if self._context.source:
            self.state.open_form(time.monotonic())
            self.changed.emit()

    def go_back(self) -> None:
        self.state.go_back()
        self.changed.emit()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.LanguageChange:
            self._translate()

    def resizeEvent(self, event: QResizeEvent) -> None:
        unit = max(0.6, min(self.width() / 1330, self.height() / 680))
        self._bar.setFixedHeight(round(52 * unit))
        self.name.setFixedWidth(round(240 * unit))
        set_size(self._promise, 15 * unit)
        for control in self._controls:
            set_size(control, 22 * unit)
            control.setFixedHeight(round(50 * unit))
        for action in (self.enrol, self.forget, self.start, self.back):
            action.setIconSize(QSize(26, 26) * unit)

    def _translate(self) -> None:
        self._promise.setText(words.said(words.NOTHING_IS_SAVED))
        self.name.setAccessibleName(words.said(words.YOUR_NAME))
        self.name.setPlaceholderText(words.said(words.YOUR_NAME))
        for control, text in (
            (self.enrol, words.ENROL_ME),
            (self.forget, words.FORGET_ME),
            (self.start, words.START),
            (self.back, words.BACK),
        ):
            control.setText(f" {words.said(text)}")
            control.setAccessibleName(words.said(text))

    def _note_presence(self) -> None:
        self.state.note_presence(time.monotonic())
        self.changed.emit()

    def _start(self) -> None:
        contents, finger = self._context.contents, self.guide.hands.finger
        try:
            label = Label.parse(self.name.text() or contents.free_guest_name(), finger or "", is_guest=True)
        except FvguiError:
            label = None
        # A name that is in use would let one guest have another forgotten.
        if label is None or contents.fingers_of(label.person, is_guest=True):
            self.state.open_form(time.monotonic(), Prompt.NAME_TAKEN)
            self.name.setFocus()
            self.name.selectAll()
        else:
            self._context.replay()
            self.state.start(label, time.monotonic())
        self.changed.emit()

    def _forget(self) -> None:
        def forgotten(_receipt: object) -> None:
            self.state.note_forgotten(time.monotonic())
            self.changed.emit()

        if guest := self.state.guest:
            people = self._context.people
            self.state.verifying.clear()
            self.go_back()
            self._context.worker.submit(lambda: people.delete(guest), forgotten)
            self._context.vault_changed.emit()
