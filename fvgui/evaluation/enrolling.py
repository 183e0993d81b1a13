"""Makes the templates of a plan. The product's own rules choose their samples, whatever the method."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import cv2
import numpy as np

from fvgui.datasets.lists import SampleSet
from fvgui.datasets.survey import ImageFile
from fvgui.domain.image import Image, white_level
from fvgui.domain.imprint import Imprint
from fvgui.domain.sample import Sample, Unusable
from fvgui.engine.glass.pattern import Glass
from fvgui.engine.pipeline import Engine
from fvgui.evaluation.glass import owner_of
from fvgui.evaluation.options import ENROLLING, Gate, Options
from fvgui.evaluation.pairs import seeded_choice
from fvgui.evaluation.plan import Plan
from fvgui.evaluation.reading import ComparisonSet, Intake, extract, load, read_images
from fvgui.evaluation.workers import WorkerContext, Workers
from fvgui.people.policy import cohort
from fvgui.people.policy.enrolment import EnrolmentRefused, select_samples
from fvgui.people.policy.imprints import without
from fvgui.people.policy.learning import enrol_finger, objection_to_learning

POOR_SAMPLE_PERIOD = 6


@dataclass(eq=False)
class Enrolment:
    """What enrolling one reference gave, with the features of its finger's probes."""

    side: SampleSet
    """With the images that the template was made of."""
    references: list[Any] = field(default_factory=list)
    before_learning: list[Any] = field(default_factory=list)
    """Empty if it learned nothing."""
    probes: list[list[Any]] = field(default_factory=list)
    intake: Intake = field(default_factory=Intake)


@dataclass(frozen=True)
class _Job:
    number: int
    side: SampleSet
    probes: Sequence[ImageFile]
    options: Options
    method: int
    others: Sequence[Any]
    imprints: tuple[Imprint, ...]


def prepare(
    workers: Workers, plan: Plan, options: Options, method: int, imprints: tuple[Imprint, ...]
) -> tuple[ComparisonSet, dict[int, Enrolment]]:
    """The features of both sides, and the enrolments by their place among the references."""
    probes = defaultdict[str, list[ImageFile]](list)
    if options.protocol in ENROLLING:
        found, fused = ComparisonSet([[] for _ in plan.references]), list(range(len(plan.references)))
        for probe in plan.probes:
            probes[probe.finger] += probe.images
    else:
        found = _single_images(workers, plan, method)
        fused = [number for number, side in enumerate(plan.references) if len(side.images) > 1]
    others = _other_fingers(workers, plan.references, method, options.seed) if fused else {}

    def jobs() -> Iterator[tuple[_Job, int]]:
        for number in fused:
            side = plan.references[number]
            strangers = [features for finger, features in others.items() if finger != side.finger]
            yield _Job(number, side, probes[side.finger], options, method, strangers, imprints), 1

    enrolments = dict(zip(fused, workers.run("Enrolling fingers", len(fused), _enrol, jobs()), strict=True))
    for number, enrolment in enrolments.items():
        found.references[number] = enrolment.references
        found.probes += enrolment.probes
        found.intake.add(enrolment.intake)
    return found, enrolments


def spoil(image: Image, seed: int) -> Image:
    """Blurs an image and adds noise. It is still a finger, with little left of its veins."""
    white = white_level(image)
    blurred = cv2.GaussianBlur(image.astype(np.float32), (0, 0), 0.02 * max(image.shape))
    noise = np.random.default_rng(seed).normal(0, 0.03 * blurred.mean(), image.shape)
    return np.clip(blurred + noise, 0, white).round().astype(image.dtype)


def _single_images(workers: Workers, plan: Plan, method: int) -> ComparisonSet:
    """A reference of several images is left empty, to be enrolled."""
    singles = [side.images if len(side.images) == 1 else () for side in plan.references]
    probes = [side.images for side in plan.probes]
    entries = list(dict.fromkeys(image for images in (*singles, *probes) for image in images))
    found = read_images(workers, entries, method)
    features = dict(zip(entries, found.probes, strict=True))
    found.references, found.probes = (
        [[each for image in images for each in features[image]] for images in side]
        for side in (singles, probes)
    )
    return found


def _other_fingers(
    workers: Workers, references: Sequence[SampleSet], method: int, seed: int
) -> dict[str, Any]:
    """A template's weights and its cohort need other fingers, and a fixed sample of them is enough."""
    count = cohort.SIZE + 1
    chosen = [references[i] for i in seeded_choice(np.arange(len(references)), count, seed)]
    found = read_images(workers, [side.images[0] for side in chosen], method).probes
    return {side.finger: each for side, features in zip(chosen, found, strict=True) for each in features}


def _enrol(context: WorkerContext, job: _Job) -> Enrolment:
    side, options, method = job.side, job.options, context.methods[job.method]
    samples, intake = _read_finger(context, job), Intake(offered=len(side.learning))
    for entry, sample in samples.items():
        intake.note(entry, sample)
    usable = {entry: sample for entry, sample in samples.items() if isinstance(sample, Sample)}
    try:
        # A list says which images are used together, so none is left out there.
        keeps_all = options.keep_all or options.protocol not in ENROLLING
        kept = _select(context.engine, {entry: samples[entry] for entry in side.images}, keeps_all)
    except EnrolmentRefused as refusal:
        intake.refused, intake.refused_probes = {side.name: str(refusal)}, len(job.probes)
        return Enrolment(side, probes=[[] for _ in job.probes], intake=intake)
    enrolled = [usable[entry] for entry in kept]
    learned = _admitted(
        context.engine, enrolled, {e: usable[e] for e in side.learning if e in usable}, options
    )
    intake.left_out, intake.learned = len(side.images) - len(kept), len(learned)
    return Enrolment(
        replace(side, images=kept, learning=tuple(learned)),
        method.enrol(enrolled, list(learned.values()), job.others, options.template),
        method.enrol(enrolled, [], job.others, options.template) if learned else [],
        [[method.extract(usable[entry])] if entry in usable else [] for entry in job.probes],
        intake,
    )


def _read_finger(context: WorkerContext, job: _Job) -> dict[ImageFile, Sample | Unusable]:
    enrolment = job.side.images
    # The place moves from finger to finger, or a single-sample template would always or never be hit.
    start = job.number % min(len(enrolment), POOR_SAMPLE_PERIOD)
    poor = enrolment[start::POOR_SAMPLE_PERIOD] if job.options.poor_sample else ()
    glass, samples = Glass(job.imprints), {}
    own = without(glass, owner_of(job.side.finger))
    for entry in (*enrolment, *job.side.learning, *job.probes):
        image = load(entry)
        if entry in poor and not isinstance(image, Unusable):
            image = spoil(image, job.options.seed + job.number)
        samples[entry] = extract(context, image, own if entry in enrolment else glass)
    return samples


def _select(
    engine: Engine, offered: dict[ImageFile, Sample | Unusable], keeps_all: bool
) -> tuple[ImageFile, ...]:
    usable = tuple(entry for entry, sample in offered.items() if isinstance(sample, Sample))
    if keeps_all and usable:
        return usable
    entries = list(offered)
    return tuple(entries[place] for place in select_samples(engine, list(offered.values())).kept)


def _admitted(
    engine: Engine, enrolled: Sequence[Sample], offered: dict[ImageFile, Sample], options: Options
) -> dict[ImageFile, Sample]:
    """Only the shipped method has a calibrated score, so it keeps the gate for every method."""
    if options.gate == Gate.LABELS or not offered:
        return offered
    finger, admitted = enrol_finger(enrolled, [], engine.parameters, options.template), {}
    for entry, probe in offered.items():
        if objection_to_learning(engine, finger.enrolment.features, probe, finger.has_seen) is None:
            finger, admitted[entry] = replace(finger, learned=(*finger.learned, probe)), probe
    return admitted
