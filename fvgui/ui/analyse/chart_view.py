"""Draws a `Chart` in the theme's colours."""

import html

import pyqtgraph as pg
from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QWidget

from fvgui.ui.theme import colours, on_theme_change
from fvgui.ui.widgets.basics import STRETCH, Text, column, row
from fvgui.workflow.evaluation.charts import Chart


class _Plot(pg.PlotWidget):
    def sizeHint(self) -> QSize:
        return QSize(300, 160)


class ChartView(QWidget):
    """Both axes run from 0 to 1 here; the chart's own axes place the values and name the ticks."""

    rule_moved = Signal(float)

    def __init__(self, absent: str = "") -> None:
        super().__init__()
        self.chart: Chart | None = None
        self._absent = absent
        self._title, self._legend = Text(role="section"), Text(role="small")
        self._legend.setTextFormat(Qt.TextFormat.RichText)
        self.plot = _Plot(enableMenu=False)
        self.plot.setMinimumSize(160, 90)
        self.plot.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.plot.setMouseEnabled(False, False)
        self.plot.hideButtons()
        self.plot.setRange(xRange=(-0.025, 1.08), yRange=(-0.03, 1.05), padding=0)
        self.rule = pg.InfiniteLine(
            movable=True, bounds=(0, 1), label="◂ drag ▸", labelOpts={"position": 0.92}
        )
        self.rule.setCursor(Qt.CursorShape.SizeHorCursor)
        self.rule.addMarker("o", 0.5, 11)
        self.rule.sigDragged.connect(lambda line: self.rule_moved.emit(line.value()))
        self.point = pg.ScatterPlotItem(size=9)
        layout = column(row(self._title, STRETCH, self._legend), self.plot, spacing=0)
        layout.setStretch(1, 1)
        self.setLayout(layout)
        on_theme_change(self._redraw)

    def show_chart(self, chart: Chart | None) -> None:
        self.chart = chart
        self.point.clear()
        if chart and chart.rule is not None:
            self.show_rule(chart.rule)
        self._redraw()

    def show_rule(self, x: float) -> None:
        if self.chart:
            self.rule.setValue(float(self.chart.x.place(x)))

    def show_point(self, x: float, y: float) -> None:
        if self.chart:
            self.point.setData([float(self.chart.x.place(x))], [float(self.chart.y.place(y))])

    def _redraw(self) -> None:
        chart, theme = self.chart, colours()
        self.plot.clear()
        self.plot.setBackground(theme.surface)
        self._title.setText(chart.title if chart else self._absent)
        keys = (s for s in (chart.series if chart else ()) if s.name)
        self._legend.setText(
            " &nbsp; ".join(f'<font color="{s.colour}">●</font> {html.escape(s.name)}' for s in keys)
        )
        for side in ("left", "bottom"):
            self.plot.showAxis(side, chart is not None)
        if chart is None:
            return
        self.setAccessibleName(chart.title)
        font = self.font()
        font.setPixelSize(11)
        for side, axis, angle in (("left", chart.y, 0), ("bottom", chart.x, 90)):
            ticks = [(float(axis.place(value)), label) for value, label in axis.ticks.items()]
            item = self.plot.getAxis(side)
            item.setTicks([ticks])
            item.setStyle(tickFont=font, tickLength=0, tickTextOffset=4, hideOverlappingLabels=False)
            item.setPen(pg.mkPen(None))
            item.setTextPen(theme.muted)
            item.setLabel(html.escape(axis.title), **{"color": theme.muted, "font-size": "11px"})
            for place, _ in ticks:
                ends = ([place, place], [0, 1]) if angle else ([0, 1], [place, place])
                self.plot.addItem(pg.PlotCurveItem(*ends, pen=pg.mkPen(theme.hover)))
        self.plot.getAxis("left").setWidth(58)
        for series in chart.series:
            fill = QColor(series.colour)
            fill.setAlpha(80)
            curve = pg.PlotCurveItem(
                chart.x.place(series.x),
                chart.y.place(series.y),
                pen=pg.mkPen(series.colour, width=1 if series.filled else 2),
                fillLevel=0 if series.filled else None,
                brush=fill,
                antialias=True,
            )
            self.plot.addItem(curve)
        self.point.setBrush(theme.text)
        self.point.setPen(pg.mkPen(theme.surface))
        self.plot.addItem(self.point)
        if chart.rule is not None:
            self.rule.setPen(pg.mkPen(theme.text, width=2))
            self.rule.setHoverPen(pg.mkPen(theme.accent_text, width=3))
            self.rule.label.setColor(theme.muted)
            self.rule.label.setFont(font)
            self.rule.label.fill = pg.mkBrush(theme.surface)
            self.plot.addItem(self.rule)
