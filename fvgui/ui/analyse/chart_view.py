"""Draws a `Chart` in the theme's colours.

A chart already holds its ticks and scales, so it is painted directly. Building four plot widgets and their
items would hold the window for a quarter of a second.
"""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

import numpy as np
from pyqtgraph import arrayToQPath
from PySide6.QtCore import QLineF, QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QContextMenuEvent,
    QIcon,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QPixmap,
    QPolygonF,
)
from PySide6.QtWidgets import QGridLayout, QMenu, QWidget

from fvgui.evaluation.report.charts import Chart, Line, Look, Marker, Series
from fvgui.evaluation.report.plots import FORMATS
from fvgui.ui.theme import colours

_Align = Qt.AlignmentFlag
_MARGINS = 72, 28, -18, -38
_LINE = 16
_PENS = {
    Line.SOLID: Qt.PenStyle.SolidLine,
    Line.DASHED: Qt.PenStyle.DashLine,
    Line.DOTTED: Qt.PenStyle.DotLine,
    Line.DASH_DOT: Qt.PenStyle.DashDotLine,
}
SWATCH = 34, 12


class ChartView(QWidget):
    """Paints one chart. If it has a threshold's line, a drag anywhere on it moves that line."""

    rule_moved = Signal(float)
    save_asked = Signal(str)
    """With the file's type."""

    def __init__(self, chart: Chart) -> None:
        super().__init__()
        self.chart = chart
        self._point: tuple[float, float] | None = None
        self.setMinimumSize(200, 130)
        self.setAccessibleName(chart.title)
        self.show_rule(chart.rule)

    def sizeHint(self) -> QSize:
        return QSize(300, 180)

    def show_rule(self, x: float | None) -> None:
        """Draws the threshold's line at this score, or none."""
        self._rule = x
        self.setCursor(Qt.CursorShape.ArrowCursor if x is None else Qt.CursorShape.SizeHorCursor)
        self.update()

    def show_point(self, x: float, y: float) -> None:
        """Marks the point on the curve that the threshold gives."""
        self._point = x, y
        self.update()

    def position(self, x: float, y: float) -> QPointF:
        """Where these values of the chart lie in the widget."""
        area = self._area()
        across = float(self.chart.x.place(x))
        up = float(self.chart.y.place(y))
        return area.bottomLeft() + QPointF(across * area.width(), -up * area.height())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._rule is not None and event.buttons() & Qt.MouseButton.LeftButton:
            area, axis = self._area(), self.chart.x
            share = min(1.0, max(0.0, (event.position().x() - area.left()) / area.width()))
            self.rule_moved.emit(axis.low + share * (axis.high - axis.low))

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        for kind in FORMATS:
            menu.addAction(f"Save this plot as {kind.upper()}…", partial(self.save_asked.emit, kind))
        menu.popup(event.globalPos())

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setPen(QColor(colours().muted))
            self._paint_heading(painter, self.chart)
            self._paint_axes(painter, self.chart)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for series in self.chart.series:
                self._paint_series(painter, self.chart, series)
            self._paint_marks(painter, self.chart)

    def _area(self) -> QRectF:
        return QRectF(self.rect()).adjusted(*_MARGINS)

    def _paint_heading(self, painter: QPainter, chart: Chart) -> None:
        font, line = self.font(), QRectF(0, 0, self._area().right(), _LINE)
        font.setPixelSize(12)
        font.setWeight(font.Weight.DemiBold)
        painter.setFont(font)
        painter.drawText(line, _Align.AlignLeft, chart.title)
        font.setPixelSize(11)
        font.setWeight(font.Weight.Normal)
        painter.setFont(font)
        for series in reversed(chart.legend):
            painter.setPen(QColor(colours().muted))
            painter.drawText(line, _Align.AlignRight | _Align.AlignVCenter, series.name)
            end = QPointF(line.right() - painter.fontMetrics().horizontalAdvance(series.name) - 4, _LINE / 2)
            painter.setPen(_pen(series, 2))
            painter.drawLine(end - QPointF(14, 0), end)
            line.setRight(end.x() - 24)

    def _paint_axes(self, painter: QPainter, chart: Chart) -> None:
        area, theme = self._area(), colours()
        grid, taken = [], QRectF()
        painter.setPen(QColor(theme.muted))
        ticks = [(False, value, text) for value, text in chart.x.ticks.items()]
        ticks += [(True, value, text) for value, text in chart.y.ticks.items()]
        for is_y, value, text in ticks:
            box = QRectF(0, 0, painter.fontMetrics().horizontalAdvance(text) + 4, 11)
            if is_y:
                start = self.position(chart.x.low, value)
                grid.append(QLineF(start, start + QPointF(area.width(), 0)))
                box.moveCenter(start - QPointF(box.width() / 2 + 4, 0))
            else:
                start = self.position(value, chart.y.low)
                grid.append(QLineF(start, start - QPointF(0, area.height())))
                box.moveCenter(start + QPointF(0, 12))
            if not box.intersects(taken):
                painter.drawText(box, _Align.AlignCenter | Qt.TextFlag.TextDontClip, text)
                taken = box
        below = QRectF(area.left(), self.height() - _LINE, area.width(), _LINE)
        painter.drawText(below, _Align.AlignCenter, chart.x.title)
        painter.rotate(-90)
        beside = QRectF(-area.center().y() - self.height() / 2, 0, self.height(), _LINE)
        painter.drawText(beside, _Align.AlignCenter, chart.y.title)
        painter.rotate(90)
        painter.setPen(QColor(theme.hover))
        painter.drawLines(grid)

    def _paint_series(self, painter: QPainter, chart: Chart, series: Series) -> None:
        area, fill = self._area(), QColor(series.colour)
        x = area.left() + chart.x.place(series.x) * area.width()
        y = area.bottom() - chart.y.place(series.y) * area.height()
        fill.setAlpha(80 if series.filled else 0)
        painter.setBrush(fill)
        painter.setPen(_pen(series, 1 if series.filled else 2))
        painter.drawPath(arrayToQPath(x, y))
        if series.marker:
            for point in chart.marked_points(series):
                _paint_marker(painter, QPointF(x[point], y[point]), series.marker, series.colour)

    def _paint_marks(self, painter: QPainter, chart: Chart) -> None:
        theme = colours()
        painter.setBrush(QColor(theme.text))
        if self._point:
            painter.setPen(QPen(QColor(theme.surface), 1.5))
            painter.drawEllipse(self.position(*self._point), 5, 5)
        if self._rule is not None:
            top, bottom = (self.position(self._rule, y) for y in (chart.y.high, chart.y.low))
            painter.setPen(QPen(QColor(theme.text), 2))
            painter.drawLine(top, bottom)
            grip = QRectF(top.x() - 25, top.y(), 50, _LINE)
            painter.drawRoundedRect(grip, 8, 8)
            painter.setPen(QColor(theme.surface))
            painter.drawText(grip, _Align.AlignCenter, "◂ drag ▸")


class ChartGrid(QWidget):
    """Shows the first four charts of a result. An export has the others too."""

    rule_moved = Signal(float)
    save_asked = Signal(object, str)
    """The chart, and a name for its file."""

    def __init__(self) -> None:
        super().__init__()
        self.views: dict[str, ChartView] = {}
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setHorizontalSpacing(18)

    def show_charts(self, charts: Mapping[str, Chart], *, in_a_row: bool = False) -> None:
        """Lays the charts out in a grid, or in a row without their legends."""
        for view in self.views.values():
            view.hide()
            view.deleteLater()
        self.views = {}
        shown = list(charts.items())[:4]
        for place, (name, chart) in enumerate(shown):
            bare = tuple(replace(series, name="") for series in chart.series)
            view = self.views[name] = ChartView(replace(chart, series=bare) if in_a_row else chart)
            view.rule_moved.connect(self.rule_moved)
            view.save_asked.connect(partial(self._ask_saving, chart, name))
            if in_a_row:
                self._grid.addWidget(view, 0, place)
            else:
                is_alone_in_its_row = len(shown) == 3 and place == 2
                self._grid.addWidget(view, place // 2, place % 2, 1, 2 if is_alone_in_its_row else 1)

    def _ask_saving(self, chart: Chart, name: str, kind: str) -> None:
        self.save_asked.emit(chart, f"{name}.{kind}")


def swatch(number: int) -> QIcon:
    """Draws an icon with the colour, line and marker of the curves of result `number`."""
    look = Look.of(number)
    (width, height) = SWATCH
    sharpness = 3
    pixmap = QPixmap(sharpness * width, sharpness * height)
    pixmap.setDevicePixelRatio(sharpness)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(_pen(look, 2))
        painter.drawLine(QPointF(0, height / 2), QPointF(width, height / 2))
        if look.marker:
            _paint_marker(painter, QPointF(width / 2, height / 2), look.marker, look.colour)
    icon = QIcon(pixmap)
    icon.addPixmap(pixmap, QIcon.Mode.Selected)  # Or a selected row would tint it.
    return icon


def _paint_marker(painter: QPainter, centre: QPointF, marker: Marker, colour: str) -> None:
    corners, turn = marker
    angles = np.radians(turn + 360 / corners * np.arange(corners))
    radius = 3 + 7 / corners
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(colour))
    painter.drawPolygon(QPolygonF([centre + QPointF(np.sin(a), -np.cos(a)) * radius for a in angles]))


def _pen(series: Series | Look, width: int) -> QPen:
    return QPen(QColor(series.colour), width, _PENS[series.line])
