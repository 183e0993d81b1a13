"""The keys to the overlay's and the heatmap's colours."""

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
        return QSize(300, 20)


class ColourBar(_Legend):
    """Draws the heatmap's colour scale. Its ends are the fixed ones, unless `show_ends` names others."""

    def __init__(self) -> None:
        super().__init__("Colour scale of patch scores")
        self.show_ends(f"Different  {HEAT_RANGE[0]:.1f}", f"{HEAT_RANGE[1]:.1f}  Alike")

    def show_ends(self, low: str, high: str) -> None:
        self._ends = low, high
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        low, high = self._ends
        left, right = (self.fontMetrics().horizontalAdvance(text) + 8 for text in (low, high))
        bar = QRectF(left, self.height() / 2 - 5, self.width() - left - right, 10)
        gradient = QLinearGradient(bar.topLeft(), bar.topRight())
        for level in range(0, 256, 15):
            gradient.setColorAt(level / 255, QColor(*HEAT_COLOURS[level].tolist()))
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QColor(colours().muted))
            painter.drawText(self.rect(), _LEFT, low)
            painter.drawText(self.rect(), _RIGHT, high)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(gradient)
            painter.drawRoundedRect(bar, 3, 3)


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
