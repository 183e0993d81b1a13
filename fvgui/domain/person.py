"""A person's record, and the names of people and of their fingers."""

import hashlib
import re
import secrets
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from datetime import date, datetime
from enum import StrEnum

from fvgui.domain.consent import ConsentState, History, joined_history
from fvgui.domain.errors import FvguiError
from fvgui.domain.spelling import spelling_digests

MAX_NAME_LENGTH = 200
_DIRECTION_OVERRIDES = "\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069"


class LabelError(FvguiError):
    """A person's name or a finger's name that cannot be used."""


class Finger(StrEnum):
    LEFT_THUMB = "left-thumb"
    LEFT_INDEX = "left-index"
    LEFT_MIDDLE = "left-middle"
    LEFT_RING = "left-ring"
    LEFT_LITTLE = "left-little"
    RIGHT_THUMB = "right-thumb"
    RIGHT_INDEX = "right-index"
    RIGHT_MIDDLE = "right-middle"
    RIGHT_RING = "right-ring"
    RIGHT_LITTLE = "right-little"

    @classmethod
    def parse(cls, text: str) -> "Finger":
        """Reads a finger's name, in any letter case, with spaces, hyphens or underscores."""
        try:
            return cls(re.sub(r"[\s_-]+", "-", text.strip().lower()))
        except ValueError:
            raise LabelError(f"{text!r} is not a finger. Choose from: {', '.join(cls)}.") from None

    @property
    def words(self) -> str:
        return self.replace("-", " ")


def clean_name(text: str) -> str:
    """Normalises a typed name for storing and showing, or raises `LabelError`."""
    if len(text) > MAX_NAME_LENGTH:
        raise LabelError(f"A name can have at most {MAX_NAME_LENGTH} characters.")
    name = " ".join(unicodedata.normalize("NFC", text).split())
    if any(unicodedata.category(c) in ("Cc", "Cs") or c in _DIRECTION_OVERRIDES for c in name):
        raise LabelError(f"The name {name!r} holds a control character, or bytes that are not text.")
    if not name_key(name):
        raise LabelError("The person's name is empty.")
    return name


def name_key(name: str) -> str:
    """Folds a name so that all spellings of it are equal, whatever their case or Unicode form.

    File names in a vault derive from it, so it must not change.
    """
    if name.isascii():  # Five times as fast, for lists of thousands.
        return " ".join(name.lower().split())
    folded = unicodedata.normalize("NFKC", unicodedata.normalize("NFKD", name).casefold())
    visible = "".join(c for c in folded if unicodedata.category(c) != "Cf")
    return " ".join(visible.replace("’", "'").split())


def name_digest(name: str) -> str:
    """A hash of a folded name, by which it is known again without being kept."""
    return hashlib.sha256(name_key(name).encode()).hexdigest()[:32]


def new_id() -> str:
    """A random id for a person or a capture, which is also unique across vaults."""
    return secrets.token_hex(16)


@dataclass(frozen=True)
class Handover:
    """Records that a person was exported to a recipient, and under which pseudonym."""

    recipient: str
    """Empty for an export to nobody in particular."""
    pseudonym: str
    is_misfiled: bool = False
    """The pseudonym is someone else's, and some of the images under it are this person's."""
    draw: str = ""
    """Stands for the one export that has this pseudonym, where there is no recipient."""

    @property
    def series(self) -> str:
        """Is the same for all the exports that use this pseudonym."""
        return self.draw or name_key(self.recipient)


@dataclass(frozen=True)
class Person:
    """The one record of someone of whom a vault holds anything. Field names are stored."""

    id: str
    name: str
    is_participant: bool = False
    consents: History = ()
    notes: dict[str, str] = field(default_factory=dict)
    handovers: tuple[Handover, ...] = ()
    other_ids: tuple[str, ...] = ()
    """The ids of the records that were joined with this one, such as another station's."""
    readmitted_after: datetime | None = None
    """Withdrawals under this name up to this time no longer bar them."""
    earlier_names: tuple[str, ...] = ()
    """The `name_digest` of each name that they had before, here or at another station."""
    excused: tuple[tuple[Finger, int], ...] = ()
    """Each finger that a visit does without, with that visit's number."""
    earlier_spellings: tuple[str, ...] = ()
    """The `spelling_digests` of each name under which they were filed, which a logged path may spell."""

    @property
    def ids(self) -> tuple[str, ...]:
        return self.id, *self.other_ids

    @property
    def name_digests(self) -> set[str]:
        """Of every name that they have had."""
        return {name_digest(self.name), *self.earlier_names}

    def renamed(self, name: str) -> "Person":
        """The person under another name."""
        earlier_names = tuple(sorted(self.name_digests - {name_digest(name)}))
        return replace(self, name=name, earlier_names=earlier_names).once_filed_as(self)

    def once_filed_as(self, other: "Person") -> "Person":
        """The person, whom logged paths may also call by the names of that record."""
        spellings = {*self.earlier_spellings, *other.earlier_spellings}
        if other.name != self.name:
            spellings |= spelling_digests(other.name)
        return replace(self, earlier_spellings=tuple(sorted(spellings)))

    def readmitted(self, after: datetime | None) -> "Person":
        """The person once the withdrawals up to that time have ended."""
        return replace(self, readmitted_after=max(filter(None, (self.readmitted_after, after)), default=None))

    def with_consents_of(self, other: "Person") -> "Person":
        """The person with the decisions of another record of theirs."""
        is_participant = self.is_participant or other.is_participant
        consents = joined_history(self.consents, other.consents)
        return replace(self, is_participant=is_participant, consents=consents)

    def joined(self, other: "Person") -> "Person":
        """Joins two records of one person. This one's name stays, and so do its notes where they differ."""
        both = self.with_consents_of(other).with_handovers(other.handovers).readmitted(other.readmitted_after)
        return replace(
            both.once_filed_as(other),
            notes=self.notes | {key: note for key, note in other.notes.items() if key not in self.notes},
            excused=tuple(dict.fromkeys(self.excused + other.excused)),
            other_ids=tuple(dict.fromkeys(each for each in self.other_ids + other.ids if each != self.id)),
            earlier_names=tuple(sorted((self.name_digests | other.name_digests) - {name_digest(self.name)})),
        )

    def with_handovers(self, more: Iterable[Handover]) -> "Person":
        """The person with these handovers added, each once."""
        return replace(self, handovers=tuple(dict.fromkeys([*self.handovers, *more])))

    def with_images_of(self, giver: "Person") -> "Person":
        """The person after taking over images from `giver`.

        Recipients may have those images under the giver's pseudonyms, so these are noted as misfiled.
        """
        return self.with_handovers(replace(each, is_misfiled=True) for each in giver.handovers)

    @property
    def consent(self) -> ConsentState:
        return self.consents[-1].state if self.consents else ConsentState.NOT_ASKED

    @property
    def consent_day(self) -> date | None:
        """When the consent that stands was given."""
        return self.consents[-1].day if self.consent is ConsentState.GIVEN else None


@dataclass(frozen=True, slots=True)
class FingerId:
    """Refers to one finger of one person, whatever that person is called. Field names are stored."""

    person_id: str
    finger: Finger


@dataclass(frozen=True, slots=True)
class Label:
    """One finger, as users name it."""

    person: str
    finger: Finger
    is_guest: bool = False
    """Guests have names of their own: a guest called Ana is never the vault's Ana."""

    @classmethod
    def parse(cls, person: str, finger: str, is_guest: bool = False) -> "Label":
        """Makes a label from typed text, or raises `LabelError`."""
        return cls(clean_name(person), Finger.parse(finger), is_guest)

    @property
    def key(self) -> tuple[str, Finger, bool]:
        """A value that is equal for all spellings of one label."""
        return name_key(self.person), self.finger, self.is_guest

    def __str__(self) -> str:
        guest = ", guest" if self.is_guest else ""
        return f"{self.person} ({self.finger.words}{guest})"
