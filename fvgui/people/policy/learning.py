"""When an accepted probe may improve a template, and what the template then is."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from fvgui.domain.image import digest_of
from fvgui.domain.record import Reference
from fvgui.domain.sample import Features, Sample
from fvgui.domain.template import Template, TemplateKind
from fvgui.engine.describing.duplicates import is_same_picture
from fvgui.engine.parameters import Parameters
from fvgui.engine.pipeline import Engine
from fvgui.engine.templates.building import generate, improve
from fvgui.people.policy.scoring import learning_gate

MAX_LEARNED = 8
"""Past this, the oldest learned probe makes room."""


@dataclass(frozen=True, eq=False)
class Learner:
    """A template in memory, with all the samples that it can be made from again."""

    samples: tuple[Sample, ...]
    enrolment: Template
    """Never changed by learning."""
    template: Template
    parameters: Parameters
    learned: tuple[Sample, ...] = ()
    retired: tuple[str, ...] = ()
    """Digests of the learned pictures that made room."""

    @property
    def reference(self) -> Reference:
        return Reference(self.template.features, self.enrolment.features if self.learned else None)


def enrol_finger(
    samples: Sequence[Sample],
    others: Sequence[Features],
    parameters: Parameters,
    kind: TemplateKind = TemplateKind.WEIGHTED,
) -> Learner:
    template = generate([sample.features for sample in samples], others, parameters, kind)
    return Learner(tuple(samples), template, template, parameters)


def gate_objection(engine: Engine, enrolment: Features, probe: Sample, searched: int = 1) -> str | None:
    """The gate asks the original enrolment, so that no run of small steps leads away from it."""
    if probe.pattern and probe.pattern.needs_cleaning:
        return "Nothing is learned until the sensor's glass is cleaned."
    if not probe.quality.is_good:
        return "The image is not clear enough to learn from."
    if engine.scores([enrolment], probe.features)[0] < learning_gate(engine, searched):
        return "The match with the original enrolment is not strong enough to learn from."
    return None


def repeat_objection(finger: Learner, probe: Sample) -> str | None:
    known = finger.samples + finger.learned
    if digest_of(probe.image) in finger.retired or any(
        is_same_picture(probe, sample, finger.parameters) for sample in known
    ):
        return "The template has seen this picture before."
    return None


def objection_to_learning(engine: Engine, finger: Learner, probe: Sample, searched: int = 1) -> str | None:
    """Why `probe` may not be learned, or None. Whatever passes is also an accept."""
    objection = gate_objection(engine, finger.enrolment.features, probe, searched)
    return objection or repeat_objection(finger, probe)


def learn(finger: Learner, probe: Sample, others: Sequence[Features]) -> Learner:
    """Keeps `probe` without question: ask `objection_to_learning` first."""
    learned = (*finger.learned, probe)
    retired = finger.retired + tuple(digest_of(each.image) for each in learned[:-MAX_LEARNED])
    return with_learned(replace(finger, retired=retired), learned[-MAX_LEARNED:], others)


def with_learned(finger: Learner, learned: Sequence[Sample], others: Sequence[Features]) -> Learner:
    probes = [sample.features for sample in learned]
    template = improve(finger.enrolment, probes, others, finger.parameters) if probes else finger.enrolment
    return replace(finger, template=template, learned=tuple(learned))
