"""Gathers the separate placements of one enrolment. It outlives any fault of the sensor."""

from enum import StrEnum

from fvgui.domain.sample import Sample
from fvgui.engine.duplicates import is_same_picture
from fvgui.engine.pipeline import Engine

PLACEMENTS = 5


class Outcome(StrEnum):
    """What became of a placement, in the words that the user reads."""

    KEPT = "Lift the finger and place it again"
    COMPLETE = "All placements are taken"
    MISMATCH = "That did not match the other placements. Place the same finger again"
    STARTED_OVER = "The earlier placements did not match the later ones, and were left out"
    REPEATED = "That is the same picture as before. Lift the finger and place it again"


class Placements:
    def __init__(self, engine: Engine, needed: int = PLACEMENTS) -> None:
        self.needed = needed
        self.samples: tuple[Sample, ...] = ()
        self._engine = engine
        self._strays: tuple[Sample, ...] = ()

    @property
    def is_complete(self) -> bool:
        return len(self.samples) >= self.needed

    def add(self, sample: Sample) -> Outcome:
        if self.is_complete:
            return Outcome.COMPLETE
        if any(is_same_picture(sample, earlier) for earlier in self.samples + self._strays):
            return Outcome.REPEATED
        if 2 * len(self._matching(sample, self.samples)) >= len(self.samples):
            self.samples += (sample,)
            return Outcome.COMPLETE if self.is_complete else Outcome.KEPT
        # The first placement may be the odd one out, and must not block all that follow. Later on, a
        # different finger is more likely another person, who must not take over this enrolment.
        allies = self._matching(sample, self._strays)
        if len(self.samples) == 1 and allies:
            self.samples, self._strays = (allies[-1], sample), ()
            return Outcome.STARTED_OVER
        self._strays = (*self._strays, sample)[-self.needed :]
        return Outcome.MISMATCH

    def remove(self, index: int) -> None:
        self.samples = self.samples[:index] + self.samples[index + 1 :]

    def _matching(self, sample: Sample, others: tuple[Sample, ...]) -> list[Sample]:
        if not others:
            return []
        scores = self._engine.scores([other.features for other in others], sample.features)
        threshold = self._engine.calibration.threshold
        return [other for other, score in zip(others, scores, strict=True) if score >= threshold]
