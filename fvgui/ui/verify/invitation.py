"""What an idle presentation shows: an invitation, and how to place a finger."""

import time

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, QTimer
from PySide6.QtGui import (
    QColor,
    QHideEvent,
    QPainter,
    QPainterPath,
    QPaintEvent,
    QPen,
    QRadialGradient,
    QShowEvent,
)
from PySide6.QtWidgets import QSizePolicy, QWidget

from fvgui.engine.pictures import OUTLINE_COLOUR
from fvgui.ui.theme import BACKDROP, BACKDROP_TEXT

_CANVAS = QRectF(0, 0, 1200, 520)
"""All is drawn in these units, and scaled to the screen."""
_STEPS = (
    "Lay one finger flat on the sensor",
    "Rest it lightly. Do not press",
    "Keep still for three seconds",
)
_SECONDS, _ARRIVAL, _GLOW = (0, 1.4, 2.4, 5.2, 6), (0, 1, 1, 1, 0), (0, 0, 1, 1, 0)
"""One round of the drawing: how far in the finger is, and how brightly it is lit."""
_VEINS = (
    (-330, -22, -220, -48, -150, 6, -30, -20),
    (-330, 26, -250, 0, -160, 50, -26, 16),
    (-232, -30, -215, -5, -190, 0, -170, 27),
    (-120, -11, -100, 0, -95, 12, -78, 26),
)
"""Curves behind the fingertip. They are a drawing, and nobody's."""


class Invitation(QWidget):
    """An animation of a finger that slides onto a sensor, beside three steps in large type."""

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Try it. " + ". ".join(_STEPS))
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self._timer = QTimer(self, interval=50)
        self._timer.timeout.connect(self.update)
        self._start = 0.0

    def showEvent(self, event: QShowEvent) -> None:
        self._start = time.monotonic() - _SECONDS[2]
        self._timer.start()

    def hideEvent(self, event: QHideEvent) -> None:
        self._timer.stop()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(BACKDROP))
            painter.drawRoundedRect(self.rect(), 10, 10)
            scale = min(self.width() / _CANVAS.width(), self.height() / _CANVAS.height())
            painter.translate(QRectF(self.rect()).center() - _CANVAS.center() * scale)
            painter.scale(scale, scale)
            self._paint_sensor(painter, (time.monotonic() - self._start) % _SECONDS[-1])
            self._write(
                painter, QRectF(0, 30, 1200, 80), "Your veins are your key", 62, "white", centred=True
            )
            told = "Infrared light shows the pattern inside your finger. Try it."
            self._write(painter, QRectF(0, 110, 1200, 44), told, 27, BACKDROP_TEXT, centred=True)
            for number, step in enumerate(_STEPS):
                self._write(
                    painter, QRectF(610, 215 + 82 * number, 50, 70), str(number + 1), 44, OUTLINE_COLOUR
                )
                self._write(painter, QRectF(660, 215 + 82 * number, 540, 70), step, 30, "white")

    def _paint_sensor(self, painter: QPainter, seconds: float) -> None:
        arrival, glow = (float(np.interp(seconds, _SECONDS, values)) for values in (_ARRIVAL, _GLOW))
        painter.save()
        painter.setBrush(QColor("#272c36"))
        painter.drawRoundedRect(QRectF(170, 225, 380, 220), 34, 34)
        painter.setBrush(QColor("#050608"))
        painter.setPen(QPen(QColor(OUTLINE_COLOUR), 2.5, Qt.PenStyle.DashLine))
        painter.drawRoundedRect(QRectF(196, 268, 328, 134), 22, 22)
        painter.setOpacity(min(1.0, 2 * arrival))
        painter.translate(505 - 190 * (1 - arrival) ** 2, 335)
        skin = QRadialGradient(QPointF(-130, 0), 330)
        lit = QColor.fromRgbF(0.72 + 0.28 * glow, 0.56 - 0.1 * glow, 0.48 - 0.08 * glow)
        skin.setStops([(0.0, lit), (0.7, QColor("#b08874")), (1.0, QColor(176, 136, 116, 0))])
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(skin)
        painter.drawRoundedRect(QRectF(-520, -52, 520, 104), 52, 52)
        painter.setBrush(QColor(255, 255, 255, 60))
        painter.drawRoundedRect(QRectF(-82, -31, 70, 62), 28, 28)
        veins = QPainterPath()
        for x, y, *curve in _VEINS:
            veins.moveTo(x, y)
            veins.cubicTo(*curve)
        ink = QColor(70, 10, 30, round(190 * glow))
        painter.strokePath(veins, QPen(ink, 7, Qt.PenStyle.SolidLine, Qt.PenCapStyle.RoundCap))
        painter.restore()

    def _write(
        self, painter: QPainter, box: QRectF, text: str, size: int, colour: str, *, centred: bool = False
    ) -> None:
        font = self.font()
        font.setPixelSize(size)
        font.setBold(size > 40)
        painter.setFont(font)
        painter.setPen(QColor(colour))
        painter.drawText(
            box, Qt.AlignmentFlag.AlignCenter if centred else Qt.AlignmentFlag.AlignVCenter, text
        )
