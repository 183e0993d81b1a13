"""Ties the picker, the sensor's settings and the demo's controls to the source in use."""

from PySide6.QtCore import QObject, Qt
from PySide6.QtWidgets import QScrollArea

from fvgui.capture.demo import DemoSensor
from fvgui.capture.source import Source
from fvgui.ui.capture.demo_controls import DemoControls
from fvgui.ui.capture.panel import CapturePanel
from fvgui.ui.capture.picker import SourcePicker
from fvgui.ui.context import Context

_LAST_SENSOR = "window/last_sensor"


class Sources(QObject):
    """Switches sources for the window, and resumes the sensor that was last used."""

    has_choice = False
    """False until the user has chosen a source, which is when the first screen gives way."""

    def __init__(self, context: Context, picker: SourcePicker) -> None:
        super().__init__(context)
        self._context, self._picker = context, picker
        self.panel = CapturePanel()
        self.demo_controls = DemoControls()
        self.drawer = QScrollArea(widgetResizable=True)
        self.drawer.setWidget(self.panel)
        self.drawer.setObjectName("drawer")
        self.drawer.setFixedWidth(340)
        self.drawer.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        picker.source_chosen.connect(self.use)
        picker.sensors_changed.connect(self._resume_last_sensor)
        context.source_changed.connect(self._show_source)
        context.live.station_changed.connect(self.panel.set_station)
        context.live.event_arrived.connect(self.panel.handle)
        context.live.view_changed.connect(self.panel.show_view)

    def use(self, source: Source | None) -> None:
        """Switches to a source, and remembers it if it is a device. None stands for still images."""
        self.has_choice = True
        if source and source.is_device:
            self._context.settings.setValue(_LAST_SENSOR, source.id)
        self._context.use_source(source)

    def use_demo(self) -> None:
        if not self._context.is_demo:
            self.use(DemoSensor())

    def use_stills(self) -> None:
        if self._context.source or not self.has_choice:
            self.use(None)

    def shut_down(self) -> None:
        self._picker.shut_down()
        self.panel.shut_down()

    def _resume_last_sensor(self) -> None:
        """Starts the sensor that was chosen last time.

        Any other may be a laptop's webcam, and is left off.
        """
        for sensor in self._picker.sensors:
            if not self.has_choice and sensor.id == self._context.settings.value(_LAST_SENSOR):
                self.use(sensor)

    def _show_source(self) -> None:
        source = self._context.source
        self._picker.show_source(source)
        self.demo_controls.set_sensor(source if isinstance(source, DemoSensor) else None)
