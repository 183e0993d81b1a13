"""Gathers the samples of one enrolment. It outlives any fault of the sensor."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from fvgui.capture.images import read_image
from fvgui.domain.doubt import Doubt
from fvgui.domain.image import Image
from fvgui.domain.person import Label
from fvgui.domain.sample import Sample, Unusable
from fvgui.domain.verdict import FROM_FILES, Liveness, Origin
from fvgui.engine.pipeline import Engine
from fvgui.people.enrol import Enrolment
from fvgui.people.people import People
from fvgui.people.policy.enrolment import TryAgain, check_sample_count, objection_to

PLACEMENTS = 5


class Remark(StrEnum):
    """What became of a placement, in the words that the user reads."""

    KEPT = "That placement is kept"
    COMPLETE = "All placements are taken"
    MISMATCH = "That did not match the other placements. Place the same finger again"
    STARTED_OVER = "The first placement did not match the later ones, and was left out"
    BEHIND_MARKS = "Marks on the glass hide whether that is the same finger. Clean the glass and try again"
    PRINT = "That looks like a finger printed on paper. If it is a real one, place it again"
    PRINTS_LEFT_OUT = "The earlier placements look like prints of this finger, and were left out"
    NO_PULSE = "No placement has shown a pulse. Place the finger again, press less, and keep still"
    REPEATED = "That is the same picture as before. Lift the finger and place it again"


@dataclass(eq=False)
class EnrolmentDraft:
    """An enrolment that is not saved yet. Its samples can be saved under its own label alone."""

    label: Label
    replace: bool = False
    allow_duplicate: bool = False
    samples: tuple[Sample | Unusable, ...] = ()
    origin: Origin = FROM_FILES
    only_if_same: bool = False
    """With `replace`: the user has not been told yet that the veins may differ."""
    _refused: Sample | None = None
    _living: tuple[Sample, ...] = ()

    @property
    def is_complete(self) -> bool:
        return len(self.samples) >= PLACEMENTS

    @property
    def is_alive(self) -> bool:
        """Whether a placement has shown a pulse. One is enough, since all show the same finger."""
        return not self.origin.is_live or any(sample in self.samples for sample in self._living)

    def save(self, people: People) -> Enrolment:
        """Enrols the samples. It raises EnrolmentRefused if they may not be."""
        if not self.is_alive:
            raise TryAgain(f"{Remark.NO_PULSE}.")
        choices = {"replace": self.replace, "allow_duplicate": self.allow_duplicate}
        return people.enrol(self.label, self.samples, self.origin, only_if_same=self.only_if_same, **choices)

    def add(self, engine: Engine, sample: Sample) -> Remark:
        """Keeps the sample if it fits the others, and says what became of it."""
        refused, self._refused = self._refused, None
        objection = objection_to(engine, sample, [each for each in self.samples if isinstance(each, Sample)])
        if objection is None:
            self.samples += (sample,)
            return Remark.COMPLETE if self.is_complete and self.is_alive else Remark.KEPT
        if objection is Doubt.REPEATED:
            return Remark.REPEATED
        if objection is Doubt.PRINT:
            return Remark.PRINT
        if objection is Doubt.PRINT_ON_FILE:
            self.samples = (sample,)
            return Remark.PRINTS_LEFT_OUT
        # The first placement may be the odd one out, and must not block all that follow. Later on, a
        # different finger is more likely another person's, who must not take over this enrolment.
        if len(self.samples) == 1 and refused and objection_to(engine, sample, [refused]) is None:
            self.samples = (refused, sample)
            return Remark.STARTED_OVER
        self._refused = sample
        return Remark.BEHIND_MARKS if objection is Doubt.MARKS else Remark.MISMATCH

    def note_liveness(self, sample: Sample, liveness: Liveness) -> Remark | None:
        """Records a placement's pulse. The last placement is asked for again until one has had a pulse."""
        if liveness is not Liveness.NO_PULSE:
            self._living += (sample,)
            return Remark.COMPLETE if self.is_complete and self.is_alive else None
        if not self.is_complete:
            return None
        self.remove(len(self.samples) - 1)
        return Remark.NO_PULSE

    def remove(self, index: int) -> None:
        self.samples = self.samples[:index] + self.samples[index + 1 :]


def read_samples(people: People, paths: Sequence[Path]) -> list[tuple[Image, Sample | Unusable]]:
    """Reads and extracts an enrolment's image files.

    A file that cannot be read is an error, since it may be the one that mattered.
    """
    check_sample_count(len(paths))
    return [(image, people.extract(image)) for image in map(read_image, paths)]
