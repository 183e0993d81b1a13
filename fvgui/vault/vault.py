"""An open vault: its records and its log, kept in step."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from fvgui.domain.person import Finger, Label, name_key
from fvgui.domain.record import Card, ChangeKind, Listing, Record
from fvgui.domain.verdict import Attempt, Attempts
from fvgui.vault.changes import Changes
from fvgui.vault.codec import decode_attempt, encode_attempt, encode_record
from fvgui.vault.finger_files import FingerFiles
from fvgui.vault.imprint_files import ImprintFiles
from fvgui.vault.key import Key
from fvgui.vault.sealed_file import Content, seal_file
from fvgui.vault.sealed_lines import Entry, SealedLines
from fvgui.vault.settings import SettingsFile

LOG = "attempts.log"
_Revision = Callable[[Attempt], Attempt | None]
"""What becomes of an entry of the log. None erases it."""


class Vault:
    """Safe to share between threads and processes. Hold `writing()` to read, decide and write as one."""

    def __init__(self, folder: Path, key: Key) -> None:
        self.folder = folder
        self.key = key
        self._changes = Changes(folder, key)
        self._files = FingerFiles(folder, key)
        self._log = SealedLines(folder / LOG, key)
        self.imprints = ImprintFiles(folder, key)
        self.settings = SettingsFile(folder, key, self._changes)
        self.writing = self._changes.writing

    def everyone(self, *, quick: bool = False) -> Listing:
        self._changes.settle()
        return self._files.everyone(quick=quick)

    def of_person(self, person: str, finger: Finger | None = None) -> Listing:
        self._changes.settle()
        return self._files.of_person(person, finger)

    def some(self, count: int) -> tuple[Card, ...]:
        return self._files.some(count)

    def load(self, label: Label) -> Record:
        self._changes.settle()
        return self._files.load(label)

    def save(self, record: Record) -> None:
        label = record.card.label
        path = self._files.path(label)
        content = self._sealed(record)
        with self.writing():
            if not path.exists():
                self._files.roster.append(self._roster_entry(label))
            # The imprint of a finger that is replaced goes with it.
            is_new = record.history[-1:] and record.history[-1].kind is ChangeKind.ENROLLED
            self._changes.commit({path: content}, self.imprints.of([label], unnamed=False) if is_new else [])
            self._files.forget(label)

    def delete(self, labels: Sequence[Label]) -> None:
        """Also erases these fingers' attempts and imprints, and whatever else may be theirs.

        That is their owners' attempts that name no finger, and the imprints of all probes.
        """
        gone = {label.key for label in labels} | {(name_key(label.person), None) for label in labels}
        with self.writing():
            imprints = self.imprints.of(labels, unnamed=True)
            self._replace(
                labels, [], lambda attempt: None if _subject(attempt) in gone else attempt, {}, imprints
            )

    def move(self, moves: Mapping[Label, Label]) -> None:
        """Gives records other labels, in the log too. The caller sees to it that those are free."""
        fingers = {old.key: new for old, new in moves.items()}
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
            records = [self.load(old).relabelled(new) for old, new in moves.items()]
            self._replace(
                list(moves),
                records,
                moved,
                self.imprints.moved(moves),
                self.imprints.of(moves, unnamed=False),
            )

    def forget_probes(self) -> None:
        """Erases the imprints that belong to no enrolment."""
        with self.writing():
            if unnamed := self.imprints.of([], unnamed=True):
                self._changes.commit({}, unnamed)

    def log(self, attempt: Attempt) -> None:
        with self.writing():
            self._log.append(encode_attempt(attempt))

    def attempts(self, limit: int | None = None) -> Attempts:
        self._changes.settle()
        attempts = Attempts()
        for entry in self._log.newest_first():
            if len(attempts) == limit:
                break
            if entry is None:
                attempts.damaged += 1
            else:
                attempts.append(decode_attempt(entry))
        return attempts

    def _replace(
        self,
        old: Sequence[Label],
        new: Sequence[Record],
        revise: _Revision,
        new_imprints: dict[Path, Content],
        old_imprints: list[Path],
    ) -> None:
        writes = new_imprints | {self._files.path(record.card.label): self._sealed(record) for record in new}
        old_paths = {self._files.path(label) for label in old}
        staying = {path.name for path in self._files.folder.glob("*") if path not in old_paths}
        roster = [self._roster_entry(record.card.label) for record in new]
        roster += [entry for entry in self._files.roster.newest_first() if entry and entry["file"] in staying]
        removals = [path for path in (*old_paths, *old_imprints) if path not in writes]
        writes[self._files.roster.path] = self._files.roster.rewritten(roster)
        writes[self._log.path] = self._log.rewritten(self._revised_log(revise))
        self._changes.commit(writes, removals)
        for label in old:
            self._files.forget(label)

    def _revised_log(self, revise: _Revision) -> Iterator[Entry | None]:
        for entry in self._log.newest_first():
            if entry is None:
                yield None
            elif attempt := revise(decode_attempt(entry)):
                yield encode_attempt(attempt)

    def _sealed(self, record: Record) -> Content:
        return seal_file(self.key, self._files.path(record.card.label).name, encode_record(record))

    def _roster_entry(self, label: Label) -> Entry:
        return {"file": self._files.path(label).name, "person": label.person, "finger": label.finger}


def _subject(attempt: Attempt) -> tuple[str, Finger | None]:
    return name_key(attempt.person or ""), attempt.finger
