"""Shows a picture of a finger, fast enough for live frames."""

from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPaintEvent, QPen, QPolygonF
from PySide6.QtWidgets import QSizePolicy, QWidget

from fvgui.domain.image import Array
from fvgui.engine.pictures import OUTLINE_COLOUR, Picture
from fvgui.ui.theme import BACKDROP, BACKDROP_TEXT
from fvgui.ui.widgets.basics import announce

_OUTLINE_POINTS = 32


def to_qimage(pixels: Array) -> QImage:
    """Copies rows × columns × 3 of uint8 RGB into the image format that Qt scales fastest."""
    height, width = pixels.shape[:2]
    data = pixels.tobytes()
    image = QImage(data, width, height, 3 * width, QImage.Format.Format_RGB888)
    return image.convertToFormat(QImage.Format.Format_RGB32)


class FingerView(QWidget):
    """Fits a picture on a dark backdrop, with the finger's outline and at most one line of advice."""

    def __init__(self, name: str, placeholder: str = "") -> None:
        """Makes an empty view, which shows `placeholder`."""
        super().__init__()
        self.picture: Picture | None = None
        self.hint = ""
        self._image = QImage()
        self._placeholder = placeholder
        self.setAccessibleName(name)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMinimumSize(48, 36)

    def sizeHint(self) -> QSize:
        return QSize(240, 180)

    def show_picture(self, picture: Picture | None) -> None:
        if picture is not self.picture:
            self.picture = picture
            self._image = to_qimage(picture.pixels) if picture else QImage()
            self.update()

    def show_hint(self, hint: str) -> None:
        if hint != self.hint:
            self.hint = hint
            self.setAccessibleDescription(hint)
            announce(self, hint)
            self.update()

    def set_placeholder(self, text: str) -> None:
        if text != self._placeholder:
            self._placeholder = text
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHints(
                QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform
            )
            painter.setPen(QColor(BACKDROP))
            painter.setBrush(QColor(BACKDROP))
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5), 6, 6)
            if self.picture:
                self._paint_picture(painter, self.picture)
            else:
                font = self.font()
                font.setPixelSize(max(13, min(20, self.width() // 40)))
                painter.setFont(font)
                painter.setPen(QColor(BACKDROP_TEXT))
                flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                painter.drawText(self.rect().adjusted(12, 0, -12, 0), flags, self._placeholder)
            if self.hint:
                self._paint_hint(painter)

    def picture_area(self) -> QRectF:
        """Where the picture lies in the widget."""
        stage = QRectF(self.rect()).adjusted(2, 2, -2, -2)
        scale = min(stage.width() / self._image.width(), stage.height() / self._image.height())
        target = QRectF(0, 0, self._image.width() * scale, self._image.height() * scale)
        target.moveCenter(stage.center())
        return target

    def _paint_picture(self, painter: QPainter, picture: Picture) -> None:
        target = self.picture_area()
        scale = target.width() / self._image.width()
        painter.drawImage(target.toRect(), self._image)
        painter.setPen(QPen(QColor(OUTLINE_COLOUR), 1 if self.width() < 200 else 2))
        for edge in picture.edges:
            sparse = [*edge[:: max(1, len(edge) // _OUTLINE_POINTS)].tolist(), edge[-1].tolist()]
            points = [target.topLeft() + QPointF(x + 0.5, y + 0.5) * scale for x, y in sparse]
            painter.drawPolyline(QPolygonF(points))

    def _paint_hint(self, painter: QPainter) -> None:
        font = self.font()
        font.setPixelSize(max(14, min(34, self.width() // max(32, len(self.hint)))))
        font.setWeight(font.Weight.DemiBold)
        painter.setFont(font)
        metrics = painter.fontMetrics()
        text = metrics.elidedText(self.hint, Qt.TextElideMode.ElideRight, self.width() - 56)
        pill = QRectF(0, 0, metrics.horizontalAdvance(text) + 36, metrics.height() + 16)
        pill.moveCenter(QPointF(self.width() / 2, self.height() - pill.height() / 2 - 12))
        painter.setPen(QPen(QColor(255, 255, 255, 60), 1))
        painter.setBrush(QColor(11, 13, 17, 215))
        painter.drawRoundedRect(pill, pill.height() / 2, pill.height() / 2)
        painter.setPen(QColor("white"))
        painter.drawText(pill, Qt.AlignmentFlag.AlignCenter, text)
