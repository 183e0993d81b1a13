"""What the commands of the Vault and Study pages have in common."""

import threading
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QProgressBar, QWidget

from fvgui.datasets.progress import Progress
from fvgui.domain.receipt import Receipt
from fvgui.domain.verdict import Claim
from fvgui.people.register import NameTaken, Register
from fvgui.ui.context import Context
from fvgui.ui.vault.access import with_export_permit, with_passphrase
from fvgui.ui.vault.receipt_dialog import ReceiptDialog
from fvgui.ui.widgets.dialogs import Dialog, ask_text, confirm
from fvgui.ui.widgets.messages import Notice
from fvgui.ui.worker import Worker

Result = TypeVar("Result")
_MOST_WARNINGS = 4


class _Reports(QObject):
    progressed = Signal(str, int, int)


class Actions:
    """The base of a page's commands. It runs them off the window's thread, and reports in `notice`."""

    def __init__(self, context: Context, page: QWidget, notice: Notice) -> None:
        self._context, self._page, self._notice = context, page, notice
        self.worker, self._reports = Worker(page), _Reports(page)
        self._stop = threading.Event()

    def shut_down(self) -> None:
        self._stop.set()
        self.worker.close()

    def _with_passphrase(self, purpose: str, then: Callable[[], object]) -> None:
        with_passphrase(self._context, self._page, purpose, then)

    def _with_export_permit(self, then: Callable[[], object]) -> None:
        with_export_permit(self._context, self._page, then)

    def _run(
        self,
        work: Callable[[], Result],
        success: str,
        then: Callable[[], object] | None = None,
        failed: Callable[[Exception], object] | None = None,
        warnings: Callable[[Result], Sequence[str]] = lambda _result: (),
    ) -> None:
        """Makes a short change off the window's thread, and says how it went."""

        def done(result: Result) -> None:
            if then:
                then()
            self._say(success, warnings(result))
            self._context.vault_changed.emit()

        def refused(error: Exception) -> None:
            self._notice.show_error(error)
            self._context.vault_changed.emit()
            if failed:
                failed(error)

        self._notice.say("Working…")
        self._context.worker.submit(work, done, refused)

    def _run_long(
        self,
        title: str,
        work: Callable[[Progress], Result],
        then: Callable[[Result], object],
        failed: Callable[[Exception], object] | None = None,
    ) -> None:
        """Runs a long job behind a dialog that shows its progress and can cancel it."""
        bar = QProgressBar(maximum=0)
        stop = threading.Event()
        progressed = self._reports.progressed
        self._stop, dialog = stop, Dialog(self._page, title, "Starting…", "Cancel", bar, cancel="")
        bar.setAccessibleName("Progress")

        def show(stage: str, done: int, total: int) -> None:
            if not stop.is_set():
                dialog.text.setText(f"{stage}: {done:,} of {total:,}")
                bar.setRange(0, total)
                bar.setValue(done)

        def end(tell: Callable[[Any], object], result: object) -> None:
            progressed.disconnect(show)
            if not stop.is_set():
                dialog.reject()
            self._context.vault_changed.emit()
            tell(result)

        self._notice.clear()
        progressed.connect(show)
        dialog.finished.connect(stop.set)
        dialog.open()
        progress = Progress(progressed.emit, stop.is_set)
        self.worker.submit(
            lambda: work(progress), partial(end, then), partial(end, failed or self._notice.show_error)
        )

    def _say(self, success: str, warnings: Sequence[str]) -> None:
        """Reports a success with its first few warnings, so that the message does not crowd out the page."""
        shown = list(warnings[:_MOST_WARNINGS])
        if len(warnings) > len(shown):
            shown.append(f"And {len(warnings) - len(shown):,} more.")
        self._notice.say("\n".join([success, *shown]), "warning" if warnings else "good")

    def _ask_new_name(self, register: Register, person: str, then: Callable[[str], object]) -> None:
        """Renames a person. If the name is taken, it offers to merge the two people."""

        def rename_to(name: str, merge: bool = False) -> None:
            def offer_merge(error: Exception) -> None:
                if isinstance(error, NameTaken) and not merge:
                    text = f"{name} is already in the vault. Merge only if {person} is the same person."
                    confirm(self._page, "Merge the two?", text, "Merge", lambda: rename_to(name, True))

            success = f"Renamed {person} to {name.strip()}."
            self._run(
                lambda: register.rename(person, name, merge=merge), success, lambda: then(name), offer_merge
            )

        text = f"The new name applies to all that is kept of {person}."
        ask_text(self._page, "Rename this person", text, "Rename", rename_to, person)

    def _withdraw(self, whose: Claim) -> None:
        people = self._context.people

        def show(receipt: Receipt) -> list[str]:
            if not whose.is_guest:
                ReceiptDialog(self._page, people, [receipt]).open()
            return receipt.warnings

        self._with_passphrase(
            "erase",
            lambda: self._run(lambda: people.delete(whose), f"{whose.person} is erased.", warnings=show),
        )
