"""The references and the probes of an evaluation, with each image's features computed once."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from fvgui.capture.images import ImageFileError
from fvgui.datasets.survey import ImageFile, Survey
from fvgui.domain.image import Image, digest_of
from fvgui.domain.record import Reference
from fvgui.domain.sample import Features, Hint, Sample, Unusable
from fvgui.engine.glass.pattern import Glass
from fvgui.engine.templates.building import as_vein_map
from fvgui.evaluation.options import FeatureKind
from fvgui.evaluation.workers import Bench, Workers
from fvgui.vault.errors import VaultError

READING = "Reading images"
_IMAGES_PER_JOB = 16


@dataclass(eq=False)
class Sides:
    """None stands for what has no features, and scores the minimum in all its pairs."""

    reference_names: list[str] = field(default_factory=list)
    references: list[Reference | None] = field(default_factory=list)
    probe_entries: list[ImageFile] = field(default_factory=list)
    probes: list[Features | None] = field(default_factory=list)
    unusable: dict[str, str] = field(default_factory=dict)
    """The reason for each such image."""
    qualities: dict[str, float] = field(default_factory=dict)
    digests: dict[str, str] = field(default_factory=dict)
    """Of each image's pixels."""
    refused: dict[str, str] = field(default_factory=dict)
    """The reason for each finger that could not be enrolled."""
    refused_probes: int = 0
    left_out: int = 0
    """Samples that an enrolment did without."""
    offered: int = 0
    learned: int = 0
    """Of the `offered` probes."""

    @property
    def copies(self) -> dict[str, str]:
        """The images that repeat an earlier one. As a genuine pair, the two cannot fail."""
        firsts = {digest: name for name, digest in reversed(self.digests.items())}
        return {
            name: f"It has the same pixels as {firsts[digest]}"
            for name, digest in self.digests.items()
            if firsts[digest] != name
        }

    def note(self, entry: ImageFile, sample: Sample | Unusable) -> None:
        if isinstance(sample, Unusable):
            self.unusable[entry.name] = sample.reason
        else:
            self.qualities[entry.name] = sample.quality.value
            self.digests[entry.name] = digest_of(sample.image)

    def extend(self, part: "Sides") -> None:
        self.reference_names += part.reference_names
        self.references += part.references
        self.probe_entries += part.probe_entries
        self.probes += part.probes
        self.unusable |= part.unusable
        self.qualities |= part.qualities
        self.digests |= part.digests
        self.refused |= part.refused
        self.refused_probes += part.refused_probes
        self.left_out += part.left_out
        self.offered += part.offered
        self.learned += part.learned


def load(entry: ImageFile) -> Image | Unusable:
    try:
        return entry.read()
    except ImageFileError as error:
        return Unusable(Hint.NO_FINGER, f"{error.cause[0].upper()}{error.cause[1:]}.")
    except VaultError as error:
        return Unusable(Hint.NO_FINGER, str(error))


def extract(bench: Bench, image: Image | Unusable, glass: Glass | None = None) -> Sample | Unusable:
    bench.check()
    return image if isinstance(image, Unusable) else bench.engine.extract(image, glass)


def features_of(sample: Sample, kind: FeatureKind) -> Features:
    return as_vein_map(sample.features) if kind == FeatureKind.VEIN_MAPS else sample.features


def image_sides(
    workers: Workers, survey: Survey, kind: FeatureKind = FeatureKind.DESCRIPTORS, stage: str = READING
) -> Sides:
    """Every image as a reference and as a probe."""
    entries = survey.entries
    sides = Sides(reference_names=[entry.name for entry in entries], probe_entries=entries)
    batches = (entries[i : i + _IMAGES_PER_JOB] for i in range(0, len(entries), _IMAGES_PER_JOB))
    for part in workers.run(stage, len(entries), _read, (((batch, kind), len(batch)) for batch in batches)):
        sides.extend(part)
    sides.references = [Reference(probe) if probe else None for probe in sides.probes]
    return sides


def _read(bench: Bench, job: tuple[Sequence[ImageFile], FeatureKind]) -> Sides:
    (entries, kind), sides = job, Sides()
    for entry in entries:
        sides.note(entry, sample := extract(bench, load(entry)))
        sides.probes.append(features_of(sample, kind) if isinstance(sample, Sample) else None)
    return sides
