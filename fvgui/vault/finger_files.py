"""Reads the folder that has one file per finger, and reads again only what has changed."""

import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache, partial
from itertools import islice
from pathlib import Path

from fvgui.domain.person import Finger, FingerId, Label
from fvgui.domain.record import Damage, Listing, Record, RecordSummary
from fvgui.files import file_errors
from fvgui.vault.codec import SUMMARY, decode_record, decode_summary, encode_record
from fvgui.vault.errors import DamagedRecord, NotEnrolled, Unreadable
from fvgui.vault.key import Key
from fvgui.vault.person_files import PersonFiles
from fvgui.vault.sealed_file import Content, read_all, read_first, seal_file
from fvgui.vault.sealed_values import ID, Signature, signature

FINGERS = "fingers"
Found = RecordSummary | Damage | None
"""What reading one file gives. None if it is not there."""
_KEPT = 512
"""So many templates, of 28 KB each, stay in memory."""


def tag_of(key: Key, finger: FingerId) -> str:
    """What stands for a finger in the names of its files."""
    return key.tag(f"{finger.finger}/{finger.person_id}")


def is_record_name(name: str) -> bool:
    return name.endswith(".h5") and not name.startswith(".")


class FingerFiles:
    """The fingers' records. A file holds its person's id, and their name comes from their own record."""

    def __init__(self, vault_folder: Path, key: Key, people: PersonFiles) -> None:
        self.folder = vault_folder / FINGERS
        self.prefix = f"{self.folder}{os.sep}"
        """Joining text is far quicker than joining paths."""
        self._key, self._people = key, people
        self._summary = lru_cache(_KEPT)(partial(_read_summary, key, self.folder))
        self.name = lru_cache(_KEPT)(lambda finger: f"{tag_of(key, finger)}.h5")
        """Of a finger's file."""
        self.forget = self._summary.cache_clear
        self.failures = 0
        """Counts the reads that the system refused, which may work the next time."""

    def path(self, finger: FingerId) -> Path:
        return self.folder / self.name(finger)

    def sealed(self, record: Record) -> tuple[Path, Content]:
        """The path and the content of a record's file."""
        path = self.path(record.summary.finger_id)
        return path, seal_file(self._key, path.name, encode_record(record))

    def load(self, finger: FingerId) -> Record:
        """Reads a whole record, and authenticates every byte of it."""
        path, label = self.path(finger), Label(self._people.name_of(finger.person_id), finger.finger)
        try:
            return decode_record(read_all(self._key, path)).relabelled(label, finger.person_id)
        except FileNotFoundError:
            raise NotEnrolled(f"{label} is not enrolled.") from None
        except (Unreadable, OSError) as error:
            raise DamagedRecord(replace(self._damage(path, error), label=label)) from None

    def read(self, name: str, *, check_all: bool = False) -> Found:
        """A file's summary, without its person's name. It comes from memory if the file has not changed."""
        try:
            seen = signature(self.prefix + name)
            return self._summary(name, seen, check_all) if seen else None
        except FileNotFoundError:
            return None
        except (Unreadable, OSError) as error:
            return self._damage(self.folder / name, error)

    def opened(self, labels: Iterable[tuple[str, Label]], *, check_all: bool = False) -> Listing:
        """Those of these fingers that are on file, each given by its person's id and its label."""
        found = []
        for person_id, label in labels:
            if item := self.read(self.name(FingerId(person_id, label.finger)), check_all=check_all):
                found.append(replace(item, label=label))
        return Listing.of(found)

    def some_names(self) -> list[str]:
        """Of an arbitrary sample of the files, which costs the same in a vault of any size."""
        with file_errors("read", self.folder), suppress(FileNotFoundError), os.scandir(self.folder) as files:
            return sorted(filter(is_record_name, (each.name for each in islice(files, _KEPT))))
        return []

    def summaries(self, names: Iterable[str]) -> tuple[RecordSummary, ...]:
        """Of those of these files that are there and sound, without their people's names."""
        return Listing.of(map(self.read, names)).cards

    def labelled(self, damaged: Iterable[Damage]) -> Iterable[Damage]:
        """Finds whose each file is from its name, since the file itself can no longer tell."""
        labels = {
            self.name(FingerId(person.id, finger)): Label(person.name, finger)
            for person in self._people.records.read_all()[0].values()
            for finger in Finger
        }
        for damage in damaged:
            name = damage.path.name if damage.path else ""
            if name not in labels and (tag := ID.search(name)) and (original := labels.get(f"{tag[0]}.h5")):
                yield replace(damage, cause=f"is a stray copy of the record of {original}, and goes with it")
            else:
                yield replace(damage, label=labels.get(name))

    def _damage(self, path: Path, error: Unreadable | OSError) -> Damage:
        if isinstance(error, OSError):
            self.failures += 1
            return Damage(None, path, f"cannot be read: {error.strerror}")
        return Damage(None, path, str(error))


def _read_summary(key: Key, folder: Path, name: str, _seen: Signature, check_all: bool) -> RecordSummary:
    """The signature is only there to be part of the cache's key."""
    return decode_summary(read_first(key, folder / name, SUMMARY, check_all=check_all))
