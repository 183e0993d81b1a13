"""Gathers the separate placements of one enrolment. It outlives any fault of the sensor."""

from enum import StrEnum

from fvgui.domain.sample import Sample
from fvgui.engine.pipeline import Engine
from fvgui.workflow.policy.enrolment import REPEATED, objection_to
from fvgui.workflow.policy.scoring import BEHIND_MARKS

PLACEMENTS = 5


class Outcome(StrEnum):
    """What became of a placement, in the words that the user reads."""

    KEPT = "That placement is kept"
    COMPLETE = "All placements are taken"
    MISMATCH = "That did not match the other placements. Place the same finger again"
    STARTED_OVER = "The first placement did not match the later ones, and was left out"
    BEHIND_MARKS = "Marks on the glass hide whether that is the same finger. Clean the glass and try again"
    REPEATED = "That is the same picture as before. Lift the finger and place it again"


class Placements:
    def __init__(self, engine: Engine, needed: int = PLACEMENTS) -> None:
        self.needed = needed
        self.samples: tuple[Sample, ...] = ()
        self._engine = engine
        self._refused: Sample | None = None

    @property
    def is_complete(self) -> bool:
        return len(self.samples) >= self.needed

    def add(self, sample: Sample) -> Outcome:
        if self.is_complete:
            return Outcome.COMPLETE
        refused, self._refused = self._refused, None
        objection = objection_to(self._engine, sample, self.samples)
        if objection is None:
            self.samples += (sample,)
            return Outcome.COMPLETE if self.is_complete else Outcome.KEPT
        if objection == REPEATED:
            return Outcome.REPEATED
        # The first placement may be the odd one out, and must not block all that follow. Later on, a
        # different finger is more likely another person's, who must not take over this enrolment.
        if len(self.samples) == 1 and refused and objection_to(self._engine, sample, [refused]) is None:
            self.samples = (refused, sample)
            return Outcome.STARTED_OVER
        self._refused = sample
        return Outcome.BEHIND_MARKS if objection == BEHIND_MARKS else Outcome.MISMATCH

    def remove(self, index: int) -> None:
        self.samples = self.samples[:index] + self.samples[index + 1 :]
