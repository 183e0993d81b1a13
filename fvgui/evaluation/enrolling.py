"""The templates of the `templates` and `improvement` protocols, made by the product's own rules."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from fvgui.datasets.survey import ImageFile, Survey
from fvgui.domain.image import Image, white_level
from fvgui.domain.imprint import Imprint
from fvgui.domain.sample import Features, Sample, Unusable
from fvgui.engine.glass.pattern import Glass
from fvgui.engine.parameters import OTHERS_SAMPLED
from fvgui.engine.pipeline import Engine
from fvgui.evaluation.glass import label_of
from fvgui.evaluation.options import FeatureKind, Gate, Options, Protocol
from fvgui.evaluation.pairs import seeded_choice
from fvgui.evaluation.sides import READING, Sides, extract, features_of, load
from fvgui.evaluation.workers import Bench, Workers
from fvgui.people.policy.enrolment import EnrolmentRefused, select_samples
from fvgui.people.policy.imprints import without
from fvgui.people.policy.learning import Learner, enrol_finger, learn, objection_to_learning

POOR_SAMPLE_PERIOD = 6


@dataclass(frozen=True)
class Roles:
    """What each image of one finger is used for."""

    name: str
    enrolment: tuple[ImageFile, ...]
    learning: tuple[ImageFile, ...]
    probes: tuple[ImageFile, ...]


@dataclass(frozen=True)
class _Job:
    number: int
    roles: Roles
    options: Options
    others: Sequence[Features]
    imprints: tuple[Imprint, ...]


def assign_roles(survey: Survey, protocol: Protocol) -> list[Roles]:
    has_visits = survey.visits > 1
    result = []
    for finger in survey.fingers:
        # As in a vault, a template comes from one sensor, and learns from no other.
        entries = tuple(entry for entry in finger.entries if entry.sensor == finger.entries[0].sensor)
        elsewhere = tuple(entry for entry in finger.entries if entry.sensor != entries[0].sensor)
        first_visit = sum(entry.visit == entries[0].visit for entry in entries)
        split = first_visit if has_visits else max(1, len(entries) // 2)
        tested = split + ((len(entries) - split) // 2 if protocol == Protocol.IMPROVEMENT else 0)
        result.append(
            Roles(finger.name, entries[:split], entries[split:tested], entries[tested:] + elsewhere)
        )
    return result


def template_sides(
    workers: Workers, roles: Sequence[Roles], options: Options, imprints: tuple[Imprint, ...]
) -> Sides:
    # A template's weights need other fingers, and a fixed sample of them is enough.
    chosen = seeded_choice(np.arange(len(roles)), OTHERS_SAMPLED + 1, options.seed).tolist()
    entries = ((roles[number].enrolment[0], 1) for number in chosen)
    firsts = dict(zip(chosen, workers.run(READING, len(chosen), _read_one, entries), strict=True))
    others = {n: features_of(s, options.features) for n, s in firsts.items() if isinstance(s, Sample)}
    jobs = (
        (_Job(n, finger, options, [f for owner, f in others.items() if owner != n], imprints), 1)
        for n, finger in enumerate(roles)
    )
    sides = Sides()
    for part in workers.run("Enrolling fingers", len(roles), _prepare_finger, jobs):
        sides.extend(part)
    return sides


def spoil(image: Image, seed: int) -> Image:
    """Out of focus and noisy: still a finger, with little left of its veins."""
    white = white_level(image)
    blurred = cv2.GaussianBlur(image.astype(np.float32), (0, 0), 0.02 * max(image.shape))
    noise = np.random.default_rng(seed).normal(0, 0.03 * blurred.mean(), image.shape)
    return np.clip(blurred + noise, 0, white).round().astype(image.dtype)


def _read_one(bench: Bench, entry: ImageFile) -> Sample | Unusable:
    return extract(bench, load(entry))


def _prepare_finger(bench: Bench, job: _Job) -> Sides:
    roles, options = job.roles, job.options
    sides = Sides([roles.name], [None], list(roles.probes), [None] * len(roles.probes))
    sides.offered = len(roles.learning)
    samples = _read_finger(bench, job)
    for entry, sample in samples.items():
        sides.note(entry, sample)
    try:
        kept = _select(bench.engine, [samples[entry] for entry in roles.enrolment], options.keep_all)
    except EnrolmentRefused as refusal:
        sides.refused, sides.refused_probes = {roles.name: str(refusal)}, len(roles.probes)
        return sides
    offered = [s for entry in roles.learning if isinstance(s := samples[entry], Sample)]
    finger = _enrol_and_improve(bench.engine, job, kept, offered)
    sides.references = [finger.reference]
    sides.left_out, sides.learned = len(roles.enrolment) - len(kept), len(finger.learned + finger.retired)
    probes = (samples[entry] for entry in roles.probes)
    sides.probes = [features_of(s, options.features) if isinstance(s, Sample) else None for s in probes]
    return sides


def _read_finger(bench: Bench, job: _Job) -> dict[ImageFile, Sample | Unusable]:
    enrolment = job.roles.enrolment
    # The place moves from finger to finger, or a single-sample template would always or never be hit.
    start = job.number % min(len(enrolment), POOR_SAMPLE_PERIOD)
    poor = enrolment[start::POOR_SAMPLE_PERIOD] if job.options.poor_sample else ()
    glass, samples = Glass(job.imprints), {}
    own = without(glass, label_of(job.roles.name))
    for entry in enrolment + job.roles.learning + job.roles.probes:
        image = load(entry)
        if entry in poor and not isinstance(image, Unusable):
            image = spoil(image, job.options.seed + job.number)
        samples[entry] = extract(bench, image, own if entry in enrolment else glass)
    return samples


def _select(engine: Engine, offered: list[Sample | Unusable], keep_all: bool) -> Sequence[Sample]:
    usable = [sample for sample in offered if isinstance(sample, Sample)]
    return usable if keep_all and usable else select_samples(engine, offered).samples


def _enrol_and_improve(
    engine: Engine, job: _Job, kept: Sequence[Sample], offered: Sequence[Sample]
) -> Learner:
    options = job.options

    def converted(sample: Sample) -> Sample:
        return replace(sample, features=features_of(sample, options.features))

    finger = enrol_finger([converted(sample) for sample in kept], job.others, options.template)
    # Only descriptors have a calibrated score, so they keep the gate for vein maps too.
    on_vein_maps = options.features == FeatureKind.VEIN_MAPS and offered
    gatekeeper = enrol_finger(kept, [], options.template) if on_vein_maps else finger
    for probe in offered:
        known = replace(finger, enrolment=gatekeeper.enrolment)
        if options.gate == Gate.LABELS or objection_to_learning(engine, known, probe) is None:
            finger = learn(finger, converted(probe), job.others)
    return finger
