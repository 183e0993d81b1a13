"""A read-only table that words only the rows in view, so that thousands cost no more than ten."""

from collections.abc import Callable, Sequence
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt, Signal
from PySide6.QtWidgets import QHeaderView, QTableView

from fvgui.ui.widgets.basics import plain_tip

_AnyIndex = QModelIndex | QPersistentModelIndex
_ROOT = QModelIndex()


class _Model(QAbstractTableModel):
    def __init__(self, table: "Table", headings: list[str]) -> None:
        super().__init__(table)
        self._table, self._headings = table, headings

    def rowCount(self, parent: _AnyIndex = _ROOT) -> int:
        return len(self._table.rows)

    def columnCount(self, parent: _AnyIndex = _ROOT) -> int:
        return len(self._headings)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> str | None:
        is_heading = role == Qt.ItemDataRole.DisplayRole and orientation == Qt.Orientation.Horizontal
        return self._headings[section] if is_heading else None

    def data(self, index: _AnyIndex, role: int = 0) -> str | None:
        if role not in (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.ToolTipRole):
            return None
        text = self._table.cells(self._table.rows[index.row()])[index.column()]
        return text if role == Qt.ItemDataRole.DisplayRole else plain_tip(text)


class Table(QTableView):
    """`widths` gives each heading its pixels, or 0 to share what is left."""

    chosen = Signal()

    def __init__(self, name: str, widths: dict[str, int], cells: Callable[[Any], Sequence[str]]) -> None:
        super().__init__()
        self.rows: Sequence[Any] = ()
        self.cells = cells
        self._model = _Model(self, list(widths))
        self.setModel(self._model)
        self.setAccessibleName(name)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.setTabKeyNavigation(False)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(30)
        header = self.horizontalHeader()
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        header.setSectionsClickable(False)
        header.setMinimumSectionSize(56)
        for section, width in enumerate(widths.values()):
            if width:
                header.resizeSection(section, width)
            else:
                header.setSectionResizeMode(section, QHeaderView.ResizeMode.Stretch)
        self.selectionModel().selectionChanged.connect(lambda: self.chosen.emit())

    @property
    def selected(self) -> Any:
        indexes = self.selectedIndexes()
        return self.rows[indexes[0].row()] if indexes else None

    def show_rows(self, rows: Sequence[Any], select: int | None = None) -> None:
        self._model.beginResetModel()
        self.rows = rows
        self._model.endResetModel()
        if select is not None and select < len(rows):
            self.selectRow(select)
        else:
            self.chosen.emit()
