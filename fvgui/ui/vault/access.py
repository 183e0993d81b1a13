"""The dialogs for what opens a vault: the recovery code and the passphrase."""

from collections.abc import Callable
from datetime import date

from PySide6.QtCore import Qt
from PySide6.QtGui import QFont, QTextDocument
from PySide6.QtWidgets import QApplication, QLineEdit, QWidget

from fvgui.domain.errors import FvguiError
from fvgui.files import check_outside_vaults, write_atomically
from fvgui.ui.context import Context
from fvgui.ui.widgets.basics import Text, button
from fvgui.ui.widgets.dialogs import Dialog
from fvgui.ui.widgets.file_dialogs import choose_new_file


class RecoveryDialog(Dialog):
    """Shows the vault's recovery code, with buttons that copy, save and print it."""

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
        self.buttons.insertWidget(1, button("Save…", self._save, "export"))
        self.buttons.insertWidget(2, button("Print…", self._print))
        self._sheet = (
            f"Recovery code of an fvgui vault, {date.today()}\n\n{code}\n\n"
            "It opens the vault and its backups on any machine. Keep it safe, and apart from them.\n"
        )

    def _save(self) -> None:
        if path := choose_new_file(
            self, "Save it on another drive", "fvgui-recovery-code.txt", "Text (*.txt)"
        ):
            try:
                check_outside_vaults(path)
                write_atomically(path, self._sheet.encode(), private=True)
            except FvguiError as error:
                self.text.setText(str(error))
            else:
                self.text.setText(f"Saved as {path}. Anyone who has that file can open the vault's backups.")

    def _print(self) -> None:
        from PySide6.QtPrintSupport import QPrintDialog, QPrinter

        printer = QPrinter()
        if QPrintDialog(printer, self).exec():
            sheet = QTextDocument(self._sheet)
            sheet.setDefaultFont(QFont("monospace", 14))
            sheet.print_(printer)


def secret_field(name: str) -> QLineEdit:
    """Makes a text field that hides what is typed."""
    field = QLineEdit(placeholderText=name, echoMode=QLineEdit.EchoMode.Password)
    field.setAccessibleName(name)
    return field


def with_passphrase(
    context: Context, parent: QWidget, purpose: str, then: Callable[[], object], again: str = ""
) -> None:
    """Calls `then` once the vault's passphrase has been entered, or at once if it has none.

    It asks even for an open vault: on a shared PC, someone else may now be at the keyboard.
    """
    access, field = context.people.access, secret_field("Passphrase")
    if not access.has_passphrase:
        then()
        return

    def check() -> None:
        text = field.text()
        context.worker.submit(
            lambda: access.enter(text),
            lambda _: then(),
            lambda error: with_passphrase(context, parent, purpose, then, f"{error} "),
        )

    dialog = Dialog(
        parent, "Enter the vault's passphrase", f"{again}It is needed to {purpose}.", "Continue", field
    )
    dialog.accepted.connect(check)
    dialog.open()


def with_export_permit(context: Context, parent: QWidget, then: Callable[[], object]) -> None:
    """Asks for any passphrase, and lets `then` make one export. The vault refuses one made otherwise."""
    copies = context.people.copies

    def permitted() -> None:
        copies.permit_export()
        then()

    with_passphrase(context, parent, "export", permitted)
