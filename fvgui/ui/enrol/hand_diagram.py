"""Two hands, seen from above, on which to pick a finger."""

from collections.abc import Collection

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPainterPath,
    QPaintEvent,
    QPen,
    QTransform,
)
from PySide6.QtWidgets import QWidget

from fvgui.domain.person import Finger
from fvgui.ui.theme import colours, icon

_WIDTH, _HEIGHT = 270, 158
_FINGER_WIDTH = 19
# The left hand: where each finger starts, how far it leans, and how long it is.
_LEFT_HAND = {
    "little": (28, 90, -10, 56),
    "ring": (46.5, 84, -4, 70),
    "middle": (66, 82, 0, 77),
    "index": (85.5, 84, 4, 70),
    "thumb": (86, 124, 38, 62),
}
_MIRROR = QTransform(-1, 0, 0, 1, _WIDTH, 0)


def _finger_positions() -> dict[Finger, tuple[QTransform, float]]:
    """Gives each finger's position and length in the drawing, from left to right as the arrow keys go."""
    left, right = {}, {}
    for name, (x, y, lean, length) in _LEFT_HAND.items():
        place = QTransform().translate(x, y).rotate(lean)
        left[Finger(f"left-{name}")] = place, float(length)
        right[Finger(f"right-{name}")] = place * _MIRROR, float(length)
    return left | dict(reversed(right.items()))


def _rounded(x: float, y: float, width: float, height: float, radius: float) -> QPainterPath:
    path = QPainterPath()
    path.addRoundedRect(QRectF(x, y, width, height), radius, radius)
    return path


class HandDiagram(QWidget):
    """Two hands on which a click or the arrow keys choose a finger. Enrolled fingers have a tick."""

    chosen = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.finger = Finger.RIGHT_INDEX
        self._enrolled: Collection[Finger] = ()
        half = _FINGER_WIDTH / 2
        places = _finger_positions()
        self.shapes = {
            finger: place.map(_rounded(-half, -length, _FINGER_WIDTH, length + 4, half))
            for finger, (place, length) in places.items()
        }
        self._tips = {
            finger: place.map(QPointF(0, 12 - length)) for finger, (place, length) in places.items()
        }
        palm = _rounded(18.5, 72, 77.5, 66, 20)
        self._hands = palm.united(_MIRROR.map(palm))
        for shape in self.shapes.values():
            self._hands = self._hands.united(shape)
        self.setFixedSize(_WIDTH, _HEIGHT)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setAccessibleName("Finger")
        self.setToolTip("Click a finger, or use the arrow keys. A tick marks one that is enrolled.")

    def choose(self, finger: Finger) -> None:
        self.finger = finger
        self.setAccessibleDescription(finger.words)
        self.update()
        self.chosen.emit()

    def mark_enrolled(self, fingers: Collection[Finger]) -> None:
        self._enrolled = fingers
        self.update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        for finger, shape in self.shapes.items():
            if shape.contains(event.position()):
                self.choose(finger)
                break

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Left, Qt.Key.Key_Right):
            order = list(self.shapes)
            step = 1 if event.key() == Qt.Key.Key_Right else -1
            self.choose(order[(order.index(self.finger) + step) % len(order)])
        else:
            super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        theme = colours()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setOpacity(1.0 if self.isEnabled() else 0.6)
            painter.setPen(QPen(QColor(theme.disabled), 1.2))
            painter.setBrush(QColor(theme.hover))
            painter.drawPath(self._hands)
            painter.setPen(QPen(QColor(theme.text if self.hasFocus() else theme.accent), 1.6))
            painter.setBrush(QColor(theme.accent))
            painter.drawPath(self.shapes[self.finger])
            for finger in self._enrolled:
                box = QRectF(self._tips[finger] - QPointF(7, 7), self._tips[finger] + QPointF(7, 7))
                icon("check", "white" if finger is self.finger else "good").paint(painter, box.toRect())
            painter.setPen(QColor(theme.muted))
            for text, left in (("Left", 17), ("Right", _WIDTH - 97)):
                painter.drawText(QRectF(left, 140, 80, 18), Qt.AlignmentFlag.AlignCenter, text)
