"""What is kept of an enrolled finger."""

from dataclasses import dataclass, replace
from datetime import datetime
from enum import StrEnum
from pathlib import Path

from fvgui.domain.person import Finger, Label
from fvgui.domain.sample import Features
from fvgui.domain.template import Template


@dataclass(frozen=True, eq=False)
class Reference:
    """What a probe is scored against."""

    current: Features
    enrolled: Features | None = None
    """The original enrolment, once learning has made `current` differ from it."""


@dataclass(frozen=True, eq=False)
class Card:
    """The part of a record that listing and searching need."""

    label: Label
    samples: int
    improvements: int
    """How many learned probes the template holds now."""
    sensors: tuple[str, ...]
    enrolled_at: datetime
    changed_at: datetime
    fingerprint: str
    """Of the engine that made `reference`."""
    reference: Reference | None
    """None if another release stored it in a shape that this one does not use."""


@dataclass(frozen=True)
class StoredImage:
    png: bytes
    sensor: str
    time: datetime


class ChangeKind(StrEnum):
    ENROLLED = "enrolled"
    LEARNED = "learned"
    UNDONE = "undone"
    REBUILT = "rebuilt"


@dataclass(frozen=True)
class Change:
    kind: ChangeKind
    time: datetime
    weights: tuple[float, ...]
    """The template's weights after the change."""
    improvements: int
    """How many learned probes it held after the change."""
    score: float | None = None
    """Of the learned probe."""


@dataclass(frozen=True, eq=False)
class Record:
    """The images are the truth. The templates follow from them, and are rebuilt when the model changes."""

    card: Card
    enrolled_images: tuple[StoredImage, ...]
    learned_images: tuple[StoredImage, ...]
    retired: tuple[str, ...]
    """Digests of the learned pictures that made room for newer ones."""
    history: tuple[Change, ...]
    enrolment: Template | None
    """None where `card.reference` is."""

    def relabelled(self, label: Label) -> "Record":
        return replace(self, card=replace(self.card, label=label))


@dataclass(frozen=True)
class Damage:
    """A record that cannot be trusted, and so is never matched."""

    label: Label | None
    path: Path | None
    """None where the file is sound, and the fault lies in what it holds."""
    cause: str

    def __str__(self) -> str:
        if self.label is None:
            return f"{self.path} {self.cause}. It is never matched."
        place = f" ({self.path})" if self.path else ""
        return (
            f"The record of {self.label} {self.cause}{place}. It is never matched; "
            "enrol the finger again or restore a backup."
        )


@dataclass(frozen=True)
class Listing:
    cards: tuple[Card, ...] = ()
    damaged: tuple[Damage, ...] = ()

    @property
    def labels(self) -> list[Label]:
        """Of the damaged records too, where they are known."""
        return [item.label for item in self.cards + self.damaged if item.label is not None]


@dataclass(frozen=True)
class Deed:
    """One entry of the log of changes: who did what to the vault. Field names are stored."""

    time: datetime
    operator: str
    action: str
    person: str | None = None
    """None once they are erased."""
    finger: Finger | None = None
    path: str | None = None
    """Of an export or a backup."""
    holds: tuple[str, ...] = ()
    """The people in that copy."""

    @property
    def copy_words(self) -> str:
        state = "" if Path(self.path or "").exists() else ", which is no longer there and may have been moved"
        return f"The {self.action} of {self.time.astimezone():%Y-%m-%d %H:%M}, at {self.path}{state}"
