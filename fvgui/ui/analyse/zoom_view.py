"""A picture to zoom and pan, alone or in step with others."""

from collections.abc import Sequence

import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter
from PySide6.QtWidgets import QGraphicsRectItem

from fvgui.domain.image import Array
from fvgui.engine.pictures import OUTLINE_COLOUR, Picture
from fvgui.ui.theme import BACKDROP, BACKDROP_TEXT, colours

_ARROWS = {
    Qt.Key.Key_Left: (-1, 0),
    Qt.Key.Key_Right: (1, 0),
    Qt.Key.Key_Up: (0, -1),
    Qt.Key.Key_Down: (0, 1),
}
_ZOOM_KEYS = {Qt.Key.Key_Plus: 0.8, Qt.Key.Key_Equal: 0.8, Qt.Key.Key_Minus: 1.25}
_MAX_ZOOM = 16


class ZoomView(pg.GraphicsView):
    """Shows a picture that the wheel or + and − zoom, a drag pans, and a double click or 0 resets."""

    hovered = Signal(object)
    """The point in the picture's own coordinates, or None on leaving."""
    picked = Signal(QPointF)
    stepped = Signal(tuple)
    """An arrow key, as (x, y)."""

    def __init__(self, name: str, smooth: bool = True) -> None:
        super().__init__(background=BACKDROP)
        self.setAccessibleName(name)
        self.setMinimumSize(72, 40)
        self.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, smooth)
        self.setAntialiasing(True)
        self.box = pg.ViewBox(lockAspect=True, invertY=True, enableMenu=False, defaultPadding=0)
        self.box.disableAutoRange()
        self.setCentralItem(self.box)
        self.picture: Picture | None = None
        self.placeholder = ""
        self._linked: Sequence[ZoomView] = (self,)
        self._extent = QRectF()
        self._image = pg.ImageItem(axisOrder="row-major")
        line = self.devicePixelRatioF()  # These pens count in the screen's own pixels.
        self._edges = [
            pg.PlotCurveItem(pen=pg.mkPen(OUTLINE_COLOUR, width=1.5 * line), antialias=True) for _ in range(2)
        ]
        self.mark = QGraphicsRectItem()
        self.mark.setPen(pg.mkPen("#ff4f9a", width=2 * line))
        for item in (self._image, *self._edges, self.mark):
            self.box.addItem(item)
        self.show_mark(None)
        self.box.sigRangeChangedManually.connect(self._sync_linked_views)
        self.scene().sigMouseClicked.connect(self._clicked)

    @staticmethod
    def link(*views: "ZoomView") -> None:
        """Makes these views zoom and pan together."""
        for view in views:
            view._linked = views

    def add_axes(self, across: str, up: str, scale_up: float) -> None:
        """Adds two titled axes. `scale_up` turns the picture's rows into the unit that `up` names."""
        layout, font = pg.GraphicsLayout(), self.font()
        layout.setContentsMargins(4, 4, 8, 2)
        layout.setSpacing(0)
        font.setPixelSize(10)
        self.setCentralItem(layout)
        layout.addItem(self.box, 0, 1)
        for side, title, scale, place in (("left", up, scale_up, (0, 0)), ("bottom", across, 1, (1, 1))):
            axis = pg.AxisItem(
                side, pen=BACKDROP_TEXT, textPen=BACKDROP_TEXT, linkView=self.box, maxTickLength=3
            )
            axis.setLabel(title, color=BACKDROP_TEXT, **{"font-size": "10px"})
            axis.setTickFont(font)
            axis.setTicks([[(tick / scale, str(tick)) for tick in range(-60, 61, 30)]])
            layout.addItem(axis, *place)

    def sizeHint(self) -> QSize:
        return QSize(200, 100)

    def show_picture(self, picture: Picture | None, extent: QRectF | None = None) -> None:
        """Shows a picture at `extent`, or else at its own pixels. The zoom stays while that does."""
        if picture is self.picture:
            return
        self.picture = picture
        self._image.setVisible(picture is not None)
        self.box.setMouseEnabled(picture is not None, picture is not None)
        edges = picture.edges if picture else ()
        for index, curve in enumerate(self._edges):
            if edges:
                x, y = (edges[index] + 0.5).T  # To the centres of the pixels.
                curve.setData(x, y)
            else:
                curve.setData([], [])
        if picture is None:
            self._image.clear()
            self.show_mark(None)
        else:
            extent = extent or QRectF(0, 0, picture.pixels.shape[1], picture.pixels.shape[0])
            self._image.setImage(picture.pixels, levels=None, autoLevels=False, rect=extent)
            if extent != self._extent:
                self._extent = extent
                self._show_part(QRectF(0, 0, 1, 1))
        self.viewport().update()

    def show_mark(self, box: Array | Sequence[float] | None) -> None:
        """Draws a frame at (x, y, width, height) in the picture's coordinates, or none."""
        self.mark.setVisible(box is not None and self.picture is not None)
        if box is not None:
            self.mark.setRect(*map(float, box))

    def fit(self) -> None:
        """Shows the whole picture, in every linked view."""
        for view in self._linked:
            view._show_part(QRectF(0, 0, 1, 1))

    def drawForeground(self, painter: QPainter, rect: QRectF) -> None:
        area = QRectF(self.rect())
        if self.picture is None:
            painter.setPen(QColor(BACKDROP_TEXT))
            painter.setFont(self.font())
            painter.drawText(area, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap, self.placeholder)
        if self.hasFocus():
            painter.setPen(pg.mkPen(colours().accent_hover, width=3 * self.devicePixelRatioF()))
            painter.drawRect(area)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        if not event.buttons():
            self.hovered.emit(self.box.mapSceneToView(self.mapToScene(event.position().toPoint())))

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.fit()

    def leaveEvent(self, event: QEvent) -> None:
        super().leaveEvent(event)
        self.hovered.emit(None)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = Qt.Key(event.key())
        if key in _ARROWS:
            self.stepped.emit(_ARROWS[key])
        elif key in _ZOOM_KEYS and self.picture:
            centre = self.mark.rect().center() if self.mark.isVisible() else None
            self.box.scaleBy((_ZOOM_KEYS[key],) * 2, centre)
            self._sync_linked_views()
        elif key == Qt.Key.Key_0:
            self.fit()
        else:
            event.ignore()

    def _clicked(self, event: "pg.GraphicsScene.mouseEvents.MouseClickEvent") -> None:
        self.picked.emit(self.box.mapSceneToView(event.scenePos()))

    def _sync_linked_views(self) -> None:
        """Brings the linked views to the same part of their pictures, and keeps that part on the picture."""
        seen, whole = self.box.viewRect(), self._extent
        if whole.isEmpty():
            return
        size = min(1.0, max(1 / _MAX_ZOOM, min(seen.width() / whole.width(), seen.height() / whole.height())))
        offset = seen.center() - whole.topLeft()
        left, top = (
            min(1 - size, max(0.0, centre - size / 2))
            for centre in (offset.x() / whole.width(), offset.y() / whole.height())
        )
        for view in self._linked:
            view._show_part(QRectF(left, top, size, size))

    def _show_part(self, part: QRectF) -> None:
        """Zooms to a part of the picture, given in shares of its width and height."""
        whole = self._extent
        x = whole.x()
        y = whole.y()
        width = whole.width()
        height = whole.height()
        if width and height:
            rect = QRectF(
                x + part.x() * width, y + part.y() * height, part.width() * width, part.height() * height
            )
            self.box.setRange(rect, padding=0)
