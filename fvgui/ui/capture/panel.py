"""Sets up the source in use: mode, exposure, gain, crop and orientation."""

from collections.abc import Callable
from datetime import datetime
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QCheckBox, QComboBox, QWidget

from fvgui.capture.images import write_image
from fvgui.capture.settings import Crop, DeviceSettings
from fvgui.capture.source import Capabilities, Control, Level, SourceKind
from fvgui.domain.sample import Sample
from fvgui.domain.wording import glass_words
from fvgui.engine.pictures import Picture, frame_picture, grey_pixels
from fvgui.engine.views import pattern_picture
from fvgui.station.events import Event, LiveView, SensorFindings
from fvgui.station.feed import Feed
from fvgui.station.shutter import keeps_out
from fvgui.station.station import Station
from fvgui.ui.capture.check_dialog import CheckDialog
from fvgui.ui.capture.crop_dialog import CropDialog
from fvgui.ui.capture.histogram import Histogram, mark_saturation
from fvgui.ui.capture.level_slider import LevelSlider
from fvgui.ui.capture.live_dialog import LiveDialog
from fvgui.ui.capture.record_dialog import RecordDialog
from fvgui.ui.widgets.basics import STRETCH, Text, button, column, row, set_tip
from fvgui.ui.widgets.file_dialogs import choose_new_file
from fvgui.ui.widgets.finger_view import FingerView
from fvgui.ui.widgets.pulse_view import PulseView
from fvgui.ui.worker import Worker

_SWITCHES = {
    "mark_saturation": ("Mark saturated pixels", "Veins cannot be seen where the image is clipped to white"),
    "auto_exposure": ("Automatic exposure", "Metered on the finger, alike for enrolment and verification"),
    "flip": ("Mirror", "A finger that was enrolled unmirrored will no longer match"),
    "check_pulse": ("Accept only with a pulse", "Turn it off only where someone watches the sensor"),
}
_PREVIEW_SIDE = 320


class CapturePanel(QWidget):
    """The sensor settings panel: a preview, the device's controls, the pulse and marks on the glass."""

    message = Signal(str)

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self._worker = Worker(self)
        self._worker.problem.connect(self.message)
        self._station: Station | None = None
        self.dialog: LiveDialog | None = None
        self._view = LiveView()
        self._capabilities = Capabilities()
        self.preview = FingerView("Live view", "No frames")
        self.preview.setFixedHeight(140)
        self.histogram = Histogram()
        self.saturation = Text(role="small")
        self.marks = FingerView("Marks on the glass")
        self.marks.setFixedSize(112, 72)
        self.glass = Text(role="small", wrap=True)
        self.pulse = PulseView(72, seconds=4)
        self.mode = QComboBox(placeholderText="As recorded")
        self.mode.setAccessibleName("Resolution and depth")
        self.mode.activated.connect(lambda index: self._change(mode=self._capabilities.modes[index]))
        self.sliders = {control: self._slider(control) for control in Control}
        self.trade = Text(role="small", wrap=True)
        self.switches = {field: self._switch(field) for field in _SWITCHES}
        self.rotate = button("Rotate", self._rotate, "retry", tip="A quarter turn clockwise")
        self.snapshot = button(
            "Snapshot…", self._save_snapshot, "camera", tip="Save this frame, not encrypted"
        )
        self.crop = button("Crop…", lambda: self._open(CropDialog), "crop", tip="Look at a part of the frame")
        self.record = button(
            "Record…",
            lambda: self._open(partial(RecordDialog, worker=self._worker)),
            "record",
            tip="Save each placement as a video, not encrypted",
        )
        self.check = button(
            "Check this sensor…", lambda: self._open(CheckDialog), "verify", tip="Says what to change"
        )
        self._lay_out()
        self.set_station(None)

    def set_station(self, station: Station | None) -> None:
        """Follows another station, or none, and closes any dialog of the one before."""
        self._station = station
        if self.dialog:
            self.dialog.reject()
        self.setEnabled(station is not None)
        self.record.setEnabled(station is not None and station.source.kind is not SourceKind.IMAGES)
        self._show_settings(station.feed.settings if station else DeviceSettings())
        self._show_device(Capabilities(), {})
        self.trade.hide()
        self._view = LiveView()
        self._show_frame(self._view)
        self._show_glass(None)

    def show_view(self, view: LiveView) -> None:
        if self._station is None:
            return
        self._view = view
        if self.dialog:
            self.dialog.show_view(view)
        if self.isVisible():
            self._show_settings(self._station.feed.settings)
            self._show_device(self._station.feed.capabilities, self._station.feed.device_levels)
            self._show_trade(self._station.feed)
            self._show_frame(view)
            self.pulse.show_view(view)
            if view.sample:
                self._show_glass(view.sample)

    def showEvent(self, event: QShowEvent) -> None:
        self.show_view(self._view)

    def handle(self, event: Event) -> None:
        """Passes the sensor check's findings to its dialog."""
        if isinstance(event, SensorFindings) and isinstance(self.dialog, CheckDialog):
            self.dialog.show_findings(event.findings)

    def shut_down(self) -> None:
        self._worker.close()

    @property
    def _is_simulated(self) -> bool:
        return self._station is not None and self._station.source.kind is SourceKind.DEMO

    def _lay_out(self) -> None:
        switches = self.switches
        picture = column(
            self.preview,
            self.histogram,
            row(switches["mark_saturation"], STRETCH, self.saturation),
            row(self.crop, self.rotate, switches["flip"], spacing=6),
            row(self.snapshot, self.record, spacing=6),
        )
        sensor = column(
            Text("Sensor", "heading"),
            self.mode,
            switches["auto_exposure"],
            *self.sliders.values(),
            self.trade,
            self.check,
        )
        pulse = column(Text("Pulse", "heading"), self.pulse, switches["check_pulse"])
        glass = column(Text("Glass", "heading"), row(self.marks, self.glass))
        layout = column(picture, sensor, pulse, glass, STRETCH, spacing=12)
        layout.setContentsMargins(12, 12, 12, 12)
        self.setLayout(layout)

    def _slider(self, control: Control) -> LevelSlider:
        slider = LevelSlider(control)
        slider.moved.connect(lambda value: self._set_level(control, value))
        return slider

    def _set_level(self, control: Control, value: float) -> None:
        if self._station:
            self._station.feed.set_level(control, value)

    def _switch(self, field: str) -> QCheckBox:
        text, tip = _SWITCHES[field]
        switch = QCheckBox(text)
        set_tip(switch, tip)
        switch.clicked.connect(lambda is_on: self._change(**{field: is_on}))
        return switch

    def _change(self, **changes: object) -> None:
        if self._station:
            self._station.feed.change(**changes)

    def _open(self, make_dialog: Callable[[QWidget, Station], LiveDialog]) -> None:
        if self._station:
            self.dialog = make_dialog(self.window(), self._station)
            self.dialog.finished.connect(lambda: setattr(self, "dialog", None))
            self.dialog.open()

    def _show_settings(self, settings: DeviceSettings) -> None:
        """Sets the switches. It runs at each view, since another program may change the settings."""
        for field, switch in self.switches.items():
            switch.setChecked(getattr(settings, field))
        self.crop.setText(" Crop…" if settings.crop == Crop() else " Cropped…")

    def _rotate(self) -> None:
        if self._station:
            self._change(quarter_turns=(self._station.feed.settings.quarter_turns + 1) % 4)

    def _show_device(self, capabilities: Capabilities, device_levels: dict[Control, Level]) -> None:
        before, self._capabilities = self._capabilities, capabilities
        modes = capabilities.modes or ((capabilities.mode,) if capabilities.mode else ())
        if capabilities.modes is not before.modes or capabilities.mode != before.mode:
            self.mode.clear()
            self.mode.addItems([str(mode) for mode in modes])
            self.mode.setCurrentText(str(capabilities.mode))
        self.mode.setEnabled(len(modes) > 1)
        automatic = self.switches["auto_exposure"]
        automatic.setEnabled(Control.EXPOSURE in capabilities.levels)
        for control, slider in self.sliders.items():
            is_locked = control is Control.EXPOSURE and automatic.isChecked()
            slider.show_level((device_levels if is_locked else capabilities.levels).get(control), is_locked)
        self.sliders[Control.FOCUS].setVisible(Control.FOCUS in capabilities.levels)

    def _show_trade(self, feed: Feed) -> None:
        """Says what automatic exposure does beyond the sliders."""
        exposure, gain = feed.device_levels.get(Control.EXPOSURE), feed.device_levels.get(Control.GAIN)
        mains_hertz, words = feed.settings.mains_hertz, []
        if mains_hertz and exposure and keeps_out(mains_hertz, exposure.value):
            words.append(f"This exposure keeps {mains_hertz} Hz flicker out.")
        if gain and gain != feed.capabilities.levels.get(Control.GAIN):
            words.append(f"A gain of {gain.value:.3g} makes up the rest.")
        self.trade.setText(" ".join(words))
        self.trade.setVisible(bool(words))

    def _show_frame(self, view: LiveView) -> None:
        self.snapshot.setEnabled(view.frame is not None)
        pixels = None
        if view.frame is not None:
            step = max(1, max(view.frame.shape) // _PREVIEW_SIDE)
            pixels = frame_picture(view.frame[::step, ::step]).pixels
        self.histogram.show_pixels(pixels)
        self.saturation.setText("" if pixels is None else f"{self.histogram.saturated_share:.1%}")
        if pixels is not None and self.switches["mark_saturation"].isChecked():
            pixels = mark_saturation(pixels)
        self.preview.show_picture(None if pixels is None else Picture(pixels))

    def _show_glass(self, sample: Sample | None) -> None:
        """Shows the marks that a sample revealed.

        They show only in a finger's light, so they stay on view.
        """
        pattern = sample.pattern if sample else None
        self.marks.setVisible(pattern is not None)
        self.marks.show_picture(Picture(grey_pixels(pattern_picture(pattern))) if pattern else None)
        self.glass.setText(f"{glass_words(pattern)}." if sample else "Place a finger to check it for marks.")

    def _save_snapshot(self) -> None:
        frame = self._view.frame  # The one on show now, not when the dialog closes.
        name = f"{'simulated' if self._is_simulated else 'snapshot'}-{datetime.now():%Y%m%d-%H%M%S}.png"
        title, kinds = "Save a snapshot (not encrypted)", "Lossless images (*.png *.tif *.pgm)"
        if frame is not None and (path := choose_new_file(self, title, name, kinds)):
            self._worker.submit(
                lambda: write_image(path, frame), lambda _: self.message.emit(f"Saved {path}")
            )
