"""People's records, the index of their names, and what is remembered of erasures."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from fvgui.domain.erasure import Erasures
from fvgui.domain.person import Person, name_key
from fvgui.vault.errors import DamagedFile, VaultError
from fvgui.vault.key import Key
from fvgui.vault.sealed_file import Content
from fvgui.vault.sealed_values import SealedValues, names_in, signature

PEOPLE, NAMES, ERASURES = "people", "names", "erasures"
UNREADABLE = "(unreadable)"
"""Stands for the name of someone whose record is damaged or lost."""


class PersonFiles:
    """Reads people's files. For a change, it gives their new content, which the caller commits."""

    def __init__(self, vault_folder: Path, key: Key) -> None:
        self._key = key
        self.records = SealedValues[Person](vault_folder / PEOPLE, key, Person)
        self.ids = SealedValues[str](vault_folder / NAMES, key, str)
        # Twice, since nothing else could tell that this file is missing, or who had withdrawn.
        self._erasures = [SealedValues[Erasures](vault_folder / f, key, Erasures) for f in (PEOPLE, NAMES)]
        self._checked: tuple[object, bool] = None, True

    def id_of(self, name: str) -> str | None:
        """Looks up a person's id by name. While the index is whole, that opens one file."""
        with suppress(DamagedFile):
            if (person_id := self.ids.read(self._tag(name))) or self.is_index_whole():
                return person_id
        return next((each.id for each in self.search(name)), None)

    def is_index_whole(self) -> bool:
        """Whether there are as many names as records."""
        folders = self.records.folder, self.ids.folder
        if (seen := list(map(signature, folders))) != self._checked[0]:
            records, names = (len(set(names_in(folder)) - {ERASURES}) for folder in folders)
            self._checked = seen, records == names
        return self._checked[1]

    def named(self, name: str) -> Person | None:
        """Reads a person's record by name. It raises `DamagedFile` if that is damaged or missing."""
        if (person_id := self.id_of(name)) is None:
            return None
        if person := self.records.read(person_id):
            return person
        raise DamagedFile(self.records.folder / person_id, "is missing")

    def search(self, name: str) -> list[Person]:
        """Finds everyone of a name by reading every record, without the index."""
        return [each for each in self.records.read_all()[0].values() if name_key(each.name) == name_key(name)]

    def with_id(self, person_id: str) -> Person | None:
        """Reads a person's record by id. None if it is missing or damaged."""
        with suppress(DamagedFile):
            return self.records.read(person_id)
        return None

    def name_of(self, person_id: str) -> str:
        return person.name if (person := self.with_id(person_id)) else UNREADABLE

    def erasures(self) -> Erasures:
        """Reads the first of the two files that is sound."""
        error = None
        for file in self._erasures:
            try:
                if erasures := file.read(ERASURES):
                    return erasures
            except DamagedFile as damage:
                error = error or damage
        if error:
            raise VaultError(
                f"{error.path}, which tells who has withdrawn, {error.cause}. Restore a backup. "
                "If you remove it instead, a list or an import can bring those people back."
            )
        return Erasures()

    def sealed(self, person: Person) -> Iterator[tuple[Path, Content]]:
        """The two files of a person, with their content: the record, and its entry in the index."""
        yield self.records.sealed(person.id, person)
        yield self.ids.sealed(self._tag(person.name), person.id)

    def sealed_erasures(self, erasures: Erasures) -> list[tuple[Path, Content]]:
        return [file.sealed(ERASURES, erasures) for file in self._erasures]

    def paths(self, person: Person) -> list[Path]:
        """The two files of a person, for removing them. It drops the record from memory too."""
        self.records.forget(person.id)
        return [self.records.folder / person.id, self.ids.folder / self._tag(person.name)]

    def _tag(self, name: str) -> str:
        return self._key.tag(f"name/{name_key(name)}")
