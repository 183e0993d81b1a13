"""Labels that never guess at rich text, buttons, and the layouts that hold them."""

import html
from collections.abc import Callable, Mapping
from typing import TypeVar

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAccessible, QAccessibleAnnouncementEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QMenu,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QVBoxLayout,
    QWidget,
)

from fvgui.ui.theme import icon, set_icon

FIELD_HEIGHT = 32
"""Of a text field or a list, by the style sheet."""
STRETCH = None
"""In `row` and `column`: the gap that takes the spare room."""
Item = QWidget | QLayout | None
Box = TypeVar("Box", bound=QBoxLayout)


class Text(QLabel):
    """A label of plain text. Roles: title, heading, section, figure, muted, small, good, bad, badge, code."""

    def __init__(self, text: str = "", role: str = "", wrap: bool = False) -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setText(text)
        self.setWordWrap(wrap)
        self.setProperty("role", role)


class ElidedText(Text):
    """One line that shortens itself instead of widening the window, for names and paths."""

    def minimumSizeHint(self) -> QSize:
        return QSize(24, super().minimumSizeHint().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        area = self.contentsRect()
        text = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideMiddle, area.width() + 1)
        with QPainter(self) as painter:
            painter.drawText(area, self.alignment(), text)


class IconView(QWidget):
    """An icon on its own."""

    def __init__(self, name: str, side: int = 18, colour: str = "muted") -> None:
        super().__init__()
        self.setFixedSize(side, side)
        self.show_icon(name, colour)

    def show_icon(self, name: str, colour: str) -> None:
        self._name, self._colour = name, colour
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            icon(self._name, self._colour).paint(painter, self.rect())


class Panel(QFrame):
    """A raised panel. Add to `body`; `header` takes controls beside the title."""

    def __init__(self, title: str = "") -> None:
        super().__init__()
        self.setObjectName("panel")
        self.body = QVBoxLayout(self)
        self.body.setContentsMargins(14, 12, 14, 14)
        self.body.setSpacing(10)
        if title:
            self.title = Text(title, "heading")
            self.title.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
            self.header = row(self.title, STRETCH)
            self.body.addLayout(self.header)
            self.setAccessibleName(title)


def button(
    text: str, action: Callable[[], object] | None = None, icon: str = "", role: str = "", tip: str = ""
) -> QPushButton:
    """Makes a button. One without text needs a `tip`, which also names it.

    Roles: primary, danger, flat, choice.
    """
    result = QPushButton(f" {text}" if icon and text else text)
    result.setProperty("role", role)
    result.setAccessibleName(text or tip)
    result.setAutoDefault(False)
    # A click leaves no focus ring behind; the keyboard still reaches the button.
    result.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    set_tip(result, tip)
    if icon:
        set_icon(result, icon, {"primary": "white", "danger": "bad", "flat": "accent_text"}.get(role, "text"))
    if action:
        result.clicked.connect(lambda: action())
    return result


def menu_button(
    text: str, icon: str, entries: Mapping[str, Callable[[], object]], tip: str = ""
) -> QPushButton:
    """Makes a button that opens a menu. `entries` maps each entry's text to what it does."""
    result = button(text, icon=icon, tip=tip)
    menu = QMenu(result)
    for name, action in entries.items():
        menu.addAction(name, action)
    result.setMenu(menu)
    result.setProperty("role", "menu")
    return result


def plain_tip(text: str) -> str:
    """Escapes text for a tooltip, since tooltips have no plain-text mode."""
    return f"<qt>{html.escape(text).replace(chr(10), '<br>')}</qt>" if text else ""


def set_tip(widget: QWidget, text: str) -> None:
    widget.setToolTip(plain_tip(text))
    widget.setAccessibleDescription(text)  # Or a screen reader would read the tooltip's markup.


def announce(widget: QWidget, text: str) -> None:
    """Has a screen reader say this, wherever the focus is."""
    if text and widget.isVisible():
        QAccessible.updateAccessibility(QAccessibleAnnouncementEvent(widget, text))


def set_size(widget: QWidget, pixels: float, *, bold: bool = False) -> None:
    """Sets a widget's font size in its style sheet. A font set directly is lost when the style changes."""
    sheet = f"font-size: {max(1, round(pixels))}px; font-weight: {700 if bold else 400};"
    if sheet != widget.styleSheet():
        widget.setStyleSheet(sheet)


def set_style(widget: QWidget, name: str, value: str) -> None:
    """Changes a property that the style sheet selects on."""
    if widget.property(name) != value:
        widget.setProperty(name, value)
        widget.style().unpolish(widget)
        widget.style().polish(widget)


def row(*items: Item, spacing: int = 8) -> QHBoxLayout:
    """Lays widgets and layouts out from left to right, with no margins."""
    return _filled(QHBoxLayout(), items, spacing)


def column(*items: Item, spacing: int = 8) -> QVBoxLayout:
    """Lays widgets and layouts out from top to bottom, with no margins."""
    return _filled(QVBoxLayout(), items, spacing)


def boxed(layout: QLayout) -> QWidget:
    """Wraps a layout in a widget, so that it can be hidden or stacked."""
    widget = QWidget()
    widget.setLayout(layout)
    return widget


def scrolling(layout: QLayout) -> QScrollArea:
    """Wraps a layout in an area that scrolls up and down when it is too low for it."""
    area = QScrollArea(widgetResizable=True)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setWidget(boxed(layout))
    return area


def split_row(shares: Mapping[QWidget, int], spacing: int = 12, *, needs_height: bool = False) -> QHBoxLayout:
    """Makes a row whose widgets keep their shares of the width, whatever they show.

    They ask for no height unless `needs_height` is set.
    """
    policies, layout = QSizePolicy.Policy, row(spacing=spacing)
    for part, share in shares.items():
        part.setSizePolicy(policies.Ignored, policies.Preferred if needs_height else policies.Ignored)
        layout.addWidget(part, share)
    return layout


def _filled(layout: Box, items: tuple[Item, ...], spacing: int) -> Box:
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(spacing)
    for item in items:
        if item is None:
            layout.addStretch(1)
        elif isinstance(item, QLayout):
            layout.addLayout(item)
        else:
            layout.addWidget(item)
    return layout
