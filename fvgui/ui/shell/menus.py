"""The window's commands, with their shortcuts."""

from PySide6.QtGui import QAction, QActionGroup
from PySide6.QtWidgets import QMainWindow, QMenu

from fvgui.ui.guide.languages import LANGUAGES
from fvgui.ui.shell.pages import PAGES


class Menus:
    """Builds the menu bar, and holds each command as an attribute for the window to connect."""

    def __init__(self, window: QMainWindow) -> None:
        self._window = window
        bar = window.menuBar()

        menu = bar.addMenu("&File")
        self.open_images = self._add(menu, "&Open images…", "Ctrl+O")
        self.open_folder = self._add(menu, "Open a &folder of images…", "Ctrl+Shift+O")
        self.open_video = self._add(menu, "Open a v&ideo…")
        self.demo = self._add(menu, "Start the &demo sensor", "Ctrl+D")
        menu.addSeparator()
        self.new_vault = self._add(menu, "&New vault…")
        self.open_vault = self._add(menu, "Open another &vault…")
        self.default_vault = self._add(menu, "Open the d&efault vault")
        self.operator = self._add(menu, "Name the o&perator…")
        self.forget_guests = self._add(menu, "Forget all &guests")
        menu.addSeparator()
        self.quit = self._add(menu, "&Quit", "Ctrl+Q")

        menu = bar.addMenu("&View")
        self.pages = {}
        group = QActionGroup(window)
        for number, (name, page) in enumerate(PAGES.items(), 1):
            self.pages[name] = self._add(menu, page.title, f"Ctrl+{number}", group=group)
            self.pages[name].setToolTip(f"{page.purpose} (Ctrl+{number})")
        menu.addSeparator()
        self.sensor_settings = self._add(menu, "&Sensor settings", "Ctrl+K", is_switch=True)
        self.present = self._add(menu, "&Present full screen", "F11", is_switch=True)
        self.hide_names = self._add(menu, "&Hide names while presenting", "Ctrl+Shift+H", is_switch=True)
        self.explain = self._add(menu, "Show how it &works", "Ctrl+E", is_switch=True)
        self.guest = self._add(menu, "Enrol a &guest", "Ctrl+G")
        menu.addSeparator()
        self.second_screen = self._add(menu, "Guide on a s&econd screen", "Ctrl+Shift+G", is_switch=True)
        self.language_menu = menu.addMenu("La&nguage of the guide")
        group = QActionGroup(window)
        self.languages = {
            code: self._add(self.language_menu, name, group=group) for code, name in LANGUAGES.items()
        }
        menu.addSeparator()
        group = QActionGroup(window)
        self.themes = {
            name: self._add(menu, text, group=group)
            for name, text in (
                ("system", "S&ystem theme"),
                ("light", "&Light theme"),
                ("dark", "&Dark theme"),
            )
        }

        menu = bar.addMenu("&Help")
        self.manual = self._add(menu, "&Manual", "F1")
        self.about = self._add(menu, "&About fvgui")

        self.private = (
            *(self.pages[name] for name in ("enrol", "vault", "analyse", "study")),
            self.new_vault,
            self.open_vault,
            self.default_vault,
            self.operator,
            self.manual,
        )
        """Out of reach during a presentation."""

    def _add(
        self,
        menu: QMenu,
        text: str,
        shortcut: str = "",
        is_switch: bool = False,
        group: QActionGroup | None = None,
    ) -> QAction:
        action = QAction(text, self._window, checkable=is_switch or group is not None)
        action.setShortcut(shortcut)
        menu.addAction(action)
        # Also on the window, so that the shortcut works while the menu bar is hidden.
        self._window.addAction(action)
        if group:
            group.addAction(action)
        return action
