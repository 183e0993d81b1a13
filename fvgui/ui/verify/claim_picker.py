"""Who the presented finger is said to belong to."""

from PySide6.QtCore import QStringListModel, Signal
from PySide6.QtWidgets import QComboBox, QListView, QWidget

from fvgui.domain.verdict import ANYONE, Claim
from fvgui.ui.station import Contents
from fvgui.ui.widgets.basics import Text, row, set_tip


class ClaimPicker(QWidget):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.claim = ANYONE
        self.person, self.finger = QComboBox(), QComboBox()
        self._contents = Contents()
        self._names = QStringListModel(["Anyone"], self)
        # Measuring each of thousands of names would freeze the window.
        self.person.setView(QListView(uniformItemSizes=True))
        self.person.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.person.setModel(self._names)
        self.person.setAccessibleName("Person")
        self.person.setFixedWidth(200)
        set_tip(self.person, "Anyone searches the whole vault. Type a name's first letters to jump to it.")
        self.finger.setAccessibleName("Finger")
        self.finger.setFixedWidth(130)
        self.setLayout(row(Text("Check against", "muted"), self.person, self.finger))
        self.person.activated.connect(self._person_chosen)
        self.finger.activated.connect(self._finger_chosen)
        self.choose(ANYONE)

    def show_contents(self, contents: Contents) -> None:
        if contents.names != self._contents.names:
            self._names.setStringList(["Anyone", *contents.names])
        self._contents = contents
        self.choose(self.claim)

    def choose(self, claim: Claim) -> None:
        names = self._contents.names
        if claim.person is None or claim.person not in names:
            claim, index, fingers = ANYONE, 0, []
        else:
            index, fingers = names.index(claim.person) + 1, self._contents.fingers_of(claim.person)
            claim = claim if claim.finger in fingers else Claim(claim.person)
        self.person.setCurrentIndex(index)
        self.finger.clear()
        self.finger.addItems(["Any finger", *(finger.words.capitalize() for finger in fingers)])
        self.finger.setCurrentIndex(fingers.index(claim.finger) + 1 if claim.finger else 0)
        self.finger.setEnabled(bool(fingers))
        if claim != self.claim:
            self.claim = claim
            self.changed.emit()

    def _person_chosen(self, index: int) -> None:
        self.choose(Claim(self._contents.names[index - 1]) if index else ANYONE)

    def _finger_chosen(self, index: int) -> None:
        fingers = self._contents.fingers_of(self.claim.person or "")
        self.choose(Claim(self.claim.person, fingers[index - 1] if index else None))
