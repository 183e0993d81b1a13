"""Whose finger is enrolled, and the button that does it."""

from PySide6.QtCore import QStringListModel, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QCheckBox, QCompleter, QLineEdit

from fvgui.domain.person import Label
from fvgui.ui.context import VaultContents
from fvgui.ui.enrol.hand_diagram import HandDiagram
from fvgui.ui.widgets.basics import STRETCH, Panel, Text, button, row, set_tip


class EnrolForm(Panel):
    """Asks for the person's name, the finger, and whether they are a guest."""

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
        self.hand = HandDiagram()
        self.guest = QCheckBox("Guest: keep in memory only")
        set_tip(self.guest, "Nothing about a guest is written to disk. Closing the window forgets them.")
        self.advice = Text(role="muted", wrap=True)
        self.submit = button("Enrol", self.submitted.emit, role="primary", tip="Enter")
        self.submit.setMinimumHeight(38)
        self.discard = button("Start over", tip="Discard the samples taken so far")
        self._finger = Text()
        self.setFixedWidth(300)
        self.body.addWidget(Text("Person", "heading"))
        self.body.addWidget(self.name)
        self.body.addSpacing(6)
        self.body.addLayout(row(Text("Finger", "heading"), STRETCH, self._finger))
        self.body.addWidget(self.hand)
        self.body.addWidget(self.guest)
        self.body.addStretch()
        for widget in (self.advice, self.submit, self.discard):
            self.body.addWidget(widget)
        self.name.textChanged.connect(self._show_finger)
        self.guest.toggled.connect(self._show_finger)
        self.hand.chosen.connect(self._show_finger)
        self._show_finger()

    def label(self) -> Label:
        """Reads the form. It raises `FvguiError` if the name cannot be used."""
        return Label.parse(self.name.text(), self.hand.finger, self.guest.isChecked())

    def show_contents(self, contents: VaultContents) -> None:
        if contents.people != self._contents.people:
            self._names.setStringList([each.person or "" for each in contents.people if not each.is_guest])
        self._contents = contents
        self._show_finger()

    def lock(self, is_locked: bool) -> None:
        self.name.setReadOnly(is_locked)
        self.hand.setDisabled(is_locked)

    def await_name(self) -> None:
        """Selects the name, so that typing replaces it, and Enter keeps it for another finger."""
        self.name.setFocus()
        self.name.selectAll()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.submit.click()
        else:
            super().keyPressEvent(event)

    def _show_finger(self) -> None:
        enrolled = self._contents.fingers_of(self.name.text(), self.guest.isChecked())
        self.hand.mark_enrolled(enrolled)
        note = " (enrolled)" if self.hand.finger in enrolled else ""
        self._finger.setText(self.hand.finger.words.capitalize() + note)
