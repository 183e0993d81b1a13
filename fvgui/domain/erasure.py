"""What a vault remembers of all that was erased, so that nothing brings it back. Field names are stored."""

import hmac
import secrets
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

from fvgui.domain.person import Person, name_key


@dataclass(frozen=True)
class Withdrawal:
    """Remembers that someone withdrew, without saying who.

    It holds only keyed hashes, which recognise their name, ids and images if those turn up again.
    """

    key: str
    """The hashes' key. It is kept here so that they still work after a new recovery code or a merge."""
    hashes: tuple[str, ...]
    time: datetime
    was_participant: bool


def _hash(key: str, text: str) -> str:
    return hmac.digest(bytes.fromhex(key), text.encode(), "sha256")[:16].hex()


def _name_of(person: Person) -> list[str]:
    return [f"name/{name_key(person.name)}"]


def _ids_of(person: Person) -> list[str]:
    return [f"id/{each}" for each in person.ids]


def _is_ended(withdrawal: Withdrawal, person: Person) -> bool:
    """Whether staff readmitted this person after the withdrawal."""
    is_later = person.readmitted_after is not None and withdrawal.time <= person.readmitted_after
    return is_later and (person.is_participant or not withdrawal.was_participant)


@dataclass(frozen=True)
class Erasures:
    """Everything that a vault has erased, as withdrawals and ids."""

    withdrawals: tuple[Withdrawal, ...] = ()
    """Oldest first."""
    ids: frozenset[str] = frozenset()
    """The ids of the erased captures and enrolments. They are random, and tell nothing of anybody."""

    def with_withdrawal(self, person: Person, time: datetime, digests: Iterable[str] = ()) -> "Erasures":
        """Adds a person's withdrawal.

        `digests` are those of their images, which could otherwise come back under another name.
        """
        key = self.withdrawals[0].key if self.withdrawals else secrets.token_hex(32)
        images = [f"image/{each}" for each in sorted(digests)] if person.is_participant else []
        hashes = tuple(_hash(key, text) for text in _name_of(person) + _ids_of(person) + images)
        return self.joined(Erasures((Withdrawal(key, hashes, time, person.is_participant),)))

    def joined(self, other: "Erasures") -> "Erasures":
        """Combines the erasures of two vaults."""
        withdrawals = sorted(
            {*self.withdrawals, *other.withdrawals}, key=lambda each: (each.time, each.hashes)
        )
        return Erasures(tuple(withdrawals), self.ids | other.ids)

    def against(self, person: Person) -> list[Withdrawal]:
        """The withdrawals that bar this person, by name or by id, oldest first.

        A readmitted person has a new id, so a withdrawal that is found by id never ends.
        """
        by_name = (each for each in self._matching(_name_of(person)) if not _is_ended(each, person))
        return sorted({*by_name, *self._matching(_ids_of(person))}, key=lambda each: each.time)

    def bars_image(self, digest: str, filed_under: Person) -> bool:
        """Whether the image is of a participant who withdrew, and has not come back as that person."""
        return any(not _is_ended(each, filed_under) for each in self._matching([f"image/{digest}"]))

    def _matching(self, texts: list[str]) -> Iterator[Withdrawal]:
        """The withdrawals that hold the hash of any of these texts."""
        for key, by_hash in self._index.items():
            for text in texts:
                yield from by_hash.get(_hash(key, text), ())

    @cached_property
    def _index(self) -> dict[str, dict[str, list[Withdrawal]]]:
        index: dict[str, dict[str, list[Withdrawal]]] = {}
        for withdrawal in self.withdrawals:
            for each in withdrawal.hashes:
                index.setdefault(withdrawal.key, {}).setdefault(each, []).append(withdrawal)
        return index
