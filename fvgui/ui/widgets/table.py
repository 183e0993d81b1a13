"""A read-only table that words only the rows in view, so that thousands cost no more than ten."""

import re
from collections.abc import Callable, Sequence
from typing import Any

from PySide6.QtCore import (
    QAbstractTableModel,
    QItemSelectionModel,
    QModelIndex,
    QPersistentModelIndex,
    Qt,
    Signal,
)
from PySide6.QtWidgets import QHeaderView, QTableView

from fvgui.ui.widgets.basics import plain_tip

_AnyIndex = QModelIndex | QPersistentModelIndex
_ROOT = QModelIndex()


class _Model(QAbstractTableModel):
    def __init__(self, table: "Table", headings: list[str]) -> None:
        super().__init__(table)
        self._table, self.headings = table, headings

    def rowCount(self, parent: _AnyIndex = _ROOT) -> int:
        return len(self._table.rows)

    def columnCount(self, parent: _AnyIndex = _ROOT) -> int:
        return len(self.headings)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> str | None:
        is_heading = role == Qt.ItemDataRole.DisplayRole and orientation == Qt.Orientation.Horizontal
        return self.headings[section] if is_heading else None

    def data(self, index: _AnyIndex, role: int = 0) -> str | None:
        if role not in (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.ToolTipRole):
            return None
        text = self._table.cells(self._table.rows[index.row()])[index.column()]
        if role == Qt.ItemDataRole.ToolTipRole:
            return plain_tip(text)
        if self._table.is_grouped and index.column() == 0 and index.row() > 0:
            above = self._table.cells(self._table.rows[index.row() - 1])[0]
            return "" if text == above else text
        return text


class Table(QTableView):
    """A sortable table of any objects. `cells` gives the texts of one object's row.

    `widths` gives each heading's column its pixels, or 0 to share what is left.
    """

    chosen = Signal()
    is_grouped = False
    """Rows that share their first cell then show it once."""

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
        header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        header.setSortIndicatorShown(True)
        header.setHighlightSections(False)
        header.sortIndicatorChanged.connect(self._sort_again)
        header.setMinimumSectionSize(56)
        self.set_columns(widths)
        self.selectionModel().selectionChanged.connect(lambda: self.chosen.emit())

    @property
    def selected(self) -> Any:
        """The object of the first selected row, or None."""
        indexes = self.selectedIndexes()
        return self.rows[indexes[0].row()] if indexes else None

    @property
    def all_selected(self) -> list[Any]:
        return [self.rows[number] for number in sorted({index.row() for index in self.selectedIndexes()})]

    def set_columns(self, widths: dict[str, int]) -> None:
        self._model.beginResetModel()
        self._model.headings, self.rows = list(widths), ()
        self._model.endResetModel()
        header = self.horizontalHeader()
        for section, width in enumerate(widths.values()):
            modes = QHeaderView.ResizeMode
            header.setSectionResizeMode(section, modes.Interactive if width else modes.Stretch)
            header.resizeSection(section, width or 100)

    def show_rows(self, rows: Sequence[Any], select: int | None = None) -> None:
        """Shows these objects, sorted by the heading that was last clicked.

        `select` is an index into `rows`.
        """
        header, order = self.horizontalHeader(), list(range(len(rows)))
        column = header.sortIndicatorSection()
        if is_sorted := 0 <= column < len(self._model.headings):
            is_falling = header.sortIndicatorOrder() == Qt.SortOrder.DescendingOrder
            order.sort(key=lambda number: _sort_key(self.cells(rows[number])[column]), reverse=is_falling)
        scrolled = self.verticalScrollBar().value()
        self._model.beginResetModel()
        self.rows = [rows[number] for number in order] if is_sorted else rows
        self._model.endResetModel()
        self.verticalScrollBar().setValue(scrolled)
        if select is not None and select < len(rows):
            flags = QItemSelectionModel.SelectionFlag
            self.selectionModel().setCurrentIndex(
                self._model.index(order.index(select), 0), flags.ClearAndSelect | flags.Rows
            )
        else:
            self.chosen.emit()

    def _sort_again(self) -> None:
        indexes = self.selectedIndexes()
        self.show_rows(self.rows, indexes[0].row() if indexes else None)


def _sort_key(text: str) -> str:
    """Pads the numbers in a text, so that 2 sorts before 10, and 0.25 before 0.3."""
    return re.sub(r"(?<![\d.])\d+", lambda number: number[0].zfill(20), text.casefold().replace(",", ""))
