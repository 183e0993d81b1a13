"""The store in a vault's folder: its records, log, imprints and settings, kept in step."""

import threading
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, suppress
from dataclasses import replace
from pathlib import Path

import msgspec
from filelock import FileLock

from fvgui.domain.imprint import Imprint
from fvgui.domain.person import Finger, Label, name_key
from fvgui.domain.record import Card, ChangeKind, Listing, Record
from fvgui.domain.verdict import Attempt
from fvgui.files import MANIFEST, file_errors, is_vacant
from fvgui.vault.backup import finish_restore
from fvgui.vault.changes import Changes
from fvgui.vault.codec import encode_record
from fvgui.vault.errors import NoVault
from fvgui.vault.finger_files import FingerFiles, Signature, signature
from fvgui.vault.imprint_files import ImprintFiles
from fvgui.vault.manifest import LOCK
from fvgui.vault.opening import create_if_vacant, key_of
from fvgui.vault.sealed_file import Content, seal_file
from fvgui.vault.sealed_lines import LOG, Line, SealedLines
from fvgui.vault.settings import Settings, SettingsFile

_Revision = Callable[[Attempt], Attempt | None]
"""What becomes of an entry of the log. None erases it."""


class VaultFiles:
    """A vault's files, under its key."""

    def __init__(self, folder: Path, lock: FileLock) -> None:
        self.key = key = key_of(folder)
        self.changes = Changes(folder, key, lock)
        self.fingers = FingerFiles(folder, key)
        self.log = SealedLines(folder / LOG, key)
        self.imprints = ImprintFiles(folder, key)
        self.settings = SettingsFile(folder, key, self.changes)


class DiskStore:
    """A `Store` that processes can share. Making one touches no file, and a vacant folder reads as empty."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.place = f"in {folder}"
        # One for life: after opening again, a second lock would wait for the first.
        self._lock = FileLock(folder / LOCK)
        self._opening = threading.Lock()
        self._opened: tuple[Signature | None, VaultFiles] | None = None

    @property
    def exists(self) -> bool:
        return not is_vacant(self.folder)

    @property
    def files(self) -> VaultFiles:
        """Opens again if another vault has taken this one's place, whose key would differ."""
        with self._opening, file_errors("open", self.folder):
            seen = signature(self.folder / MANIFEST)
            if self._opened is None or seen is None or self._opened[0] != seen:
                finish_restore(self.folder)
                self._opened = seen, VaultFiles(self.folder, self._lock)
            files = self._opened[1]
        files.changes.settle()
        return files

    def create(self) -> None:
        create_if_vacant(self.folder, self._lock)

    def writing(self) -> AbstractContextManager[None]:
        return self.files.changes.writing()

    def everyone(self, *, quick: bool = False) -> Listing:
        return self.files.fingers.everyone(quick=quick) if self.exists else Listing()

    def of_person(self, person: str, finger: Finger | None = None) -> Listing:
        return self.files.fingers.of_person(person, finger) if self.exists else Listing()

    def some(self, count: int) -> tuple[Card, ...]:
        return self.files.fingers.some(count)

    def load(self, label: Label) -> Record:
        return self.files.fingers.load(label)

    def settings(self) -> Settings:
        return self.files.settings.read() if self.exists else Settings()

    def imprints(self, size: tuple[int, int] | None) -> tuple[Imprint, ...]:
        return self.files.imprints.read(size) if self.exists else ()

    def save(self, record: Record) -> None:
        files, label = self.files, record.card.label
        path, content = _sealed(files, record)
        with files.changes.writing():
            if not path.exists():
                files.fingers.roster.append(_roster_line(path, label))
            # The imprint of a finger that is replaced goes with it.
            is_new = record.history[-1:] and record.history[-1].kind is ChangeKind.ENROLLED
            files.changes.commit({path: content}, files.imprints.of([label], unnamed=False) if is_new else [])
            files.fingers.forget(label)

    def delete(self, labels: Sequence[Label]) -> None:
        """Also erases these fingers' attempts and imprints, and whatever else may be theirs.

        That is their owners' attempts that name no finger, and the imprints of all probes.
        """
        gone = {(name_key(label.person), finger) for label in labels for finger in (label.finger, None)}
        with self.writing():
            imprints = self.files.imprints.of(labels, unnamed=True)
            self._replace(labels, [], lambda each: None if _subject(each) in gone else each, {}, imprints)

    def move(self, moves: Mapping[Label, Label]) -> None:
        fingers = {(name_key(old.person), old.finger): new for old, new in moves.items()}
        people = {name_key(old.person): new.person for old, new in moves.items()}

        def moved(attempt: Attempt) -> Attempt:
            person, finger = _subject(attempt)
            if person not in people:
                return attempt
            if finger is not None and (person, finger) in fingers:
                finger = fingers[person, finger].finger
            name = people[person]
            return replace(attempt, claimed=attempt.claimed and name, person=name, finger=finger)

        with self.writing():
            records, imprints = (
                [self.load(old).relabelled(new) for old, new in moves.items()],
                self.files.imprints,
            )
            self._replace(
                list(moves), records, moved, imprints.moved(moves), imprints.of(moves, unnamed=False)
            )

    def log(self, attempt: Attempt) -> None:
        with self.writing():
            self.files.log.append(attempt)

    def attempts(self) -> Iterator[Attempt | None]:
        lines = self.files.log.newest_first() if self.exists else ()
        return (None if line is None else msgspec.convert(line, Attempt) for line in lines)

    def add_imprint(self, imprint: Imprint, instead_of: Collection[Imprint], most: int) -> bool:
        with self.writing():
            self.files.imprints.add(imprint, instead_of, most)
        return True

    def forget_probes(self) -> None:
        """Erases the imprints that belong to no enrolment."""
        with suppress(NoVault), self.writing():
            self.files.changes.commit({}, self.files.imprints.of([], unnamed=True))

    def _replace(
        self,
        old: Sequence[Label],
        new: Sequence[Record],
        revise: _Revision,
        new_imprints: dict[Path, Content],
        old_imprints: list[Path],
    ) -> None:
        files, fingers = self.files, self.files.fingers
        writes = new_imprints | dict(_sealed(files, record) for record in new)
        old_paths = {fingers.path(label) for label in old}
        staying = {path.name for path in fingers.folder.glob("*") if path not in old_paths}
        roster = [_roster_line(fingers.path(record.card.label), record.card.label) for record in new]
        roster += [line for line in fingers.roster.newest_first() if line and line["file"] in staying]
        removals = [path for path in (*old_paths, *old_imprints) if path not in writes]
        writes[fingers.roster.path] = fingers.roster.rewritten(roster)
        writes[files.log.path] = files.log.rewritten(self._revised_log(revise))
        files.changes.commit(writes, removals)
        for label in old:
            fingers.forget(label)

    def _revised_log(self, revise: _Revision) -> Iterator[Attempt | None]:
        for attempt in self.attempts():
            if attempt is None:
                yield None
            elif revised := revise(attempt):
                yield revised


def _sealed(files: VaultFiles, record: Record) -> tuple[Path, Content]:
    path = files.fingers.path(record.card.label)
    return path, seal_file(files.key, path.name, encode_record(record))


def _roster_line(path: Path, label: Label) -> Line:
    return {"file": path.name, "person": label.person, "finger": label.finger}


def _subject(attempt: Attempt) -> tuple[str, Finger | None]:
    return name_key(attempt.person or ""), attempt.finger
