"""The pairs that a result got wrong, each with its likely cause."""

from dataclasses import dataclass, replace
from enum import StrEnum
from pathlib import Path

import numpy as np

from fvgui.baselines.method import Retry
from fvgui.datasets.image_index import ImageIndex
from fvgui.datasets.layouts import DataSetError
from fvgui.datasets.lists import SampleSet
from fvgui.domain.errors import FvguiError
from fvgui.domain.image import Array
from fvgui.domain.sample import Features
from fvgui.evaluation.pairs import PairTable
from fvgui.evaluation.result import Evaluation, Result

LITTLE_OVERLAP = 0.5
"""As a share of the strip."""


class PairCause(StrEnum):
    """Why a pair scored as it did. It gets the first that holds.

    Those from `MISFILED` to `SAME_PERSON` are given to errors only.
    """

    NO_FINGER = "no-finger"
    MARKS = "marks"
    PRINT = "print"
    MISFILED = "misfiled"
    POOR_IMAGE = "poor-image"
    END_FOR_END = "end-for-end"
    LITTLE_OVERLAP = "little-overlap"
    OTHER_SENSOR = "other-sensor"
    OTHER_VISIT = "other-visit"
    SAME_PERSON = "same-person"
    MATCH = "match"
    NO_MATCH = "no-match"


CAUSES = tuple(PairCause)


@dataclass(frozen=True, eq=False)
class ScoredPair:
    """One pair of a result, as the gallery and the tables show it."""

    reference: SampleSet
    probe: SampleSet
    score: float
    is_error: bool
    cause: PairCause
    is_turned: bool
    template: Features | None
    """The reference, if it is a template that is still in memory."""

    @property
    def is_genuine(self) -> bool:
        return self.reference.finger == self.probe.finger


class Failures:
    """Tells which of a result's pairs are errors at a threshold, and why.

    Every array has a value for each row of the result's table.
    """

    def __init__(self, result: Result, threshold: float | None = None) -> None:
        if result.table is None:
            raise FvguiError(f"{result.name} does not name its pairs.")
        self.result, self.table = result, result.table
        is_accepted = self.table.scores >= (result.usual_threshold if threshold is None else threshold)
        self.is_error = is_accepted != self.table.is_genuine
        holds = {PairCause.MATCH: is_accepted} | _retries(self.table)
        if isinstance(result, Evaluation):
            holds |= {cause: rows & self.is_error for cause, rows in _findings(result, self.table).items()}
        places = sorted(CAUSES.index(cause) for cause in holds)
        self.causes = np.select([holds[CAUSES[place]] for place in places], places, len(CAUSES) - 1)
        """Places in `CAUSES`."""

    def worst_first(self, chosen: Array, most: int | None = None) -> Array:
        """The chosen rows: genuine pairs from the lowest score, then impostors from the highest."""
        found = []
        for kind, sign in ((chosen & self.table.is_genuine, 1), (chosen & ~self.table.is_genuine, -1)):
            rows = np.flatnonzero(kind)
            if most is not None and most < len(rows):
                rows = np.sort(rows[(sign * self.table.scores[rows]).argpartition(most)[:most]])
            found.append(rows[(sign * self.table.scores[rows]).argsort(kind="stable")])
        return np.concatenate(found)

    def pair(self, row: int) -> ScoredPair:
        (reference, probe), outcome = self.table.sides[:, row].tolist(), self.table.outcomes[row]
        return ScoredPair(
            self.table.references[reference],
            self.table.probes[probe],
            float(outcome["score"]),
            bool(self.is_error[row]),
            CAUSES[self.causes[row]],
            bool(outcome["turned"]),
            self.result.templates.get(reference) if isinstance(self.result, Evaluation) else None,
        )


@dataclass(frozen=True, eq=False)
class PairSeries:
    """Some of a result's pairs, in order."""

    failures: Failures
    rows: Array

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, place: int) -> ScoredPair:
        return self.failures.pair(self.rows[place])


def with_images(result: Result, folder: Path) -> Result:
    """Finds the pairs' images in a folder: those of a score file, or of a run whose set has moved."""
    table, index = Failures(result).table, ImageIndex(folder)

    def located(side: SampleSet) -> SampleSet:
        if not side.images:
            return replace(side, images=tuple(filter(None, [index.find(side.name)])))
        images, learning = (
            tuple(replace(each, path=(index.find(each.name) or each).path) for each in some)
            for some in (side.images, side.learning)
        )
        return replace(side, images=images, learning=learning)

    references, probes = ([located(side) for side in sides] for sides in (table.references, table.probes))
    if not any(image.path.is_relative_to(index.root) for side in probes for image in side.images):
        raise DataSetError(f"{folder} has none of the images of {result.name}, such as {probes[0].name}.")
    return replace(result, table=replace(table, references=references, probes=probes))


def _retries(table: PairTable) -> dict[PairCause, Array]:
    causes = {
        Retry.NOTHING_TO_COMPARE: PairCause.NO_FINGER,
        Retry.MARKS: PairCause.MARKS,
        Retry.PRINT: PairCause.PRINT,
    }
    return {cause: table.outcomes["retry"] == retry for retry, cause in causes.items()}


def _findings(evaluation: Evaluation, table: PairTable) -> dict[PairCause, Array]:
    """An alignment is told only of a match, since the best one of a non-match is chance."""
    genuine, intake = table.is_genuine, evaluation.intake
    people = {finger.name: finger.person or finger.name for finger in evaluation.survey.fingers}
    is_misfiled = np.logical_or(*table.values(lambda side: side.name in evaluation.misfiled))
    is_twin = table.are_alike(lambda side: evaluation.twins.get(side.finger, side.finger))
    is_poor = table.values(lambda side: all(image.name in intake.poor for image in side.images))
    return {
        PairCause.MISFILED: is_misfiled | (is_twin & ~genuine),
        PairCause.POOR_IMAGE: np.logical_or(*is_poor),
        PairCause.END_FOR_END: ~genuine & table.outcomes["turned"],
        PairCause.LITTLE_OVERLAP: ~genuine & (table.outcomes["overlap"] < LITTLE_OVERLAP),
        PairCause.OTHER_SENSOR: genuine & ~table.are_alike(lambda side: side.images[0].sensor),
        PairCause.OTHER_VISIT: genuine & ~table.are_alike(lambda side: side.images[0].visit),
        PairCause.SAME_PERSON: ~genuine & table.are_alike(lambda side: people[side.finger]),
    }
