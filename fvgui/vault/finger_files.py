"""Reads the folder that has one file per finger, and reads again only what has changed."""

import os
import re
import threading
import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from fvgui.domain.person import Finger, Label, name_key
from fvgui.domain.record import Card, Damage, Listing, Record
from fvgui.files import file_errors
from fvgui.vault.codec import CARD, decode_card, decode_record
from fvgui.vault.errors import DamagedRecord, NotEnrolled, Unreadable
from fvgui.vault.key import Key
from fvgui.vault.sealed_file import read_all, read_first
from fvgui.vault.sealed_lines import SealedLines

FINGERS = "fingers"
ROSTER = "roster.log"
_CLOCK_GRAIN = 2.0
"""Seconds within which a file system may give two changes the same time."""
Signature = tuple[int, ...]


def signature(path: Path | os.DirEntry[str]) -> Signature | None:
    """Differs after any change to the file. None if it is not there."""
    try:
        status = path.stat()
    except (FileNotFoundError, NotADirectoryError):
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def tag_of(key: Key, label: Label) -> str:
    return key.tag(f"{label.finger}/{name_key(label.person)}")


def is_record_name(name: str) -> bool:
    return name.endswith(".h5") and not name.startswith(".")


class FingerFiles:
    def __init__(self, vault_folder: Path, key: Key) -> None:
        self.folder = vault_folder / FINGERS
        self.roster = SealedLines(vault_folder / ROSTER, key)
        """Tells whose a file was, once the file itself no longer can."""
        self._key = key
        self._guard = threading.RLock()
        self._known: dict[str, tuple[Signature | None, Card | Damage]] = {}
        self._listing = Listing()
        self._listed: Signature | None = None

    def path(self, label: Label) -> Path:
        return self.folder / f"{tag_of(self._key, label)}.h5"

    def load(self, label: Label) -> Record:
        """Authenticates every byte of the record."""
        path = self.path(label)
        seen = signature(path)
        try:
            return decode_record(read_all(self._key, path))
        except FileNotFoundError:
            raise NotEnrolled(f"{label} is not enrolled.") from None
        except (Unreadable, OSError) as error:
            damage = _damage(label, path, error)
            with self._guard:
                self._known[path.name] = seen if isinstance(error, Unreadable) else None, damage
                self._listed = None
        raise DamagedRecord(damage)

    def of_person(self, person: str, finger: Finger | None = None) -> Listing:
        """Opens no other person's file, so it costs the same in any vault."""
        labels = [Label(person, each) for each in Finger if finger in (None, each)]
        return _listing(self._look_at(self.path(label), label) for label in labels)

    def some(self, count: int) -> tuple[Card, ...]:
        """A fixed, arbitrary sample: the names are random."""
        entries = sorted(self._entries(), key=lambda entry: entry.name)[:count]
        return _listing(map(self._look_at, entries)).cards

    def everyone(self, *, quick: bool = False) -> Listing:
        """`quick` trusts the last answer while no file was added, replaced or removed."""
        with self._guard:
            now, seen = time.time(), signature(self.folder)
            if quick and seen is not None and seen == self._listed:
                return self._listing
            entries = self._entries()
            found = _listing(map(self._look_at, entries))
            for name in self._known.keys() - {entry.name for entry in entries}:
                del self._known[name]
            self._listing = Listing(found.cards, self._named(found.damaged))
            is_settled = seen and now - seen[-2] / 1e9 > _CLOCK_GRAIN
            self._listed = seen if is_settled and all(read for read, _ in self._known.values()) else None
            return self._listing

    def forget(self, label: Label) -> None:
        with self._guard:
            self._known.pop(self.path(label).name, None)
            self._listing, self._listed = Listing(), None

    def _entries(self) -> list[os.DirEntry[str]]:
        with file_errors("read", self.folder), suppress(FileNotFoundError), os.scandir(self.folder) as found:
            return [entry for entry in found if is_record_name(entry.name)]
        return []

    def _look_at(self, file: Path | os.DirEntry[str], label: Label | None = None) -> Card | Damage | None:
        with self._guard:
            found: Card | Damage
            seen = None
            try:
                if (seen := signature(file)) is None:
                    return None
                known = self._known.get(file.name)
                if known and known[0] == seen and (isinstance(known[1], Card) or known[1].label or not label):
                    return known[1]
                found = decode_card(read_first(self._key, Path(file), CARD))
            except FileNotFoundError:
                return None
            except (Unreadable, OSError) as error:
                found = _damage(label, Path(file), error)
                if isinstance(error, OSError):  # A failed read may work the next time.
                    seen = None
            self._known[file.name] = seen, found
            return found

    def _named(self, damaged: tuple[Damage, ...]) -> tuple[Damage, ...]:
        if not damaged:
            return ()
        entries = filter(None, self.roster.newest_first())
        labels = {entry["file"]: Label(entry["person"], Finger(entry["finger"])) for entry in entries}

        def named(damage: Damage) -> Damage:
            name = damage.path.name if damage.path else ""
            tag = re.search("[0-9a-f]{32}", name)
            if name not in labels and tag and (original := labels.get(f"{tag[0]}.h5")):
                return Damage(
                    None, damage.path, f"is a stray copy of the record of {original}, and goes with it"
                )
            return replace(damage, label=labels.get(name, damage.label))

        return tuple(map(named, damaged))


def _damage(label: Label | None, path: Path, error: Unreadable | OSError) -> Damage:
    cause = f"cannot be read: {error.strerror}" if isinstance(error, OSError) else str(error)
    return Damage(label, path, cause)


def _listing(found: Iterable[Card | Damage | None]) -> Listing:
    items = list(found)
    cards = tuple(item for item in items if isinstance(item, Card))
    return Listing(cards, tuple(item for item in items if isinstance(item, Damage)))
