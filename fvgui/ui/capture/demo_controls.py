"""Directs the demo sensor: whose finger, and how badly it is placed."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QComboBox, QFrame, QMenu, QWidget

from fvgui.capture.demo import FINGERS, Cue, DemoSensor
from fvgui.ui.widgets.basics import STRETCH, ElidedText, IconView, button, row, set_tip
from fvgui.ui.widgets.dialogs import confirm

_EFFECTS = {
    "is_crooked": ("Crooked", "Lay the finger at an angle"),
    "is_overexposed": ("Overexposed", "Shine more light than the exposure can make up for"),
    "is_aged": ("Aged", "Show the finger years later, with fainter veins"),
    "is_print": ("Paper print", "Present a picture of this finger. It has the veins, and no pulse"),
}


class DemoControls(QFrame):
    """The bar under the page that chooses what the demo sensor shows."""

    reset_requested = Signal()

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
        self._flaws = button("", role="menu", tip="How the finger is placed")
        menu = QMenu(self._flaws, toolTipsVisible=True)
        self._flaws.setMenu(menu)
        self.effects = {field: menu.addAction(text) for field, (text, _) in _EFFECTS.items()}
        for field, action in self.effects.items():
            action.setCheckable(True)
            action.setToolTip(_EFFECTS[field][1])
            action.toggled.connect(self._apply_to_sensor)
        self.repeats = QCheckBox("Keep placing")
        set_tip(self.repeats, "Place and lift the finger again and again")
        self.repeats.toggled.connect(self._apply_to_sensor)
        self.reset = button("Reset…", self._ask_reset, tip="Make the demo's vault as it was at first")
        self.place = button("Lift finger", self._place_or_lift)
        self.place.setMinimumWidth(104)
        title = row(IconView("finger", colour="warning"), ElidedText("Simulated", "heading"))
        layout = row(
            title, self.finger, self._flaws, STRETCH, self.repeats, self.place, self.reset, spacing=10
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

    def _ask_reset(self) -> None:
        text = "All that was enrolled, captured or logged in the demo is erased. No other vault changes."
        confirm(self, "Reset the demo?", text, "Reset", self.reset_requested.emit)

    def _place_or_lift(self) -> None:
        if self._sensor:
            self._sensor.is_placed = not self._sensor.is_placed
            self.repeats.setChecked(False)
            self._apply_to_sensor()

    def _apply_to_sensor(self) -> None:
        if sensor := self._sensor:
            effects = {field: box.isChecked() for field, box in self.effects.items()}
            sensor.scene = Cue(FINGERS[self.finger.currentIndex()], **effects)
            chosen = [action.text() for action in self.effects.values() if action.isChecked()]
            self._flaws.setText(chosen[0] + "…" * (len(chosen) > 1) if chosen else "Well placed")
            sensor.repeats = self.repeats.isChecked()
            sensor.is_placed |= sensor.repeats
            self.place.setText("Lift finger" if sensor.is_placed else "Place finger")
            self.place.setAccessibleName(self.place.text())
