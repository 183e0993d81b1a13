"""Makes a record's templates from its images: at enrolment, on learning, and as model or glass change."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime

from fvgui.domain.image import Image
from fvgui.domain.person import Label
from fvgui.domain.record import Card, Change, ChangeKind, Damage, Listing, Record, StoredImage
from fvgui.domain.sample import Features, Sample, Unusable
from fvgui.domain.template import Template
from fvgui.engine.glass.pattern import size_of
from fvgui.engine.parameters import OTHERS_SAMPLED
from fvgui.engine.pipeline import Engine
from fvgui.files import FileError
from fvgui.vault.errors import DamagedRecord, NotEnrolled
from fvgui.workflow.people.images import pixels_of
from fvgui.workflow.people.records import Records
from fvgui.workflow.policy.imprints import MOST_IMPRINTS, admit, outdated, without
from fvgui.workflow.policy.learning import EnrolledFinger, enrol_finger, with_learned


class Templates:
    """The records as one engine sees them. No template made by another engine gets past it."""

    def __init__(self, records: Records, engine: Engine) -> None:
        self.records = records
        self.engine = engine
        self._fingerprint = engine.fingerprint

    def load(self, label: Label) -> Record:
        record = self.records.load(label)
        if self._is_current(record.card):
            return record
        with self.records.writing(guest=record.card.is_guest):
            record = self.records.load(label)
            if self._is_current(record.card):
                return record
            return self._rebuilt(record, self._enrolled_samples(record))

    def extract(self, image: Image) -> Sample | Unusable:
        return self.engine.extract(image, self.records.glass(size_of(image)))

    def note_glass(self, sample: Sample, owner: Label | None = None) -> None:
        """Keeps what the sample shows of its sensor, and rebuilds the templates that gain by it.

        The vault can do without, so a failure to write it spoils neither a verdict nor an enrolment.
        """
        with suppress(FileError), self.records.writing(guest=False):
            for label in self._keep_imprint(sample, owner):
                with suppress(DamagedRecord, NotEnrolled):
                    record = self.records.load(label)
                    samples = self._enrolled_samples(record)
                    if any(each.pattern for each in samples):
                        self._rebuilt(record, samples)
                    else:
                        self._keep_imprint(samples[0], label)

    def brought_up_to_date(self, listing: Listing) -> Listing:
        cards, damaged = [], list(listing.damaged)
        for card in listing.cards:
            try:
                cards.append(card if self._is_current(card) else self.load(card.label).card)
            except DamagedRecord as error:
                damaged.append(error.damage)
            except NotEnrolled:
                continue
        return Listing(tuple(cards), tuple(damaged))

    def others(self, label: Label) -> list[Features]:
        """Other fingers, for the weights. Never a guest's, since that would leave a trace on disk."""
        vault = self.records.vault_if_any()
        cards = vault.some(OTHERS_SAMPLED + 1) if vault else ()
        usable = [card for card in cards if self._is_current(card) and card.label.key != label.key]
        return [card.reference.current for card in usable[:OTHERS_SAMPLED] if card.reference]

    def finger(self, record: Record) -> EnrolledFinger:
        """For a record from `load`."""
        assert record.enrolment and record.card.reference
        enrolment = record.enrolment
        template = replace(enrolment, features=record.card.reference.current)
        samples, learned = self._enrolled_samples(record), self._samples(record, record.learned_images)
        return EnrolledFinger(samples, enrolment, template, learned, record.retired)

    def save_new(
        self, label: Label, images: Sequence[StoredImage], finger: EnrolledFinger, guest: bool
    ) -> Card:
        now, sensors = datetime.now(UTC), tuple(dict.fromkeys(image.sensor for image in images))
        card = Card(label, len(images), 0, sensors, now, now, self._fingerprint, None, guest)
        record = self.save(Record(card, tuple(images), (), (), (), None), finger, ChangeKind.ENROLLED)
        if not guest:
            self.note_glass(finger.samples[0], label)
        return record.card

    def save(
        self, record: Record, finger: EnrolledFinger, kind: ChangeKind, score: float | None = None
    ) -> Record:
        """`record` already has the images that `finger` was made from."""
        now, improvements = datetime.now(UTC), len(record.learned_images)
        card = replace(
            record.card,
            improvements=improvements,
            changed_at=now,
            fingerprint=self._fingerprint,
            reference=finger.reference,
        )
        history = (*record.history, Change(kind, now, _weights(finger.template), improvements, score))
        record = replace(
            record, card=card, retired=finger.retired, history=history, enrolment=finger.enrolment
        )
        self.records.save(record)
        return record

    def _is_current(self, card: Card) -> bool:
        return card.reference is not None and card.fingerprint == self._fingerprint

    def _rebuilt(self, record: Record, samples: Sequence[Sample]) -> Record:
        label = record.card.label
        others, learned = self.others(label), self._samples(record, record.learned_images)
        finger = with_learned(enrol_finger(samples, others), learned, others)
        record = self.save(record, replace(finger, retired=record.retired), ChangeKind.REBUILT)
        if not record.card.is_guest:
            with suppress(FileError):
                self._keep_imprint(samples[0], label)
        return record

    def _keep_imprint(self, sample: Sample, owner: Label | None) -> list[Label]:
        """Gives the fingers whose templates are outdated by it."""
        size = size_of(sample.image)
        admission = admit(self.engine, self.records.glass(size), sample, owner)
        if admission is None:
            return []
        self.records.vault().imprints.add(admission.imprint, admission.instead_of, MOST_IMPRINTS)
        return outdated(self.records.glass(size), admission.alike)

    def _samples(self, record: Record, images: Sequence[StoredImage]) -> tuple[Sample, ...]:
        frames = [pixels_of(image) for image in images]
        glass = {size: without(self.records.glass(size), record.card.label) for size in map(size_of, frames)}
        extracted = (self.engine.extract(frame, glass[size_of(frame)]) for frame in frames)
        return tuple(sample for sample in extracted if isinstance(sample, Sample))

    def _enrolled_samples(self, record: Record) -> tuple[Sample, ...]:
        if samples := self._samples(record, record.enrolled_images):
            return samples
        cause = "has no image in which the present model finds a finger"
        raise DamagedRecord(Damage(record.card.label, self.records.path, cause))


def _weights(template: Template) -> tuple[float, ...]:
    return tuple(map(float, template.weights))
