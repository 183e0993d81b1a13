"""Shows the receipt of a withdrawal, and saves it for the ethics file."""

from collections.abc import Sequence

from PySide6.QtWidgets import QApplication, QWidget

from fvgui.domain.errors import FvguiError
from fvgui.domain.receipt import RECEIPT_TITLE, Receipt
from fvgui.files import check_output, write_atomically
from fvgui.ui.widgets.basics import button
from fvgui.ui.widgets.dialogs import Dialog, reading_box
from fvgui.ui.widgets.file_dialogs import choose_new_file


class ReceiptDialog(Dialog):
    """Shows what a withdrawal erased, with buttons that save and copy the text."""

    def __init__(self, parent: QWidget, receipts: Sequence[Receipt]) -> None:
        self._name = f"withdrawal-{receipts[0].time.astimezone():%Y-%m-%d-%H%M}.txt"
        self.receipt = reading_box("Receipt", "\n".join(each.text for each in receipts))
        text = "Save it now for the ethics file. The vault keeps no name, so it cannot be shown again."
        super().__init__(parent, "Receipt of the withdrawal", text, "Close", self.receipt, cancel="")
        self.setFixedWidth(720)
        copy = button("Copy", lambda: QApplication.clipboard().setText(self.receipt.toPlainText()), "copy")
        self.buttons.insertWidget(0, button("Save…", self._save, "export"))
        self.buttons.insertWidget(1, copy)

    def _save(self) -> None:
        if path := choose_new_file(self, "Save the receipt", self._name, "Text (*.txt)"):
            try:
                check_output(path, ".txt", RECEIPT_TITLE)
                write_atomically(
                    path, self.receipt.toPlainText().encode(errors="backslashreplace"), private=True
                )
                self.text.setText(f"Saved as {path}.")
            except FvguiError as error:
                self.text.setText(str(error))
