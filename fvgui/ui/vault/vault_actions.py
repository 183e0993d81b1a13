"""Commands on the whole vault."""

from datetime import date
from pathlib import Path

from fvgui.people.people import People
from fvgui.ui.vault.actions import Actions
from fvgui.ui.vault.recovery import RecoveryDialog
from fvgui.ui.widgets.dialogs import Dialog, ask_text
from fvgui.ui.widgets.file_dialogs import choose_file, choose_folder, choose_new_file
from fvgui.vault.errors import MissingKey

_BACKUPS = "Vault backups (*.zip);;All files (*)"


class VaultActions(Actions):
    def show_recovery_code(self) -> None:
        self._context.worker.submit(
            self._context.people.recovery_code,
            lambda code: RecoveryDialog(self._page, code).open(),
            self._notice.show_error,
        )

    def unlock(self) -> None:
        people = self._context.people
        ask_text(
            self._page,
            "Enter the recovery code",
            "It was shown when this vault was created. This machine then remembers the key.",
            "Unlock",
            lambda code: self._run(lambda: people.unlock(code), "The vault is open."),
        )

    def back_up(self) -> None:
        people, name = self._context.people, f"vault-{date.today()}.zip"
        if file := choose_new_file(self._page, self._context.settings, "Back up the vault", name, _BACKUPS):
            success = f"Backed up to {file}. It is encrypted: another machine needs the recovery code."
            self._run(lambda: people.backup(file), success)

    def restore(self) -> None:
        context = self._context
        file = choose_file(self._page, context.settings, "Restore a backup", _BACKUPS)
        if not file:
            return
        if not (context.contents.exists or context.contents.problem):
            self._restore(file, context.people)
            return

        def restore_elsewhere() -> None:
            if folder := choose_folder(self._page, context.settings, "Choose an empty folder"):
                self._restore(file, People(folder))

        text = (
            "A backup never overwrites a vault. It goes into an empty folder, and the window then opens that "
            "one from now on. File > Open the default vault goes back."
        )
        dialog = Dialog(self._page, "Restore beside this vault", text, "Choose a folder…")
        dialog.accepted.connect(restore_elsewhere)
        dialog.open()

    def export_log(self) -> None:
        people, settings = self._context.people, self._context.settings
        if file := choose_new_file(self._page, settings, "Export the log", "attempts.csv", "CSV (*.csv)"):
            self._run(lambda: people.export_log(file), f"Exported the log to {file}. It is not encrypted.")

    def _restore(self, file: Path, people: People, code: str | None = None) -> None:
        def ask_for_code(error: Exception) -> None:
            if isinstance(error, MissingKey) and code is None:
                self._notice.clear()
                ask_text(
                    self._page,
                    "Enter the recovery code",
                    "This machine does not have the key of the vault in that backup.",
                    "Restore",
                    lambda typed: self._restore(file, people, typed),
                )

        self._run(
            lambda: people.restore(file, code),
            f"Restored {file} to {people.path}.",
            lambda: self._context.open_vault(people),
            ask_for_code,
        )
