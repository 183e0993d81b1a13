"""Who the presented finger is said to belong to."""

from dataclasses import replace

from PySide6.QtCore import QStringListModel, Signal
from PySide6.QtWidgets import QComboBox, QListView, QWidget

from fvgui.domain.verdict import ANYONE, Claim
from fvgui.ui.context import VaultContents
from fvgui.ui.widgets.basics import Text, row, set_tip


class ClaimPicker(QWidget):
    """Two lists that choose the person and the finger to check against."""

    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.claim = ANYONE
        self.person, self.finger = QComboBox(), QComboBox()
        self._contents = VaultContents()
        self._listed = ["Anyone"]
        self._names = QStringListModel(self._listed, self)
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
        self.person.activated.connect(lambda index: self.choose(self._people[index]))
        self.finger.activated.connect(
            lambda index: self.choose(replace(self.claim, finger=self._fingers[index]))
        )
        self.choose(ANYONE)

    def show_contents(self, contents: VaultContents) -> None:
        self._contents = contents
        self.choose(self.claim)

    def choose(self, claim: Claim) -> None:
        """Shows a claim. One that has left the vault stays listed as missing, and never turns into Anyone."""
        contents, person = self._contents, replace(claim, finger=None)
        self._people, names = [ANYONE, *contents.people], ["Anyone", *contents.names]
        if person not in self._people:
            self._people, names = [*self._people, person], [*names, f"{claim.person} (missing)"]
        if names != self._listed:
            self._listed = names
            self._names.setStringList(names)
        enrolled = contents.fingers_of(claim.person or "", claim.is_guest)
        self._fingers = list(dict.fromkeys([None, *enrolled, claim.finger]))
        self.person.setCurrentIndex(self._people.index(person))
        self.finger.clear()
        self.finger.addItems([each.words.capitalize() if each else "Any finger" for each in self._fingers])
        self.finger.setCurrentIndex(self._fingers.index(claim.finger))
        self.finger.setEnabled(len(self._fingers) > 1)
        if claim != self.claim:
            self.claim = claim
            self.changed.emit()

    @property
    def is_missing(self) -> bool:
        """Whether the claimed person or finger is not in the vault."""
        claim = self.claim
        enrolled = self._contents.fingers_of(claim.person or "", claim.is_guest)
        return claim.person is not None and not (claim.finger in enrolled if claim.finger else enrolled)
