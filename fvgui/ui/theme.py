"""The light and the dark look, and icons that follow them."""

from collections.abc import Callable
from dataclasses import asdict, dataclass
from functools import cache
from string import Template

from PySide6.QtCore import QByteArray, QObject, Qt, Signal
from PySide6.QtGui import QColor, QFont, QIcon, QPainter, QPalette, QPixmap
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QAbstractButton, QApplication

from fvgui.assets import asset

BACKDROP = "#0b0d11"
"""What lies behind a finger image. It is dark in both themes, as the images are."""
BACKDROP_TEXT = "#aab3c0"


@dataclass(frozen=True)
class Colours:
    """A theme's colours, under the names that resources/style.qss uses."""

    window: str
    surface: str
    raised: str
    field: str
    hover: str
    border: str
    text: str
    muted: str
    disabled: str
    accent: str
    accent_hover: str
    accent_text: str
    accent_soft: str
    good: str
    good_soft: str
    warning: str
    warning_soft: str
    bad: str
    bad_soft: str


THEMES = {
    "light": Colours(
        window="#f2f4f7",
        surface="#ffffff",
        raised="#ffffff",
        field="#ffffff",
        hover="#eceff4",
        border="#d9dee6",
        text="#18202c",
        muted="#5a6575",
        disabled="#a9b1bd",
        accent="#2563d9",
        accent_hover="#1d53b8",
        accent_text="#1d56c4",
        accent_soft="#e3ecfc",
        good="#0b7a52",
        good_soft="#dcf3e8",
        warning="#925c00",
        warning_soft="#fdf0d3",
        bad="#c22f2a",
        bad_soft="#fce5e3",
    ),
    "dark": Colours(
        window="#14171d",
        surface="#1c2028",
        raised="#272c36",
        field="#14171d",
        hover="#303643",
        border="#333a47",
        text="#e8ebf0",
        muted="#9aa4b3",
        disabled="#596271",
        accent="#2f6fe4",
        accent_hover="#4480ee",
        accent_text="#86b2ff",
        accent_soft="#22334f",
        good="#4cd39a",
        good_soft="#16382d",
        warning="#f2bb52",
        warning_soft="#3d321a",
        bad="#ff8a80",
        bad_soft="#442426",
    ),
}


class _ThemeState(QObject):
    changed = Signal()
    name = "light"


@cache
def _state() -> _ThemeState:
    return _ThemeState()


def theme_name() -> str:
    return _state().name


def colours() -> Colours:
    """The present theme's colours. Read them when painting, so that a change of theme shows."""
    return THEMES[theme_name()]


def on_theme_change(method: Callable[[], None]) -> None:
    """Calls a widget's method after each change of theme, for as long as the widget lives."""
    _state().changed.connect(method)


def system_theme() -> str:
    """The desktop's own theme: "light" or "dark"."""
    return "dark" if QApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark else "light"


def apply_theme(name: str) -> None:
    """Gives the whole application the "light" or the "dark" look."""
    application = QApplication.instance()
    assert isinstance(application, QApplication)
    if application.styleSheet() and name == theme_name():
        return
    if not application.styleSheet():
        application.setStyle("Fusion")
        font = QFont(["Inter", "Segoe UI", application.font().family()])
        font.setStyleHint(QFont.StyleHint.SansSerif)
        font.setPixelSize(13)
        application.setFont(font)
    _state().name = name
    application.setPalette(_palette(colours()))
    style = Template(asset("resources/style.qss").read_text(encoding="utf-8"))
    application.setStyleSheet(style.substitute(asdict(colours()), icons=asset("resources/icons").as_posix()))
    for widget in application.allWidgets():
        if isinstance(widget, QAbstractButton) and widget.property("icon_name"):
            set_icon(widget, widget.property("icon_name"), widget.property("icon_colour"))
    _state().changed.emit()


def _palette(theme: Colours) -> QPalette:
    role = QPalette.ColorRole
    palette = QPalette(QColor(theme.raised), QColor(theme.window))
    texts = (role.WindowText, role.Text, role.ButtonText, role.ToolTipText)
    for part, colour in {
        **dict.fromkeys(texts, theme.text),
        role.Base: theme.field,
        role.AlternateBase: theme.window,
        role.PlaceholderText: theme.muted,
        role.Highlight: theme.accent,
        role.HighlightedText: "white",
        role.Link: theme.accent_text,
    }.items():
        palette.setColor(part, QColor(colour))
    for part in texts:
        palette.setColor(QPalette.ColorGroup.Disabled, part, QColor(theme.disabled))
    return palette


def icon(name: str, colour: str = "text") -> QIcon:
    """An icon of resources/icons, in one of the theme's colours (by name) or in any other."""
    return _tinted(name, getattr(colours(), colour, colour))


def set_icon(button: QAbstractButton, name: str, colour: str = "text") -> None:
    """Gives the button an icon that follows the theme."""
    button.setProperty("icon_name", name)
    button.setProperty("icon_colour", colour)
    button.setIcon(icon(name, colour))


@cache
def drawing_of(name: str, colour: str) -> QSvgRenderer:
    """An icon as a drawing, which stays sharp at any size."""
    drawing = asset(f"resources/icons/{name}.svg").read_bytes().replace(b"currentColor", colour.encode())
    return QSvgRenderer(QByteArray(drawing))


@cache
def _tinted(name: str, colour: str) -> QIcon:
    renderer = drawing_of(name, colour)
    result = QIcon()
    sides = (16, 22, 32, 44, 96, 256)
    for mode, opacity, wanted in ((QIcon.Mode.Normal, 1.0, sides), (QIcon.Mode.Disabled, 0.35, (16, 32))):
        for side in wanted:
            pixmap = QPixmap(side, side)
            pixmap.fill(Qt.GlobalColor.transparent)
            with QPainter(pixmap) as painter:
                painter.setOpacity(opacity)
                renderer.render(painter)
            result.addPixmap(pixmap, mode)
    return result
