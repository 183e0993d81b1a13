"""Chooses the part of the frame that fvgui looks at, by dragging or by number."""

from dataclasses import replace

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPainterPath, QPaintEvent, QPen
from PySide6.QtWidgets import QGridLayout, QSpinBox, QWidget

from fvgui.capture.settings import Crop
from fvgui.engine.pictures import frame_picture
from fvgui.station.events import LiveView
from fvgui.station.station import Station
from fvgui.ui.capture.live_dialog import LiveDialog
from fvgui.ui.widgets.basics import STRETCH, Text, button, column
from fvgui.ui.widgets.finger_view import FingerView

_SIDES = "Left", "Top", "Right", "Bottom"
_LEAST_PERCENT = 10


class CropView(FingerView):
    """Shows the whole frame with the cropped-off part dimmed. A drag draws a new crop."""

    dragged = Signal(object)
    """A new `Crop`, of the picture as it is shown."""

    def __init__(self) -> None:
        super().__init__("The whole frame", "No frames")
        self.crop = Crop()
        self._pressed_at: QPointF | None = None
        self.setCursor(Qt.CursorShape.CrossCursor)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed_at = event.position()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._pressed_at is None or not self.picture:
            return
        whole = self.picture_area()
        box = QRectF(self._pressed_at, event.position()).normalized().intersected(whole)
        box.translate(-whole.topLeft())
        left, right = box.left() / whole.width(), min(1.0, box.right() / whole.width())
        top, bottom = box.top() / whole.height(), min(1.0, box.bottom() / whole.height())
        if min(right - left, bottom - top) >= _LEAST_PERCENT / 100:
            self.dragged.emit(Crop(left, top, right, bottom))

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not self.picture:
            return
        whole, crop = self.picture_area(), self.crop
        kept = QRectF(
            QPointF(crop.left * whole.width(), crop.top * whole.height()),
            QPointF(crop.right * whole.width(), crop.bottom * whole.height()),
        ).translated(whole.topLeft())
        cut_off = QPainterPath()
        cut_off.addRect(whole)
        cut_off.addRect(kept)
        with QPainter(self) as painter:
            painter.fillPath(cut_off, QColor(0, 0, 0, 160))
            painter.setPen(QPen(QColor("#6cb6ff"), 2))
            painter.drawRect(kept)


class CropDialog(LiveDialog):
    """Asks for a crop on the live picture, and gives it to the sensor's feed once accepted."""

    def __init__(self, parent: QWidget, station: Station) -> None:
        super().__init__(parent, station, "Crop")
        self.instruction.setText(
            "Drag a box round the finger. Leave both of its edges, and some ground, in view."
        )
        self.view = CropView()
        self.view.dragged.connect(self._show_crop)
        self.margins = {side: QSpinBox(suffix=" %", maximum=100 - _LEAST_PERCENT) for side in _SIDES}
        form = QGridLayout()
        for line, (side, margin) in enumerate(self.margins.items()):
            margin.setAccessibleName(f"Cut off at the {side.lower()}")
            margin.valueChanged.connect(self._read_margins)
            form.addWidget(Text(side), line, 0)
            form.addWidget(margin, line, 1)
        whole = button("Whole frame", lambda: self._show_crop(Crop()), "undo")
        self.confirm = button("Crop", self.accept, role="primary")
        self.confirm.setDefault(True)
        side_column = column(Text("Cut off", "heading"), form, whole, STRETCH, spacing=12)
        self.lay_out(self.view, side_column, 190, button("Cancel", self.reject), self.confirm)
        self.accepted.connect(self._apply)
        self._show_crop(station.feed.settings.as_shown(station.feed.settings.crop))
        self.show_view(station.view)

    def show_view(self, view: LiveView) -> None:
        frame, uncropped = self.station.feed.whole_frame, replace(self.station.feed.settings, crop=Crop())
        self.view.show_picture(
            None if frame is None or view.fault else frame_picture(uncropped.orient(frame))
        )
        self.view.set_placeholder(view.fault or "No frames")

    def _show_crop(self, crop: Crop) -> None:
        for margin, percent in zip(self.margins.values(), crop.margins, strict=True):
            margin.blockSignals(True)
            margin.setMaximum(100 - _LEAST_PERCENT)
            margin.setValue(round(percent))
            margin.blockSignals(False)
        self._read_margins()

    def _read_margins(self) -> None:
        margins = list(self.margins.values())
        left, top, right, bottom = (margin.value() for margin in margins)
        for margin, opposite in zip(margins, (right, bottom, left, top), strict=True):
            margin.setMaximum(max(margin.value(), 100 - _LEAST_PERCENT - opposite))
        self.view.crop = Crop.from_margins(left, top, right, bottom)
        self.view.update()

    def _apply(self) -> None:
        feed = self.station.feed
        feed.change(crop=feed.settings.as_sensed(self.view.crop))
