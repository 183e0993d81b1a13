"""The sensor check: a large view with live meters to aim by, and then the findings."""

from collections.abc import Sequence

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QApplication, QGridLayout, QScrollArea, QWidget

from fvgui.engine.pictures import frame_picture
from fvgui.station.events import Finding, LiveView
from fvgui.station.sensor_check import SensorCheck
from fvgui.station.sensor_check.meter import LEAST_CONTRAST, LEAST_SHARPNESS, ClarityMeter
from fvgui.station.station import Station
from fvgui.ui.capture.live_dialog import LiveDialog
from fvgui.ui.theme import colours
from fvgui.ui.widgets.basics import STRETCH, IconView, Text, boxed, button, column, row
from fvgui.ui.widgets.finger_view import FingerView

_SIGNS = {True: ("check", "good"), False: ("warning", "warning"), None: ("info", "muted")}
_STEPS = (
    "1. Aim. A finger's veins should show as dark lines, and both meters should pass their marks.\n\n"
    "2. Press Start, and keep the finger still for ten seconds. That tries the frame rate, the exposure, "
    "the noise and the pulse.\n\n"
    "3. Place the same finger twice more, and then a different one. That shows the margin between them.\n\n"
    "Nothing is decided or saved while this is open."
)


class Meter(QWidget):
    """A bar, with a mark at the least that will do."""

    def __init__(self, name: str, least: float, most: float, number_format: str) -> None:
        super().__init__()
        self.value: float | None = None
        self._least, self._most, self._format = least, most, number_format
        self.reading = Text(role="muted")
        self.setAccessibleName(name)
        self.setLayout(column(row(Text(name, "heading"), STRETCH, self.reading), STRETCH))
        self.setFixedHeight(44)
        self.show_value(None)

    def show_value(self, value: float | None) -> None:
        self.value = value
        if value is None:
            self.reading.setText("no finger")
        else:
            self.reading.setText(f"{value:{self._format}}, {'good' if value >= self._least else 'too low'}")
        self.setAccessibleDescription(self.reading.text())
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        track, theme = QRectF(0, self.height() - 15, self.width(), 10), colours()

        def place(value: float) -> float:
            return min(1.0, value / self._most) * (track.width() - 2)

        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(theme.border))
            painter.drawRoundedRect(track, 5, 5)
            if self.value:
                painter.setBrush(QColor(theme.good if self.value >= self._least else theme.warning))
                painter.drawRoundedRect(QRectF(0, track.top(), place(self.value), track.height()), 5, 5)
            painter.fillRect(QRectF(place(self._least), track.top() - 4, 2, 18), QColor(theme.text))


class CheckDialog(LiveDialog):
    """Shows meters of focus and contrast to aim by, runs the sensor check, and lists its findings."""

    def __init__(self, parent: QWidget, station: Station) -> None:
        super().__init__(parent, station, ClarityMeter.title)
        self.report = ""
        self._summary = ""
        self.view = FingerView("Live view", "No frames")
        self.focus = Meter("Focus", LEAST_SHARPNESS, 2 * LEAST_SHARPNESS, ".2f")
        self.contrast = Meter("Vein contrast", LEAST_CONTRAST, 10 * LEAST_CONTRAST, ".2%")
        self._side = QScrollArea(widgetResizable=True)
        self._side.setFrameShape(QScrollArea.Shape.NoFrame)
        self._side.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._side.setWidget(boxed(column(Text(_STEPS, wrap=True), STRETCH)))
        self.start = button("Start", self._start_or_finish, role="primary")
        self.start.setDefault(True)
        self.copy = button("Copy", lambda: QApplication.clipboard().setText(self.report), "copy")
        picture = column(self.view, row(self.focus, self.contrast, spacing=24), spacing=12)
        self.lay_out(picture, column(self._side), 400, self.copy, button("Close", self.reject), self.start)
        self.start.setFocus()
        self.finished.connect(self._leave)
        self._use(ClarityMeter(station.people.engine))

    def show_view(self, view: LiveView) -> None:
        outline = view.sample.outline if view.sample else None
        clarity = self._tool.clarity
        self.view.show_picture(None if view.frame is None else frame_picture(view.frame, outline))
        self.view.set_placeholder(view.fault or "No frames")
        self.focus.show_value(clarity.sharpness if clarity else None)
        self.contrast.show_value(clarity.contrast if clarity else None)
        if isinstance(self._tool, SensorCheck):
            self.view.show_hint(self._tool.prompt)
        else:
            self.view.show_hint(f"{self.station.source.name} has ended" if view.has_ended else "")

    def show_findings(self, findings: Sequence[Finding]) -> None:
        grid = QGridLayout()
        grid.setContentsMargins(0, 0, 8, 0)
        grid.setSpacing(9)
        grid.setColumnStretch(2, 1)
        grid.setRowStretch(len(findings), 1)
        for line, finding in enumerate(findings):
            sign, tone = _SIGNS[finding.is_good]
            grid.addWidget(IconView(sign, colour=tone), line, 0, Qt.AlignmentFlag.AlignTop)
            grid.addWidget(Text(finding.topic, "heading"), line, 1, Qt.AlignmentFlag.AlignTop)
            grid.addWidget(Text(finding.words, wrap=True), line, 2)
        self._side.setWidget(boxed(grid))
        self.report, marks = "\n".join(map(str, findings)), {finding.is_good for finding in findings}
        if False in marks:
            self._summary = "Change what is marked, and check again."
        else:
            self._summary = (
                "Nothing that was tried needs changing." if None in marks else "Nothing needs changing."
            )
        self._use(ClarityMeter(self.station.people.engine))

    def _use(self, tool: ClarityMeter | SensorCheck) -> None:
        self._tool = self.station.tool = tool
        self.copy.setVisible(bool(self.report))
        if isinstance(tool, SensorCheck):
            self.instruction.setText("Do what the words in the picture ask.")
            self.start.setText("Finish now")
        else:
            self.instruction.setText(self._summary or f"{tool.prompt}.")
            self.start.setText("Check again" if self.report else "Start")
        self.start.setAccessibleName(self.start.text())
        self.show_view(self.station.view)

    def _start_or_finish(self) -> None:
        if isinstance(self._tool, SensorCheck):
            self._tool.is_cut_short = True
        else:
            self._use(SensorCheck(self.station.people.engine))

    def _leave(self) -> None:
        if isinstance(self._tool, SensorCheck) and not self._tool.findings:
            self._tool.is_cut_short = True  # It ends by itself, once it has put the exposure back.
        else:
            self.station.tool = None
