"""The first screen: where the images are to come from."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QComboBox, QPushButton, QWidget

from fvgui.capture.source import Source
from fvgui.ui.widgets.basics import STRETCH, IconView, Panel, Text, button, column, row


class Welcome(QWidget):
    """Offers a sensor that is plugged in, image files, or the demo."""

    sensor_chosen = Signal(object)
    images_requested = Signal()
    demo_requested = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.sensor_button = button("Use this sensor", self._choose_sensor, role="primary")
        self.sensors = QComboBox()
        self.sensors.setAccessibleName("Sensor")
        self._listed: list[Source] = []
        self.images_button = button("Open images…", self.images_requested.emit)
        self.demo_button = button("Start the demo", self.demo_requested.emit, role="primary")
        self._sensor = _option("camera", "A sensor", "One that is plugged in:", self.sensor_button)
        self._sensor.body.insertWidget(3, self.sensors)
        images = _option(
            "image",
            "Your own images",
            "Open near-infrared finger images, or drop files or a folder on this window.",
            self.images_button,
        )
        demo = _option(
            "finger",
            "The demo sensor",
            "Try everything on simulated fingers, in a vault of their own.",
            self.demo_button,
        )
        self._status = _centred(Text(role="muted"))
        layout = column(
            STRETCH,
            row(STRETCH, IconView("fvgui", 64), STRETCH),
            _centred(Text("Recognise people by the veins in a finger", "figure")),
            self._status,
            row(STRETCH, self._sensor, images, demo, STRETCH, spacing=16),
            STRETCH,
            spacing=12,
        )
        layout.insertSpacing(4, 16)
        layout.setContentsMargins(0, 0, 0, 40)
        self.setLayout(layout)
        self.show_sensors([])

    def show_sensors(self, sensors: list[Source]) -> None:
        self._listed = sensors
        self.sensors.clear()
        self.sensors.addItems([sensor.name for sensor in sensors])
        self._sensor.setVisible(bool(sensors))
        self._status.setText(
            "Choose where the images come from."
            if sensors
            else "No sensor is plugged in. Connect one, or start without."
        )

    def _choose_sensor(self) -> None:
        self.sensor_chosen.emit(self._listed[self.sensors.currentIndex()])


def _centred(label: Text) -> Text:
    label.setAlignment(Qt.AlignmentFlag.AlignHCenter | Qt.AlignmentFlag.AlignTop)
    return label


def _option(icon: str, title: str, text: str, action: QPushButton) -> Panel:
    card = Panel()
    card.setFixedSize(270, 216)
    card.body.setContentsMargins(20, 24, 20, 20)
    card.body.addLayout(row(STRETCH, IconView(icon, 32, "accent_text"), STRETCH))
    card.body.addWidget(_centred(Text(title, "heading")))
    card.body.addWidget(_centred(Text(text, "muted", wrap=True)), 1)
    card.body.addWidget(action)
    return card
