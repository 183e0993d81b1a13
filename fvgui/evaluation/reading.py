"""images → a method's features, each computed once, and a record of what could not be used."""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from itertools import chain
from typing import Any
from weakref import WeakKeyDictionary

from fvgui.capture.images import ImageFileError
from fvgui.datasets.lists import SampleSet
from fvgui.datasets.survey import ImageFile
from fvgui.domain.image import Image, digest_of
from fvgui.domain.sample import Hint, Sample, Unusable
from fvgui.engine.glass.pattern import Glass
from fvgui.engine.pipeline import FoundFinger
from fvgui.evaluation.methods import ShippedMethod
from fvgui.evaluation.workers import AS_SHIPPED, WorkerContext, Workers
from fvgui.vault.errors import VaultError

READING = "Reading images"
_IMAGES_PER_JOB = 16


@dataclass(eq=False)
class Intake:
    """How the images and the enrolments fared. Each mapping is by an image's or a template's name."""

    unusable: dict[str, str] = field(default_factory=dict)
    """The reason for each such image."""
    qualities: dict[str, float] = field(default_factory=dict)
    poor: set[str] = field(default_factory=set)
    """Usable, but not good enough for a template to learn from."""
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

    def quality_of(self, side: SampleSet) -> float:
        """The quality of a side's best image. An unusable one has 0."""
        return max((self.qualities.get(image.name, 0.0) for image in side.images), default=0.0)

    def note(self, entry: ImageFile, sample: Sample | FoundFinger | Unusable) -> None:
        """Records how one image fared."""
        if isinstance(sample, Unusable):
            self.unusable[entry.name] = sample.reason
            return
        self.qualities[entry.name] = float(sample.quality.value)
        self.digests[entry.name] = digest_of(sample.image)
        if not sample.quality.is_good:
            self.poor.add(entry.name)

    def add(self, part: "Intake") -> None:
        """Adds another intake's records and counts to this one."""
        for name in (each.name for each in fields(self)):
            mine, theirs = getattr(self, name), getattr(part, name)
            if isinstance(mine, int):
                setattr(self, name, mine + theirs)
            else:
                mine.update(theirs)


@dataclass(eq=False)
class ComparisonSet:
    """The features of each reference and each probe. With none, it scores the minimum in all its pairs."""

    references: list[list[Any]] = field(default_factory=list)
    probes: list[list[Any]] = field(default_factory=list)
    intake: Intake = field(default_factory=Intake)


_Read = tuple[list[Any], Intake]
"""One image's features, if it has any, and how it fared."""
_kept: WeakKeyDictionary[Workers, dict[ImageFile, _Read]] = WeakKeyDictionary()


def load(entry: ImageFile) -> Image | Unusable:
    """Reads an image, or gives the reason why it cannot be read."""
    try:
        return entry.read()
    except ImageFileError as error:
        return Unusable(Hint.NO_FINGER, f"{error.cause[0].upper()}{error.cause[1:]}.")
    except VaultError as error:
        return Unusable(Hint.NO_FINGER, str(error))


def extract(context: WorkerContext, image: Image | Unusable, glass: Glass | None = None) -> Sample | Unusable:
    context.check()
    return image if isinstance(image, Unusable) else context.engine.extract(image, glass)


def read_images(
    workers: Workers,
    entries: Sequence[ImageFile],
    method: int = AS_SHIPPED,
    stage: str = READING,
) -> ComparisonSet:
    """Extracts one method's features from each image, to serve as a reference and as a probe.

    The shipped method's are the same under any settings, so the same workers read each image once for it.
    """
    read = _kept.setdefault(workers, {}) if isinstance(workers.methods[method], ShippedMethod) else {}
    new = [entry for entry in entries if entry not in read]
    batches = (new[i : i + _IMAGES_PER_JOB] for i in range(0, len(new), _IMAGES_PER_JOB))
    parts = workers.run(stage, len(new), _read, (((batch, method), len(batch)) for batch in batches))
    read |= zip(new, chain.from_iterable(parts), strict=True)
    features, intake = [read[entry][0] for entry in entries], Intake()
    for entry in entries:
        intake.add(read[entry][1])
    return ComparisonSet(features, features, intake)


def _read(context: WorkerContext, job: tuple[Sequence[ImageFile], int]) -> list[_Read]:
    entries, method, found = job[0], context.methods[job[1]], []
    for entry in entries:
        context.check()
        sample: Any = load(entry)
        if not isinstance(sample, Unusable):
            sample = (context.engine.extract if method.needs_network else context.engine.find)(sample)
        (intake := Intake()).note(entry, sample)
        found.append(([] if isinstance(sample, Unusable) else [method.extract(sample)], intake))
    return found
