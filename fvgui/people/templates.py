"""Makes a record's templates from its images. It reads a store, and never writes to one."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from weakref import WeakKeyDictionary

from fvgui.domain.image import digest_of
from fvgui.domain.person import Finger, FingerId, Person
from fvgui.domain.record import Change, ChangeKind, Damage, Listing, Record, RecordSummary, StoredImage
from fvgui.domain.sample import Features, Sample, Unusable
from fvgui.engine.glass.pattern import Glass, size_of
from fvgui.engine.pipeline import Engine
from fvgui.people.policy.enrolment import Selection
from fvgui.people.policy.imprints import without
from fvgui.people.policy.learning import MAX_LEARNED, TemplateWithSamples, enrol_finger, learn, with_learned
from fvgui.people.search import reference_of
from fvgui.vault.codec import from_png, to_png
from fvgui.vault.errors import DamagedRecord, NotEnrolled
from fvgui.vault.guest_store import Store

GlassOf = Callable[[tuple[int, int]], Glass]
"""What is known of the sensors that give frames of a size."""


class Templates:
    """Builds and rebuilds the templates of one store, with one engine.

    It never returns a template that another engine made.
    """

    def __init__(self, store: Store, engine: Engine, glass: GlassOf) -> None:
        self.store = store
        self.engine = engine
        self.glass = glass

    def is_current(self, summary: RecordSummary) -> bool:
        """Whether this engine made the stored template."""
        return summary.is_made_by(self.engine.fingerprints.features)

    def load(self, finger: FingerId) -> Record:
        """Loads a record. If another engine made its templates, they are rebuilt in memory and not saved."""
        record = self.store.load(finger)
        return record if self.is_current(record.summary) else self.rebuilt(record)

    def fresh(self, sample: Sample | Unusable) -> Sample | Unusable:
        """Extracts again if the sample is from another engine, or still has known sensor marks."""
        if isinstance(sample, Unusable):
            return sample
        glass = self.glass(size_of(sample.image))
        is_marked = not sample.pattern and glass.pattern_in(sample.image, self.engine.parameters)
        is_stale = sample.fingerprint != self.engine.fingerprints.features
        return self.engine.extract(sample.image, glass) if is_marked or is_stale else sample

    def new_record(self, person: Person, finger: Finger, chosen: Selection, sensor: str) -> Record:
        """Builds the record of a new enrolment."""
        now, images = datetime.now(UTC), tuple(store_image(sample, sensor) for sample in chosen.samples)
        summary = RecordSummary(
            label=self.store.label(person, finger),
            person_id=person.id,
            samples=len(images),
            improvements=0,
            sensors=(sensor,),
            enrolled_at=now,
            changed_at=now,
            fingerprint=self.engine.fingerprints.features,
            reference=None,
        )
        built = enrol_finger(chosen.samples, self._others(summary), self.engine.parameters, laid=chosen.laid)
        record = Record(summary, images, learned_images=(), retired=(), history=(), enrolment=None)
        return self._changed(record, built, ChangeKind.ENROLLED)

    def rebuilt(self, record: Record, samples: Sequence[Sample] = ()) -> Record:
        """The record with its templates made again from its images.

        `samples` saves extracting the enrolled images again, if the caller has done that already.
        """
        others, learned = self._others(record.summary), self._samples(record, record.learned_images)
        built = with_learned(
            enrol_finger(samples or self.enrolled_samples(record), others, self.engine.parameters),
            learned,
            others,
        )
        return self._changed(record, replace(built, retired=record.retired), ChangeKind.REBUILT)

    def with_samples(self, record: Record) -> TemplateWithSamples:
        """The record's templates together with the samples that they were made from."""
        assert record.enrolment and record.summary.reference
        template = replace(record.enrolment, features=record.summary.reference.current)
        samples, learned = self.enrolled_samples(record), self._samples(record, record.learned_images)
        return TemplateWithSamples(
            samples, record.enrolment, template, self.engine.parameters, learned, record.retired
        )

    def with_probe(
        self, record: Record, built: TemplateWithSamples, probe: Sample, sensor: str, score: float | None
    ) -> Record:
        """The record after it has learned from the probe."""
        images = (*record.learned_images, store_image(probe, sensor))[-MAX_LEARNED:]
        built = learn(built, probe, self._others(record.summary))
        return self._changed(replace(record, learned_images=images), built, ChangeKind.LEARNED, score)

    def undone(self, record: Record, steps: int | None) -> Record:
        """The record without its newest learned probes; with None, without any."""
        images = record.learned_images[:-steps] if steps else ()
        record = replace(record, learned_images=images, retired=record.retired if images else ())
        built = self.with_samples(record)
        built = with_learned(built, built.learned, self._others(record.summary))
        return self._changed(record, built, ChangeKind.UNDONE)

    def enrolled_samples(self, record: Record) -> tuple[Sample, ...]:
        """Extracts the record's enrolled images. It raises `DamagedRecord` if none shows a finger."""
        if samples := self._samples(record, record.enrolled_images):
            return samples
        cause = "has no image in which the present model finds a finger"
        raise DamagedRecord(Damage(record.summary.label, None, cause))

    def _others(self, own: RecordSummary) -> list[Features]:
        """The templates of some other fingers, against which samples are weighted."""
        count = self.engine.parameters.others_sampled
        others = (each for each in self.store.some(count + 1) if each.finger_id != own.finger_id)
        return [reference_of(each).current for each in others if self.is_current(each)][:count]

    def _changed(
        self, record: Record, built: TemplateWithSamples, kind: ChangeKind, score: float | None = None
    ) -> Record:
        """The record with the new template and an entry in its history.

        It must already hold the new images.
        """
        now, count, weights = datetime.now(UTC), len(record.learned_images), built.template.weights
        summary = replace(
            record.summary,
            samples=len(record.enrolled_images),
            improvements=count,
            changed_at=now,
            fingerprint=self.engine.fingerprints.features,
            reference=built.reference,
        )
        history = (*record.history, Change(kind, now, tuple(map(float, weights)), count, score))
        return replace(
            record, summary=summary, retired=built.retired, history=history, enrolment=built.enrolment
        )

    def _samples(self, record: Record, images: Sequence[StoredImage]) -> tuple[Sample, ...]:
        frames = [from_png(image.png) for image in images]
        glass = {size: without(self.glass(size), record.summary.finger_id) for size in map(size_of, frames)}
        extracted = (self.engine.extract(frame, glass[size_of(frame)]) for frame in frames)
        return tuple(sample for sample in extracted if isinstance(sample, Sample))


def up_to_date(listing: Listing, engine: Engine, renew: Callable[[RecordSummary], RecordSummary]) -> Listing:
    """The listing, with what `renew` gives in place of each template that another engine made."""
    summaries, damaged, fingerprint = [], list(listing.damaged), engine.fingerprints.features
    for summary in listing.cards:
        try:
            summaries.append(summary if summary.is_made_by(fingerprint) else renew(summary))
        except DamagedRecord as error:
            damaged.append(error.damage)
        except NotEnrolled:
            continue
    return Listing(tuple(summaries), tuple(damaged))


known_pngs: WeakKeyDictionary[Sample, bytes] = WeakKeyDictionary()


def png_of(sample: Sample) -> bytes:
    """The sample's image as PNG. It is coded once, though a capture and a template may both keep it."""
    if sample not in known_pngs:
        known_pngs[sample] = to_png(sample.image)
    return known_pngs[sample]


def store_image(sample: Sample, sensor: str, time: datetime | None = None) -> StoredImage:
    """Encodes an image for a record. By default, it is dated now."""
    return StoredImage(png_of(sample), sensor, time or datetime.now(UTC), digest_of(sample.image))
