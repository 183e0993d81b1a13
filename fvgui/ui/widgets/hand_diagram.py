"""Two hands, seen from above, on which to pick a finger."""

from collections.abc import Collection

from PySide6.QtCore import QPoint, QPointF, QRect, QRectF, QSize, Qt, Signal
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
from fvgui.ui.theme import THEMES, colours, icon
from fvgui.ui.widgets.basics import announce

_WIDTH, _HEIGHT = 270, 142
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

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.finger: Finger | None = None
        self.is_on_backdrop = False
        self._enrolled: Collection[Finger] = ()
        half = _FINGER_WIDTH / 2
        places = _finger_positions()
        self._shapes = {
            finger: place.map(_rounded(-half, -length, _FINGER_WIDTH, length + 4, half))
            for finger, (place, length) in places.items()
        }
        self._tips = {
            finger: place.map(QPointF(0, 12 - length)) for finger, (place, length) in places.items()
        }
        palm = _rounded(18.5, 66, 77.5, 72, 26)
        self._hands = palm.united(_MIRROR.map(palm))
        for shape in self._shapes.values():
            self._hands = self._hands.united(shape)
        self.setAccessibleName("Finger: none chosen")
        self.set_choosing(True)

    def set_choosing(self, is_choosing: bool) -> None:
        """Whether the mouse and the keys choose a finger. If not, it only shows one."""
        self.is_choosing = is_choosing
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus if is_choosing else Qt.FocusPolicy.NoFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents, not is_choosing)
        self.setCursor(Qt.CursorShape.PointingHandCursor)

    def show_finger(self, finger: Finger | None) -> None:
        if finger is not self.finger:
            self.finger = finger
            self.setAccessibleName(f"Finger: {finger.words if finger else 'none chosen'}")
            self.update()

    def choose(self, finger: Finger | None) -> None:
        self.show_finger(finger)
        self.chosen.emit()

    def mark_enrolled(self, fingers: Collection[Finger]) -> None:
        self._enrolled = fingers
        self.update()

    def centre_of(self, finger: Finger) -> QPoint:
        return self._to_widget().map(self._shapes[finger].boundingRect().center()).toPoint()

    def sizeHint(self) -> QSize:
        return QSize(_WIDTH, _HEIGHT)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        for finger, shape in self._shapes.items():
            if self._to_widget().map(shape).contains(event.position()):
                self.choose(finger)
                break

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() not in (Qt.Key.Key_Left, Qt.Key.Key_Right):
            super().keyPressEvent(event)
            return
        order = list(self._shapes)
        step = 1 if event.key() == Qt.Key.Key_Right else -1
        if self.finger:
            self.choose(order[(order.index(self.finger) + step) % len(order)])
        else:
            self.choose(Finger.RIGHT_INDEX if step > 0 else Finger.LEFT_INDEX)
        announce(self, self.accessibleName())

    def paintEvent(self, event: QPaintEvent) -> None:
        theme = THEMES["dark"] if self.is_on_backdrop else colours()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setTransform(self._to_widget())
            painter.setOpacity(1.0 if self.isEnabled() else 0.6)
            painter.setPen(QPen(QColor(theme.accent_text if self.hasFocus() else theme.muted), 1.1))
            painter.setBrush(QColor(theme.border))
            painter.drawPath(self._hands)
            if self.finger:
                painter.setPen(QPen(QColor(theme.accent_text), 1.6))
                painter.setBrush(QColor(theme.accent_text))
                painter.drawPath(self._shapes[self.finger])
            for finger, tip in self._tips.items():
                colour = theme.window if finger is self.finger else theme.good
                if finger in self._enrolled:
                    icon("check", colour).paint(painter, QRect(tip.toPoint() - QPoint(7, 7), QSize(14, 14)))
                else:  # Nails show that these are the backs of the hands.
                    painter.setPen(Qt.PenStyle.NoPen)
                    painter.setBrush(QColor(theme.surface))
                    painter.drawEllipse(tip - QPointF(0, 2), 4.6, 5.6)

    def _to_widget(self) -> QTransform:
        scale = min(self.width() / _WIDTH, self.height() / _HEIGHT)
        left, top = (self.width() - scale * _WIDTH) / 2, (self.height() - scale * _HEIGHT) / 2
        return QTransform(scale, 0, 0, scale, left, top)
