"""The vault on disk and the guests in memory, as one collection."""

import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path

from fvgui.domain.person import Finger, Label, name_key
from fvgui.domain.record import Listing, Record
from fvgui.engine.glass.pattern import Glass
from fvgui.files import file_errors, is_vacant
from fvgui.vault.errors import NotEnrolled
from fvgui.vault.finger_files import Signature, signature
from fvgui.vault.manifest import MANIFEST
from fvgui.vault.opening import create_if_vacant, open_vault
from fvgui.vault.vault import Vault


class Records:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.new_recovery_code: str | None = None
        self._opened: tuple[Signature | None, Vault] | None = None
        self._opening = threading.Lock()
        self._changing = threading.RLock()
        self._glass = Glass()
        # Replaced, never changed in place, so that readers need no lock.
        self._guests: dict[tuple[str, Finger], Record] = {}

    def vault(self, *, create: bool = False) -> Vault:
        """Opens again if another vault has taken this one's place, whose key would differ."""
        with self._opening, file_errors("open", self.path):
            if create and (key := create_if_vacant(self.path)):
                self.new_recovery_code = key.code
            seen = signature(self.path / MANIFEST)
            if self._opened is None or seen is None or self._opened[0] != seen:
                self._opened = seen, open_vault(self.path)
            return self._opened[1]

    def vault_if_any(self) -> Vault | None:
        return None if is_vacant(self.path) else self.vault()

    @contextmanager
    def writing(self, *, guest: bool) -> Iterator[None]:
        with self._changing, nullcontext() if guest else self.vault().writing():
            yield

    def glass(self, size: tuple[int, int] | None = None) -> Glass:
        """What the vault knows of the sensors that give frames of that size, or of all."""
        vault = self.vault_if_any()
        imprints, glass = vault.imprints.read(size) if vault else (), self._glass
        if imprints != glass.imprints:
            self._glass = glass = Glass(imprints)
        return glass

    def is_guest(self, person: str) -> bool:
        wanted = name_key(person)
        return any(key == wanted for key, _ in self._guests)

    def everyone(self, *, quick: bool = False) -> Listing:
        vault = self.vault_if_any()
        stored = vault.everyone(quick=quick) if vault else Listing()
        return Listing(stored.cards + tuple(record.card for record in self._guests.values()), stored.damaged)

    def of_person(self, person: str, finger: Finger | None = None) -> Listing:
        if self.is_guest(person):
            keys = {Label(person, each).key for each in Finger if finger in (None, each)}
            return Listing(tuple(record.card for key, record in self._guests.items() if key in keys))
        vault = self.vault_if_any()
        return vault.of_person(person, finger) if vault else Listing()

    def enrolled(self, person: str, finger: Finger | None = None) -> Listing:
        """As `of_person`, but finding nothing is an error."""
        found = self.of_person(person, finger)
        if not found.labels:
            raise NotEnrolled(
                f"{Label(person, finger) if finger else person} is not enrolled in {self.path}."
            )
        return found

    def load(self, label: Label) -> Record:
        if guest := self._guests.get(label.key):
            return guest
        self.enrolled(label.person, label.finger)
        return self.vault().load(label)

    def save(self, record: Record) -> None:
        if record.card.is_guest:
            self._guests = self._guests | {record.card.label.key: record}
        else:
            self.vault().save(record)

    def delete(self, labels: Sequence[Label]) -> None:
        """The labels are one person's, here and in `move`."""
        if self.is_guest(labels[0].person):
            gone = {label.key for label in labels}
            self._guests = {key: record for key, record in self._guests.items() if key not in gone}
        else:
            self.vault().delete(labels)

    def move(self, moves: Mapping[Label, Label]) -> None:
        if self.is_guest(next(iter(moves)).person):
            moved = {new.key: self.load(old).relabelled(new) for old, new in moves.items()}
            self.delete(list(moves))
            self._guests = self._guests | moved
        else:
            self.vault().move(moves)

    def forget_guests(self) -> list[Label]:
        with self._changing:
            guests, self._guests = self._guests, {}
        return [record.card.label for record in guests.values()]
