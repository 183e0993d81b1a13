"""The row above every page: its title, and the controls of the source or of a presentation."""

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QAbstractButton, QCheckBox, QWidget

from fvgui.ui.capture.picker import SourcePicker
from fvgui.ui.context import Context
from fvgui.ui.shell.menus import Menus
from fvgui.ui.shell.pages import PAGES
from fvgui.ui.widgets.basics import STRETCH, ElidedText, Text, boxed, button, row, set_tip


def _mirror(control: QAbstractButton, action: QAction) -> QAbstractButton:
    control.setCheckable(True)
    control.toggled.connect(action.setChecked)
    action.toggled.connect(control.setChecked)
    return control


class Header(QWidget):
    """Shows the page's title, with the source's controls or, in a presentation, the presenter's."""

    def __init__(self, menus: Menus) -> None:
        super().__init__()
        self.title = Text(role="title")
        self.purpose = ElidedText(role="muted")
        self.simulated = Text("Simulated", "badge")
        set_tip(self.simulated, "These fingers are drawn by the program. They belong to nobody.")
        self.picker = SourcePicker()
        self.picker.setMinimumWidth(170)
        self._open = button("Open images…", menus.open_images.trigger, "image", tip="Ctrl+O")
        self._settings = button("", icon="sliders", tip="Sensor settings (Ctrl+K)")
        _mirror(self._settings, menus.sensor_settings)
        self._present = button("Present", menus.present.trigger, "present", tip="Full screen (F11)")
        self._source_tools = boxed(row(self.picker, self._settings, self._open, self._present))
        self.language = button("", icon="globe", role="menu", tip="Language")
        self.language.setMenu(menus.language_menu)
        self._presenter_tools = boxed(
            row(
                _mirror(QCheckBox("How it works"), menus.explain),
                _mirror(QCheckBox("Hide names"), menus.hide_names),
                self.language,
                button("Leave", menus.present.trigger, "cross", tip="Leave full screen (Esc)"),
                spacing=12,
            )
        )
        self.simulated.setFixedHeight(24)
        self.purpose.setContentsMargins(0, 5, 0, 0)
        tools = (self.simulated, self._source_tools, self._presenter_tools)
        self.setLayout(row(self.title, self.purpose, STRETCH, *tools, spacing=12))
        self.setFixedHeight(36)

    def show_state(self, page: str, context: Context) -> None:
        entry = PAGES[page]
        self.title.setText("" if context.is_presenting else entry.title)
        self.purpose.setText("" if context.is_presenting else entry.purpose)
        self.simulated.setVisible(context.is_demo and page != "analyse")  # It may show real images.
        if not context.is_presenting:
            self._presenter_tools.hide()  # First, or both sets of tools would widen the window.
        self._source_tools.setVisible(entry.uses_source and not context.is_presenting)
        self._settings.setVisible(context.source is not None)
        self._open.setHidden(page == "study")
        self._present.setVisible(page == "verify")
        self._presenter_tools.setVisible(context.is_presenting)
