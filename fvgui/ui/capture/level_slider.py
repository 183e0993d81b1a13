"""One of a device's controls. It shows what the device reports, not what was asked of it."""

import math

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QSlider, QWidget

from fvgui.capture.source import Control, Level
from fvgui.ui.widgets.basics import STRETCH, Text, column, row

_STEPS = 200
_EXPOSURE_UNITS_PER_MS = 10


class LevelSlider(QWidget):
    """A slider for exposure, gain or focus. `moved` gives the value in the device's own units."""

    moved = Signal(float)

    def __init__(self, control: Control) -> None:
        super().__init__()
        self._is_exposure = control is Control.EXPOSURE
        self._level: Level | None = None
        self.reading = Text(role="muted")
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setMaximum(_STEPS)
        self.slider.setAccessibleName(control.capitalize())
        self.slider.valueChanged.connect(self._move)
        self.setLayout(column(row(Text(control.capitalize()), STRETCH, self.reading), self.slider, spacing=2))

    def show_level(self, level: Level | None, is_locked: bool = False) -> None:
        self.slider.setEnabled(level is not None and not is_locked)
        is_new = level != self._level
        self._level = level
        if level is None:
            self.reading.setText("not adjustable")
            return
        milliseconds = level.value / _EXPOSURE_UNITS_PER_MS
        self.reading.setText(f"{milliseconds:.1f} ms" if self._is_exposure else f"{level.value:.0f}")
        if is_new and not self.slider.isSliderDown():
            low, high = self._scaled(level.minimum), self._scaled(level.maximum)
            self.slider.blockSignals(True)
            self.slider.setValue(round(_STEPS * (self._scaled(level.value) - low) / ((high - low) or 1)))
            self.slider.blockSignals(False)

    def _scaled(self, value: float) -> float:
        """Puts exposure on a logarithmic scale, since it spans several powers of ten."""
        return math.log1p(max(value, 0)) if self._is_exposure else value

    def _move(self, step: int) -> None:
        if self._level:
            low, high = self._scaled(self._level.minimum), self._scaled(self._level.maximum)
            scaled = low + (high - low) * step / _STEPS
            self.moved.emit(math.expm1(scaled) if self._is_exposure else scaled)
