"""The frame of the dialogs that work on a large live picture: the sensor check, the crop and Record."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QLayout, QWidget

from fvgui.station.events import LiveView
from fvgui.station.station import Station
from fvgui.ui.widgets.basics import STRETCH, ElidedText, Text, boxed, column, row

_SIZE = 1080, 640


class LiveDialog(QDialog):
    """A dialog with a heading, one instruction, a live picture with a side column, and buttons."""

    def __init__(self, parent: QWidget, station: Station, title: str) -> None:
        super().__init__(parent)
        self.station = station
        self.setWindowTitle(title)
        self.setAccessibleName(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.instruction = Text(role="muted", wrap=True)

    def lay_out(self, picture: QWidget | QLayout, side: QLayout, side_width: int, *buttons: QWidget) -> None:
        side_column = boxed(side)
        side_column.setFixedWidth(side_width)
        title = row(Text(self.windowTitle(), "title"), STRETCH, ElidedText(self.station.source.name, "muted"))
        heading = column(title, self.instruction, spacing=2)
        layout = column(heading, row(picture, side_column, spacing=18), row(STRETCH, *buttons), spacing=14)
        layout.setStretch(1, 1)
        layout.setContentsMargins(22, 18, 22, 18)
        self.setLayout(layout)
        screen = self.screen().availableSize()
        self.resize(min(_SIZE[0], screen.width() - 40), min(_SIZE[1], screen.height() - 80))

    def show_view(self, view: LiveView) -> None:
        """Shows the newest frame. The capture panel calls it for as long as the dialog is open."""
        raise NotImplementedError
