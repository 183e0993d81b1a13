"""The store that guests get. It lives in memory, and has no study and no log."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager

from fvgui.domain.erasure import Erasures
from fvgui.domain.person import Finger, FingerId, Label, Person, name_key
from fvgui.domain.record import Listing, Record, RecordSummary
from fvgui.domain.study import Captures
from fvgui.domain.verdict import Attempt
from fvgui.vault.disk_store import DiskStore
from fvgui.vault.edit import Edit
from fvgui.vault.errors import NotEnrolled


class GuestStore:
    """A `Store`. Each change replaces its dictionaries whole, so that readers need no lock."""

    place = "as a guest"
    exists = True

    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._people: dict[str, Person] = {}
        self._records: dict[FingerId, Record] = {}

    def writing(self) -> AbstractContextManager[object]:
        return self._lock

    def create(self) -> None:
        pass

    def commit(self, edit: Edit) -> None:
        with self._lock:
            people = self._people | edit.people
            gone = edit.fingers_gone | edit.moved.keys()
            records = {key: each for key, each in self._records.items() if key not in gone} | edit.records
            self._records = {
                key: each.relabelled(self.label(people[key.person_id], key.finger), key.person_id)
                if key.person_id in edit.people
                else each
                for key, each in records.items()
            }
            leaving = edit.erased_people.keys() | edit.joined.keys()
            self._people = {key: each for key, each in people.items() if key not in leaving}

    def person(self, name: str) -> Person | None:
        return next((each for each in self.people() if name_key(each.name) == name_key(name)), None)

    def person_with(self, person_id: str) -> Person | None:
        return self._people.get(person_id)

    def people(self) -> list[Person]:
        return list(self._people.values())

    def erasures(self) -> Erasures:
        return Erasures()

    def label(self, person: Person, finger: Finger) -> Label:
        return Label(person.name, finger, is_guest=True)

    def all_fingers(self) -> Listing:
        return Listing(tuple(record.summary for record in self._records.values()))

    def fingers_of(self, person: Person, finger: Finger | None = None) -> Listing:
        wanted = {FingerId(person.id, each) for each in Finger if finger in (None, each)}
        return Listing(tuple(summary for summary in self.all_fingers().cards if summary.finger_id in wanted))

    def some(self, count: int) -> tuple[RecordSummary, ...]:
        return self.all_fingers().cards[:count]

    def load(self, finger: FingerId) -> Record:
        if record := self._records.get(finger):
            return record
        raise NotEnrolled(f"That {finger.finger.words} finger is no longer enrolled.")

    def opened(self, summaries: Sequence[RecordSummary], *, check_all: bool = False) -> Listing:
        return Listing.of(each for each in summaries if each.finger_id in self._records)

    def captures(self, person_id: str) -> Captures:
        return ()

    def all_captures(self) -> dict[str, Captures]:
        return {}

    def log(self, attempt: Attempt) -> None:
        pass

    def attempts(self) -> Iterator[Attempt | None]:
        return iter(())


Store = DiskStore | GuestStore
"""Both are safe to share between threads. Hold `writing()` to read, decide and write as one."""
