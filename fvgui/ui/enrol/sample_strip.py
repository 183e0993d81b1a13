"""Images of one finger in a row."""

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtWidgets import QScrollArea, QToolButton, QWidget

from fvgui.ui.enrol.slots import SampleSlot
from fvgui.ui.theme import set_icon
from fvgui.ui.widgets.basics import STRETCH, ElidedText, boxed, column, row, set_style, set_tip
from fvgui.ui.widgets.finger_view import FingerView

_FITTED = 5
"""So many tiles shrink to fit, as far as their captions allow. More keep their size, and scroll."""


class SampleTile(QWidget):
    """One sample's thumbnail and caption, with a button that removes it."""

    def __init__(self, number: int) -> None:
        super().__init__()
        self.view = FingerView(f"Sample {number}")
        self.caption, self.name = ElidedText(role="small"), ElidedText(role="small")
        self.remove = QToolButton()
        self.remove.setAccessibleName(f"Remove sample {number}")
        self.remove.setToolTip("Remove this sample")
        self.remove.setIconSize(QSize(12, 12))
        self.remove.setFixedSize(20, 20)
        self.caption.setFixedHeight(20)
        set_icon(self.remove, "cross", "muted")
        self.setLayout(column(self.view, self.name, row(self.caption, self.remove, spacing=0), spacing=1))
        self.setMaximumWidth(124)

    def show_slot(self, slot: SampleSlot | None, is_editable: bool) -> None:
        self.view.show_picture(slot.picture if slot else None)
        self.remove.setVisible(slot is not None and is_editable)
        self.name.setText(slot.name if slot else "")
        self.name.setHidden(bool(slot and slot.caption))
        self.caption.setText(_caption(slot) if slot else "")
        set_style(self.caption, "tone", "bad" if slot and slot.problem else "")
        set_tip(self, (slot.problem or slot.name) if slot else "")


def _caption(slot: SampleSlot) -> str:
    if slot.problem or not slot.sample:
        return slot.caption or "Left out"
    return slot.sample.quality.hint or ""


class SampleStrip(QScrollArea):
    """A row of sample tiles, which scrolls sideways when there are many."""

    remove_requested = Signal(int)

    def __init__(self) -> None:
        super().__init__(widgetResizable=True)
        self.tiles: list[SampleTile] = []
        self._row = row(STRETCH)
        self.setWidget(boxed(self._row))
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFixedHeight(134)

    def show_slots(self, slots: list[SampleSlot], is_editable: bool) -> None:
        count = len(slots)
        for index in range(len(self.tiles), count):
            tile = SampleTile(index + 1)
            tile.remove.clicked.connect(lambda _checked, index=index: self.remove_requested.emit(index))
            self._row.insertWidget(index, tile, 100)
            self.tiles.append(tile)
        for index, tile in enumerate(self.tiles):
            tile.setVisible(index < count)
            tile.setMinimumWidth(98 if count > _FITTED else 76)
            tile.show_slot(slots[index] if index < len(slots) else None, is_editable)
