"""The two logs as they are stored, and what an erasure or a move makes of their entries."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache

import msgspec

from fvgui.domain.audit import AuditEntry
from fvgui.domain.person import Finger, FingerId
from fvgui.domain.spelling import without_names
from fvgui.domain.verdict import Attempt
from fvgui.vault.edit import Edit
from fvgui.vault.sealed_lines import Line, SealedLines


def attempt_line(attempt: Attempt, person_id: str | None) -> Line:
    """An attempt as it is stored, with the person's id in place of their name."""
    fields = {name: value for name, value in vars(attempt).items() if name not in ("claimed", "person")}
    return fields | {"person_id": person_id, "is_claimed": attempt.claimed is not None}


def read_attempts(log: SealedLines, name_of: Callable[[str], str]) -> Iterator[Attempt | None]:
    """Yields the attempts, newest first, with present names. None stands for a damaged entry."""
    name_of = cache(name_of)
    for line in log.newest_first():
        if line is None:
            yield None
        else:
            name = line["person_id"] and name_of(line["person_id"])
            yield msgspec.convert(
                line | {"person": name, "claimed": name if line["is_claimed"] else None}, Attempt
            )


def read_audit(log: SealedLines) -> Iterator[AuditEntry | None]:
    """Yields the log of changes, newest first. None stands for a damaged entry."""
    return (None if line is None else msgspec.convert(line, AuditEntry) for line in log.newest_first())


class LogRevision:
    """Rewrites log entries for an edit that erases or moves something. A damaged entry stays None."""

    def __init__(self, edit: Edit) -> None:
        self._edit = edit
        self._lost_a_finger = {each.person_id for each in edit.erased_fingers}
        names = [each.name for each in edit.erased_people.values()]
        earlier = {digest for each in edit.erased_people.values() for digest in each.earlier_spellings}
        # A path often names whose image or export it is, also in an entry that is about somebody else.
        self._nameless = cache(lambda path: path and without_names(path, names, earlier))

    @property
    def is_needed(self) -> bool:
        """Whether the edit can affect any entry."""
        edit = self._edit
        return bool(edit.erased_people or edit.erased_fingers or edit.moved or edit.transfers or edit.joined)

    def attempts(self, lines: Iterator[Line | None]) -> Iterator[Line | None]:
        """Drops the attempts of what is erased, and relabels those of what is moved."""
        for line in lines:
            if line is None:
                yield None
                continue
            person_id, finger = line["person_id"], line["finger"] and Finger(line["finger"])
            # An attempt that names no finger may have been made with the one that is erased.
            if self._is_erased(person_id, finger) or (finger is None and person_id in self._lost_a_finger):
                continue
            person_id, finger = self._followed(person_id, finger)
            yield line | {"person_id": person_id, "finger": finger, "source": self._nameless(line["source"])}

    def audit(self, entries: Iterator[AuditEntry | None]) -> Iterator[AuditEntry | None]:
        """Keeps every change, but without the ids of what is erased, and relabels what is moved."""
        return (entry and self._revised(entry) for entry in entries)

    def _revised(self, entry: AuditEntry) -> AuditEntry:
        edit = self._edit
        if self._is_erased(entry.person_id, entry.finger):
            entry = replace(entry, person_id=None, finger=None)
        person_id, finger = self._followed(entry.person_id, entry.finger)
        entry = replace(entry, person_id=person_id, finger=finger, path=self._nameless(entry.path))
        if not entry.holds:
            return entry
        held = set(entry.holds)
        # A copy that held a finger's or a capture's last owner now holds its new one too.
        held |= {taker for giver, taker in edit.transfers if giver in held}
        held = {edit.joined.get(each, each) for each in held} - edit.erased_people.keys()
        return replace(entry, holds=tuple(sorted(held)), path=entry.path if held else None)

    def _is_erased(self, person_id: str | None, finger: Finger | None) -> bool:
        is_of_finger = person_id and finger and FingerId(person_id, finger) in self._edit.erased_fingers
        return bool(is_of_finger) or person_id in self._edit.erased_people

    def _followed(self, person_id: str | None, finger: Finger | None) -> tuple[str | None, Finger | None]:
        if person_id and finger and (new := self._edit.moved.get(FingerId(person_id, finger))):
            return new.person_id, new.finger
        return person_id and self._edit.joined.get(person_id, person_id), finger
