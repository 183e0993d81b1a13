"""A window with nothing but the guide, for a screen that faces the person at the sensor."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QCloseEvent, QGuiApplication
from PySide6.QtWidgets import QWidget

from fvgui.station.guide.guidance import Guidance
from fvgui.ui.context import Context
from fvgui.ui.guide.guide import Guide
from fvgui.ui.widgets.basics import column


class SecondScreen(QWidget):
    """Shows the guidance of the page in front, and never the page itself."""

    closed = Signal()

    def __init__(self, context: Context, window: QWidget) -> None:
        super().__init__(window, Qt.WindowType.Window | Qt.WindowType.WindowDoesNotAcceptFocus)
        self._context = context
        self._window = window
        self.guide = Guide(is_heard=False)
        self.setWindowTitle("fvgui guide")
        self.setAttribute(Qt.WidgetAttribute.WA_ShowWithoutActivating)
        self.setLayout(column(self.guide))
        context.guidance_changed.connect(self._show_guidance)
        QGuiApplication.instance().screenRemoved.connect(self.close)  # type: ignore[union-attr]

    def set_shown(self, is_shown: bool) -> None:
        """Fills another screen than the main window's. With only one, it opens as a plain window."""
        others = [each for each in QGuiApplication.screens() if each is not self._window.screen()]
        if not is_shown:
            self.hide()
        elif others:
            self.setScreen(others[0])
            self.setGeometry(others[0].geometry())
            self.showFullScreen()
        else:
            self.resize(self.screen().availableSize() * 0.6)
            self.showNormal()

    def closeEvent(self, event: QCloseEvent) -> None:
        self.closed.emit()

    def _show_guidance(self, guidance: Guidance) -> None:
        self.guide.show_guidance(guidance, self._context.is_demo)
