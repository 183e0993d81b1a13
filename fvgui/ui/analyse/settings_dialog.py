"""Asks for a method's settings. An empty field keeps the method's own default."""

from collections.abc import Callable, Mapping
from enum import StrEnum
from typing import Any

from PySide6.QtWidgets import QComboBox, QLineEdit, QWidget

from fvgui.baselines.settings import MEANINGS, Settings, plain, title_of
from fvgui.domain.errors import FvguiError
from fvgui.domain.match import Fusion, Registration
from fvgui.ui.widgets.basics import set_style, set_tip
from fvgui.ui.widgets.dialogs import Dialog, form

_CHOICES: dict[str, list[StrEnum]] = {"fusion": list(Fusion), "registration": list(Registration)}


class SettingsDialog(Dialog):
    """Calls `then` with the settings once all are valid. Until then it stays open, and says what is wrong."""

    def __init__(
        self, parent: QWidget, usual: Mapping[str, Any], chosen: Settings, then: Callable[[Settings], object]
    ) -> None:
        """`usual` has each setting to ask for, with its default if that is known."""
        self._then = then
        self.fields = {name: _field(name, default, chosen.given.get(name)) for name, default in usual.items()}
        labelled = {title_of(name): field for name, field in self.fields.items()}
        text = "They never change Verify. Lengths are in cells, and a finger has 32×64."
        super().__init__(parent, "The method's settings", text, "Use these", form(labelled))

    def accept(self) -> None:
        texts = {
            name: field.currentData() if isinstance(field, QComboBox) else field.text().strip() or None
            for name, field in self.fields.items()
        }
        try:
            self._then(Settings.parse(**texts))
        except FvguiError as error:
            self.text.setText(str(error))
            set_style(self.text, "tone", "bad")
        else:
            super().accept()


def _field(name: str, default: Any, chosen: Any) -> QComboBox | QLineEdit:
    usual = "Default" if default is None else f"Default ({plain(default)})"
    field: QComboBox | QLineEdit
    if name in _CHOICES:
        field = QComboBox()
        field.addItem(usual)
        for choice in _CHOICES[name]:
            field.addItem(choice.value, choice.value)
        field.setCurrentText(str(chosen))
    else:
        field = QLineEdit("" if chosen is None else str(plain(chosen)), placeholderText=usual)
    set_tip(field, MEANINGS[name])
    return field
