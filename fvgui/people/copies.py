"""The one way out. Whatever holds a person's image or name is gated here, and logged for their receipt."""

import threading
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TypeVar

from fvgui.domain.audit import Action, AuditEntry
from fvgui.domain.person import Handover, Label, name_key
from fvgui.domain.receipt import RECEIPT_TITLE, Receipt
from fvgui.domain.verdict import Attempt, Attempts
from fvgui.files import (
    FileError,
    atomic_file,
    atomic_folder,
    check_output,
    check_outside_vaults,
    writing_privately,
)
from fvgui.people import export, gate
from fvgui.people.logs import Logs
from fvgui.people.merge import merge
from fvgui.people.restore import restore
from fvgui.people.workspace import Workspace, enrolled
from fvgui.vault.access import Access
from fvgui.vault.backup import write_backup
from fvgui.vault.codec import image_digests
from fvgui.vault.edit import Edit
from fvgui.vault.errors import DamagedRecord
from fvgui.vault.manifest import FORMAT
from fvgui.vault.unfinished import BACKUP, EXPORT, noted_as_unfinished

UNLOGGED_BACKUP = "The vault cannot be written to, so a later withdrawal will not list this backup."
OLD_BACKUP = "This vault of an earlier release was copied as it is. No withdrawal will list this backup."
Handovers = Mapping[str, list[Handover]]
"""The pseudonyms that an export gives, by the person's id."""
Written = TypeVar("Written")


class Copies:
    """Makes copies of the vault or of its people, and restores and merges backups."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._disk = workspace, workspace.disk
        self.restore, self.merge = partial(restore, workspace), partial(merge, workspace)
        self.needs_permits = False
        """Whether each export from a vault with a passphrase needs a `permit_export` of its own.

        The window sets it, since it stays open while people come and go.
        """
        self._permits = threading.Semaphore(0)

    def permit_export(self) -> None:
        """Allows one export. The caller has just asked for the passphrase."""
        self._permits.release()

    def in_vault(self, ids: Collection[str]) -> set[str]:
        """Those of these people who are no guests."""
        return set(ids) - {each.id for each in self._workspace.guests.people()}

    def backup(self, file: Path) -> list[str]:
        """Writes the vault as it is to one encrypted file, even if its disk is full. It gives warnings."""
        disk, (version, files) = self._disk, self._disk.as_it_is()
        check_output(file, ".zip", "PK")
        with ExitStack() as held:
            with suppress(FileError):
                held.enter_context(noted_as_unfinished(disk.folder, files.key, BACKUP, file.parent))
            with suppress(FileError):
                held.enter_context(files.changes.writing())
            archive = held.enter_context(atomic_file(file, private=True))
            if version < FORMAT:
                write_backup(files, archive, [])
                return [OLD_BACKUP]
            losses = disk.damage(is_thorough=True)
            ids = {person.id for person in disk.people()} | losses.people
            entry, warnings = self._entry(Action.BACKUP, file, ids), losses.warnings + disk.damaged_fingers()
            # A vault that is restored from it must know of this file, and of the vault that it came from.
            write_backup(files, archive, [self._entry(Action.ORIGIN, disk.folder, ids), entry])
            try:
                disk.commit(Edit(copies=[entry]))
            except FileError:
                return [UNLOGGED_BACKUP, *warnings]
        return warnings

    def export_person(self, name: str, folder: Path) -> tuple[list[Label], list[str]]:
        """Writes a person's enrolled fingers, unencrypted. It gives them, and names each damaged one."""
        person, found = enrolled(self._disk, name)
        records, damaged = [], list(found.damaged)
        for summary in found.cards:
            try:
                records.append(self._disk.load(summary.finger_id))
            except DamagedRecord as error:
                damaged.append(error.damage)
        if not records:
            raise DamagedRecord(damaged[0])
        digests = (digest for record in records for digest in image_digests(record).values())
        gate.check_images(self._disk.erasures(), person, digests)
        with self.exporting(folder, [person.id], {}) as staging:
            for record in records:
                export.export_record(record, staging / record.summary.label.finger)
        return [record.summary.label for record in records], list(map(str, damaged))

    @contextmanager
    def exporting(self, folder: Path, ids: Collection[str], handovers: Handovers) -> Iterator[Path]:
        """Yields a folder to fill with these people's images. It gets its name only once it is logged."""
        self._use_permit()
        place = folder if folder.exists() else folder.parent
        with self._tidying(place) as held, atomic_folder(folder) as staging:
            yield staging
            with _logged_or_refused():
                # Held until the folder is in place, so that no withdrawal can come between.
                held.enter_context(self._disk.writing())
            self._release(Action.EXPORT, folder, ids, handovers)

    def export_file(self, file: Path, ids: Collection[str], write: Callable[[Path], Written]) -> Written:
        """Calls `write(file)`, for a figure or a result that holds these people, who may be none."""
        if not (stored := self.in_vault(ids)):
            return write(file)
        self._use_permit()
        check_outside_vaults(file)
        with self._tidying(file.parent), writing_privately():
            self._release(Action.EXPORT, file, stored, {})
            return write(file)

    def export_log(self, file: Path, limit: int | None = None) -> tuple[Attempts, list[str]]:
        """Writes the newest attempts as CSV. It returns them, and why each person was left out."""
        self._use_permit()
        people, left_out = {name_key(each.name): each for each in self._disk.people()}, dict[str, None]()

        def is_allowed(attempt: Attempt) -> bool:
            person = people.get(name_key(attempt.person or ""))
            if objection := person and gate.objection_to(person):
                left_out[objection] = None
            return not objection

        attempts = Logs(self._workspace).attempts(limit, is_allowed)
        holds = {people[key].id for each in attempts if (key := name_key(each.person or "")) in people}
        check_output(file, ".csv", f"{export.LOG_COLUMNS[0]},")
        with self._tidying(file.parent):
            if self._disk.exists:
                self._release(Action.LOG_EXPORT, file, holds, {})
            export.export_attempts(attempts[::-1], file)
        return attempts, list(left_out)

    def save_receipts(self, file: Path, receipts: Sequence[Receipt]) -> None:
        """Writes receipts as text. That is not logged, since the vault no longer has their people."""
        check_output(file, ".txt", RECEIPT_TITLE)
        with self._tidying(file.parent), atomic_file(file, private=True) as text:
            text.write("\n".join(each.text for each in receipts).encode(errors="backslashreplace"))

    def _use_permit(self) -> None:
        is_permitted = self._permits.acquire(blocking=False)
        if self.needs_permits and not is_permitted and Access(self._disk).has_passphrase:
            raise gate.NotAllowed("The vault's passphrase was not entered for this. Nothing was exported.")

    @contextmanager
    def _tidying(self, folder: Path) -> Iterator[ExitStack]:
        """If the program dies in the block, the vault's next use removes what it was writing there."""
        disk = self._disk
        with ExitStack() as held:
            with _logged_or_refused():
                if disk.exists:
                    held.enter_context(noted_as_unfinished(disk.folder, disk.files.key, EXPORT, folder))
            yield held

    def _release(self, action: Action, path: Path, ids: Collection[str], handovers: Handovers) -> None:
        """Gates these people as they are now, and logs the copy."""
        with _logged_or_refused(), self._workspace.changing() as edit:
            for person in map(self._disk.person_with, ids):
                if person is None:
                    raise gate.NotAllowed("Someone in it was erased meanwhile. Nothing was exported.")
                if objection := gate.objection_to(person):
                    raise gate.NotAllowed(f"{objection} Nothing was exported.")
                if (changed := person.with_handovers(handovers.get(person.id, ()))) != person:
                    edit.put(changed)
            series = next((each.series for given in handovers.values() for each in given), "")
            edit.copies.append(replace(self._entry(action, path, ids), series=series))

    def _entry(self, action: Action, path: Path, person_ids: Collection[str]) -> AuditEntry:
        only = next(iter(person_ids)) if len(person_ids) == 1 and action is Action.EXPORT else None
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
