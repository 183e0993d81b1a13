"""Lists the sources by name, and notices a sensor that is plugged in."""

from pathlib import Path

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent, QWheelEvent
from PySide6.QtWidgets import QComboBox, QWidget

from fvgui.capture.catalog import find_devices, source_for
from fvgui.capture.demo import DemoSensor
from fvgui.capture.recordings import VIDEO_SUFFIXES
from fvgui.capture.source import Recording, Source, SourceKind
from fvgui.ui.theme import icon, on_theme_change
from fvgui.ui.widgets.basics import set_tip
from fvgui.ui.widgets.file_dialogs import choose_file, choose_folder
from fvgui.ui.worker import Worker

_LOOK_MILLISECONDS = 2000
_IMAGES, _FOLDER, _VIDEO = "images", "folder", "video"
_ICONS = {SourceKind.DEMO: "finger", SourceKind.IMAGES: "folder", SourceKind.VIDEO: "play"}
_VIDEOS = f"Videos ({' '.join(f'*{suffix}' for suffix in sorted(VIDEO_SUFFIXES))})"


class SourcePicker(QComboBox):
    """The list of sources. It only asks for one: the window answers with `show_source` once it is in use."""

    source_chosen = Signal(object)
    open_images_requested = Signal()
    sensors_changed = Signal()
    failed = Signal(str)

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.sensors: list[Source] = []
        self._source: Source | None = None
        self._stream: Source | None = None
        self._listed: list[Source] = []
        self._shown: list[tuple[str, str] | None] = [None]
        self.setAccessibleName("Source")
        self.setPlaceholderText("Image files")
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(24)
        set_tip(self, "Where the images come from. A sensor appears here when it is plugged in.")
        self.activated.connect(self._choose)
        on_theme_change(self._fill)
        self._fill()
        self._worker = Worker(self)
        self._timer = QTimer(self, interval=_LOOK_MILLISECONDS)
        self._timer.timeout.connect(self._look_for_sensors)
        self._timer.start()
        self._look_for_sensors()

    def show_source(self, source: Source | None, stream: Source | None = None) -> None:
        """Selects the source in use. A piped sensor stays listed beside it."""
        self._source = source
        self._stream = stream
        self._fill()

    def choose_video(self) -> None:
        self._play(choose_file(self, "Play a video", _VIDEOS))

    def shut_down(self) -> None:
        self._timer.stop()
        self._worker.close()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Opens the list. A closed one would start each source that the arrow keys pass over."""
        if event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_Space, Qt.Key.Key_F4):
            self.showPopup()
        else:
            event.ignore()

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()

    def _look_for_sensors(self) -> None:
        if not self._worker.is_busy:
            self._worker.submit(lambda: find_devices().sensors, self._show_sensors, key="sensors")

    def _show_sensors(self, sensors: list[Source]) -> None:
        """A source that was chosen before it was plugged in has only now learned its id and name."""
        shown = [(each.id, each.name) if each else None for each in (self._source, *sensors)]
        if shown != self._shown:
            self._shown, self.sensors = shown, sensors
            self._fill()
            self.sensors_changed.emit()

    def _fill(self) -> None:
        """Lists the sources. The one in use stays listed while it is unplugged, since it will reconnect."""
        source = self._source
        self._listed = [*filter(None, [self._stream]), *self.sensors]
        listed = [DemoSensor.id, *(each.id for each in self._listed)]
        if source and source.id not in listed:
            self._listed.insert(0, source)
        self.clear()
        for each in self._listed:
            text = f"{each.name} (direct USB)" if each.kind is SourceKind.USB else each.name
            self.addItem(icon(_ICONS.get(each.kind, "camera")), text, each.id)
        self.addItem(icon(_ICONS[SourceKind.DEMO]), DemoSensor.name, DemoSensor.id)
        self.insertSeparator(self.count())
        self.addItem(icon("image"), "Open images…", _IMAGES)
        self.addItem(icon("folder"), "Play a folder of images…", _FOLDER)
        self.addItem(icon("play"), "Play a video…", _VIDEO)
        self._select_source()

    def _select_source(self) -> None:
        self.setCurrentIndex(self.findData(self._source.id) if self._source else -1)

    def _choose(self, index: int) -> None:
        choice = self.itemData(index)
        self._select_source()
        if choice == _IMAGES:
            self.open_images_requested.emit()
        elif choice == _FOLDER:
            self._play(choose_folder(self, "Play a folder of images"))
        elif choice == _VIDEO:
            self.choose_video()
        elif self._source and choice == self._source.id:
            if isinstance(self._source, Recording):
                self._play(self._source.path)  # It starts again.
        elif choice == DemoSensor.id:
            self.source_chosen.emit(DemoSensor())
        else:
            self.source_chosen.emit(self._listed[index])

    def _play(self, path: Path | None) -> None:
        if path:
            self._worker.submit(
                lambda: source_for(str(path)),
                self.source_chosen.emit,
                lambda error: self.failed.emit(str(error)),
                key="source",
            )
