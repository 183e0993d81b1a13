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
        self.demo_controls.reset_requested.connect(context.reset_demo)
        picker.source_chosen.connect(self.use)
        picker.sensors_changed.connect(self._resume_last_sensor)
        picker.sensors_changed.connect(lambda: self._remember(context.source))
        context.source_changed.connect(self._show_source)
        context.live.station_changed.connect(self.panel.set_station)
        context.live.event_arrived.connect(self.panel.handle)
        context.live.view_changed.connect(self.panel.show_view)

    def use(self, source: Source | None) -> None:
        """Switches to a source, and remembers it if it is a device. None stands for still images."""
        self.has_choice = True
        self._context.use_source(source)
        self._remember(source)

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
        last = self._context.settings.value(_LAST_SENSOR)
        fitting = [each for each in self._picker.sensors if last in each.settings_ids]
        if len(fitting) == 1 and not self.has_choice:
            self.use(fitting[0])

    def _remember(self, source: Source | None) -> None:
        if source and source.is_device and source.is_identified:
            self._context.settings.setValue(_LAST_SENSOR, source.id)

    def _show_source(self) -> None:
        source = self._context.source
        self._picker.show_source(source, self._context.stream)
        self.demo_controls.set_sensor(source if isinstance(source, DemoSensor) else None)
