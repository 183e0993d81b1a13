"""Reads the folder that has one file per finger, and reads again only what has changed."""

import os
import threading
import time
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from fvgui.domain.person import Finger, FingerId, Label, Person
from fvgui.domain.record import Damage, Listing, Record, RecordSummary
from fvgui.vault.codec import SUMMARY, decode_record, decode_summary, encode_record
from fvgui.vault.errors import DamagedRecord, NotEnrolled, Unreadable
from fvgui.vault.key import Key
from fvgui.vault.person_files import PersonFiles
from fvgui.vault.sealed_file import Content, read_all, read_first, seal_file
from fvgui.vault.sealed_values import ID, Signature, names_in, signature

FINGERS = "fingers"
_CLOCK_GRAIN = 2.0
"""Seconds within which a file system may give two changes the same time."""
_OWNERLESS = "belongs to someone whose own record is damaged or lost"


def tag_of(key: Key, finger: FingerId) -> str:
    return key.tag(f"{finger.finger}/{finger.person_id}")


def is_record_name(name: str) -> bool:
    return name.endswith(".h5") and not name.startswith(".")


class FingerFiles:
    """A file holds its person's id. What is read from it gets the name from that person's record."""

    def __init__(self, vault_folder: Path, key: Key, people: PersonFiles) -> None:
        self.folder = vault_folder / FINGERS
        self._key, self._people = key, people
        self._guard = threading.RLock()
        self._known: dict[str, tuple[Signature | None, RecordSummary | Damage]] = {}
        self._listing = Listing()
        self._listed: list[Signature | None] | None = None

    def path(self, finger: FingerId) -> Path:
        return self.folder / self._file_name(finger)

    def sealed(self, record: Record) -> tuple[Path, Content]:
        path = self.path(record.summary.finger_id)
        return path, seal_file(self._key, path.name, encode_record(record))

    def load(self, finger: FingerId) -> Record:
        """Authenticates every byte of the record."""
        path = self.path(finger)
        label, seen = Label(self._people.name_of(finger.person_id), finger.finger), signature(path)
        try:
            return decode_record(read_all(self._key, path)).relabelled(label, finger.person_id)
        except FileNotFoundError:
            raise NotEnrolled(f"{label} is not enrolled.") from None
        except (Unreadable, OSError) as error:
            damage = _damage(path, error)
            with self._guard:
                self._known[path.name] = seen if isinstance(error, Unreadable) else None, damage
                self._listed = None
        raise DamagedRecord(replace(damage, label=label))

    def of_person(self, person: Person, finger: Finger | None = None) -> Listing:
        """Opens no other person's file, so it costs the same in any vault."""
        found: list[RecordSummary | Damage | None] = []
        for each in [finger] if finger else Finger:
            item = self._look_at(self._file_name(FingerId(person.id, each)), {person.id: person})
            found.append(replace(item, label=Label(person.name, each)) if isinstance(item, Damage) else item)
        return _listing(found)

    def some(self, count: int) -> tuple[RecordSummary, ...]:
        """A fixed, arbitrary sample, since the files' names are random. The summaries may lack names."""
        return _listing(self._look_at(name) for name in sorted(self._file_names())[:count]).cards

    def everyone(self, *, quick: bool = False) -> Listing:
        """`quick` trusts the last answer while no file was added, replaced or removed."""
        with self._guard:
            now, seen = time.time(), [signature(self.folder), signature(self._people.records.folder)]
            if quick and seen == self._listed:
                return self._listing
            names, people = self._file_names(), self._people.records.read_all()[0]
            found = _listing(self._look_at(name, people) for name in names)
            for name in self._known.keys() - names:
                del self._known[name]
            self._listing = Listing(found.cards, self._named(found.damaged, people.values()))
            is_settled = all(each and now - each[-2] / 1e9 > _CLOCK_GRAIN for each in seen)
            self._listed = seen if is_settled and all(read for read, _ in self._known.values()) else None
            return self._listing

    def forget(self, fingers: Iterable[FingerId]) -> None:
        with self._guard:
            for finger in fingers:
                self._known.pop(self._file_name(finger), None)
                self._listing, self._listed = Listing(), None

    def _file_name(self, finger: FingerId) -> str:
        return f"{tag_of(self._key, finger)}.h5"

    def _file_names(self) -> list[str]:
        return list(filter(is_record_name, names_in(self.folder)))

    def _look_at(self, name: str, people: dict[str, Person] | None = None) -> RecordSummary | Damage | None:
        """With `people`, a summary gets its person's present name."""
        with self._guard:
            found = self._read(name)
            if isinstance(found, RecordSummary) and people is not None:
                if (person := people.get(found.person_id) or self._people.with_id(found.person_id)) is None:
                    return Damage(None, self.folder / name, _OWNERLESS)
                if found.label.person != person.name:
                    found = replace(found, label=Label(person.name, found.label.finger))
                    self._known[name] = self._known[name][0], found
            return found

    def _read(self, name: str) -> RecordSummary | Damage | None:
        found: RecordSummary | Damage
        seen = None
        try:
            if (seen := signature(f"{self.folder}{os.sep}{name}")) is None:
                return None
            if (known := self._known.get(name)) and known[0] == seen:
                return known[1]
            found = decode_summary(read_first(self._key, self.folder / name, SUMMARY))
        except FileNotFoundError:
            return None
        except (Unreadable, OSError) as error:
            found = _damage(self.folder / name, error)
            if isinstance(error, OSError):  # A failed read may work the next time.
                seen = None
        self._known[name] = seen, found
        return found

    def _named(self, damaged: tuple[Damage, ...], people: Iterable[Person]) -> tuple[Damage, ...]:
        """Finds whose each file is from its name, since the file itself can no longer tell."""
        if not damaged:
            return ()
        labels = {
            self._file_name(FingerId(person.id, finger)): Label(person.name, finger)
            for person in people
            for finger in Finger
        }

        def named(damage: Damage) -> Damage:
            name = damage.path.name if damage.path else ""
            tag = ID.search(name)
            if name not in labels and tag and (original := labels.get(f"{tag[0]}.h5")):
                cause = f"is a stray copy of the record of {original}, and goes with it"
                return Damage(None, damage.path, cause)
            return replace(damage, label=labels.get(name))

        return tuple(map(named, damaged))


def _damage(path: Path, error: Unreadable | OSError) -> Damage:
    cause = f"cannot be read: {error.strerror}" if isinstance(error, OSError) else str(error)
    return Damage(None, path, cause)


def _listing(found: Iterable[RecordSummary | Damage | None]) -> Listing:
    items = list(found)
    summaries = tuple(item for item in items if isinstance(item, RecordSummary))
    return Listing(summaries, tuple(item for item in items if isinstance(item, Damage)))
