"""What a vault remembers of all that was erased, so that nothing brings it back. Field names are stored."""

import hmac
import secrets
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from datetime import date, datetime
from functools import cached_property

from fvgui.domain.consent import ConsentDecision, ConsentState, overturns
from fvgui.domain.person import Person, name_digest, name_key


@dataclass(frozen=True)
class Withdrawal:
    """Remembers that someone withdrew, without saying who.

    It holds only keyed hashes, which recognise their names, ids and images if those turn up again.
    """

    key: str
    """The hashes' key. It is kept here so that they still work after a new recovery code or a merge."""
    hashes: tuple[str, ...]
    time: datetime
    was_participant: bool

    @property
    def day(self) -> date:
        return self.time.astimezone().date()

    def is_ended_by(self, person: Person) -> bool:
        """Whether staff readmitted this person, or recorded their consent, after the withdrawal."""
        if self.was_participant and not person.is_participant:
            return False
        if person.readmitted_after and self.time <= person.readmitted_after:
            return True
        no = ConsentDecision(ConsentState.TAKEN_BACK, self.day, self.time, "")
        return any(each.is_given and overturns(each, no) for each in person.consents)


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
        texts = _name_of(person) + _earlier_names_of(person) + _ids_of(person) + images
        hashes = tuple(_hash(key, text) for text in texts)
        return self.joined(Erasures((Withdrawal(key, hashes, time, person.is_participant),)))

    def joined(self, other: "Erasures") -> "Erasures":
        """Combines the erasures of two vaults."""
        withdrawals = sorted(
            {*self.withdrawals, *other.withdrawals}, key=lambda each: (each.time, each.hashes)
        )
        return Erasures(tuple(withdrawals), self.ids | other.ids)

    def naming(self, person: Person) -> set[Withdrawal]:
        """The withdrawals that may be this person's: by their id, or by any name that they have had."""
        by_name = self._matching(_name_of(person) + _earlier_names_of(person))
        # Someone who was never in the study is no more than a participant's namesake.
        likely = {each for each in by_name if each.was_participant or not person.is_participant}
        return likely | self._matching(_ids_of(person))

    def identifying(self, person: Person) -> set[Withdrawal]:
        """Those that are sure enough to erase them for: by id, or a participant's by their present name."""
        by_name = {each for each in self._matching(_name_of(person)) if each.was_participant}
        return by_name | self._matching(_ids_of(person))

    def against(self, person: Person, namesakes: Collection[Person] = ()) -> list[Withdrawal]:
        """The withdrawals that bar this person, oldest first. `namesakes` may have ended them elsewhere."""
        records = person, *namesakes
        standing = (each for each in self.naming(person) if not any(map(each.is_ended_by, records)))
        return sorted(standing, key=lambda each: each.time)

    def holding(self, digest: str) -> set[Withdrawal]:
        """The withdrawals that erased this very image."""
        return self._matching([f"image/{digest}"])

    def bars_image(self, digest: str, filed_under: Person) -> bool:
        """Whether the image is of a participant who withdrew, and has not come back as that person."""
        found = self.holding(digest)
        return any(
            each not in self.naming(filed_under) or not each.is_ended_by(filed_under) for each in found
        )

    def _matching(self, texts: list[str]) -> set[Withdrawal]:
        """The withdrawals that hold the hash of any of these texts."""
        return {
            withdrawal
            for key, by_hash in self._index.items()
            for text in texts
            for withdrawal in by_hash.get(_hash(key, text), ())
        }

    @cached_property
    def _index(self) -> dict[str, dict[str, list[Withdrawal]]]:
        index: dict[str, dict[str, list[Withdrawal]]] = {}
        for withdrawal in self.withdrawals:
            for each in withdrawal.hashes:
                index.setdefault(withdrawal.key, {}).setdefault(each, []).append(withdrawal)
        return index


def _hash(key: str, text: str) -> str:
    return hmac.digest(bytes.fromhex(key), text.encode(), "sha256")[:16].hex()


def _name_of(person: Person) -> list[str]:
    return [f"name/{name_key(person.name)}", f"once/{name_digest(person.name)}"]


def _earlier_names_of(person: Person) -> list[str]:
    return [f"once/{each}" for each in person.earlier_names]


def _ids_of(person: Person) -> list[str]:
    return [f"id/{each}" for each in person.ids]
