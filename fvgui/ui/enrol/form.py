"""Whose finger is enrolled, and the button that does it."""

from PySide6.QtCore import QEvent, QObject, QStringListModel, Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QCheckBox, QCompleter, QLineEdit

from fvgui.domain.errors import FvguiError
from fvgui.domain.person import Label, clean_name
from fvgui.ui.context import VaultContents
from fvgui.ui.widgets.basics import STRETCH, Panel, Text, button, column, row, scrolling, set_tip
from fvgui.ui.widgets.hand_diagram import HandDiagram
from fvgui.ui.widgets.messages import Notice

_ENTER = Qt.Key.Key_Return, Qt.Key.Key_Enter


class EnrolForm(Panel):
    """Asks for the person's name, the finger, and whether they are a guest. It has room for messages."""

    submitted = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._contents = VaultContents()
        self._names = QStringListModel(self)
        self.name = QLineEdit(placeholderText="Name or ID")
        self.name.setAccessibleName("Person")
        completer = QCompleter(self._names, self)
        completer.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
        self.name.setCompleter(completer)
        if popup := completer.popup():
            popup.setObjectName("suggestions")
            popup.installEventFilter(self)
        self.hand = HandDiagram()
        self.hand.setMinimumHeight(84)
        set_tip(self.hand, "Click a finger, or use the arrow keys. A tick marks one that is enrolled.")
        self.guest = QCheckBox("Guest: keep in memory only")
        set_tip(self.guest, "Nothing about a guest is written to disk. Closing the window forgets them.")
        self.notice = Notice()
        self.fault = Notice()
        self.advice = Text(role="muted", wrap=True)
        self.submit = button("Enrol", self.submitted.emit, role="primary", tip="Enter")
        self.undo = button("", icon="undo", tip="Take the last placement back")
        self.discard = button("Start over", tip="Discard the samples taken so far")
        self._finger = Text()
        self._lay_out()
        self.name.textChanged.connect(self._show_finger)
        self.guest.toggled.connect(self._show_finger)
        self.hand.chosen.connect(self._show_finger)
        self._show_finger()

    def label(self) -> Label:
        """Reads the form. If something is lacking, it puts the focus there and raises `FvguiError`."""
        if not self.name.text().strip():
            self.await_name()
            raise FvguiError("Type the person's name first.")
        name = clean_name(self.name.text())
        if self.hand.finger is None:
            self.hand.setFocus()
            raise FvguiError("Pick the finger, by a click or with the arrow keys.")
        return Label(name, self.hand.finger, self.guest.isChecked())

    def show_contents(self, contents: VaultContents) -> None:
        if contents.names != self._contents.names:
            self._names.setStringList([each.person or "" for each in contents.people if not each.is_guest])
        self._contents = contents
        self._show_finger()

    def lock(self, is_locked: bool) -> None:
        self.name.setReadOnly(is_locked)
        if is_locked:
            self.name.deselect()
        self.hand.setDisabled(is_locked)
        self.guest.setDisabled(is_locked)

    def await_name(self) -> None:
        """Selects the name, so that typing replaces it, and Enter keeps it for another finger."""
        self.name.setFocus()
        self.name.selectAll()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in _ENTER:
            self.submit.click()
        else:
            super().keyPressEvent(event)

    def eventFilter(self, suggestions: QObject, event: QEvent) -> bool:
        """Passes Enter on from the list of suggestions, which would keep it for itself."""
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress and event.key() in _ENTER:
            QTimer.singleShot(0, self, self.submit.click)
        return False

    def _lay_out(self) -> None:
        messages = scrolling(column(self.fault, self.notice, STRETCH, self.advice))
        messages.setMinimumHeight(42)
        self.setFixedWidth(300)
        self.body.setSpacing(8)
        self.body.addWidget(self.name)
        self.body.addLayout(row(Text("Finger", "heading"), STRETCH, self._finger))
        self.body.addWidget(self.hand)
        self.body.addWidget(self.guest)
        self.body.addWidget(messages, 1)
        buttons = row(self.submit, self.undo, self.discard, spacing=6)
        buttons.setStretch(0, 1)
        self.body.addLayout(buttons)

    def _show_finger(self) -> None:
        finger = self.hand.finger
        enrolled = self._contents.fingers_of(self.name.text(), self.guest.isChecked())
        self.hand.mark_enrolled(enrolled)
        note = " (enrolled)" if finger in enrolled else ""
        self._finger.setText(finger.words.capitalize() + note if finger else "Pick one")
