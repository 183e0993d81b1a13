"""Records placements as videos, to measure later how many attacks get through on this sensor."""

from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QComboBox, QWidget

from fvgui.domain.errors import FvguiError
from fvgui.domain.wording import counted
from fvgui.engine.pictures import frame_picture
from fvgui.station.events import LiveView
from fvgui.station.recorder import LIVING, Recorder
from fvgui.station.station import Station
from fvgui.ui.capture.live_dialog import LiveDialog
from fvgui.ui.widgets.basics import STRETCH, ElidedText, Text, button, column, set_tip
from fvgui.ui.widgets.file_dialogs import choose_folder
from fvgui.ui.widgets.finger_view import FingerView
from fvgui.ui.widgets.messages import Notice
from fvgui.ui.widgets.pulse_view import PulseView
from fvgui.ui.worker import Worker

_NOT_ENCRYPTED = (
    "These files are not encrypted. They show a person's veins and heartbeat, and erasing that person from "
    "the vault does not remove them. Ask first."
)
_COUNT_MILLISECONDS = 250


class RecordDialog(LiveDialog):
    """Saves each placement as a lossless video, in a folder named for what is presented."""

    def __init__(self, parent: QWidget, station: Station, worker: Worker) -> None:
        """Builds the dialog. `worker` finishes the last video, so it must outlive the dialog."""
        super().__init__(parent, station, "Record")
        self._worker = worker
        self._folder: Path | None = None
        self._recorders: list[Recorder] = []
        self._recorder: Recorder | None = None
        self.instruction.setText(
            "Each placement becomes a lossless video. Evaluate the folder to see which show a pulse."
        )
        self.view = FingerView("Live view", "No frames")
        self.pulse = PulseView(64)
        self.kind = QComboBox(editable=True)
        self.kind.addItems([LIVING, "print", "screen"])
        self.kind.setAccessibleName("What is presented")
        self.choose = button("Choose a folder…", self._choose_folder, "folder")
        self.folder_name, self.count = ElidedText(role="muted"), Text(role="heading")
        warning, self.problem = Notice(), Notice()
        warning.say(_NOT_ENCRYPTED, "warning")
        self.start = button("Record", self._start_or_stop, role="primary")
        self.start.setDefault(True)
        kinds = Text(f"Choose “{LIVING}” for real fingers, or name an attack.", "small", wrap=True)
        side = column(
            warning,
            column(Text("What is presented", "heading"), self.kind, kinds, spacing=4),
            column(Text("Folder", "heading"), self.choose, self.folder_name, spacing=4),
            self.problem,
            STRETCH,
            self.count,
            spacing=16,
        )
        self.lay_out(column(self.view, self.pulse), side, 320, button("Close", self.reject), self.start)
        self.finished.connect(self._stop)
        # The last video is finished after the last view.
        timer = QTimer(self, interval=_COUNT_MILLISECONDS)
        timer.timeout.connect(self._show_state)
        timer.start()
        self.show_view(station.view)
        self._show_state()

    def show_view(self, view: LiveView) -> None:
        outline = view.sample.outline if view.sample else None
        self.view.show_picture(None if view.frame is None else frame_picture(view.frame, outline))
        self.view.set_placeholder(view.fault or "No frames")
        self.pulse.show_view(view)
        if view.has_ended or not self._recorder:
            self.view.show_hint(f"{self.station.source.name} has ended" if view.has_ended else "")
        elif self._recorder.is_filming:
            self.view.show_hint("●  Recording. Lift the finger to end this video")
        else:
            self.view.show_hint("Lift the finger" if view.placement else self._recorder.prompt)

    def _choose_folder(self) -> None:
        if folder := choose_folder(self, "Record into this folder (not encrypted)"):
            self._folder = folder
            self.folder_name.setText(str(folder))
            set_tip(self.folder_name, str(folder))

    def _start_or_stop(self) -> None:
        self.problem.clear()
        self.start.setFocus()
        if self._recorder:
            self._stop()
            return
        if not self._folder:
            self._choose_folder()
        try:
            if self._folder:
                self._recorder = self.station.tool = Recorder(self._folder, self.kind.currentText().strip())
                self._recorders.append(self._recorder)
        except FvguiError as error:
            self.problem.show_error(error)
        self._show_state()

    def _stop(self) -> None:
        recorder, self._recorder = self._recorder, None
        if recorder:
            self.station.tool = None
            self._worker.submit(recorder.close)
        self._show_state()

    def _show_state(self) -> None:
        saved = sum(len(each.saved) for each in self._recorders)
        self.count.setText(f"{counted(saved, 'video')} saved" if self._recorders else "")
        self.start.setText("Stop" if self._recorder else "Record")
        self.start.setAccessibleName(self.start.text())
        for choice in (self.kind, self.choose):
            choice.setEnabled(self._recorder is None)
        if self._recorders and (problem := self._recorders[-1].problem):
            self.problem.say(problem, "bad")
