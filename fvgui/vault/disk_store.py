"""The store in a vault's folder."""

import getpass
import os
import threading
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import AbstractContextManager, suppress
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from filelock import FileLock

from fvgui.domain.audit import Action, AuditEntry
from fvgui.domain.erasure import Erasures
from fvgui.domain.imprint import Imprint
from fvgui.domain.person import Finger, FingerId, Label, Person
from fvgui.domain.record import Listing, Record, RecordSummary
from fvgui.domain.study import Captures, Plan
from fvgui.domain.verdict import Attempt
from fvgui.files import MANIFEST, file_errors, is_vacant
from fvgui.vault.backup import finish_restore
from fvgui.vault.committing import commit_edit
from fvgui.vault.damage import Losses, damaged_fingers, find_losses
from fvgui.vault.edit import Edit
from fvgui.vault.errors import DamagedFile
from fvgui.vault.format_1 import migrate
from fvgui.vault.key import Key
from fvgui.vault.log_entries import attempt_line, read_attempts, read_audit
from fvgui.vault.manifest import FORMAT, LOCK, read_manifest
from fvgui.vault.opening import create_if_vacant, key_of
from fvgui.vault.sealed_values import SealedBytes, Signature, signature
from fvgui.vault.settings import Settings
from fvgui.vault.sketch_index import FEWEST_FINGERS, Sketcher
from fvgui.vault.unfinished import clear_unfinished
from fvgui.vault.vault_files import PLAN, VaultFiles, stray_copies


class DiskStore:
    """A `Store` that processes can share. Making one touches no file, and a vacant folder reads as empty."""

    def __init__(self, folder: Path, key: Key | None = None) -> None:
        """Without `key`, it is found on this machine or under `passphrase`."""
        self.folder = folder
        self._manifest = str(folder / MANIFEST)
        self.place = f"in {folder}"
        """Where its people are, as in "Ana is not enrolled in /lab/vault"."""
        # One for life: after opening again, a second lock would wait for the first.
        self._lock = FileLock(folder / LOCK)
        self._key = key
        self.passphrase: str | None = None
        self.operator = ""
        self._opening = threading.Lock()
        self._opened: tuple[Signature | None, int, VaultFiles] | None = None

    @property
    def exists(self) -> bool:
        return os.access(self._manifest, os.F_OK) or not is_vacant(self.folder)

    @property
    def files(self) -> VaultFiles:
        """Opens the vault, and migrates an older format."""
        version, files = self.as_it_is()
        if version < FORMAT:
            migrate(files, self.entry(Action.MIGRATED))
            self._opened = None
            return self.files
        return files

    def as_it_is(self) -> tuple[int, VaultFiles]:
        """Opens the vault, and gives its format too. It opens again if another vault takes its place."""
        with self._opening, file_errors("open", self.folder):
            seen = signature(self._manifest)
            if self._opened is None or seen is None or self._opened[0] != seen:
                finish_restore(self.folder)
                manifest = read_manifest(self.folder)
                key = self._key or key_of(self.folder, manifest.key_id, self.passphrase)
                self._opened = seen, manifest.version, self.files_under(key)
                clear_unfinished(self.folder, key)
                if manifest.version == FORMAT:
                    self._opened[2].imprints.erase_probes()
            _, version, files = self._opened
        # A change that was cut short may have been one of key or of format.
        return self.as_it_is() if files.changes.settle() else (version, files)

    def files_under(self, key: Key) -> VaultFiles:
        return VaultFiles(self.folder, key, self._lock)

    def create(self) -> None:
        create_if_vacant(self.folder, self._lock)

    def writing(self) -> AbstractContextManager[None]:
        return self.files.changes.writing()

    def commit(self, edit: Edit) -> None:
        entries = [
            replace(self.entry(action), person_id=person_id, finger=finger)
            for action, person_id, finger in edit.actions
        ]
        with self.writing():
            commit_edit(self.files, edit, [*edit.copies, *entries])

    def entry(self, action: str) -> AuditEntry:
        """An audit entry of now, in the operator's name."""
        return AuditEntry(datetime.now(UTC), self.operator or getpass.getuser(), action)

    def person(self, name: str) -> Person | None:
        return self.files.people.named(name) if self.exists else None

    def id_of(self, name: str) -> str | None:
        """It also finds someone whose record is damaged or missing."""
        return self.files.people.id_of(name) if self.exists else None

    def person_with(self, person_id: str) -> Person | None:
        return self.files.people.with_id(person_id) if self.exists else None

    def people(self) -> list[Person]:
        return list(self.files.people.records.read_all()[0].values()) if self.exists else []

    def people_after(self, edit: Edit) -> list[Person]:
        """Those who are on file and stay, as the edit leaves them."""
        return [edit.people.get(each.id, each) for each in self.people() if each.id not in edit.erased_people]

    def erasures(self) -> Erasures:
        return self.files.people.erasures() if self.exists else Erasures()

    def label(self, person: Person, finger: Finger) -> Label:
        return Label(person.name, finger)

    def all_fingers(self, sketcher: Sketcher | None = None) -> Listing:
        """Every finger, from the index, and so without its template."""
        listing = self.files.index.listing(sketcher) if self.exists else Listing()
        if len(listing.cards) >= FEWEST_FINGERS:
            self.files.sensors.keep(listing)
        return listing

    def opened(self, summaries: Sequence[RecordSummary], *, check_all: bool = False) -> Listing:
        """These fingers as they are stored now. `check_all` authenticates their images too."""
        labels = [(each.person_id, each.label) for each in summaries]
        return self.files.fingers.opened(labels, check_all=check_all) if labels and self.exists else Listing()

    def fingers_of(self, person: Person, finger: Finger | None = None) -> Listing:
        """It opens no other person's file, so it costs the same in any vault."""
        labels = [(person.id, Label(person.name, each)) for each in ([finger] if finger else Finger)]
        return self.files.fingers.opened(labels) if self.exists else Listing()

    def some(self, count: int) -> tuple[RecordSummary, ...]:
        if not self.exists:
            return ()
        fingers = self.files.fingers
        return fingers.summaries(fingers.some_names()[:count])

    def fingers_from(
        self, sensors: tuple[str, ...], are_enough: Callable[[Sequence[RecordSummary]], bool]
    ) -> Sequence[RecordSummary]:
        """Some fingers, among them enough of these sensors if the vault has so many."""
        return self.files.sensors.fingers_from(sensors, are_enough) if self.exists else ()

    def load(self, finger: FingerId) -> Record:
        return self.files.fingers.load(finger)

    def plan(self) -> Plan | None:
        """None if there is none, or it is damaged."""
        with suppress(DamagedFile):
            return self.files.plans.read(PLAN) if self.exists else None
        return None

    def captures(self, person_id: str) -> Captures:
        return (self.files.lists.read(person_id) or ()) if self.exists else ()

    def sound_captures(self, person_id: str) -> Captures:
        """As `captures`, but a damaged list reads as empty."""
        with suppress(DamagedFile):
            return self.captures(person_id)
        return ()

    def all_captures(self) -> dict[str, Captures]:
        return self.files.lists.read_all()[0] if self.exists else {}

    def image(self, capture_id: str) -> SealedBytes:
        return self.files.image(capture_id)

    def damage(self, *, is_thorough: bool = False) -> Losses:
        return find_losses(self.files, is_thorough) if self.exists else Losses()

    def damaged_fingers(self) -> list[str]:
        return damaged_fingers(self.files) if self.exists else []

    def stray_logs(self) -> list[Path]:
        if not self.exists:
            return []
        return stray_copies(self.folder, [self.files.attempts.path, self.files.audit.path])

    def settings(self) -> Settings:
        return self.files.settings.read() if self.exists else Settings()

    def log(self, attempt: Attempt) -> None:
        """The caller holds the vault's lock."""
        files = self.files
        files.attempts.append(attempt_line(attempt, attempt.person and files.people.id_of(attempt.person)))

    def attempts(self) -> Iterator[Attempt | None]:
        """Newest first, as `audit` is. None stands for an entry that is damaged."""
        return read_attempts(self.files.attempts, self.files.people.name_of) if self.exists else iter(())

    def audit(self) -> Iterator[AuditEntry | None]:
        return read_audit(self.files.audit) if self.exists else iter(())

    def imprints(self, size: tuple[int, int] | None) -> tuple[Imprint, ...]:
        return self.files.imprints.read(size) if self.exists else ()

    def add_imprint(self, imprint: Imprint, instead_of: Collection[Imprint], most: int) -> None:
        """The caller holds the vault's lock."""
        self.files.imprints.add(imprint, instead_of, most)
