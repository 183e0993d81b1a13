"""Finds some fingers of a sensor without opening every record, however rare that sensor is in the vault.

A sample of the vault usually has enough of them. For the other sensors, one sealed file in the index names a
few fingers of each. It is a cache: a change that does not write it anew removes it, and a listing makes it.
"""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from fvgui.domain.errors import FvguiError
from fvgui.domain.person import FingerId
from fvgui.domain.record import Listing, RecordSummary
from fvgui.files import write_atomically
from fvgui.vault.changes import Changes
from fvgui.vault.finger_files import FingerFiles, is_record_name
from fvgui.vault.key import Key
from fvgui.vault.sealed_file import Content
from fvgui.vault.sealed_values import SealedValues, names_in
from fvgui.vault.sketch_index import INDEX, SketchIndex

SENSORS = "sensors"
LOOKED_AT = 32
"""So many fingers are in the sample, and so many are named for each sensor."""
_Names = dict[str, list[str]]
"""The names of fingers' files, by their sensor."""


class SensorIndex:
    """One vault's fingers, by sensor."""

    def __init__(self, key: Key, fingers: FingerFiles, index: SketchIndex, changes: Changes) -> None:
        self._fingers, self._index, self._changes = fingers, index, changes
        self._file = SealedValues[_Names](fingers.folder.with_name(INDEX), key, _Names)
        self._rare: set[tuple[str, ...]] = set()
        """The sensors for which the sample has proved too small."""

    def fingers_from(
        self, sensors: tuple[str, ...], are_enough: Callable[[Sequence[RecordSummary]], bool]
    ) -> Sequence[RecordSummary]:
        """Some fingers, among them enough of these sensors if the vault has so many."""
        if sensors not in self._rare:
            names = self._fingers.some_names()
            sample = self._fingers.summaries(names[:LOOKED_AT])
            if len(names) <= LOOKED_AT or are_enough(sample):
                return sample
            self._rare.add(sensors)
        named = self._read() or self._made_from(self._index.listing())
        return self._fingers.summaries({name: None for each in sensors for name in named.get(each, ())})

    def keep(self, listing: Listing) -> None:
        """Makes the file from a listing that is at hand, so that no verify has to wait for one."""
        if not self._read():
            self._made_from(listing)

    def revised(
        self, gone: Collection[FingerId], saved: Iterable[RecordSummary]
    ) -> Iterator[tuple[Path, Content]]:
        """The file after a change, if that can be told. The caller holds the vault's lock."""
        if not (before := self._read()):
            return
        names, after = set(map(self._fingers.name, gone)), _Names()
        for sensor, named in before.items():
            staying = [name for name in named if name not in names]
            if len(staying) < len(named) == LOOKED_AT:
                return  # Only a listing knows which finger is next.
            if staying:
                after[sensor] = staying
        yield self._file.sealed(SENSORS, self._with(after, saved))

    def _with(self, named: _Names, fingers: Iterable[RecordSummary]) -> _Names:
        for finger in fingers:
            for sensor in finger.sensors:
                names = named.setdefault(sensor, [])
                if len(names) < LOOKED_AT and (name := self._fingers.name(finger.finger_id)) not in names:
                    names.append(name)
        return named

    def _read(self) -> _Names | None:
        with suppress(FvguiError):
            return None if self._file.folder.is_symlink() else self._file.read(SENSORS)
        return None

    def _made_from(self, listing: Listing) -> _Names:
        """It is saved too, unless the vault is busy or read-only, or has changed since the listing."""
        named = self._with({}, listing.cards)
        with suppress(FvguiError, OSError, UnicodeError), self._changes.writing(wait=False):
            present = set(filter(is_record_name, names_in(self._fingers.folder)))
            has_grown = len(present) > len(listing.cards) + len(listing.damaged)
            if not (has_grown or self._file.folder.is_symlink()) and all(
                map(present.issuperset, named.values())
            ):
                self._file.folder.mkdir(mode=0o700, exist_ok=True)
                path, content = self._file.sealed(SENSORS, named)
                write_atomically(path, content.data, private=True)
        return named
