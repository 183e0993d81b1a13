"""What a page says when it is empty, and when something has happened."""

from PySide6.QtCore import QEvent, QObject, QSize, Qt, QTimer
from PySide6.QtWidgets import QFrame, QPushButton, QStyle, QWidget

from fvgui.ui.widgets.basics import STRETCH, IconView, Text, announce, button, column, row, set_style

_TONES = {
    "info": ("info", "accent_text"),
    "good": ("check", "good"),
    "warning": ("warning", "warning"),
    "bad": ("warning", "bad"),
}
BOTTOM_LEFT = Qt.AlignmentFlag.AlignBottom | Qt.AlignmentFlag.AlignLeft
BOTTOM_RIGHT = Qt.AlignmentFlag.AlignBottom | Qt.AlignmentFlag.AlignRight
TOP_RIGHT = Qt.AlignmentFlag.AlignTop | Qt.AlignmentFlag.AlignRight
_STALE_MILLISECONDS = 10_000
_BANNER_WIDTH, _BANNER_MARGIN = 560, 12


class EmptyState(QWidget):
    """Stands where content will be, and says what to do next."""

    def __init__(self, icon: str, title: str, text: str = "", *buttons: QPushButton) -> None:
        super().__init__()
        self.title = Text(title, "heading", wrap=True)
        self.text = Text(text, "muted", wrap=True)
        for label in (self.title, self.text):
            label.setAlignment(Qt.AlignmentFlag.AlignCenter)
        glyph = row(STRETCH, IconView(icon, 44, "disabled"), STRETCH)
        layout = column(STRETCH, glyph, self.title, self.text, STRETCH)
        layout.insertSpacing(4, 6)
        layout.insertLayout(5, row(STRETCH, *buttons, STRETCH))
        layout.setContentsMargins(24, 8, 24, 8)
        self.setLayout(layout)

    def say(self, title: str, text: str = "") -> None:
        self.title.setText(title)
        self.text.setText(text)


class Notice(QFrame):
    """A message with a place of its own in a layout, hidden until there is one.

    Tones: info, good, warning, bad.
    """

    def __init__(self, *buttons: QPushButton) -> None:
        super().__init__()
        self.setObjectName("notice")
        self.label = Text(wrap=True)
        self.label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        # A long path has nowhere to wrap, and must not widen the window.
        self.label.setMinimumWidth(80)
        self._glyph = IconView("info")
        layout = row(self._glyph, self.label, *buttons, spacing=10)
        layout.setStretch(1, 1)
        layout.setContentsMargins(12, 5, 6, 5)
        self.setMinimumHeight(42)
        self.setLayout(layout)
        self.hide()

    def say(self, text: str, tone: str = "info") -> None:
        """Shows a message. An empty one hides the notice."""
        if text == self.text() and tone == self.property("tone"):
            return
        self.label.setText(text)
        self._glyph.show_icon(*_TONES[tone])
        set_style(self, "tone", tone)
        self.setVisible(bool(text))
        announce(self, text)

    def show_error(self, error: Exception) -> None:
        self.say(str(error), "bad")

    def clear(self) -> None:
        self.say("")

    def text(self) -> str:
        return self.label.text()


class Banner(Notice):
    """A message that floats over a corner of `host`, so that nothing moves.

    It goes when its host is left. Good news and plain information also go by themselves.
    """

    def __init__(self, host: QWidget, corner: Qt.AlignmentFlag = BOTTOM_LEFT) -> None:
        super().__init__(button("", lambda: self.clear(), "cross", "flat", "Dismiss this message"))
        self._host = host
        self._corner = corner
        self._stale = QTimer(self, singleShot=True, interval=_STALE_MILLISECONDS)
        self._stale.timeout.connect(self.clear)
        self.setProperty("floats", True)
        self.setParent(host)
        self.hide()
        host.installEventFilter(self)

    def say(self, text: str, tone: str = "info") -> None:
        super().say(text, tone)
        self._stale.stop()
        if text:
            self._float()
            if tone in ("info", "good"):
                self._stale.start()

    def eventFilter(self, host: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._float()
        elif event.type() == QEvent.Type.Hide and not event.spontaneous():
            self.clear()
        return False

    def _float(self) -> None:
        room = self._host.rect().adjusted(_BANNER_MARGIN, _BANNER_MARGIN, -_BANNER_MARGIN, -_BANNER_MARGIN)
        width = min(room.width(), _BANNER_WIDTH)
        height = min(room.height(), max(self.minimumHeight(), self.heightForWidth(width)))
        self.setGeometry(QStyle.alignedRect(self.layoutDirection(), self._corner, QSize(width, height), room))
        self.raise_()
