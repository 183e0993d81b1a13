"""One pair, held for the analyst to look at. Nothing here is logged, learned or saved to a vault."""

import math
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from fvgui.baselines.own import ClassMethod
from fvgui.capture.images import read_image
from fvgui.datasets.lists import SampleSet
from fvgui.datasets.short_names import short_name
from fvgui.datasets.survey import ImageFile
from fvgui.domain.errors import FvguiError
from fvgui.domain.match import Match, MatchSettings
from fvgui.domain.person import Label
from fvgui.domain.sample import Features, Sample, Unusable
from fvgui.domain.verdict import Claim, Verdict
from fvgui.engine.pipeline import Engine
from fvgui.evaluation.local_scores import match_of
from fvgui.evaluation.methods import load_method
from fvgui.evaluation.options import SHIPPED, Variant, method_name
from fvgui.files import write_csv
from fvgui.people.compare import compare
from fvgui.people.policy.learning import enrol_finger, with_learned

if TYPE_CHECKING:
    from fvgui.people.people import People

_BOX = ("x", "y", "width", "height")
PATCH_COLUMNS = (
    *(f"{side}_{part}" for side in ("probe", "reference") for part in _BOX),
    "score",
    "weight",
    "threshold",
    "vote",
    "turned",
)


@dataclass(frozen=True, eq=False)
class Choice:
    """Where one side of a pair comes from."""

    name: str
    source: Path | ImageFile | Sample | Label | Features | SampleSet
    """An enrolled finger and a template can only be references. Several images are enrolled first."""
    owners: frozenset[str] = frozenset()
    """The ids of the vault's people whom it shows, where `source` does not tell."""

    @property
    def shown(self) -> frozenset[str]:
        """The ids of the vault's people whom it shows, but for an enrolled finger's."""
        if isinstance(self.source, SampleSet):
            return self.source.owners
        return self.source.owners if isinstance(self.source, ImageFile) else self.owners

    @classmethod
    def of_file(cls, path: Path) -> "Choice":
        return cls(short_name(path), path)


@dataclass(frozen=True, eq=False)
class Side:
    """The reference of an inspection: an image or a template."""

    name: str
    features: Features
    sample: Sample | None = None
    """None for a template, which has no one image."""
    enrolled: tuple[Sample, ...] = ()
    learned: tuple[Sample, ...] = ()
    """What a template was made of, where that is at hand."""


@dataclass(frozen=True, eq=False)
class Inspection:
    """A compared pair, with its match and its verdict."""

    threshold: float
    reference: Side
    probe_name: str
    probe: Sample
    match: Match
    decided: Verdict | None
    """With the product's own settings. None for a template that is not in the vault."""
    owners: frozenset[str] = frozenset()
    """The ids of the vault's people whom it shows. A file with it must pass `Copies`."""
    variant: Variant = Variant()
    """What was asked for."""
    method: str = SHIPPED
    """The name of what made `match`. Only the shipped method can read a template without its images."""

    @property
    def is_trial(self) -> bool:
        """Whether it was matched by another method or with other settings than the product's."""
        return self.method != SHIPPED or self.match.settings != MatchSettings()

    @property
    def verdict(self) -> Verdict | None:
        """The verdict, or None under trial settings, for which no threshold was set."""
        return None if self.is_trial else self.decided

    def varied(self, engine: Engine, variant: Variant) -> "Inspection":
        """The same pair, matched again by another method or with other settings."""
        if variant == self.variant:
            return self
        reference, is_shipped = self.reference, variant.features == SHIPPED
        settings = variant.settings.applied_to(MatchSettings()) if is_shipped else MatchSettings()
        match = engine.match(reference.features, self.probe.features, settings)
        samples = (reference.sample,) if reference.sample else reference.enrolled
        if is_shipped or not samples:
            return replace(self, match=match, variant=variant, method=SHIPPED)
        method = load_method(variant.features, engine, variant.settings)
        assert isinstance(method, ClassMethod)
        match = match_of(method, *method.explain(samples, reference.learned, self.probe), match)
        return replace(self, match=match, variant=variant, method=method_name(variant.features))

    def as_verdict(self, decided: Verdict) -> Verdict:
        """The product's decision, with this trial's score and match. No threshold belongs to that score."""
        if not self.is_trial:
            return decided
        return replace(
            decided, score=self.match.score, match=self.match, threshold=math.nan, false_match_rate=None
        )


def is_turned(match: Match) -> bool:
    """Whether the best fit lays one finger end for end."""
    return bool(match.alignment.transform[0, 0] < 0)


def owners_in(verdict: Verdict) -> frozenset[str]:
    """The id of the person whose finger a verdict shows, if there is one."""
    return frozenset([verdict.closest.person_id] if verdict.closest else [])


def inspect_verdict(
    verdict: Verdict, reference_name: str, probe_name: str, reference: Sample | None = None
) -> Inspection:
    """Holds a verdict's pair for inspection, without comparing it again."""
    if not (verdict.match and verdict.reference and isinstance(verdict.probe, Sample)):
        raise FvguiError(f"Nothing was compared. {verdict.reason}")
    side = Side(reference_name, verdict.reference, reference)
    return Inspection(
        verdict.threshold, side, probe_name, verdict.probe, verdict.match, verdict, owners_in(verdict)
    )


def inspect_pair(people: "People", reference: Choice, probe: Choice) -> Inspection:
    """Compares two choices with the vault's model, and changes nothing."""
    inspection = _compared(people, reference, probe)
    return replace(inspection, owners=inspection.owners | reference.shown | probe.shown)


def _compared(people: "People", reference: Choice, probe: Choice) -> Inspection:
    engine, sample, source = people.engine, sample_of(people, probe), reference.source
    template = Side(reference.name, source) if isinstance(source, Features) else None
    if isinstance(source, SampleSet) and len(source.images + source.learning) > 1:
        template = _template_of(people, source)
    if template:
        match = engine.match(template.features, sample.features)
        return Inspection(engine.calibration.threshold, template, probe.name, sample, match, None)
    if isinstance(source, Label):
        people.register.record(source)  # Names the cause where the finger is gone or damaged.
        verdict = people.recognition.preview(sample, Claim.of(source))
        if verdict is None:
            raise FvguiError(f"{source} is no longer enrolled.")
        return inspect_verdict(verdict, reference.name, probe.name)
    first = sample_of(people, reference)
    return inspect_verdict(compare(engine, first, sample), reference.name, probe.name, first)


def sample_of(people: "People", choice: Choice) -> Sample:
    """Extracts a choice's image anew, so that both sides come from the model that the vault has now."""
    source = choice.source
    if isinstance(source, SampleSet):
        if not source.images:
            raise FvguiError(f"Where {source.name} lies is not known. Press Find the images, under Errors.")
        source = source.images[0]
    assert isinstance(source, Path | ImageFile | Sample)
    image = (
        source.image
        if isinstance(source, Sample)
        else read_image(source)
        if isinstance(source, Path)
        else source.read()
    )
    sample = people.extract(image)
    if isinstance(sample, Unusable):
        raise FvguiError(f"{choice.name}: {sample.reason}")
    return sample


def _template_of(people: "People", side: SampleSet) -> Side:
    enrolled, learned = (
        [sample_of(people, Choice(image.name, image)) for image in images]
        for images in (side.images, side.learning)
    )
    finger = with_learned(enrol_finger(enrolled, [], people.engine.parameters), learned, [])
    return Side(side.name, finger.template.features, enrolled=tuple(enrolled), learned=tuple(learned))


def write_patches(match: Match, path: Path) -> None:
    """Writes a CSV row for each patch pair. Boxes are in pixels of the unwrapped strips."""
    patches = match.patches
    numbers = (patches.scores, patches.weights, patches.thresholds)
    columns = (
        *patches.probe_boxes.T,
        *patches.reference_boxes.T,
        *(column.astype(float).round(6) for column in numbers),
        patches.votes.astype(int),
        np.full(len(patches.scores), int(is_turned(match))),
    )
    write_csv(path, PATCH_COLUMNS, zip(*(column.tolist() for column in columns), strict=True))
