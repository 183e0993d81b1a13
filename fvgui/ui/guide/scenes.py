"""Moving drawings of a finger on its way to where it should lie. They are drawn round the window's centre."""

from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QLinearGradient, QPainter, QPainterPath, QPen

from fvgui.station.guide.guidance import Prompt


@dataclass(frozen=True)
class Scene:
    """Where the drawn finger starts, and the arrows that point from there to its place."""

    x: float = 0
    y: float = 0
    arrows: tuple[tuple[float, float, float], ...] = ()
    """Each one's x and y, and its direction in degrees."""


SCENES = {
    Prompt.INVITE: Scene(x=-520, arrows=((150, 0, 0),)),
    Prompt.PLACE: Scene(x=-520, arrows=((150, 0, 0),)),
    Prompt.MOVE_IN: Scene(x=-300, arrows=((200, 0, 0),)),
    Prompt.CENTRE: Scene(y=-150, arrows=((-120, 40, 90), (120, 40, 90))),
    Prompt.ONE_FINGER: Scene(y=-105),
}
_SECONDS = (0, 0.9, 2.0, 2.6, 3.8)
_ARRIVED = (0, 0, 1, 1, 1)
_LIT = (0, 0, 0, 1, 1)
"""One round of a scene: how far the finger has come, and how brightly its veins show."""
_FINGER = QRectF(-900, -105, 1220, 210)
_VEINS = (
    (-470, -44, -280, -96, -140, 12, 130, -40),
    (-470, 52, -310, 0, -130, 100, 140, 32),
    (-262, -52, -230, -10, -190, 0, -160, 52),
    (-40, -26, 0, 0, 10, 24, 44, 50),
)
"""Curves behind the fingertip. They are a drawing, and nobody's."""
_ROUND = Qt.PenStyle.SolidLine, Qt.PenCapStyle.RoundCap, Qt.PenJoinStyle.RoundJoin


def paint_scene(painter: QPainter, prompt: Prompt, seconds: float, vein_colour: QColor) -> None:
    """Paints a scene as it is so many seconds after its start."""
    scene = SCENES[prompt]
    arrived, lit = (float(np.interp(seconds % _SECONDS[-1], _SECONDS, each)) for each in (_ARRIVED, _LIT))
    left = 1 - arrived * arrived * (3 - 2 * arrived)
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.setPen(QPen(QColor(255, 255, 255, 110), 3, Qt.PenStyle.DashLine))
    painter.drawRoundedRect(_FINGER, 105, 105)
    if prompt is Prompt.ONE_FINGER:
        painter.save()
        painter.setOpacity(0.6 * left)
        painter.translate(-60 - 200 * (1 - left), 115)
        _paint_finger(painter)
        painter.setOpacity(left)
        painter.translate(-130, -15)
        painter.setPen(QPen(QColor("#ff6b5e"), 20, *_ROUND))
        painter.drawLines([QPointF(-50, -50), QPointF(50, 50), QPointF(-50, 50), QPointF(50, -50)])
        painter.restore()
    painter.save()
    painter.translate(scene.x * left, scene.y * left)
    _paint_finger(painter)
    if prompt is Prompt.INVITE and lit:
        painter.setOpacity(lit)
        painter.strokePath(_vein_path(), QPen(vein_colour, 13, *_ROUND))
    painter.restore()
    for x, y, degrees in scene.arrows:
        painter.save()
        painter.setOpacity(left)
        painter.translate(x, y)
        painter.rotate(degrees)
        painter.setPen(QPen(vein_colour, 18, *_ROUND))
        painter.drawLine(QPointF(-50, 0), QPointF(46, 0))
        painter.drawPolyline([QPointF(10, -40), QPointF(50, 0), QPointF(10, 40)])
        painter.restore()


def _paint_finger(painter: QPainter) -> None:
    skin = QLinearGradient(_FINGER.topLeft(), _FINGER.bottomLeft())
    skin.setStops([(0.0, QColor("#aab6ca")), (0.4, QColor("#e9eef7")), (1.0, QColor("#8d9ab1"))])
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(skin)
    painter.drawRoundedRect(_FINGER, 105, 105)
    painter.setPen(QPen(QColor("#8d9ab1"), 4, *_ROUND))
    painter.setBrush(QColor(255, 255, 255, 150))
    painter.drawRoundedRect(QRectF(165, -62, 135, 124), 52, 56)
    for x, half in ((60, 38), (36, 48), (-260, 44), (-286, 56), (-312, 44)):
        painter.drawArc(QRectF(x - 12, -half, 24, 2 * half), -70 * 16, 140 * 16)


def _vein_path() -> QPainterPath:
    path = QPainterPath()
    for x, y, *curve in _VEINS:
        path.moveTo(x, y)
        path.cubicTo(*curve)
    return path
