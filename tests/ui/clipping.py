"""Finds what a window cuts off."""

from PySide6.QtCore import QRect, Qt
from PySide6.QtWidgets import QAbstractButton, QLabel, QScrollArea, QTabBar, QWidget

from fvgui.ui.widgets.basics import ElidedText


def clipped(window):
    """Describes each visible widget that is too small for its text, or that sticks out of its parent."""
    widgets = [each for each in window.findChildren(QWidget) if each.isVisible() and not each.isWindow()]
    return [f"{name_of(each)} {fault}" for each in widgets if (fault := fault_of(each))]


def name_of(widget):
    text = widget.text() if isinstance(widget, QLabel | QAbstractButton) else widget.accessibleName()
    return f"{type(widget).__name__} {text!r}"


def fault_of(widget):
    parent = widget.parentWidget()
    if isinstance(scroller := parent.parentWidget(), QScrollArea) and widget is scroller.widget():
        never = Qt.ScrollBarPolicy.ScrollBarAlwaysOff
        if scroller.horizontalScrollBarPolicy() == never and widget.width() > parent.width():
            return "is wider than its scroll area"
        if scroller.verticalScrollBarPolicy() == never and widget.height() > parent.height():
            return "is taller than its scroll area"
    elif parent.layout() and not widget.size().isEmpty() and not parent.rect().contains(widget.geometry()):
        return "sticks out of its parent"
    if isinstance(widget, QLabel) and widget.text():
        return fault_of_label(widget)
    has_text = isinstance(widget, QAbstractButton) and widget.text() and not isinstance(parent, QTabBar)
    if has_text and widget.width() < widget.minimumSizeHint().width():
        return "is too narrow"
    return None


def fault_of_label(label):
    room = label.contentsRect()
    flags = Qt.TextFlag.TextWordWrap if label.wordWrap() else 0
    needed = label.fontMetrics().boundingRect(QRect(0, 0, room.width(), 0), flags, label.text())
    if needed.width() > room.width() + 1 and not isinstance(label, ElidedText):
        return "is too narrow"
    return "is too low" if needed.height() > room.height() + 1 else None
