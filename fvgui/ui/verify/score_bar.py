"""The fused score against its threshold."""

from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from fvgui.ui.theme import colours


class ScoreBar(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.score: float | None = None
        self.threshold: float | None = None
        self._tone = "muted"
        self.setAccessibleName("Score against the threshold")
        self.setMinimumWidth(220)

    def sizeHint(self) -> QSize:
        return QSize(420, 3 * self.fontMetrics().height() + 16)

    def show_score(self, score: float | None, threshold: float | None, tone: str) -> None:
        self.score, self.threshold, self._tone = score, threshold, tone
        self.setAccessibleDescription("" if score is None else f"{score:.3f} against {threshold:.3f}")
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        theme, line = colours(), self.fontMetrics().height()
        track = QRectF(0, line + 8, self.width(), line - 2)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(theme.border))
            painter.drawRoundedRect(track, 4, 4)
            if self.score is not None:
                painter.setBrush(QColor(getattr(theme, self._tone)))
                painter.drawRoundedRect(track.adjusted(0, 0, -track.width() * (1 - self.score), 0), 4, 4)
            if self.threshold is not None:
                x = self.width() * min(1.0, self.threshold)
                painter.setPen(QPen(QColor(theme.text), 2))
                painter.drawLine(QPointF(x, track.top() - 4), QPointF(x, track.bottom() + 4))
                painter.setPen(QColor(theme.muted))
                self._write(painter, f"Threshold {self.threshold:.3f}", x, track.bottom() + 6)
            if self.score is not None:
                font = self.font()
                font.setBold(True)
                painter.setFont(font)
                painter.setPen(QColor(theme.text))
                self._write(painter, f"Score {self.score:.3f}", self.width() * self.score, 1)

    def _write(self, painter: QPainter, text: str, centre: float, top: float) -> None:
        width = painter.fontMetrics().horizontalAdvance(text)
        left = max(0.0, min(self.width() - width, centre - width / 2))
        painter.drawText(QPointF(left, top + painter.fontMetrics().ascent()), text)
