"""The buttons that lead to the pages."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFrame, QToolButton

from fvgui.ui.theme import icon, on_theme_change
from fvgui.ui.widgets.basics import STRETCH, IconView, column, row, set_style, set_tip


class SideBar(QFrame):
    """A column with one button for each page."""

    def __init__(self, pages: dict[str, QAction]) -> None:
        super().__init__()
        self.setObjectName("sidebar")
        self.setFixedWidth(84)
        self._pages = pages
        self.buttons = {name: QToolButton() for name in pages}
        for name, button in self.buttons.items():
            # It is not checkable, or a screen reader would call it a check box.
            button.setText(pages[name].iconText())
            button.clicked.connect(pages[name].trigger)
            set_tip(button, pages[name].toolTip())
            button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextUnderIcon)
            button.setIconSize(QSize(22, 22))
            button.setFixedSize(68, 60)
            pages[name].toggled.connect(self._tint)
        layout = column(
            row(STRETCH, IconView("fvgui", 32), STRETCH), *self.buttons.values(), STRETCH, spacing=4
        )
        layout.insertSpacing(1, 14)
        layout.setContentsMargins(7, 16, 7, 8)
        self.setLayout(layout)
        self._tint()
        on_theme_change(self._tint)

    def _tint(self) -> None:
        for name, action in self._pages.items():
            button, is_open = self.buttons[name], action.isChecked()
            button.setIcon(icon(name, "accent_text" if is_open else "muted"))
            button.setAccessibleName(f"{action.iconText()} page" + (", open" if is_open else ""))
            set_style(button, "tone", "open" if is_open else "")
