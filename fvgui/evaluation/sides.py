"""The references and the probes of an evaluation, with each image's features computed once."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from fvgui.capture.images import ImageFileError
from fvgui.domain.image import Image
from fvgui.domain.record import Reference
from fvgui.domain.sample import Features, Hint, Sample, Unusable
from fvgui.engine.glass.pattern import Glass
from fvgui.engine.templates.building import as_vein_map
from fvgui.evaluation.options import FeatureKind
from fvgui.evaluation.survey import ImageFile, Survey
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
    refused: dict[str, str] = field(default_factory=dict)
    """The reason for each finger that could not be enrolled."""
    refused_probes: int = 0
    left_out: int = 0
    """Samples that an enrolment did without."""
    offered: int = 0
    learned: int = 0
    """Of the `offered` probes."""

    def extend(self, part: "Sides") -> None:
        self.reference_names += part.reference_names
        self.references += part.references
        self.probe_entries += part.probe_entries
        self.probes += part.probes
        self.unusable |= part.unusable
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


def image_sides(workers: Workers, survey: Survey, kind: FeatureKind = FeatureKind.DESCRIPTORS) -> Sides:
    """Every image as a reference and as a probe."""
    entries = survey.entries
    batches = (entries[i : i + _IMAGES_PER_JOB] for i in range(0, len(entries), _IMAGES_PER_JOB))
    results = workers.run(READING, len(entries), _read, (((batch, kind), len(batch)) for batch in batches))
    found = [item for result in results for item in result]
    probes = [item if isinstance(item, Features) else None for item in found]
    return Sides(
        reference_names=[entry.name for entry in entries],
        references=[Reference(probe) if probe else None for probe in probes],
        probe_entries=entries,
        probes=probes,
        unusable={
            e.name: item.reason for e, item in zip(entries, found, strict=True) if isinstance(item, Unusable)
        },
    )


def _read(bench: Bench, job: tuple[Sequence[ImageFile], FeatureKind]) -> list[Features | Unusable]:
    entries, kind = job
    samples = (extract(bench, load(entry)) for entry in entries)
    return [sample if isinstance(sample, Unusable) else features_of(sample, kind) for sample in samples]
