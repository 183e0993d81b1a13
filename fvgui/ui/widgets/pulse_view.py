"""Draws the pulse as it comes."""

import time
from itertools import pairwise

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QLinearGradient, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QSizePolicy, QWidget

from fvgui.domain.image import Array
from fvgui.domain.sample import Pulse
from fvgui.domain.verdict import Liveness
from fvgui.engine.pulse import RATE
from fvgui.station.events import LiveView
from fvgui.ui.theme import BACKDROP, BACKDROP_TEXT

_LEAST_HEIGHT = 0.0012
"""Of the light. A fainter wave is not enlarged, so that paper draws a flat line."""
_DELAY = 0.12
"""Seconds. The newest piece is let out smoothly, since a reading comes only ten times a second."""
_WORDS_AND_COLOURS = {
    None: ("Feeling for a pulse…", "#6cb6ff"),
    Liveness.PULSE: ("♥  Pulse", "#ff6b81"),
    Liveness.NO_PULSE: ("No pulse", "#f0b13e"),
    Liveness.UNCHECKED: ("Pulse unchecked", BACKDROP_TEXT),
}


class PulseView(QWidget):
    """Draws the last `seconds` of the pulse wave, and says whether a pulse has been found."""

    def __init__(self, height: int, seconds: float = 6.0) -> None:
        super().__init__()
        self.pulse: Pulse | None = None
        self.words = "Pulse"
        self._colour, self._seconds = QColor(BACKDROP_TEXT), seconds
        self._received_at, self._height = 0.0, _LEAST_HEIGHT
        self.setAccessibleName("Pulse")
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.setFixedHeight(height)

    def show_view(self, view: LiveView) -> None:
        words, colour = _WORDS_AND_COLOURS[view.liveness] if view.placement else ("Pulse", BACKDROP_TEXT)
        if view.pulse is not self.pulse:
            self._received_at = time.monotonic()
        if view.pulse or self.pulse or words != self.words:
            self.pulse = view.pulse
            self.words = words
            self._colour = QColor(colour)
            self.setAccessibleDescription(words)
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(BACKDROP))
            painter.drawRoundedRect(self.rect(), 8, 8)
            font = self.font()
            font.setPixelSize(max(12, min(self.height() // 4, self.width() // 50)))
            font.setBold(True)
            painter.setFont(font)
            painter.setPen(self._colour)
            area = QRectF(self.rect()).adjusted(14, 6, -20, -6)
            is_wide = self.width() > 500
            painter.drawText(
                area, self.words, Qt.AlignmentFlag.AlignVCenter if is_wide else Qt.AlignmentFlag.AlignTop
            )
            longest = painter.fontMetrics().horizontalAdvance(_WORDS_AND_COLOURS[None][0])
            if is_wide:
                area.setLeft(area.left() + longest + 16)
            else:
                area.setTop(area.top() + font.pixelSize() + 4)
            painter.fillRect(
                QRectF(area.left(), area.center().y(), area.width(), 1), QColor(255, 255, 255, 28)
            )
            if self.pulse and len(self.pulse.wave) > 6:
                self._paint_wave(painter, area, self.pulse.wave)

    def _paint_wave(self, painter: QPainter, area: QRectF, wave: Array) -> None:
        newest = len(wave) - 1 - RATE * max(0.0, _DELAY - (time.monotonic() - self._received_at))
        places = np.append(np.arange(max(0, int(newest - self._seconds * RATE) + 1), newest), newest)
        values = np.interp(places, np.arange(len(wave)), wave)
        wanted = max(_LEAST_HEIGHT, 1.25 * float(np.percentile(np.abs(values), 95)))
        self._height = max(wanted, 0.8 * self._height)
        x = area.right() - (newest - places) * area.width() / (self._seconds * RATE)
        y = area.center().y() - np.clip(values / self._height, -1, 1) * area.height() / 2
        line = list(map(QPointF, x.tolist(), y.tolist()))
        fade, faint = QLinearGradient(area.topLeft(), area.topRight()), QColor(self._colour)
        faint.setAlpha(50)
        fade.setStops([(0.0, faint), (0.6, self._colour)])
        width = min(4.0, max(1.5, self.height() / 32))
        painter.setPen(QPen(fade, width))
        for start, end in pairwise(line):  # One long antialiased line takes Qt many times as long.
            painter.drawLine(start, end)
        painter.setPen(Qt.PenStyle.NoPen)
        for colour, radius in ((faint, 4.5 * width), (self._colour, 2 * width)):
            painter.setBrush(colour)
            painter.drawEllipse(line[-1], radius, radius)
