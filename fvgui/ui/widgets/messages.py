"""What a page says when it is empty, and when something has happened."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QPushButton, QWidget

from fvgui.ui.widgets.basics import STRETCH, IconView, Text, button, column, row, set_style

_TONES = {
    "info": ("info", "accent_text"),
    "good": ("check", "good"),
    "warning": ("warning", "warning"),
    "bad": ("warning", "bad"),
}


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
    """A message in the page, hidden until there is one. Tones: info, good, warning, bad."""

    def __init__(self, *buttons: QPushButton, closable: bool = True) -> None:
        super().__init__()
        self.setObjectName("notice")
        self.label = Text(wrap=True)
        self.label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        # A long path has nowhere to wrap, and must not widen the window.
        self.label.setMinimumWidth(80)
        self._glyph = IconView("info")
        layout = row(self._glyph, self.label, *buttons, spacing=10)
        layout.setStretch(1, 1)
        if closable:
            layout.addWidget(button("", self.clear, "cross", "flat", "Dismiss this message"))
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

    def show_error(self, error: Exception) -> None:
        self.say(str(error), "bad")

    def clear(self) -> None:
        self.say("")

    def text(self) -> str:
        return self.label.text()
