"""Shows the code that opens a vault on another machine."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QWidget

from fvgui.ui.widgets.basics import Text, button
from fvgui.ui.widgets.dialogs import Dialog


class RecoveryDialog(Dialog):
    def __init__(self, parent: QWidget, code: str, is_new: bool = False) -> None:
        self.code = Text(code, "code", wrap=True)
        self.code.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.code.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        super().__init__(
            parent,
            "Your vault is created. Keep its recovery code" if is_new else "Recovery code",
            "The vault is encrypted. Only this code opens it, or a backup of it, on another machine or after "
            "this one loses its key. Keep it safe and apart from the vault."
            + (" The Vault page can show it again." if is_new else ""),
            "Done",
            self.code,
            cancel="",
        )
        self.buttons.insertWidget(0, button("Copy", lambda: QApplication.clipboard().setText(code), "copy"))
