"""Copies outside the vault: backups and exports. Each is logged, so that a withdrawal can list it."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from fvgui.domain.audit import ORIGIN, AuditEntry
from fvgui.domain.person import FingerId, Handover, Label, Person, name_key
from fvgui.domain.verdict import Attempt, Attempts
from fvgui.files import FileError, atomic_file, atomic_folder, check_output
from fvgui.people import export, gate
from fvgui.people.logs import Logs
from fvgui.people.workspace import Workspace, enrolled
from fvgui.vault.backup import restore_backup, write_backup
from fvgui.vault.errors import Locked
from fvgui.vault.store import Edit
from fvgui.vault.unfinished import EXPORT, noted_as_unfinished

Handovers = Sequence[tuple[str, Handover]]
"""Pairs of a person's id and the pseudonym that an export gives them."""
UNLOGGED_BACKUP = "The vault cannot be written to, so a later withdrawal will not list this backup."


class Copies:
    """Makes and restores copies of the vault."""

    def __init__(self, workspace: Workspace, logs: Logs) -> None:
        self._disk, self._logs = workspace.disk, logs

    def backup(self, file: Path) -> list[str]:
        """Writes the vault to one encrypted file, and returns any warnings.

        It works even if the vault's own disk is full.
        """
        disk, files = self._disk, self._disk.files
        check_output(file, ".zip", "PK")
        with ExitStack() as held:
            with suppress(FileError):
                held.enter_context(disk.writing())
            entry = self._entry("backup", file, ids := [person.id for person in disk.people()])
            with atomic_file(file, private=True) as archive:
                # A vault that is restored from it must know of this file, and of the vault that it came from.
                write_backup(files, archive, [self._entry(ORIGIN, disk.folder, ids), entry])
                try:
                    disk.commit(Edit(copies=[entry]))
                except FileError:
                    return [UNLOGGED_BACKUP]
        return []

    def restore(self, file: Path, code: str | None = None) -> None:
        """Makes the vault from a backup. `code` is the backup's recovery code."""
        disk = self._disk
        restore_backup(file, disk.folder, code)
        # The backup may have been moved. Under a passphrase, only the place where it was written is known.
        with suppress(Locked):
            disk.commit(
                Edit(copies=[self._entry("restored backup", file, [each.id for each in disk.people()])])
            )

    def export_person(self, name: str, folder: Path) -> list[Label]:
        """Writes a person's enrolled fingers, unencrypted."""
        person, found = enrolled(self._disk, name)
        with self.exporting(folder, [gate.check(person)]) as partial:
            for label in found.labels:
                export.export_record(
                    self._disk.load(FingerId(person.id, label.finger)), partial / label.finger
                )
        return found.labels

    @contextmanager
    def exporting(self, folder: Path, people: Sequence[Person], handovers: Handovers = ()) -> Iterator[Path]:
        """Yields a folder to fill with these people's images. It gets its name only once it is logged."""
        disk, key = self._disk, self._disk.files.key
        with ExitStack() as held:

            def note(partial: Path) -> None:
                with _logged_or_refused():
                    held.enter_context(noted_as_unfinished(disk.folder, key, EXPORT, partial))

            with atomic_folder(folder, note) as partial:
                yield partial
                with _logged_or_refused():
                    # Held until the folder is in place, so that no withdrawal can come between.
                    held.enter_context(disk.writing())
                    self._log_export(folder, people, handovers)

    def export_log(self, file: Path, limit: int | None = None) -> tuple[Attempts, list[str]]:
        """Writes the newest attempts as CSV. It returns them, and why each person was left out."""
        disk = self._disk
        if not disk.exists:
            export.export_attempts([], file)
            return Attempts(), []
        check_output(file, ".csv", f"{export.LOG_COLUMNS[0]},")
        with ExitStack() as held:
            with _logged_or_refused():
                held.enter_context(disk.writing())
            people = {name_key(each.name): each for each in disk.people()}
            barred = {key: reason for key, each in people.items() if (reason := gate.objection_to(each))}
            left_out = set()

            def is_allowed(attempt: Attempt) -> bool:
                if (key := name_key(attempt.person or "")) in barred:
                    left_out.add(key)
                return key not in barred

            attempts = self._logs.attempts(limit, is_allowed)
            holds = {people[key].id for each in attempts if (key := name_key(each.person or "")) in people}
            with _logged_or_refused():
                disk.commit(Edit(copies=[self._entry("export of the log", file, holds)]))
            export.export_attempts(attempts[::-1], file)
        return attempts, [reason for key, reason in barred.items() if key in left_out]

    def _log_export(self, folder: Path, people: Sequence[Person], handovers: Handovers) -> None:
        edit = Edit(copies=[self._entry("export", folder, [each.id for each in people])])
        now = {each.id: person for each in people if (person := self._disk.person_with(each.id))}
        if len(now) < len(people) or any(map(gate.objection_to, now.values())):
            raise gate.NotAllowed("Someone withdrew or took back their consent meanwhile. Export again.")
        for person_id, handover in handovers:
            if handover not in (person := edit.people.get(person_id, now[person_id])).handovers:
                edit.put(person.with_handovers([handover]))
        self._disk.commit(edit)

    def _entry(self, action: str, path: Path, person_ids: Collection[str]) -> AuditEntry:
        only = next(iter(person_ids)) if len(person_ids) == 1 and action == "export" else None
        entry = self._disk.entry(action)
        return replace(entry, person_id=only, path=str(path.absolute()), holds=tuple(sorted(person_ids)))


@contextmanager
def _logged_or_refused() -> Iterator[None]:
    """Turns a failure to write the vault's log into a refusal of the export."""
    try:
        yield
    except FileError as error:
        raise FileError(
            f"{error} Nothing was exported, since a withdrawal could not list this copy."
        ) from error
