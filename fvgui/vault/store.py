"""What keeps enrolled fingers: the interface, and the store in memory that guests get."""

import threading
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from typing import Protocol

from fvgui.domain.imprint import Imprint
from fvgui.domain.person import Finger, Label
from fvgui.domain.record import Card, Listing, Record
from fvgui.domain.verdict import Attempt
from fvgui.vault.errors import NotEnrolled


class Store(Protocol):
    """Safe to share between threads. Hold `writing()` to read, decide and write as one."""

    place: str
    """Where its fingers are, as in "Ana is not enrolled as a guest"."""

    def writing(self) -> AbstractContextManager[object]: ...

    def create(self) -> None:
        """Makes the store ready for a first record."""

    def everyone(self, *, quick: bool = False) -> Listing:
        """`quick` trusts the last answer while no record was added, replaced or removed."""

    def of_person(self, person: str, finger: Finger | None = None) -> Listing: ...

    def some(self, count: int) -> tuple[Card, ...]:
        """A fixed, arbitrary sample."""

    def load(self, label: Label) -> Record: ...

    def save(self, record: Record) -> None: ...

    def delete(self, labels: Sequence[Label]) -> None:
        """They need not have records. With all ten of a person's fingers, the person goes."""

    def has_traces(self, person: str, finger: Finger | None) -> bool:
        """Whether anything but a record is kept of them."""

    def note(self, action: str, person: str | None = None, finger: Finger | None = None) -> None:
        """Logs a change, under the operator's name."""

    def move(self, moves: Mapping[Label, Label]) -> None:
        """Gives fingers other labels, which must be free. With all ten, the person is renamed."""

    def log(self, attempt: Attempt) -> None: ...

    def attempts(self) -> Iterator[Attempt | None]:
        """Newest first. None stands for an entry that is damaged."""

    def add_imprint(self, imprint: Imprint, instead_of: Collection[Imprint], most: int) -> bool:
        """Whether it was kept."""


class MemoryStore:
    """It keeps no log and no imprint, so its people leave no trace."""

    place = "as a guest"

    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._records: dict[object, Record] = {}

    def writing(self) -> AbstractContextManager[object]:
        return self._lock

    def create(self) -> None:
        pass

    def everyone(self, *, quick: bool = False) -> Listing:
        return Listing(tuple(record.card for record in self._records.copy().values()))

    def of_person(self, person: str, finger: Finger | None = None) -> Listing:
        keys = {Label(person, each, True).key for each in Finger if finger in (None, each)}
        return Listing(tuple(card for card in self.everyone().cards if card.label.key in keys))

    def some(self, count: int) -> tuple[Card, ...]:
        return self.everyone().cards[:count]

    def load(self, label: Label) -> Record:
        if record := self._records.get(label.key):
            return record
        raise NotEnrolled(f"{label} is not enrolled.")

    def save(self, record: Record) -> None:
        self._records[record.card.label.key] = record

    def delete(self, labels: Sequence[Label]) -> None:
        for label in labels:
            self._records.pop(label.key, None)

    def move(self, moves: Mapping[Label, Label]) -> None:
        records = ((self._records.pop(old.key, None), new) for old, new in moves.items())
        self._records |= {new.key: record.relabelled(new) for record, new in records if record}

    def has_traces(self, person: str, finger: Finger | None) -> bool:
        return False

    def note(self, action: str, person: str | None = None, finger: Finger | None = None) -> None:
        pass

    def log(self, attempt: Attempt) -> None:
        pass

    def attempts(self) -> Iterator[Attempt | None]:
        return iter(())

    def add_imprint(self, imprint: Imprint, instead_of: Collection[Imprint], most: int) -> bool:
        return False


def enrolled(store: Store, person: str, finger: Finger | None = None) -> Listing:
    """As `of_person`, but finding nothing is an error."""
    found = store.of_person(person, finger)
    if not found.labels:
        raise NotEnrolled(f"{Label(person, finger) if finger else person} is not enrolled {store.place}.")
    return found
