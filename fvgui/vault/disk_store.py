"""The store in a vault's folder: its records, logs, imprints, settings and study, kept in step."""

import getpass
import os
import re
import threading
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, suppress
from dataclasses import replace
from datetime import UTC, datetime
from itertools import chain
from pathlib import Path
from typing import TypeVar

import msgspec
from filelock import FileLock

from fvgui.domain.imprint import Imprint
from fvgui.domain.person import Finger, Label, name_key
from fvgui.domain.record import Card, ChangeKind, Deed, Listing, Record
from fvgui.domain.verdict import Attempt
from fvgui.files import MANIFEST, FileError, file_errors, is_vacant
from fvgui.vault.backup import MEMBER, finish_restore
from fvgui.vault.changes import Changes
from fvgui.vault.codec import encode_record
from fvgui.vault.errors import NoVault
from fvgui.vault.finger_files import ROSTER, FingerFiles, Signature, signature
from fvgui.vault.imprint_files import ImprintFiles
from fvgui.vault.key import Key
from fvgui.vault.manifest import LOCK
from fvgui.vault.opening import create_if_vacant, key_of
from fvgui.vault.sealed_file import Content, seal_file
from fvgui.vault.sealed_lines import DEEDS, LOG, Line, SealedLines
from fvgui.vault.settings import Settings, SettingsFile
from fvgui.vault.study_files import StudyFiles
from fvgui.vault.unfinished import clear_unfinished_export

Logged = TypeVar("Logged", Attempt, Deed)
Edits = tuple[dict[Path, Content], list[Path]]
"""What to write, and what to remove."""


class VaultFiles:
    """A vault's files, under its key."""

    def __init__(self, folder: Path, key: Key, lock: FileLock) -> None:
        self.key = key
        self.changes = Changes(folder, key, lock)
        self.fingers = FingerFiles(folder, key)
        self.log, self.deeds = SealedLines(folder / LOG, key), SealedLines(folder / DEEDS, key)
        self.imprints = ImprintFiles(folder, key)
        self.settings = SettingsFile(folder, key, self.changes)
        self.study = StudyFiles(folder, key)


class DiskStore:
    """A `Store` that processes can share. Making one touches no file, and a vacant folder reads as empty."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.place = f"in {folder}"
        # One for life: after opening again, a second lock would wait for the first.
        self._lock = FileLock(folder / LOCK)
        self.passphrase: str | None = None
        self.operator = ""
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
                self._opened = seen, self.files_under(key_of(self.folder, self.passphrase))
                clear_unfinished_export(self.folder, self._opened[1].key)
            files = self._opened[1]
        # A change that was cut short may have been one of key.
        return self.files if files.changes.settle() else files

    def files_under(self, key: Key) -> VaultFiles:
        return VaultFiles(self.folder, key, self._lock)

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
        with self.writing():
            files, label = self.files, record.card.label
            path, content = sealed_record(files, record)
            if not path.exists():
                files.fingers.roster.append(roster_line(path, label))
            # The imprint of a finger that is replaced goes with it.
            is_new = record.history[-1:] and record.history[-1].kind is ChangeKind.ENROLLED
            files.changes.commit({path: content}, files.imprints.of([label], unnamed=False) if is_new else [])
            files.fingers.forget(label)

    def delete(self, labels: Sequence[Label]) -> None:
        """Also erases these fingers' attempts, captures and imprints, and whatever else may be theirs.

        That is their owners' attempts that name no finger, the imprints of all probes, and stray copies.
        """
        gone = {(name_key(label.person), finger) for label in labels for finger in (label.finger, None)}
        leaving = _whole_people(labels)

        def nameless(deed: Deed) -> Deed:
            deed = replace(deed, holds=tuple(name for name in deed.holds if name_key(name) not in leaving))
            if _subject(deed) in gone and (deed.finger or _subject(deed)[0] in leaving):
                # A person's own export is often in a folder that is named after them.
                return Deed(deed.time, deed.operator, deed.action)
            return deed

        with self.writing():
            files = self.files
            edits: list[Edits] = [({}, files.imprints.of(labels, unnamed=True))]
            edits.append(({}, [files.fingers.path(label) for label in labels]))
            for key, person in {name_key(label.person): label.person for label in labels}.items():
                edits.append(
                    files.study.erased(person, {each.finger for each in labels if each.key[0] == key})
                )
            originals = [path for writes, removals in edits for path in (*writes, *removals)]
            edits.append(({}, self.stray_copies(originals)))
            deeds = [
                self._deed("erased a person" if leaving else "erased a finger"),
                *_revised(self.deeds(), nameless),
            ]
            attempts = _revised(self.attempts(), lambda each: None if _subject(each) in gone else each)
            self._replace(labels, [], attempts, deeds, edits)

    def has_traces(self, person: str, finger: Finger | None) -> bool:
        if not self.exists:
            return False
        entries = filter(None, chain(self.attempts(), self.deeds()))
        is_logged = any(_subject(each) == (name_key(person), finger or each.finger) for each in entries)
        return is_logged or (finger is None and self.files.study.path(person).exists())

    def stray_copies(self, of: Sequence[Path] = ()) -> list[Path]:
        """What a sync tool or a file manager left of the logs, and of these files."""
        logs, tags = [Path(name).stem for name in (LOG, DEEDS, ROSTER)], {path.stem for path in of}
        places = (
            path.relative_to(self.folder).as_posix() for path in self.folder.glob("**/*" if of else "*")
        )
        strays = (self.folder / place for place in places if not MEMBER.fullmatch(place))
        return [
            path
            for path in strays
            if (any(log in path.name for log in logs) and ".log" in path.name)
            or tags & set(re.findall("[0-9a-f]{32}", path.name))
            if not path.is_dir()
        ]

    def move(self, moves: Mapping[Label, Label]) -> None:
        fingers = {(name_key(old.person), old.finger): new for old, new in moves.items()}
        renamed = {key: fingers[key, Finger.LEFT_INDEX].person for key in _whole_people(list(moves))}

        def owner(entry: Attempt | Deed) -> tuple[str | None, Finger | None]:
            key, finger = _subject(entry)
            new = fingers.get((key, finger)) if finger else None
            return (new.person, new.finger) if new else (renamed.get(key, entry.person), finger)

        def moved_attempt(attempt: Attempt) -> Attempt:
            person, finger = owner(attempt)
            return replace(attempt, claimed=attempt.claimed and person, person=person, finger=finger)

        def moved_deed(deed: Deed) -> Deed:
            # A copy that held the finger's last owner now holds its new one too.
            keys, (person, finger) = set(map(name_key, deed.holds)), owner(deed)
            held = {renamed.get(name_key(name), name) for name in deed.holds}
            held |= {new.person for (key, _), new in fingers.items() if key in keys}
            return replace(deed, person=person, finger=finger, holds=tuple(sorted(held)))

        with self.writing():
            files = self.files
            present = [label for label in moves if files.fingers.path(label).exists()]
            edits = [(files.imprints.moved(moves), files.imprints.of(moves, unnamed=False))]
            edits += [files.study.moved(moves, renamed), ({}, list(map(files.fingers.path, present)))]
            records = [self.load(old).relabelled(moves[old]) for old in present]
            self._replace(
                present,
                records,
                _revised(self.attempts(), moved_attempt),
                _revised(self.deeds(), moved_deed),
                edits,
            )

    def note(self, action: str, person: str | None = None, finger: Finger | None = None) -> None:
        with self.writing():
            self.files.deeds.append(replace(self._deed(action), person=person, finger=finger))

    def note_copy(self, action: str, path: Path, holds: Collection[str], person: str | None = None) -> None:
        """So that an erasure can tell where its person still is. A read-only vault cannot keep that."""
        deed = replace(
            self._deed(action), person=person, path=str(path.absolute()), holds=tuple(sorted(holds))
        )
        with suppress(FileError, NoVault), self.writing():
            self.files.deeds.append(deed)

    def deeds(self) -> Iterator[Deed | None]:
        lines = self.files.deeds.newest_first() if self.exists else ()
        return (None if line is None else msgspec.convert(line, Deed) for line in lines)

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

    def _deed(self, action: str) -> Deed:
        return Deed(datetime.now(UTC), self.operator or getpass.getuser(), action)

    def _replace(
        self,
        old: Sequence[Label],
        new: Sequence[Record],
        attempts: Iterable[Attempt | None],
        deeds: Iterable[Deed | None],
        edits: Sequence[Edits],
    ) -> None:
        files, fingers = self.files, self.files.fingers
        writes = dict(sealed_record(files, record) for record in new)
        writes |= {path: content for more, _ in edits for path, content in more.items()}
        staying = {path.name for path in fingers.folder.glob("*")} - {
            fingers.path(label).name for label in old
        }
        roster = [roster_line(fingers.path(record.card.label), record.card.label) for record in new]
        roster += [line for line in fingers.roster.newest_first() if line and line["file"] in staying]
        for lines, entries in ((fingers.roster, roster), (files.log, attempts), (files.deeds, deeds)):
            writes[lines.path] = lines.rewritten(entries)
        files.changes.commit(
            writes, [path for _, removals in edits for path in removals if os.path.lexists(path)]
        )
        for label in old:
            fingers.forget(label)


def sealed_record(files: VaultFiles, record: Record) -> tuple[Path, Content]:
    path = files.fingers.path(record.card.label)
    return path, seal_file(files.key, path.name, encode_record(record))


def roster_line(path: Path, label: Label) -> Line:
    return {"file": path.name, "person": label.person, "finger": label.finger}


def _revised(
    entries: Iterable[Logged | None], revise: Callable[[Logged], Logged | None]
) -> Iterator[Logged | None]:
    """A damaged entry stays one. `revise` erases an entry by giving None."""
    for entry in entries:
        if entry is None:
            yield None
        elif revised := revise(entry):
            yield revised


def _whole_people(labels: Sequence[Label]) -> set[str]:
    return {
        key
        for key, count in Counter(name_key(label.person) for label in labels).items()
        if count == len(Finger)
    }


def _subject(entry: Attempt | Deed) -> tuple[str, Finger | None]:
    return name_key(entry.person or ""), entry.finger
