"""When an accepted probe may improve a template, and what the template then is."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

from fvgui.domain.image import digest_of
from fvgui.domain.record import Reference
from fvgui.domain.sample import Features, Sample
from fvgui.domain.template import Template, TemplateKind
from fvgui.engine.describing.duplicates import is_same_picture
from fvgui.engine.matching.search import Pair
from fvgui.engine.parameters import Parameters
from fvgui.engine.pipeline import Engine
from fvgui.engine.prints import SUSPECT
from fvgui.engine.templates.building import Laid, generate, improve
from fvgui.people.policy.cohort import shared_score
from fvgui.people.policy.scoring import learning_gate

MAX_LEARNED = 8
"""Past this, the oldest learned probe makes room."""


@dataclass(frozen=True, eq=False)
class TemplateWithSamples:
    """A template in memory, with all the samples that it can be made from again."""

    samples: tuple[Sample, ...]
    enrolment: Template
    """Never changed by learning."""
    template: Template
    parameters: Parameters
    learned: tuple[Sample, ...] = ()
    retired: tuple[str, ...] = ()
    """Digests of the learned pictures that made room for newer ones."""

    @property
    def reference(self) -> Reference:
        return Reference(self.template.features, self.enrolment.features if self.learned else None)

    def has_seen(self, probe: Sample) -> bool:
        """Whether the template was ever made from this very picture."""
        known = self.samples + self.learned
        return digest_of(probe.image) in self.retired or any(
            is_same_picture(probe, each, self.parameters) for each in known
        )


def enrol_finger(
    samples: Sequence[Sample],
    others: Sequence[Features],
    parameters: Parameters,
    kind: TemplateKind = TemplateKind.WEIGHTED,
    laid: Mapping[Pair, Laid] | None = None,
) -> TemplateWithSamples:
    """Builds a finger's first template. `others` are other fingers' templates, for the weights."""
    template = generate([sample.features for sample in samples], others, parameters, kind, laid)
    return TemplateWithSamples(tuple(samples), template, template, parameters)


def objection_to_learning(
    engine: Engine,
    enrolment: Features,
    probe: Sample,
    has_seen: Callable[[Sample], bool],
    searched: int = 1,
    cohort: Sequence[Features] = (),
) -> str | None:
    """Why `probe` may not be learned, or None. Whatever passes is also an accept.

    It is scored against the original `enrolment`, so that no run of small steps leads away from that.
    `has_seen` is asked last, since a vault must decode the finger's images for it.
    """
    if probe.pattern and probe.pattern.needs_cleaning:
        return "Nothing is learned until the sensor's glass is cleaned."
    if not probe.quality.is_good:
        return "The image is not clear enough to learn from."
    matches, gate = engine.matches([enrolment], probe.features), learning_gate(engine, searched)
    if matches.print_logits.max() >= SUSPECT:
        return "The image looks too much like a print to learn from."
    # What the checker and the cohort put down to the sensor counts twice here.
    marks = matches.unchecked[0] - matches.scores[0]
    score = matches.scores[0] - marks
    if score < gate or score - 2 * shared_score(engine, enrolment, probe.features, cohort) < gate:
        return "The match with the original enrolment is not strong enough to learn from."
    if has_seen(probe):
        return "The template has seen this picture before."
    return None


def learn(finger: TemplateWithSamples, probe: Sample, others: Sequence[Features]) -> TemplateWithSamples:
    """The finger after it has learned `probe`. It checks nothing: ask `objection_to_learning` first."""
    learned = (*finger.learned, probe)
    retired = finger.retired + tuple(digest_of(each.image) for each in learned[:-MAX_LEARNED])
    return with_learned(replace(finger, retired=retired), learned[-MAX_LEARNED:], others)


def with_learned(
    finger: TemplateWithSamples, learned: Sequence[Sample], others: Sequence[Features]
) -> TemplateWithSamples:
    """The finger with its template made anew, from the enrolment and these probes."""
    probes = [sample.features for sample in learned]
    template = improve(finger.enrolment, probes, others, finger.parameters)
    return replace(finger, template=template, learned=tuple(learned))
