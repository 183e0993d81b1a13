"""The keys to the overlay's and the heatmap's colours."""

import numpy as np
from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QColor, QLinearGradient, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from fvgui.engine.pictures import AGREEMENT_COLOUR, HEAT_COLOURS, PROBE_COLOUR, TEMPLATE_COLOUR
from fvgui.engine.views import HEAT_RANGE
from fvgui.ui.theme import colours

_LEFT = Qt.AlignmentFlag.AlignVCenter | Qt.AlignmentFlag.AlignLeft
_RIGHT = Qt.AlignmentFlag.AlignVCenter | Qt.AlignmentFlag.AlignRight


class _Legend(QWidget):
    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)

    def sizeHint(self) -> QSize:
        return QSize(300, 30)


class ColourBar(_Legend):
    """Draws the heatmap's fixed scale, with a mark at the threshold. `show_ends` gives it other ends."""

    def __init__(self) -> None:
        super().__init__("Colour scale of patch scores")
        self.threshold: float | None = None
        self.show_ends(f"Different {HEAT_RANGE[0]:g}", f"{HEAT_RANGE[1]:g} Alike")

    def show_ends(self, low: str, high: str) -> None:
        self._ends = low, high
        self.update()

    def show_threshold(self, threshold: float | None) -> None:
        if threshold != self.threshold:
            self.threshold = threshold
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        low, high = self._ends
        font = self.font()
        font.setPixelSize(11)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setFont(font)
            left, right = (painter.fontMetrics().horizontalAdvance(text) + 6 for text in (low, high))
            bar = QRectF(left, 3, self.width() - left - right, 10)
            gradient = QLinearGradient(bar.topLeft(), bar.topRight())
            for level in range(0, 256, 15):
                gradient.setColorAt(level / 255, QColor(*HEAT_COLOURS[level].tolist()))
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(gradient)
            painter.drawRoundedRect(bar, 3, 3)
            painter.setPen(QColor(colours().muted))
            painter.drawText(QRectF(0, 0, self.width(), 16), _LEFT, low)
            painter.drawText(QRectF(0, 0, self.width(), 16), _RIGHT, high)
            if self.threshold is not None:
                x = bar.left() + bar.width() * float(np.interp(self.threshold, HEAT_RANGE, (0, 1)))
                painter.fillRect(QRectF(x - 1, 0, 2, 16), QColor(colours().text))
                words = f"Threshold {self.threshold:.2f}"
                painter.drawText(QRectF(x - 60, 16, 120, 14), Qt.AlignmentFlag.AlignCenter, words)


class OverlayLegend(_Legend):
    """Draws the key to the vein overlay: whose veins have which colour."""

    def __init__(self, template: str = "Enrolled", probe: str = "Presented") -> None:
        super().__init__("Colours of the vein overlay")
        self._entries = ((template, TEMPLATE_COLOUR), (probe, PROBE_COLOUR), ("Both", AGREEMENT_COLOUR))

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QColor(colours().muted))
            widths = [self.fontMetrics().horizontalAdvance(text) + 34 for text, _ in self._entries]
            left = max(1, self.width() - sum(widths) + 16)
            for (text, colour), width in zip(self._entries, widths, strict=True):
                painter.setBrush(QColor(*colour))
                painter.drawEllipse(QRectF(left, self.height() / 2 - 5.5, 11, 11))
                painter.drawText(self.rect().adjusted(left + 17, 0, 0, 0), _LEFT, text)
                left += width
