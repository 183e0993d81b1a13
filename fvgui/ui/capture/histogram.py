"""How a frame's brightness is spread, and where it is clipped."""

import cv2
import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from fvgui.domain.image import Array
from fvgui.ui.theme import colours

_BINS = 64
_SATURATED = 252
"""On the scale of 255, and the whole of the last bin. JPEG and black-level offsets blur the very top."""
_MARK = (255, 40, 120)


def mark_saturation(pixels: Array) -> Array:
    """Colours the saturated pixels of a grey picture, given as rows × columns × 3 of uint8."""
    return np.where(pixels[..., :1] >= _SATURATED, np.array(_MARK, np.uint8), pixels)


class Histogram(QWidget):
    """Draws a histogram of brightness, whose last bar counts the saturated pixels."""

    def __init__(self) -> None:
        super().__init__()
        self.shares: Array = np.zeros(_BINS)
        self.setFixedHeight(36)
        self.setAccessibleName("Histogram of brightness")

    @property
    def saturated_share(self) -> float:
        return float(self.shares[-1])

    def show_pixels(self, pixels: Array | None) -> None:
        """Counts a grey picture, given as rows × columns × 3 of uint8. None clears it."""
        if pixels is None:
            self.shares = np.zeros(_BINS)
        else:
            counts = cv2.calcHist([pixels], [0], None, [_BINS], [0, 256]).ravel()
            self.shares = counts / counts.sum()
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        # Square roots, or the background's one tall bar would flatten the finger's.
        heights = np.sqrt(self.shares / max(self.shares.max(), 1e-9)) * (self.height() - 2)
        step, floor = self.width() / _BINS, self.height() - 1
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.fillRect(QRectF(0, floor, self.width(), 1), QColor(colours().border))
            for index, height in enumerate(heights.tolist()):
                colour = QColor(*_MARK) if index == _BINS - 1 else QColor(colours().muted)
                painter.fillRect(QRectF(index * step, floor - height, step - 0.6, height), colour)
