"""Draws a `Guidance`: one large picture in a ring, a sign, a few words, and the placements so far."""

import math
import time

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, QTimer
from PySide6.QtGui import QColor, QImage, QPainter, QPainterPath, QPaintEvent, QPen, QResizeEvent, QTransform
from PySide6.QtWidgets import QSizePolicy, QWidget

from fvgui.domain.sample import Sample
from fvgui.station.guide import portrait
from fvgui.station.guide.guidance import Guidance, Prompt
from fvgui.ui.guide import words
from fvgui.ui.guide.scenes import SCENES, paint_scene
from fvgui.ui.theme import BACKDROP, colours, drawing_of
from fvgui.ui.widgets.basics import announce
from fvgui.ui.widgets.finger_view import to_qimage
from fvgui.ui.widgets.hand_diagram import HandDiagram

_SIGNS = {
    Prompt.WAIT: ("guide-wait", "muted"),
    Prompt.INVITE: ("guide-place", "accent_text"),
    Prompt.CHOOSE: ("guide-pointer", "accent_text"),
    Prompt.PLACE: ("guide-place", "accent_text"),
    Prompt.MOVE_IN: ("guide-inwards", "accent_text"),
    Prompt.CENTRE: ("guide-centre", "accent_text"),
    Prompt.TOO_CLOSE: ("guide-apart", "accent_text"),
    Prompt.ONE_FINGER: ("guide-one", "accent_text"),
    Prompt.HOLD: ("guide-hold", "accent_text"),
    Prompt.LIFT: ("guide-lift", "good"),
    Prompt.LIFT_FIRST: ("guide-lift", "accent_text"),
    Prompt.CHANGE_FINGER: ("guide-change", "accent_text"),
    Prompt.DONE: ("check", "good"),
    Prompt.TRY_AGAIN: ("retry", "warning"),
    Prompt.NO_PULSE: ("guide-heart", "warning"),
    Prompt.WRONG_FINGER: ("guide-change", "warning"),
    Prompt.SOMEONE_ELSE: ("guide-staff", "warning"),
    Prompt.ALREADY_ENROLLED: ("guide-change", "warning"),
    Prompt.NAME_TAKEN: ("edit", "warning"),
    Prompt.NEWCOMER: ("enrol", "accent_text"),
    Prompt.RECOGNISED: ("check", "good"),
    Prompt.NOT_RECOGNISED: ("cross", "bad"),
    Prompt.FORGOTTEN: ("delete", "good"),
    Prompt.BAD_LIGHT: ("guide-staff", "warning"),
    Prompt.FAULT: ("guide-staff", "warning"),
}
"""Each prompt's icon, and the theme's colour for that and for the ring."""
_EMBLEMS = {
    Prompt.WAIT: "finger",
    Prompt.TOO_CLOSE: "guide-away",
    Prompt.NO_PULSE: "guide-longer",
    Prompt.SOMEONE_ELSE: "guide-other",
    Prompt.NAME_TAKEN: "guide-name",
    Prompt.FORGOTTEN: "guide-gone",
    Prompt.BAD_LIGHT: "guide-light",
    Prompt.FAULT: "warning",
}
"""A large icon over the finger, where the sign alone would say too little."""
_ABOUT_HANDS = Prompt.CHOOSE, Prompt.CHANGE_FINGER, Prompt.WRONG_FINGER, Prompt.ALREADY_ENROLLED

# All is drawn in these units, and scaled to the widget.
_CANVAS = QRectF(0, 0, 1120, 690)
_WINDOW = QRectF(100, 40, 920, 400)
_RING_GAP, _RING_WIDTH, _SIGN_RADIUS = 20, 14, 76
_SIGN = QPointF(_WINDOW.center().x(), _WINDOW.bottom() + _RING_GAP)
_HEADLINE, _FOOT = QRectF(225, 546, 670, 66), QRectF(230, 618, 660, 54)
_SMALL_HANDS, _LARGE_HANDS = QRectF(8, 548, 196, 130), QRectF(270, 58, 580, 320)
_FRAME_MILLISECONDS = 33
_CENTRED = Qt.AlignmentFlag.AlignCenter


class Guide(QWidget):
    """The view of the person at the sensor. It holds no state but that of its animations."""

    def __init__(self, is_heard: bool = True) -> None:
        """Without `is_heard` it tells a screen reader nothing, as for a copy on a second screen."""
        super().__init__()
        self.guidance = Guidance()
        self.is_simulated = False
        self.hands = HandDiagram(self)
        self.hands.set_choosing(False)
        self.hands.hide()
        self._is_heard = is_heard
        self._ring = 0.0
        self._changed_at = self._painted_at = time.monotonic()
        self._picture = QImage()
        self._pictured: object = None
        self._thumbnails: dict[Sample, QImage] = {}
        self._next_frame = QTimer(self, singleShot=True, interval=_FRAME_MILLISECONDS)
        self._next_frame.timeout.connect(self.update)
        self.setAccessibleName("Guide")
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMinimumSize(240, 150)

    def show_guidance(self, guidance: Guidance, is_simulated: bool) -> None:
        before, self.guidance = self.guidance, guidance
        self.is_simulated = is_simulated
        if (guidance.prompt, guidance.taken) != (before.prompt, before.taken):
            self._changed_at = time.monotonic()
        has_opened = before.ring == 1 and guidance.ring < 1
        if guidance.ring == 0 or has_opened:
            self._ring = 0.0
        self._thumbnails = {
            s: self._thumbnails[s] for s in guidance.gathered.samples if s in self._thumbnails
        }
        # A finger that is lost for a frame or two must not make the picture flicker.
        if guidance != before and not (guidance.prompt is before.prompt is Prompt.HOLD):
            self._picture = QImage()
            self._pictured = None
        self._place_hands()
        self._speak()
        if guidance != before:
            self.update()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.LanguageChange:
            self._speak()
            self.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._place_hands()

    def paintEvent(self, event: QPaintEvent) -> None:
        now = time.monotonic()
        seconds = now - self._changed_at
        guidance = self.guidance
        # It eases forward, and never runs back while a finger holds still.
        step = 1 - math.exp(-12 * max(0.0, now - self._painted_at))
        self._ring += max(0.0, guidance.ring - self._ring) * step
        self._painted_at = now
        sign, tone = _SIGNS[guidance.prompt]
        colour = QColor(getattr(colours(), tone))
        with QPainter(self) as painter:
            painter.setRenderHints(painter.RenderHint.Antialiasing | painter.RenderHint.SmoothPixmapTransform)
            painter.setTransform(self._to_widget())
            is_moving = self._paint_window(painter, seconds)
            self._paint_ring(painter, colour, is_broken=tone in ("warning", "bad"))
            self._paint_sign(painter, sign, colour, seconds)
            self._paint_words(painter)
        if is_moving or seconds < portrait.STORY_SECONDS or guidance.ring - self._ring > 0.002:
            self._next_frame.start()

    def _to_widget(self) -> QTransform:
        scale = min(self.width() / _CANVAS.width(), self.height() / _CANVAS.height())
        corner = QRectF(self.rect()).center() - _CANVAS.center() * scale
        return QTransform(scale, 0, 0, scale, corner.x(), corner.y())

    def _place_hands(self) -> None:
        guidance = self.guidance
        is_large = guidance.prompt in _ABOUT_HANDS
        self.hands.is_on_backdrop = is_large
        self.hands.setGeometry(self._to_widget().mapRect(_LARGE_HANDS if is_large else _SMALL_HANDS).toRect())
        self.hands.setVisible(is_large or guidance.finger is not None or self.hands.is_choosing)
        self.hands.show_finger(guidance.finger)

    def _speak(self) -> None:
        spoken = words.spoken(self.guidance)
        if spoken != self.accessibleDescription():
            self.setAccessibleDescription(spoken)
            if self._is_heard:
                announce(self, spoken)

    def _paint_window(self, painter: QPainter, seconds: float) -> bool:
        """Paints the finger, or a drawing of what to do with it. It tells whether that is in motion."""
        guidance = self.guidance
        window = _capsule(_WINDOW)
        painter.fillPath(window, QColor(BACKDROP))
        is_scene = guidance.prompt in SCENES and not (guidance.prompt is Prompt.PLACE and guidance.taken)
        painter.save()
        painter.setClipPath(_capsule(_WINDOW.adjusted(1, 1, -1, -1)))
        if is_scene:
            painter.translate(_WINDOW.center())
            paint_scene(painter, guidance.prompt, seconds, QColor(*portrait.LIVE))
        elif guidance.prompt not in _ABOUT_HANDS:
            seconds = min(seconds, portrait.STORY_SECONDS)
            if (guidance, seconds) != self._pictured:
                self._pictured = guidance, seconds
                if (pixels := portrait.picture_of(guidance, seconds)) is not None:
                    self._picture = to_qimage(pixels)
            painter.drawImage(_WINDOW, self._picture)
            if guidance.prompt in _EMBLEMS and (guidance.prompt is not Prompt.WAIT or self._picture.isNull()):
                painter.fillPath(window, QColor(11, 13, 17, 170))
                _paint_icon(painter, _EMBLEMS[guidance.prompt], "#dfe6f1", _LARGE_HANDS.center(), 250)
        painter.restore()
        painter.strokePath(window, QPen(QColor(BACKDROP), 5))  # A clip has a jagged edge.
        return is_scene

    def _paint_ring(self, painter: QPainter, colour: QColor, is_broken: bool) -> None:
        ring = _capsule(_WINDOW.adjusted(-_RING_GAP, -_RING_GAP, _RING_GAP, _RING_GAP))
        pen = QPen(colour if is_broken else QColor(colours().border), _RING_WIDTH)
        pen.setCapStyle(Qt.PenCapStyle.RoundCap)
        if is_broken:
            pen.setDashPattern([1.6, 2.6])
        if self._ring < 0.995:
            painter.strokePath(ring, pen)
        if self._ring:
            # It starts behind the sign, and closes there.
            length = _SIGN_RADIUS + self._ring * (ring.length() - 2 * _SIGN_RADIUS)
            pen.setColor(colour)
            pen.setDashPattern([length / _RING_WIDTH, ring.length()])
            painter.strokePath(ring, pen)

    def _paint_sign(self, painter: QPainter, sign: str, colour: QColor, seconds: float) -> None:
        radius = _SIGN_RADIUS * (1 + 0.14 * math.sin(math.pi * min(1.0, seconds / 0.3)))
        painter.setPen(QPen(self.palette().window(), 10))
        painter.setBrush(colour)
        painter.drawEllipse(_SIGN, radius, radius)
        _paint_icon(painter, sign, "window", _SIGN, 1.36 * radius)

    def _paint_words(self, painter: QPainter) -> None:
        guidance, theme = self.guidance, colours()
        self._write(painter, _HEADLINE, words.said(words.HEADLINES[guidance.prompt]), 48, theme.text)
        if guidance.wanted and guidance.prompt not in (Prompt.SOMEONE_ELSE, Prompt.BAD_LIGHT, Prompt.FAULT):
            self._paint_placements(painter)
        elif guidance.prompt is Prompt.CHOOSE and guidance.finger:
            self._write(painter, _FOOT, words.said(words.FINGERS[guidance.finger]), 30, theme.muted)
        else:
            self._write(painter, _FOOT, words.detail_of(guidance), 30, theme.muted)
        if self.is_simulated:
            corner = QRectF(910, 630, 200, 30)
            self._write(painter, corner, words.said(words.SIMULATED), 18, theme.warning)

    def _paint_placements(self, painter: QPainter) -> None:
        """Paints a small window for each placement: its veins once it counts, and an outline until then."""
        guidance, theme = self.guidance, colours()
        step = min(124.0, _FOOT.width() / guidance.wanted)
        box = QRectF(0, 0, step * 0.9, step * 0.9 * _WINDOW.height() / _WINDOW.width())
        samples = guidance.gathered.samples
        for index in range(guidance.wanted):
            box.moveCenter(_FOOT.center() + QPointF((index - (guidance.wanted - 1) / 2) * step, 0))
            outline = _capsule(box)
            if index >= guidance.taken:
                painter.strokePath(outline, QPen(QColor(theme.disabled), 2, Qt.PenStyle.DashLine))
                continue
            painter.fillPath(outline, QColor(BACKDROP))
            if (place := index - guidance.taken + len(samples)) >= 0:
                if samples[place] not in self._thumbnails:
                    self._thumbnails[samples[place]] = to_qimage(portrait.thumbnail_of(samples[place]))
                painter.save()
                painter.setClipPath(outline)
                painter.drawImage(box, self._thumbnails[samples[place]])
                painter.restore()
            painter.strokePath(outline, QPen(QColor(theme.good), 3.5))

    def _write(self, painter: QPainter, box: QRectF, text: str, size: int, colour: str) -> None:
        """Writes one line, smaller if it would not fit. A name that is still too long is cut short."""
        is_bold = box is _HEADLINE
        painter.setFont(words.guide_font(self.font(), size, bold=is_bold))
        fit = box.width() / (painter.fontMetrics().horizontalAdvance(text) + 8)
        if fit < 1:
            painter.setFont(words.guide_font(self.font(), int(size * max(fit, 0.55)), bold=is_bold))
        painter.setPen(QColor(colour))
        text = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, int(box.width()))
        painter.drawText(box, _CENTRED, text)


def _paint_icon(painter: QPainter, name: str, colour: str, centre: QPointF, side: float) -> None:
    drawing_of(name, getattr(colours(), colour, colour)).render(
        painter, QRectF(centre.x() - side / 2, centre.y() - side / 2, side, side)
    )


def _capsule(box: QRectF) -> QPainterPath:
    """A box with round ends. Its path starts in the middle of its foot, and runs clockwise."""
    side = box.height()
    path = QPainterPath(QPointF(box.center().x(), box.bottom()))
    path.arcTo(QRectF(box.left(), box.top(), side, side), -90, -180)
    path.arcTo(QRectF(box.right() - side, box.top(), side, side), 90, -180)
    path.closeSubpath()
    return path
