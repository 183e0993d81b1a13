"""Collection mode: saves one image for each placement, under the person, finger and visit given here."""

from pathlib import Path

from PySide6.QtCore import QSettings
from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QCheckBox, QComboBox, QLineEdit, QSpinBox, QWidget

from fvgui.capture.collection import collect
from fvgui.domain.errors import FvguiError
from fvgui.domain.image import Image
from fvgui.domain.person import MAX_NAME_LENGTH, Finger, Label
from fvgui.ui.widgets.basics import ElidedText, Text, boxed, button, column, row, set_style, set_tip
from fvgui.ui.widgets.file_dialogs import choose_folder
from fvgui.ui.worker import Worker

_FOLDER = "collection/folder"


class CollectionForm(QWidget):
    """On only while it is on show, so that nobody's veins are saved in the open by oversight."""

    def __init__(self, settings: QSettings, worker: Worker) -> None:
        super().__init__()
        self._settings, self._worker = settings, worker
        self.switch = QCheckBox("Save every placement")
        set_tip(self.switch, "Builds a data set that Evaluate can read")
        self.folder = ElidedText(str(settings.value(_FOLDER, "")) or "No folder chosen", "muted")
        self.person = QLineEdit(placeholderText="Person", maxLength=MAX_NAME_LENGTH)
        self.finger = QComboBox()
        for finger in Finger:
            self.finger.addItem(finger.words.capitalize(), finger.value)
        self.finger.setCurrentIndex(self.finger.findData(Finger.RIGHT_INDEX.value))
        self.visit = QSpinBox(prefix="Visit ", minimum=1, maximum=99)
        for name, field in (("Person", self.person), ("Finger", self.finger), ("Visit", self.visit)):
            field.setAccessibleName(f"{name} to collect")
        self.status = Text(role="small", wrap=True)
        self.status.setMinimumWidth(80)
        warning = Text("These biometric images are not encrypted.", "bad", wrap=True)
        folder = row(self.folder, button("Folder…", self._choose_folder, "folder"))
        folder.setStretch(0, 1)
        details = boxed(column(warning, folder, self.person, row(self.finger, self.visit), self.status))
        details.hide()
        self.switch.toggled.connect(details.setVisible)
        self.setLayout(column(self.switch, details))

    def save(self, image: Image, is_simulated: bool) -> None:
        if not self.switch.isChecked():
            return
        folder, visit = str(self._settings.value(_FOLDER, "")), self.visit.value()
        try:
            if not folder:
                raise FvguiError("Choose a folder.")
            label = Label.parse(self.person.text(), self.finger.currentData())
        except FvguiError as error:
            self._fail(error)
            return
        self._worker.submit(
            lambda: collect(Path(folder), label, visit, image, is_simulated),
            lambda path: self._say(f"Saved {path.name} of {label}, visit {visit}.", "small"),
            self._fail,
        )

    def hideEvent(self, event: QHideEvent) -> None:
        if not event.spontaneous():  # Minimising the window is not a change of task.
            self.switch.setChecked(False)

    def _choose_folder(self) -> None:
        if folder := choose_folder(self, self._settings, "Folder for the collected images"):
            self._settings.setValue(_FOLDER, str(folder))
            self.folder.setText(str(folder))

    def _fail(self, error: Exception) -> None:
        self._say(f"Not saved. {error}", "bad")

    def _say(self, text: str, role: str) -> None:
        self.status.setText(text)
        set_style(self.status, "role", role)
