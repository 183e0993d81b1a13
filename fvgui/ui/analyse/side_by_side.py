"""Several results in one table and one set of curves."""

from dataclasses import dataclass

from PySide6.QtGui import QColor, QIcon, QPixmap
from PySide6.QtWidgets import QTextEdit

from fvgui.evaluation.comparison import Comparison
from fvgui.evaluation.report.charts import RESULT_COLOURS, Chart, charts_of
from fvgui.evaluation.report.summary import CHANCE_METHOD, comparison_table, difference_lines
from fvgui.ui.analyse.chart_view import ChartGrid
from fvgui.ui.widgets.basics import Panel, set_tip
from fvgui.ui.widgets.table import Table

_WIDTHS = (0, 66, 130, 150, 56, 66, 72)
_SHOWN = ("det", "rates", "margins")
_ROWS_SHOWN = 4


@dataclass(frozen=True, eq=False)
class Overview:
    comparison: Comparison
    charts: dict[str, Chart]

    @classmethod
    def of(cls, comparison: Comparison) -> "Overview":
        return cls(comparison, charts_of(comparison.results))


def swatch(number: int) -> QIcon:
    """The colour of a result's curves."""
    pixmap = QPixmap(10, 10)
    pixmap.fill(QColor(RESULT_COLOURS[number]))
    return QIcon(pixmap)


class SideBySide(Panel):
    def __init__(self) -> None:
        super().__init__()
        self.table = Table("Results side by side", {}, lambda cells: cells)
        self.differences = QTextEdit(readOnly=True, tabChangesFocus=True)
        self.differences.setAccessibleName("More than chance?")
        self.differences.setFixedHeight(84)
        self.differences.setFrameShape(QTextEdit.Shape.NoFrame)
        set_tip(self.differences, CHANCE_METHOD)
        self.charts = ChartGrid()
        self.body.setContentsMargins(14, 6, 14, 8)
        self.body.addWidget(self.table)
        self.body.addWidget(self.differences)
        self.body.addWidget(self.charts, 1)

    def show_overview(self, overview: Overview) -> None:
        header, *rows = comparison_table(overview.comparison)
        self.table.set_columns(dict(zip(header, _WIDTHS, strict=False)))
        self.table.show_rows(rows)
        self.table.setFixedHeight(
            self.table.horizontalHeader().sizeHint().height() + 30 * min(len(rows), _ROWS_SHOWN) + 4
        )
        self.differences.setPlainText("\n".join(difference_lines(overview.comparison)))
        self.charts.show_charts(
            {name: chart for name, chart in overview.charts.items() if name in _SHOWN}, in_a_row=True
        )
