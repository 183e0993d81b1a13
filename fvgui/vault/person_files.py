"""People's records, the index of their names, and what is remembered of erasures."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from fvgui.domain.erasure import Erasures
from fvgui.domain.person import Person, name_key
from fvgui.vault.errors import DamagedFile, VaultError
from fvgui.vault.key import Key
from fvgui.vault.sealed_file import Content
from fvgui.vault.sealed_values import SealedValues

PEOPLE, NAMES, ERASURES = "people", "names", "erasures"
UNREADABLE = "(unreadable)"
"""Stands for the name of someone whose record is damaged or lost."""


class PersonFiles:
    """Reads people's files. For a change, it gives their new content, which the caller commits."""

    def __init__(self, vault_folder: Path, key: Key) -> None:
        self._key = key
        self.records = SealedValues[Person](vault_folder / PEOPLE, key, Person)
        self._ids = SealedValues[str](vault_folder / NAMES, key, str)
        self._erasures = SealedValues[Erasures](vault_folder / PEOPLE, key, Erasures)

    def id_of(self, name: str) -> str | None:
        """Looks up a person's id by name. It opens one file, so it costs the same in any vault."""
        try:
            return self._ids.read(self._tag(name))
        except DamagedFile:
            if found := self.search(name):
                return found.id
            raise

    def named(self, name: str) -> Person | None:
        """Reads a person's record by name. It raises `DamagedFile` if that is damaged or missing."""
        if (person_id := self.id_of(name)) is None:
            return None
        if person := self.records.read(person_id):
            return person
        raise DamagedFile(self.records.folder / person_id, "is missing")

    def search(self, name: str) -> Person | None:
        """Finds a person by reading every record, for when the index has lost their name."""
        people = self.records.read_all()[0].values()
        return next((each for each in people if name_key(each.name) == name_key(name)), None)

    def with_id(self, person_id: str) -> Person | None:
        """Reads a person's record by id. None if it is missing or damaged."""
        with suppress(DamagedFile):
            return self.records.read(person_id)
        return None

    def name_of(self, person_id: str) -> str:
        return person.name if (person := self.with_id(person_id)) else UNREADABLE

    def erasures(self) -> Erasures:
        try:
            return self._erasures.read(ERASURES) or Erasures()
        except DamagedFile as error:
            raise VaultError(
                f"{error.path}, which tells who has withdrawn, {error.cause}. Restore a backup. "
                "If you remove it instead, a list or an import can bring those people back."
            ) from None

    def sealed(self, person: Person) -> Iterator[tuple[Path, Content]]:
        """The two files of a person, with their content: the record, and its entry in the index."""
        yield self.records.sealed(person.id, person)
        yield self._ids.sealed(self._tag(person.name), person.id)

    def sealed_erasures(self, erasures: Erasures) -> tuple[Path, Content]:
        return self._erasures.sealed(ERASURES, erasures)

    def paths(self, person: Person) -> list[Path]:
        """The two files of a person, for removing them. It drops the record from memory too."""
        self.records.forget(person.id)
        return [self.records.folder / person.id, self._ids.folder / self._tag(person.name)]

    def _tag(self, name: str) -> str:
        return self._key.tag(f"name/{name_key(name)}")
