"""Commands on the whole vault."""

from collections.abc import Callable
from datetime import date
from pathlib import Path

from fvgui.datasets.progress import Progress
from fvgui.domain.person import Finger
from fvgui.domain.wording import counted
from fvgui.people.merge_plan import MergeReport
from fvgui.people.people import People
from fvgui.ui.vault.access import RecoveryDialog, secret_field
from fvgui.ui.vault.actions import Actions
from fvgui.ui.vault.merge_dialog import merge_dialog
from fvgui.ui.vault.receipt_dialog import ReceiptDialog
from fvgui.ui.widgets.basics import button
from fvgui.ui.widgets.dialogs import Dialog, ask_text, confirm
from fvgui.ui.widgets.file_dialogs import choose_file, choose_folder, choose_new_file
from fvgui.vault.access import NEW_CODE
from fvgui.vault.errors import Locked, MissingKey

_BACKUPS = "Vault backups (*.zip);;All files (*)"


class VaultActions(Actions):
    """Backs up, restores and merges the vault, and manages its passphrase and recovery code."""

    def show_recovery_code(self) -> None:
        self._with_passphrase(
            "show the recovery code", lambda: self._show_code(self._context.people.access.recovery_code)
        )

    def replace_recovery_code(self) -> None:
        access = self._context.people.access
        confirm(
            self._page,
            "Replace the recovery code?",
            "Every file is encrypted anew, which takes minutes for a large study. The old code no longer "
            "opens this vault. It still opens earlier backups, so replace those.",
            "Replace",
            lambda: self._with_passphrase(
                "replace the recovery code", lambda: self._show_code(access.replace_code)
            ),
        )

    def set_passphrase(self) -> None:
        access = self._context.people.access

        def ask() -> None:
            new, again = secret_field("New passphrase"), secret_field("The same again")
            text = "The vault then opens only with this or its recovery code. Leave both empty to have none."
            dialog = Dialog(self._page, "Set a passphrase", text, "Set", new, again)
            dialog.accepted.connect(lambda: change(new.text(), again.text()))
            dialog.open()

        def change(new: str, again: str) -> None:
            if new != again:
                self._notice.say("The two differ. Nothing was changed.", "bad")
            elif new or access.has_passphrase:
                self._run(
                    lambda: access.set_passphrase(new or None),
                    f"The vault now has {'this' if new else 'no'} passphrase.",
                    warnings=show_new_code,
                )

        def show_new_code(code: str | None) -> list[str]:
            if code:
                RecoveryDialog(self._page, code).open()
            return [NEW_CODE] if code else []

        self._with_passphrase("change it", ask)

    def enter_passphrase(self) -> None:
        self._with_passphrase("open the vault", self._context.refresh)

    def _show_code(self, find: Callable[[], str]) -> None:
        access = self._context.people.access

        def found() -> str:
            code = find()
            access.acknowledge_code()
            return code

        def show(code: str) -> None:
            self._notice.clear()
            RecoveryDialog(self._page, code).open()

        self._notice.say("Working…")
        self._context.worker.submit(found, show, self._notice.show_error)

    def unlock(self) -> None:
        """Asks for the recovery code, and opens the vault with it."""
        people = self._context.people
        ask_text(
            self._page,
            "Enter the recovery code",
            "It was shown when this vault was created. It takes the place of any passphrase here.",
            "Unlock",
            lambda code: self._run(lambda: people.access.use_code(code), "The vault is open."),
        )

    def back_up(self) -> None:
        people, name = self._context.people, f"vault-{date.today()}.zip"
        if file := choose_new_file(self._page, "Back up the vault", name, _BACKUPS):
            success = f"Backed up to {file}. It is encrypted: another machine needs the recovery code."
            self._run(lambda: people.copies.backup(file), success, warnings=list)

    def restore(self) -> None:
        context = self._context
        file = choose_file(self._page, "Restore a backup", _BACKUPS)
        if not file:
            return
        if not (context.contents.exists or context.contents.problem):
            self._restore(file, context.people)
            return

        def restore_elsewhere() -> None:
            if folder := choose_folder(self._page, "Choose an empty folder"):
                self._restore(file, People(folder))

        text = (
            "A backup never overwrites a vault. It goes into an empty folder, and the window then opens that "
            "one from now on. File > Open the default vault goes back."
        )
        dialog = Dialog(self._page, "Restore beside this vault", text, "Choose a folder…")
        dialog.accepted.connect(restore_elsewhere)
        dialog.open()

    def merge(self) -> None:
        if file := choose_file(self._page, "Merge another station's backup", _BACKUPS):
            self.preview_merge(file)

    def preview_merge(self, file: Path, code: str | None = None) -> None:
        """Shows what a backup would add, and merges it once accepted. `code` is its recovery code."""
        people = self._context.people
        named: set[tuple[str, Finger | None]] = set()  # What the preview has said that it erases.

        def run(progress: Progress, preview: bool) -> MergeReport:
            def report(done: int, total: int) -> None:
                progress.check()
                progress.report("Comparing people", done, total)

            return people.copies.merge(
                file,
                code,
                preview=preview,
                may_erase=lambda receipt: (receipt.person.id, receipt.finger) in named,
                on_progress=report,
            )

        def offer(report: MergeReport) -> None:
            named.update((receipt.person.id, receipt.finger) for receipt in report.erased)
            dialog = merge_dialog(self._page, file, report)
            if report.changes_something:
                dialog.accepted.connect(lambda: self._with_passphrase("merge", merge))
            dialog.open()

        def merge() -> None:
            self._run_long("Merging", lambda progress: run(progress, False), merged)

        def merged(report: MergeReport) -> None:
            open_ends = (
                f" Not merged: {counted(len(report.conflicts), 'conflict')}." if report.conflicts else ""
            )
            self._notice.say(f"Added {report.summary}.{open_ends}", "warning" if open_ends else "good")
            if report.erased:
                ReceiptDialog(self._page, people, report.erased).open()

        def ask_for_code(error: Exception) -> None:
            if isinstance(error, MissingKey) and code is None:
                text = "It is the code of the vault in that backup. It is used once, and not kept."
                ask_text(
                    self._page,
                    "Enter the other station's recovery code",
                    text,
                    "Preview",
                    lambda typed: self.preview_merge(file, typed),
                )
            else:
                self._notice.show_error(error)

        self._run_long("Reading the backup", lambda progress: run(progress, True), offer, ask_for_code)

    def export_log(self) -> None:
        people = self._context.people

        def export() -> None:
            if file := choose_new_file(self._page, "Export the log", "attempts.csv", "CSV (*.csv)"):
                self._run(
                    lambda: people.copies.export_log(file),
                    f"Exported the log to {file}. It is not encrypted.",
                    warnings=lambda done: [*done[0].warnings, *(f"Left out: {each}" for each in done[1])],
                )

        self._with_export_permit(export)

    def _restore(
        self, file: Path, people: People, code: str | None = None, passphrase: str | None = None
    ) -> None:
        def ask_for_code() -> None:
            ask_text(
                self._page,
                "Enter the recovery code",
                "This machine does not have the key of the vault in that backup.",
                "Restore",
                lambda typed: self._restore(file, people, typed),
            )

        def ask_for_passphrase(error: Exception) -> None:
            field = secret_field("Passphrase")
            dialog = Dialog(self._page, "Enter the backup's passphrase", str(error), "Restore", field)
            dialog.accepted.connect(lambda: self._restore(file, people, passphrase=field.text()))
            use_code = button("Use the recovery code…", dialog.reject)
            use_code.clicked.connect(ask_for_code)
            dialog.buttons.insertWidget(0, use_code)
            dialog.open()

        def ask_for_key(error: Exception) -> None:
            if isinstance(error, MissingKey) and code is None:
                self._notice.clear()
                ask_for_passphrase(error) if isinstance(error, Locked) else ask_for_code()

        self._run(
            lambda: people.copies.restore(file, code, passphrase),
            f"Restored {file} to {people.path}.",
            lambda: self._context.open_vault(people),
            ask_for_key,
            warnings=lambda done: done.warnings,
        )
