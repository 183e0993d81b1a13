"""A cache of what a list or a search needs of each finger, so that neither need open every record.

An entry holds only while its finger's file and its person's file are as they were when it was made. The
entries are spread over up to 256 sealed files, so a change to one finger costs a small part of the index.
"""

import threading
import time
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path

import msgspec

from fvgui.domain.bulk import collector_paused
from fvgui.domain.errors import FvguiError
from fvgui.domain.person import FingerId, Label
from fvgui.domain.record import Damage, Listing, RecordSummary
from fvgui.files import file_errors, owner_only
from fvgui.vault.changes import Changes
from fvgui.vault.errors import Unreadable
from fvgui.vault.finger_files import FingerFiles, Found, is_record_name
from fvgui.vault.key import Key
from fvgui.vault.person_files import PersonFiles
from fvgui.vault.sealed_values import Signature, names_in, signature

INDEX = "index"
FEWEST_FINGERS = 200
"""A smaller vault is read so quickly that its index stays in memory."""
Sketcher = tuple[str, Callable[[RecordSummary], bytes]]
"""A fingerprint, and what gives a finger's sketch, or no bytes if its template is another engine's."""
_DIGITS = 2
"""A finger's entry is in the file that is named by so many first digits of its own file's name."""
_CLOCK_GRAIN = 2.0
"""Seconds within which a file system may give two changes the same time."""


class _Entry(msgspec.Struct, array_like=True, gc=False):
    finger_file: Signature | None
    person_file: Signature | None
    sketched_by: str
    summary: RecordSummary


_Part = dict[str, _Entry]
"""By the name of the finger's file."""
_DECODER = msgspec.msgpack.Decoder(_Part)


class SketchIndex:
    """One vault's index, in memory and in its files. Safe to share between threads."""

    def __init__(self, key: Key, fingers: FingerFiles, people: PersonFiles, changes: Changes) -> None:
        self._folder = fingers.folder.with_name(INDEX)
        self._key, self._fingers, self._people, self._changes = key, fingers, people, changes
        self._guard = threading.RLock()
        self._parts: dict[str, _Part] = {}
        self._unsaved: set[str] = set()
        self._last: tuple[object, Listing] = None, Listing()

    def listing(self, sketcher: Sketcher | None = None) -> Listing:
        """Every finger, without its template. With a sketcher, each has a sketch in its place."""
        with self._guard, file_errors("read", self._folder.parent):
            # A search opens its shortlist anyway, so it looks at the files only if their folders changed.
            seen = [signature(self._fingers.folder), signature(self._people.records.folder)]
            is_settled = all(each and time.time() - each[-2] / 1e9 > _CLOCK_GRAIN for each in seen)
            state = (sketcher[0], seen, self._fingers.failures) if sketcher and is_settled else None
            if state is None or state != self._last[0]:
                self._last = state, (listing := self._refreshed(sketcher))
                if self._unsaved and (len(listing.cards) >= FEWEST_FINGERS or self._exists()):
                    self._save()
            return self._last[1]

    def drop(self, fingers: Collection[FingerId]) -> list[Path]:
        """Forgets these fingers, and gives the files that may hold them, which their change must remove."""
        names = list(map(self._fingers.name, fingers))
        prefixes = {name[:_DIGITS] for name in names}
        with self._guard:
            for name in names:
                self._parts.get(name[:_DIGITS], {}).pop(name, None)
                self._last = None, Listing()
            self._unsaved |= prefixes
        # A file of any other name is a stray copy, which may be of any part.
        return self.files(lambda name: name in prefixes or len(name) != _DIGITS) if names else []

    def files(self, is_wanted: Callable[[str], bool] = bool) -> list[Path]:
        """The files in the index's folder."""
        names = filter(is_wanted, names_in(self._folder)) if self._exists() else ()
        return [self._folder / name for name in names if not (self._folder / name).is_dir()]

    def _exists(self) -> bool:
        """A link is not followed, since files in the index are removed without a look at them."""
        return self._folder.is_dir() and not self._folder.is_symlink()

    @collector_paused()
    def _refreshed(self, sketcher: Sketcher | None) -> Listing:
        """Opens the records that have no entry that still holds."""
        by_part: dict[str, list[str]] = {prefix: [] for prefix in self._parts}
        for name in filter(is_record_name, names_in(self._fingers.folder)):
            by_part.setdefault(name[:_DIGITS], []).append(name)
        found, people = list[Found](), cache(self._people.records.signature)
        for prefix, names in by_part.items():
            old, new = self._parts[prefix] if prefix in self._parts else self._read(prefix), _Part()
            for name in names:
                entry = old.get(name)
                if (
                    entry
                    and self._holds(name, entry, people)
                    and (not sketcher or entry.sketched_by == sketcher[0])
                ):
                    new[name] = entry
                    found.append(entry.summary)
                else:
                    found.append(self._enter(name, new, sketcher))
            self._parts[prefix] = new
            if old.keys() - names:
                self._fingers.forget()  # Another program has erased one.
            if new != old:
                self._unsaved.add(prefix)
        if (listing := Listing.of(found)).damaged:
            return replace(listing, damaged=tuple(self._fingers.labelled(listing.damaged)))
        return listing

    def _enter(self, name: str, part: _Part, sketcher: Sketcher | None) -> Found:
        """Reads a record, and enters it in `part` if it is sound."""
        # Each signature is taken before its file is read, so a change in between makes the entry stale.
        finger_file = None
        with suppress(OSError):
            finger_file = signature(self._fingers.prefix + name)
        if not isinstance(found := self._fingers.read(name), RecordSummary):
            return found
        person_file = self._people.records.signature(found.person_id)
        if (owner := self._people.with_id(found.person_id)) is None:
            cause = "belongs to someone whose own record is damaged or lost"
            return Damage(None, self._fingers.folder / name, cause)
        sketched_by, sketch = (sketcher[0], sketcher[1](found)) if sketcher else ("", b"")
        found = replace(found, label=Label(owner.name, found.label.finger), reference=None, sketch=sketch)
        part[name] = _Entry(finger_file, person_file, sketched_by, found)
        return found

    def _holds(self, name: str, entry: _Entry, person_file: Callable[[str], Signature | None]) -> bool:
        """Whether both files are as they were when the entry was made."""
        try:
            is_same = entry.finger_file == signature(self._fingers.prefix + name)
        except OSError:
            return False
        return is_same and entry.person_file == person_file(entry.summary.person_id)

    def _read(self, prefix: str) -> _Part:
        """One stored part. It is empty if its file is missing or damaged."""
        with suppress(OSError, Unreadable, msgspec.DecodeError):
            if (path := self._folder / prefix).is_file():
                return _DECODER.decode(self._key.unseal(path.read_bytes(), f"{INDEX}/{prefix}"))
        return {}

    def _save(self) -> None:
        """Writes the parts that have changed, unless the vault is busy or cannot be written to.

        Under the lock it checks each entry again, or one that an erasure has just removed could come back.
        A file that is cut short fails authentication, so none is synced.
        """
        with suppress(FvguiError, OSError, UnicodeError), self._changes.writing(wait=False):
            if not self._exists():
                self._folder.mkdir(mode=0o700)
            for prefix in sorted(self._unsaved):
                entries = self._parts.get(prefix, {}).items()
                part = {
                    name: entry
                    for name, entry in entries
                    if self._holds(name, entry, self._people.records.signature)
                }
                (self._folder / prefix).unlink(missing_ok=True)
                if part:
                    with open(self._folder / prefix, "xb", opener=owner_only) as file:
                        file.write(self._key.seal(msgspec.msgpack.encode(part), f"{INDEX}/{prefix}"))
                self._unsaved.remove(prefix)
