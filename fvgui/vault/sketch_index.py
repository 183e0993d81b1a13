"""A cache of what a search needs of each finger, so that it need not open every record.

An entry holds only while its finger's file and its person's file are as they were when it was made. The
entries are spread over up to 256 sealed files, so a change to one finger costs a small part of the index.
"""

import threading
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import msgspec

from fvgui.domain.errors import FvguiError
from fvgui.domain.person import FingerId
from fvgui.domain.record import Listing, RecordSummary
from fvgui.files import file_errors, owner_only
from fvgui.vault.changes import Changes
from fvgui.vault.errors import Unreadable
from fvgui.vault.finger_files import FingerFiles, Found
from fvgui.vault.key import Key
from fvgui.vault.person_files import PersonFiles
from fvgui.vault.sealed_values import Signature, names_in

INDEX = "index"
FEWEST_FINGERS = 200
"""A smaller vault is read so quickly that its index stays in memory."""
Sketcher = Callable[[RecordSummary], bytes]
"""Gives a finger's sketch, or no bytes if its template is another engine's."""

_DIGITS = 2
"""A finger's entry is in the file that is named by so many first digits of its own file's name."""


class _Entry(msgspec.Struct, array_like=True, gc=False):
    finger_file: Signature | None
    person_file: Signature | None
    summary: RecordSummary


_Part = dict[str, _Entry]
"""By the name of the finger's file."""
_DECODER = msgspec.msgpack.Decoder(_Part)


class SketchIndex:
    """One vault's index, in memory and in its files. Safe to share between threads."""

    def __init__(
        self, vault_folder: Path, key: Key, fingers: FingerFiles, people: PersonFiles, changes: Changes
    ) -> None:
        self._folder = vault_folder / INDEX
        self._key, self._fingers, self._people, self._changes = key, fingers, people, changes
        self._guard = threading.RLock()
        self._fingerprint = ""
        self._parts: dict[str, _Part] = {}
        self._unsaved: set[str] = set()
        self._last: tuple[object, Listing] = None, Listing()

    def listing(self, fingerprint: str, sketcher: Sketcher) -> Listing:
        """Every finger, with a sketch in place of its template. `fingerprint` identifies the sketcher."""
        with self._guard, file_errors("read", self._folder.parent):
            if fingerprint != self._fingerprint:
                self._fingerprint, self._parts, self._unsaved = fingerprint, {}, set()
                self._last = None, Listing()
            state = self._fingers.settled_state()
            if state is None or state != self._last[0]:
                self._last = state, (listing := self._refreshed(sketcher))
                if self._unsaved and (len(listing.cards) >= FEWEST_FINGERS or self._exists()):
                    self._save()
            return self._last[1]

    def drop(self, fingers: Collection[FingerId]) -> list[Path]:
        """Forgets these fingers, and gives the files that may hold them, which their change must remove."""
        if not fingers:
            return []
        names = [self._fingers.path(finger).name for finger in fingers]
        prefixes = {name[:_DIGITS] for name in names}
        with self._guard:
            for name in names:
                self._parts.get(name[:_DIGITS], {}).pop(name, None)
            self._unsaved |= prefixes
            self._last = None, Listing()
        # A file of any other name is a stray copy, which may be of any part.
        return [path for path in self.files() if path.name in prefixes or len(path.name) != _DIGITS]

    def files(self) -> list[Path]:
        """All files in the index's folder."""
        paths = (self._folder / name for name in (names_in(self._folder) if self._exists() else ()))
        return [path for path in paths if not path.is_dir()]

    def _exists(self) -> bool:
        """A link is not followed, since files in the index are removed without a look at them."""
        return self._folder.is_dir() and not self._folder.is_symlink()

    def _refreshed(self, sketcher: Sketcher) -> Listing:
        """Opens the records that have no entry that still holds."""
        by_part: dict[str, list[str]] = {prefix: [] for prefix in self._parts}
        self._fingers.forget_all_but(all_names := self._fingers.file_names())
        for name in all_names:
            by_part.setdefault(name[:_DIGITS], []).append(name)
        found: list[Found] = []
        for prefix, names in by_part.items():
            old, new = self._parts[prefix] if prefix in self._parts else self._read(prefix), _Part()
            for name in names:
                entry = old.get(name)
                if entry and self._holds(name, entry):
                    new[name] = entry
                    found.append(entry.summary)
                else:
                    found.append(self._enter(name, new, sketcher))
            self._parts[prefix] = new
            if new != old:
                self._unsaved.add(prefix)
        return self._fingers.listing_of(found)

    def _enter(self, name: str, part: _Part, sketcher: Sketcher) -> Found:
        """Reads a record, and enters it in `part` if it is sound and of this engine."""
        # Each signature is taken before its file is read, so a change in between makes the entry stale.
        finger_file, found = self._fingers.signature(name), self._fingers.read_once(name)
        if not isinstance(found, RecordSummary):
            return found
        person_file = self._person_signature(found)
        found = self._fingers.with_name(name, found)
        if isinstance(found, RecordSummary) and (sketch := sketcher(found)):
            found = replace(found, reference=None, sketch=sketch)
            part[name] = _Entry(finger_file, person_file, found)
        return found

    def _holds(self, name: str, entry: _Entry) -> bool:
        """Whether both files are as they were when the entry was made."""
        return (
            entry.finger_file is not None
            and entry.finger_file == self._fingers.signature(name)
            and entry.person_file == self._person_signature(entry.summary)
        )

    def _person_signature(self, summary: RecordSummary) -> Signature | None:
        return self._people.records.signature(summary.person_id)

    def _place(self, prefix: str) -> str:
        """What a part is sealed for. With the fingerprint in it, another engine's file is unreadable."""
        return f"{INDEX}/{prefix}/{self._fingerprint}"

    def _read(self, prefix: str) -> _Part:
        """One stored part. It is empty if its file is missing, damaged or another engine's."""
        path = self._folder / prefix
        with suppress(OSError, Unreadable, msgspec.DecodeError):
            if path.is_file():
                return _DECODER.decode(self._key.unseal(path.read_bytes(), self._place(prefix)))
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
                part = {name: entry for name, entry in entries if self._holds(name, entry)}
                (self._folder / prefix).unlink(missing_ok=True)
                if part:
                    with open(self._folder / prefix, "xb", opener=owner_only) as file:
                        file.write(self._key.seal(msgspec.msgpack.encode(part), self._place(prefix)))
                self._unsaved.remove(prefix)
