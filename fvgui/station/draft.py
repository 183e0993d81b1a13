"""Gathers the samples of one enrolment. It outlives any fault of the sensor."""

from dataclasses import dataclass
from enum import StrEnum

from fvgui.domain.person import Label
from fvgui.domain.sample import Sample, Unusable
from fvgui.domain.verdict import FROM_FILES, Origin
from fvgui.engine.pipeline import Engine
from fvgui.people.enrol import Enrolment
from fvgui.people.people import People
from fvgui.people.policy.enrolment import REPEATED, objection_to
from fvgui.people.policy.scoring import BEHIND_MARKS

PLACEMENTS = 5


class Remark(StrEnum):
    """What became of a placement, in the words that the user reads."""

    KEPT = "That placement is kept"
    COMPLETE = "All placements are taken"
    MISMATCH = "That did not match the other placements. Place the same finger again"
    STARTED_OVER = "The first placement did not match the later ones, and was left out"
    BEHIND_MARKS = "Marks on the glass hide whether that is the same finger. Clean the glass and try again"
    REPEATED = "That is the same picture as before. Lift the finger and place it again"


@dataclass(eq=False)
class Draft:
    """An enrolment that is not saved yet. Its samples can be saved under its own label alone."""

    label: Label
    replace: bool = False
    allow_duplicate: bool = False
    samples: tuple[Sample | Unusable, ...] = ()
    origin: Origin = FROM_FILES
    _refused: Sample | None = None

    @property
    def is_complete(self) -> bool:
        return len(self.samples) >= PLACEMENTS

    def save(self, people: People) -> Enrolment:
        choices = {"replace": self.replace, "allow_duplicate": self.allow_duplicate}
        return people.enrol(self.label, self.samples, self.origin, **choices)

    def add(self, engine: Engine, sample: Sample) -> Remark:
        if self.is_complete:
            return Remark.COMPLETE
        refused, self._refused = self._refused, None
        objection = objection_to(engine, sample, [each for each in self.samples if isinstance(each, Sample)])
        if objection is None:
            self.samples += (sample,)
            return Remark.COMPLETE if self.is_complete else Remark.KEPT
        if objection == REPEATED:
            return Remark.REPEATED
        # The first placement may be the odd one out, and must not block all that follow. Later on, a
        # different finger is more likely another person's, who must not take over this enrolment.
        if len(self.samples) == 1 and refused and objection_to(engine, sample, [refused]) is None:
            self.samples = (refused, sample)
            return Remark.STARTED_OVER
        self._refused = sample
        return Remark.BEHIND_MARKS if objection == BEHIND_MARKS else Remark.MISMATCH

    def remove(self, index: int) -> None:
        self.samples = self.samples[:index] + self.samples[index + 1 :]
