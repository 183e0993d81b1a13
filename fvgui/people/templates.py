"""Makes a record's templates from its images: at enrolment, on learning, and as model or glass change."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime

import cv2
import numpy as np

from fvgui.domain.errors import FvguiError
from fvgui.domain.image import Image
from fvgui.domain.person import Label
from fvgui.domain.record import Card, Change, ChangeKind, Damage, Listing, Record, StoredImage
from fvgui.domain.sample import Features, Sample, Unusable
from fvgui.domain.template import Template
from fvgui.domain.verdict import FILE_SENSOR, Verdict
from fvgui.engine.glass.pattern import Glass, size_of
from fvgui.engine.parameters import OTHERS_SAMPLED
from fvgui.engine.pipeline import Engine
from fvgui.files import FileError
from fvgui.people.policy.imprints import MOST_IMPRINTS, admit, outdated, without
from fvgui.people.policy.learning import (
    MAX_LEARNED,
    Learner,
    enrol_finger,
    gate_objection,
    learn,
    repeat_objection,
    with_learned,
)
from fvgui.vault.errors import DamagedRecord, NotEnrolled
from fvgui.vault.store import Store

GlassOf = Callable[[tuple[int, int]], Glass]
"""What the vault knows of the sensors that give frames of a size."""


class Templates:
    """One store's records as one engine sees them. No template made by another engine gets past it."""

    def __init__(self, store: Store, engine: Engine, glass: GlassOf) -> None:
        self.store = store
        self.engine = engine
        self._glass = glass

    def is_current(self, card: Card) -> bool:
        return card.reference is not None and card.fingerprint == self.engine.fingerprint

    def load(self, label: Label) -> Record:
        record = self.store.load(label)
        if self.is_current(record.card):
            return record
        with self.store.writing():
            record = self.store.load(label)
            return (
                record
                if self.is_current(record.card)
                else self._rebuild(record, self.enrolled_samples(record))
            )

    def peek(self, label: Label) -> Record:
        """As `load`, but a stale record is rebuilt in memory alone."""
        record = self.store.load(label)
        return (
            record if self.is_current(record.card) else self._rebuilt(record, self.enrolled_samples(record))
        )

    def extract(self, image: Image) -> Sample | Unusable:
        return self.engine.extract(image, self._glass(size_of(image)))

    def fresh(self, sample: Sample | Unusable) -> Sample | Unusable:
        """Neither another engine's features nor marks that the vault knows may meet its templates."""
        if isinstance(sample, Unusable):
            return sample
        is_marked = not sample.pattern and self._glass(size_of(sample.image)).pattern_in(sample.image)
        return (
            self.extract(sample.image)
            if is_marked or sample.fingerprint != self.engine.fingerprint
            else sample
        )

    def note_glass(self, sample: Sample, owner: Label | None = None) -> None:
        """Keeps what the sample shows of its sensor, and rebuilds the templates that gain by it.

        The vault can do without, so a failure to write it spoils neither a verdict nor an enrolment.
        """
        with suppress(FileError), self.store.writing():
            for label in self._keep_imprint(sample, owner):
                with suppress(DamagedRecord, NotEnrolled):
                    record = self.store.load(label)
                    samples = self.enrolled_samples(record)
                    if any(each.pattern for each in samples):
                        self._rebuild(record, samples)
                    else:
                        self._keep_imprint(samples[0], label)

    def brought_up_to_date(self, listing: Listing) -> Listing:
        cards, damaged = [], list(listing.damaged)
        for card in listing.cards:
            try:
                cards.append(card if self.is_current(card) else self.load(card.label).card)
            except DamagedRecord as error:
                damaged.append(error.damage)
            except NotEnrolled:
                continue
        return Listing(tuple(cards), tuple(damaged))

    def enrol(self, label: Label, samples: Sequence[Sample], sensor: str) -> tuple[Card, Template]:
        learner, now = enrol_finger(samples, self._others(label)), datetime.now(UTC)
        images = tuple(store_image(sample.image, sensor) for sample in samples)
        card = Card(label, len(images), 0, (sensor,), now, now, self.engine.fingerprint, None)
        self.store.save(
            record := self._changed(Record(card, images, (), (), (), None), learner, ChangeKind.ENROLLED)
        )
        self.note_glass(samples[0], label)
        return record.card, learner.template

    def extend(self, record: Record, samples: Sequence[Sample], more: Sequence[Sample]) -> Record:
        images = (*record.enrolled_images, *(store_image(each.image, FILE_SENSOR) for each in more))
        record = replace(record, card=replace(record.card, samples=len(images)), enrolled_images=images)
        return self._rebuild(record, [*samples, *more])

    def learn(self, label: Label, probe: Sample, verdict: Verdict) -> str | None:
        """Why the probe was not learned, or None if it was. The gate asks the record as it is now."""
        with self.store.writing():
            record = self.load(label)
            assert record.enrolment is not None
            if verdict.origin.sensor not in record.card.sensors:
                return "A template learns only from the sensor that enrolled it."
            if objection := gate_objection(
                self.engine, record.enrolment.features, probe, len(verdict.searched)
            ):
                return objection
            learner = self._learner(record)
            if objection := repeat_objection(learner, probe):
                return objection
            images = (*record.learned_images, store_image(probe.image, verdict.origin.sensor))[-MAX_LEARNED:]
            learner = learn(learner, probe, self._others(label))
            record = replace(record, learned_images=images)
            self.store.save(self._changed(record, learner, ChangeKind.LEARNED, verdict.score))
        return None

    def undo(self, label: Label, steps: int | None) -> Card:
        """Erases the newest learned probes; with None, all of them."""
        if steps is not None and steps < 1:
            raise FvguiError("The number of changes to undo must be at least 1.")
        with self.store.writing():
            record = self.load(label)
            if not record.learned_images:
                raise FvguiError(f"{record.card.label} is as it was enrolled. There is nothing to undo.")
            images = record.learned_images[:-steps] if steps else ()
            record = replace(record, learned_images=images, retired=record.retired if images else ())
            learner = self._learner(record)
            learner = with_learned(learner, learner.learned, self._others(label))
            self.store.save(record := self._changed(record, learner, ChangeKind.UNDONE))
        return record.card

    def _others(self, label: Label) -> list[Features]:
        """Other fingers, for the weights."""
        cards = self.store.some(OTHERS_SAMPLED + 1)
        usable = [card for card in cards if self.is_current(card) and card.label.key != label.key]
        return [card.reference.current for card in usable[:OTHERS_SAMPLED] if card.reference]

    def _learner(self, record: Record) -> Learner:
        assert record.enrolment and record.card.reference
        template = replace(record.enrolment, features=record.card.reference.current)
        samples, learned = self.enrolled_samples(record), self._samples(record, record.learned_images)
        return Learner(samples, record.enrolment, template, learned, record.retired)

    def _changed(
        self, record: Record, learner: Learner, kind: ChangeKind, score: float | None = None
    ) -> Record:
        """`record` already has the images that `learner` was made from."""
        now, count, weights = datetime.now(UTC), len(record.learned_images), learner.template.weights
        card = replace(
            record.card,
            improvements=count,
            changed_at=now,
            fingerprint=self.engine.fingerprint,
            reference=learner.reference,
        )
        history = (*record.history, Change(kind, now, tuple(map(float, weights)), count, score))
        return replace(
            record, card=card, retired=learner.retired, history=history, enrolment=learner.enrolment
        )

    def _rebuilt(self, record: Record, samples: Sequence[Sample]) -> Record:
        others, learned = self._others(record.card.label), self._samples(record, record.learned_images)
        learner = with_learned(enrol_finger(samples, others), learned, others)
        return self._changed(record, replace(learner, retired=record.retired), ChangeKind.REBUILT)

    def _rebuild(self, record: Record, samples: Sequence[Sample]) -> Record:
        self.store.save(record := self._rebuilt(record, samples))
        with suppress(FileError):
            self._keep_imprint(samples[0], record.card.label)
        return record

    def _keep_imprint(self, sample: Sample, owner: Label | None) -> list[Label]:
        """Gives the fingers whose templates are outdated by it."""
        size = size_of(sample.image)
        admission = admit(self.engine, self._glass(size), sample, owner)
        if admission and self.store.add_imprint(admission.imprint, admission.instead_of, MOST_IMPRINTS):
            return outdated(self._glass(size), admission.alike)
        return []

    def _samples(self, record: Record, images: Sequence[StoredImage]) -> tuple[Sample, ...]:
        frames = [pixels_of(image) for image in images]
        glass = {size: without(self._glass(size), record.card.label) for size in map(size_of, frames)}
        extracted = (self.engine.extract(frame, glass[size_of(frame)]) for frame in frames)
        return tuple(sample for sample in extracted if isinstance(sample, Sample))

    def enrolled_samples(self, record: Record) -> tuple[Sample, ...]:
        if samples := self._samples(record, record.enrolled_images):
            return samples
        cause = "has no image in which the present model finds a finger"
        raise DamagedRecord(Damage(record.card.label, None, cause))


def to_png(image: Image) -> bytes:
    """As a record keeps an image: PNG loses nothing at 8 or 16 bits."""
    return cv2.imencode(".png", image)[1].tobytes()


def store_image(image: Image, sensor: str) -> StoredImage:
    return StoredImage(to_png(image), sensor, datetime.now(UTC))


def pixels_of(stored: StoredImage) -> Image:
    return np.asarray(cv2.imdecode(np.frombuffer(stored.png, np.uint8), cv2.IMREAD_UNCHANGED))
