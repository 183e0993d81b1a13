"""Directs the demo sensor: whose finger, and how badly it is placed."""

from PySide6.QtWidgets import QCheckBox, QComboBox, QFrame, QWidget

from fvgui.capture.demo import FINGERS, Cue, DemoSensor
from fvgui.ui.widgets.basics import STRETCH, IconView, Text, button, row, set_tip

_EFFECTS = {
    "is_crooked": ("Crooked", "Lay the finger at an angle"),
    "is_overexposed": ("Overexposed", "Shine more light than the exposure can make up for"),
    "is_aged": ("Aged", "Show the finger years later, with fainter veins"),
    "is_print": ("Paper print", "Present a picture of this finger. It has the veins, and no pulse"),
}


class DemoControls(QFrame):
    """The bar under the page that chooses what the demo sensor shows."""

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self._sensor: DemoSensor | None = None
        self.setObjectName("notice")
        self.setProperty("tone", "warning")
        self.finger = QComboBox()
        self.finger.setAccessibleName("Simulated finger")
        for each in FINGERS:
            self.finger.addItem(
                f"{each.person}, {each.finger.words}{'' if each.is_enrolled else ' (visitor)'}"
            )
        set_tip(self.finger, "Whose finger is placed. Visitors are not enrolled at first.")
        self.finger.currentIndexChanged.connect(self._apply_to_sensor)
        self.effects = {field: self._check_box(*words) for field, words in _EFFECTS.items()}
        self.repeats = self._check_box("Keep placing", "Place and lift the finger again and again")
        self.place = button("Lift finger", self._place_or_lift)
        self.place.setMinimumWidth(104)
        title = row(IconView("finger", colour="warning"), Text("Simulated sensor", "heading"))
        layout = row(
            title, self.finger, *self.effects.values(), STRETCH, self.repeats, self.place, spacing=12
        )
        layout.setContentsMargins(12, 5, 6, 5)
        self.setLayout(layout)
        self.hide()

    def set_sensor(self, sensor: DemoSensor | None) -> None:
        """Takes on a demo sensor's state, and directs it from now on. None hides the bar."""
        self._sensor = None  # While the controls take on its state.
        if sensor:
            self.finger.setCurrentIndex(FINGERS.index(sensor.scene.finger))
            for field, box in self.effects.items():
                box.setChecked(getattr(sensor.scene, field))
            self.repeats.setChecked(sensor.repeats)
        self._sensor = sensor
        self._apply_to_sensor()
        self.setVisible(sensor is not None)

    def _check_box(self, text: str, tip: str) -> QCheckBox:
        box = QCheckBox(text)
        set_tip(box, tip)
        box.toggled.connect(self._apply_to_sensor)
        return box

    def _place_or_lift(self) -> None:
        if self._sensor:
            self._sensor.is_placed = not self._sensor.is_placed
            self.repeats.setChecked(False)
            self._apply_to_sensor()

    def _apply_to_sensor(self) -> None:
        if sensor := self._sensor:
            effects = {field: box.isChecked() for field, box in self.effects.items()}
            sensor.scene = Cue(FINGERS[self.finger.currentIndex()], **effects)
            sensor.repeats = self.repeats.isChecked()
            sensor.is_placed |= sensor.repeats
            self.place.setText("Lift finger" if sensor.is_placed else "Place finger")
            self.place.setAccessibleName(self.place.text())
