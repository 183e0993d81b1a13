"""What is kept of an enrolled finger."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from datetime import datetime
from enum import StrEnum
from pathlib import Path

from fvgui.domain.person import FingerId, Label
from fvgui.domain.sample import Features
from fvgui.domain.template import Template


@dataclass(frozen=True, eq=False)
class Reference:
    """What a probe is scored against."""

    current: Features
    enrolled: Features | None = None
    """The original enrolment, once learning has made `current` differ from it."""


@dataclass(frozen=True, eq=False, slots=True)
class RecordSummary:
    """The part of a record that listing and searching need."""

    label: Label
    person_id: str
    samples: int
    improvements: int
    """How many learned probes the template holds now."""
    sensors: tuple[str, ...]
    enrolled_at: datetime
    changed_at: datetime
    fingerprint: str
    """Identifies the engine that made `reference`."""
    reference: Reference | None
    """None in a summary from the index, or if another release stored it in an unknown shape."""
    sketch: bytes = field(default=b"", repr=False)
    """What a search's shortlist needs of the template. Only a summary from the vault's index has one."""

    def is_made_by(self, fingerprint: str) -> bool:
        """Whether the engine with this fingerprint can use the stored template."""
        return self.fingerprint == fingerprint and bool(self.reference or self.sketch)

    @property
    def finger_id(self) -> FingerId:
        return FingerId(self.person_id, self.label.finger)

    @property
    def enrolment_id(self) -> str:
        """An id that this enrolment keeps under any label and in any vault."""
        return hashlib.sha256(self.enrolled_at.isoformat().encode()).hexdigest()[:32]


@dataclass(frozen=True)
class StoredImage:
    """An enrolled or learned image, with where and when it was taken."""

    png: bytes
    sensor: str
    time: datetime
    digest: str = field(default="", compare=False)
    """Of its pixels, where that is known without decoding them."""


class ChangeKind(StrEnum):
    ENROLLED = "enrolled"
    LEARNED = "learned"
    UNDONE = "undone"
    REBUILT = "rebuilt"


@dataclass(frozen=True)
class Change:
    """One entry in a template's history."""

    kind: ChangeKind
    time: datetime
    weights: tuple[float, ...]
    """The template's weights after the change."""
    improvements: int
    """How many learned probes it held after the change."""
    score: float | None = None
    """The score of the probe that was learned."""


@dataclass(frozen=True, eq=False)
class Record:
    """An enrolled finger: its images, its templates and their history.

    The images are the source of truth. The templates follow from them, and are rebuilt when the model
    changes.
    """

    summary: RecordSummary
    enrolled_images: tuple[StoredImage, ...]
    learned_images: tuple[StoredImage, ...]
    retired: tuple[str, ...]
    """Digests of the learned pictures that made room for newer ones."""
    history: tuple[Change, ...]
    enrolment: Template | None
    """The template before any learning. None if `summary.reference` is None."""

    @property
    def images(self) -> tuple[StoredImage, ...]:
        return self.enrolled_images + self.learned_images

    def relabelled(self, label: Label, person_id: str) -> "Record":
        """The same record under another label."""
        return replace(self, summary=replace(self.summary, label=label, person_id=person_id))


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
    """Some enrolled fingers: a summary of each sound record in `cards`, and the `damaged` records."""

    cards: tuple[RecordSummary, ...] = ()
    damaged: tuple[Damage, ...] = ()

    @classmethod
    def of(cls, found: Iterable[RecordSummary | Damage | None]) -> "Listing":
        """Sorts what was read into sound and damaged records."""
        items = list(found)
        cards = tuple([item for item in items if isinstance(item, RecordSummary)])
        return cls(cards, tuple([item for item in items if isinstance(item, Damage)]))

    @property
    def labels(self) -> list[Label]:
        """The label of each finger, including the damaged ones whose label is known."""
        return [item.label for item in self.cards + self.damaged if item.label is not None]
