"""Reads the folder that has one file per finger, and reads again only what has changed."""

import heapq
import os
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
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
Found = RecordSummary | Damage | None
"""What reading one file gives. None if it is not there."""
_CLOCK_GRAIN = 2.0
"""Seconds within which a file system may give two changes the same time."""
_OWNERLESS = "belongs to someone whose own record is damaged or lost"


def tag_of(key: Key, finger: FingerId) -> str:
    """What stands for a finger in the names of its files."""
    return key.tag(f"{finger.finger}/{finger.person_id}")


def is_record_name(name: str) -> bool:
    return name.endswith(".h5") and not name.startswith(".")


class FingerFiles:
    """The fingers' records. A file holds its person's id, and their name comes from their own record."""

    def __init__(self, vault_folder: Path, key: Key, people: PersonFiles) -> None:
        self.folder = vault_folder / FINGERS
        self._prefix = f"{self.folder}{os.sep}"
        """Joining text is far quicker than joining paths."""
        self._key, self._people = key, people
        self._guard = threading.RLock()
        self._known: dict[str, tuple[Signature | None, RecordSummary | Damage]] = {}
        self._failures = 0
        """Counts the reads that failed though no file had changed."""

    def path(self, finger: FingerId) -> Path:
        return self.folder / self._file_name(finger)

    def sealed(self, record: Record) -> tuple[Path, Content]:
        """The path and the content of a record's file."""
        path = self.path(record.summary.finger_id)
        return path, seal_file(self._key, path.name, encode_record(record))

    def load(self, finger: FingerId) -> Record:
        """Reads a whole record, and authenticates every byte of it."""
        with self._reading(finger) as (path, label):
            return decode_record(read_all(self._key, path)).relabelled(label, finger.person_id)

    def authenticated(self, finger: FingerId) -> RecordSummary:
        """As `load`, but it decodes only the summary, which is several times quicker."""
        with self._reading(finger) as (path, label):
            return replace(decode_summary(read_first(self._key, path, SUMMARY, check_all=True)), label=label)

    @contextmanager
    def _reading(self, finger: FingerId) -> Iterator[tuple[Path, Label]]:
        """Turns a failure into `NotEnrolled` or `DamagedRecord`. Later listings know of the damage."""
        path = self.path(finger)
        label, seen = Label(self._people.name_of(finger.person_id), finger.finger), signature(path)
        try:
            yield path, label
        except FileNotFoundError:
            raise NotEnrolled(f"{label} is not enrolled.") from None
        except (Unreadable, OSError) as error:
            damage = _damage(path, error)
            with self._guard:
                self._known[path.name] = seen if isinstance(error, Unreadable) else None, damage
                self._failures += 1
            raise DamagedRecord(replace(damage, label=label)) from None

    def of_person(self, person: Person, finger: Finger | None = None) -> Listing:
        """A person's fingers. It opens no other person's file, so it costs the same in any vault."""
        found: list[Found] = []
        for each in [finger] if finger else Finger:
            name = self._file_name(FingerId(person.id, each))
            item = self.with_name(name, self._read(name), person.name)
            found.append(replace(item, label=Label(person.name, each)) if isinstance(item, Damage) else item)
        return _listing(found)

    def opened(self, summaries: Iterable[RecordSummary]) -> Listing:
        """These fingers as they are stored now, with their templates."""
        names = ((self._file_name(each.finger_id), each.label.person) for each in summaries)
        return self.listing_of(self.with_name(name, self._read(name), person) for name, person in names)

    def some(self, count: int) -> tuple[RecordSummary, ...]:
        """A fixed, arbitrary sample, since the files' names are random. The summaries may lack names."""
        return _listing(map(self._read, heapq.nsmallest(count, self.file_names()))).cards

    def everyone(self) -> Listing:
        with self._guard:
            self.forget_all_but(names := self.file_names())
            return self.listing_of(self.with_name(name, self._read(name)) for name in names)

    def forget(self, fingers: Iterable[FingerId]) -> None:
        """Drops what memory holds of these fingers."""
        with self._guard:
            for finger in fingers:
                self._known.pop(self._file_name(finger), None)

    # The steps of a listing, which the index of sketches takes too

    def settled_state(self) -> object:
        """Differs once a finger or a person was added, replaced or removed. None if too soon to tell."""
        now, seen = time.time(), [signature(self.folder), signature(self._people.records.folder)]
        is_settled = all(each and now - each[-2] / 1e9 > _CLOCK_GRAIN for each in seen)
        return (seen, self._failures) if is_settled else None

    def file_names(self) -> list[str]:
        return list(filter(is_record_name, names_in(self.folder)))

    def signature(self, name: str) -> Signature | None:
        """The file's signature. None if it is missing, or was last found damaged."""
        if (known := self._known.get(name)) is None or isinstance(known[1], RecordSummary):
            with suppress(OSError):
                return signature(self._prefix + name)
        return None

    def read_once(self, name: str) -> Found:
        """Reads a file without keeping its template in memory."""
        with self._guard:
            was_known, found = name in self._known, self._read(name)
            if isinstance(found, RecordSummary) and not was_known:
                del self._known[name]
            return found

    def with_name(self, name: str, found: Found, person: str = "") -> Found:
        """What the file `name` gave, under its person's name; by default, the one on file."""
        if not isinstance(found, RecordSummary):
            return found
        if not person:
            if (owner := self._people.with_id(found.person_id)) is None:
                return Damage(None, self.folder / name, _OWNERLESS)
            person = owner.name
        if found.label.person == person:
            return found
        named = replace(found, label=Label(person, found.label.finger))
        with self._guard:
            if (known := self._known.get(name)) and known[1] is found:
                self._known[name] = known[0], named
        return named

    def listing_of(self, found: Iterable[Found]) -> Listing:
        """Sorts what was read into sound and damaged records, and labels the damaged ones."""
        listing = _listing(found)
        return replace(listing, damaged=self._labelled(listing.damaged))

    def forget_all_but(self, names: Iterable[str]) -> None:
        """Drops what memory holds of all other files."""
        with self._guard:
            for name in self._known.keys() - names:
                del self._known[name]

    def _file_name(self, finger: FingerId) -> str:
        return f"{tag_of(self._key, finger)}.h5"

    def _read(self, name: str) -> Found:
        """A file's summary, from memory if the file has not changed."""
        found: RecordSummary | Damage
        seen = None
        with self._guard:
            try:
                if (seen := signature(self._prefix + name)) is None:
                    return None
                if (known := self._known.get(name)) and known[0] == seen:
                    return known[1]
                found = decode_summary(read_first(self._key, self.folder / name, SUMMARY))
            except FileNotFoundError:
                return None
            except (Unreadable, OSError) as error:
                found = _damage(self.folder / name, error)
                if isinstance(error, OSError):  # A failed read may work the next time.
                    seen, self._failures = None, self._failures + 1
            self._known[name] = seen, found
        return found

    def _labelled(self, damaged: tuple[Damage, ...]) -> tuple[Damage, ...]:
        """Finds whose each file is from its name, since the file itself can no longer tell."""
        if not damaged:
            return ()
        labels = {
            self._file_name(FingerId(person.id, finger)): Label(person.name, finger)
            for person in self._people.records.read_all()[0].values()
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


def _listing(found: Iterable[Found]) -> Listing:
    items = list(found)
    summaries = tuple(item for item in items if isinstance(item, RecordSummary))
    return Listing(summaries, tuple(item for item in items if isinstance(item, Damage)))
