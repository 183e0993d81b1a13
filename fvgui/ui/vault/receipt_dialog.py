"""Shows the receipt of a withdrawal, and saves it for the ethics file."""

from collections.abc import Sequence

from PySide6.QtWidgets import QApplication, QWidget

from fvgui.domain.errors import FvguiError
from fvgui.domain.receipt import Receipt
from fvgui.people.people import People
from fvgui.ui.widgets.basics import button
from fvgui.ui.widgets.dialogs import Dialog, confirm, reading_box
from fvgui.ui.widgets.file_dialogs import choose_new_file


class ReceiptDialog(Dialog):
    """Shows what a withdrawal erased. Until the text is saved or copied, it asks before it closes."""

    def __init__(self, parent: QWidget, people: People, receipts: Sequence[Receipt]) -> None:
        self._people, self._receipts, self._is_kept = people, receipts, False
        self.receipt = reading_box("Receipt", "\n".join(each.text for each in receipts))
        text = "Save it now for the ethics file. The vault keeps no name, so it cannot be shown again."
        super().__init__(parent, "Receipt of the withdrawal", text, "Close", self.receipt, cancel="")
        self.setFixedWidth(720)
        self.buttons.insertWidget(0, button("Save…", self._save, "export"))
        self.buttons.insertWidget(1, button("Copy", self._copy, "copy"))

    def done(self, result: int) -> None:
        """Every way of closing ends here: the button, Esc, and the window's own cross."""
        close = super().done
        if self._is_kept:
            close(result)
        else:
            text = "It has not been saved, and cannot be shown again."
            confirm(self, "Close without the receipt?", text, "Close anyway", lambda: close(result))

    def _copy(self) -> None:
        QApplication.clipboard().setText(self.receipt.toPlainText())
        self._is_kept = True

    def _save(self) -> None:
        name = f"withdrawal-{self._receipts[0].time.astimezone():%Y-%m-%d-%H%M}.txt"
        if path := choose_new_file(self, "Save the receipt", name, "Text (*.txt)"):
            try:
                self._people.copies.save_receipts(path, self._receipts)
            except FvguiError as error:
                self.text.setText(str(error))
            else:
                self.text.setText(f"Saved as {path}.")
                self._is_kept = True
