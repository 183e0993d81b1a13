"""Commands on the whole vault."""

from datetime import date
from pathlib import Path

from fvgui.ui.vault.actions import Actions
from fvgui.ui.vault.recovery import RecoveryDialog
from fvgui.ui.widgets.dialogs import Dialog, ask_text
from fvgui.ui.widgets.file_dialogs import choose_file, choose_folder, choose_new_file
from fvgui.workflow.people.registry import MissingKey, Registry

_BACKUPS = "Vault backups (*.zip);;All files (*)"


class VaultActions(Actions):
    def show_recovery_code(self) -> None:
        self._station.worker.submit(
            self._station.registry.recovery_code,
            lambda code: RecoveryDialog(self._page, code).open(),
            self._notice.show_error,
        )

    def unlock(self) -> None:
        registry = self._station.registry
        ask_text(
            self._page,
            "Enter the recovery code",
            "It was shown when this vault was created. This machine then remembers the key.",
            "Unlock",
            lambda code: self._run(lambda: registry.unlock(code), "The vault is open."),
        )

    def back_up(self) -> None:
        registry, name = self._station.registry, f"vault-{date.today()}.zip"
        if file := choose_new_file(self._page, self._station.settings, "Back up the vault", name, _BACKUPS):
            success = f"Backed up to {file}. It is encrypted: another machine needs the recovery code."
            self._run(lambda: registry.backup(file), success)

    def restore(self) -> None:
        station = self._station
        file = choose_file(self._page, station.settings, "Restore a backup", _BACKUPS)
        if not file:
            return
        if not (station.contents.exists or station.contents.problem):
            self._restore(file, station.registry)
            return

        def restore_elsewhere() -> None:
            if folder := choose_folder(self._page, station.settings, "Choose an empty folder"):
                self._restore(file, Registry(folder))

        text = (
            "A backup never overwrites a vault. It goes into an empty folder, and the window then opens that "
            "one from now on. File > Open the default vault goes back."
        )
        dialog = Dialog(self._page, "Restore beside this vault", text, "Choose a folder…")
        dialog.accepted.connect(restore_elsewhere)
        dialog.open()

    def export_log(self) -> None:
        registry, settings = self._station.registry, self._station.settings
        if file := choose_new_file(self._page, settings, "Export the log", "attempts.csv", "CSV (*.csv)"):
            self._run(lambda: registry.export_log(file), f"Exported the log to {file}. It is not encrypted.")

    def _restore(self, file: Path, registry: Registry, code: str | None = None) -> None:
        def ask_for_code(error: Exception) -> None:
            if isinstance(error, MissingKey) and code is None:
                self._notice.clear()
                ask_text(
                    self._page,
                    "Enter the recovery code",
                    "This machine does not have the key of the vault in that backup.",
                    "Restore",
                    lambda typed: self._restore(file, registry, typed),
                )

        self._run(
            lambda: registry.restore(file, code),
            f"Restored {file} to {registry.path}.",
            lambda: self._station.open_vault(registry),
            ask_for_code,
        )
