"""Several results in one table and one set of curves, and their differences."""

from collections.abc import Sequence
from dataclasses import dataclass

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QHeaderView, QTableWidget, QTableWidgetItem, QTabWidget

from fvgui.evaluation.comparison import Comparison
from fvgui.evaluation.report.charts import Chart, charts_of
from fvgui.evaluation.report.summary import CHANCE_METHOD, difference_lines
from fvgui.evaluation.report.tables import DIFFERENCE_KEY, Table, difference_table, result_table
from fvgui.ui.analyse.chart_view import SWATCH, ChartGrid, swatch
from fvgui.ui.widgets.basics import Panel, Text, boxed, column, plain_tip

_SHOWN = ("det", "rates", "margins")
_ROWS_SHOWN, _ROW_HEIGHT = 6, 28
_LONGEST_NAME = 300


@dataclass(frozen=True, eq=False)
class Overview:
    """A comparison of several results, with its charts ready to draw."""

    comparison: Comparison
    charts: dict[str, Chart]

    @classmethod
    def of(cls, comparison: Comparison) -> "Overview":
        return cls(comparison, charts_of(comparison.results))


class FigureTable(QTableWidget):
    """A table that cuts no figure short: each column fits its cells, and what does not fit scrolls."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.setSelectionBehavior(QTableWidget.SelectionBehavior.SelectRows)
        self.setHorizontalScrollMode(QTableWidget.ScrollMode.ScrollPerPixel)
        self.setTabKeyNavigation(False)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.setIconSize(QSize(*SWATCH))
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(_ROW_HEIGHT)
        header = self.horizontalHeader()
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        header.setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        header.setMaximumSectionSize(_LONGEST_NAME)
        header.setHighlightSections(False)

    def show_table(self, table: Table, tips: Sequence[str]) -> None:
        self.setColumnCount(len(table.header))
        self.setRowCount(len(table))
        self.setHorizontalHeaderLabels(list(table.header))
        for number, (cells, tip) in enumerate(zip(table.rows, tips, strict=True)):
            for place, text in enumerate(cells):
                self.setItem(number, place, item := QTableWidgetItem(text))
                item.setToolTip(plain_tip(tip))


class SideBySide(Panel):
    """Shows several results in one table, above their curves and their differences."""

    def __init__(self) -> None:
        super().__init__()
        self.table, self.differences = FigureTable("Results side by side"), FigureTable("Differences")
        self.charts, self.tabs = ChartGrid(), QTabWidget()
        self.tabs.addTab(self.charts, "Curves")
        note = Text(
            f"{DIFFERENCE_KEY} A result's Errors tab shows those. {CHANCE_METHOD}", "small", wrap=True
        )
        self.tabs.addTab(boxed(column(self.differences, note)), "Differences")
        self.body.setContentsMargins(14, 6, 14, 8)
        self.body.setSpacing(2)
        self.body.addWidget(self.table)
        self.body.addWidget(self.tabs, 1)

    def show_overview(self, overview: Overview) -> None:
        comparison = overview.comparison
        self.table.show_table(result_table(comparison), [result.name for result in comparison.results])
        for number in range(len(comparison.results)):
            if item := self.table.item(number, 0):
                item.setIcon(swatch(number))
        rows, heading = min(len(comparison.results), _ROWS_SHOWN), self.table.horizontalHeader().sizeHint()
        self.table.setFixedHeight(heading.height() + _ROW_HEIGHT * rows + 16)
        self.differences.show_table(difference_table(comparison), difference_lines(comparison))
        self.charts.show_charts(
            {name: chart for name, chart in overview.charts.items() if name in _SHOWN}, in_a_row=True
        )
