"""Scores many pairs. A job carries only the features that it needs, which keeps memory flat."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from fvgui.baselines.method import Retry, outcomes
from fvgui.domain.calibration import Calibration
from fvgui.domain.image import Array
from fvgui.domain.match import MINIMUM_SCORE, Match, MatchSettings, Patches
from fvgui.domain.record import Reference
from fvgui.domain.sample import STRIP_SHAPE
from fvgui.engine.views import heat_strip
from fvgui.evaluation.options import SHIPPED
from fvgui.evaluation.pairs import PairSpace
from fvgui.evaluation.reading import ComparisonSet
from fvgui.evaluation.workers import WorkerContext, Workers

Scorer = Callable[[WorkerContext, list[Any], Any], Array]
"""Gives an `OUTCOME` for each reference against one probe."""
PATCH_PAIRS = 3000
"""Impostor pairs enough to fit the fixed-FAR thresholds."""
_REFERENCES_PER_JOB = 1024
"""Sampled pairs are sparse. With fewer, a probe meets too few references at once to be scored quickly."""
_PROBES_PER_JOB = 256
_PAIRS_PER_JOB = 1000, 8000
_FEWEST_JOBS = 12
"""Between those two sizes, the pairs make so many jobs, which keeps every worker busy to the end."""

_Job = list[tuple[list[list[Any]], list[Any]]]
"""Each probe with its references, both as in a `ComparisonSet`. A reference that recurs is sent once."""


def scorer_of(method: str) -> Scorer:
    """Gives the `Scorer` of a method that the workers know by this name."""
    return partial(_score_by, method)


def _score_by(method: str, context: WorkerContext, references: list[Any], probe: Any) -> Array:
    return context.methods[method].compare(references, probe)


def score_with_settings(
    settings: MatchSettings,
    calibration: Calibration,
    context: WorkerContext,
    references: list[Reference],
    probe: Reference,
) -> Array:
    """Scores as the shipped method would with other settings, for a study's trial."""
    engine = context.engine.with_calibration(calibration)
    return outcomes(engine.scores([each.current for each in references], probe.current, settings))


_AS_DECIDED = scorer_of(SHIPPED)


@dataclass(frozen=True, eq=False)
class Comparer:
    """Scores pairs, given by their keys, on the workers."""

    workers: Workers
    space: PairSpace
    features: ComparisonSet

    def usable(self, keys: Array) -> Array:
        """Which pairs have features on both sides."""
        references, probes = self.space.sides(keys)
        has_reference, has_probe = (
            np.array([bool(each) for each in side])
            for side in (self.features.references, self.features.probes)
        )
        return has_reference[references] & has_probe[probes]

    def scores(self, keys: Array, stage: str = "Scoring pairs", scorer: Scorer = _AS_DECIDED) -> Array:
        return self.outcomes(keys, stage, scorer)["score"]

    def outcomes(self, keys: Array, stage: str, scorer: Scorer = _AS_DECIDED) -> Array:
        found = outcomes(np.full(len(keys), MINIMUM_SCORE), retry=Retry.NOTHING_TO_COMPARE)
        is_usable = self.usable(keys)
        rows = np.flatnonzero(is_usable)
        rows = rows[self._order(keys[rows])]
        start = 0
        for part in self.workers.run(stage, len(rows), partial(_score, scorer), self._jobs(keys[rows])):
            found[rows[start : start + len(part)]] = part
            start += len(part)
        # An analyst's scores may be negative, and a pair with nothing to compare must never outrank them.
        found["score"][~is_usable] = found["score"].min(initial=MINIMUM_SCORE)
        return found

    def patches(self, keys: Array, stage: str = "Collecting patch scores") -> list[Patches]:
        """Collects the shipped method's patches of the usable pairs, in no particular order."""
        keys = self._usable_in_order(keys)
        return [
            one for part in self.workers.run(stage, len(keys), _patches, self._jobs(keys)) for one in part
        ]

    def mean_heat(self, keys: Array, stage: str = "Averaging heatmaps") -> Array:
        """The mean patch score at each strip pixel; NaN where under a tenth of the pairs have a patch."""
        keys = self._usable_in_order(keys)
        total, count = sum(
            self.workers.run(stage, len(keys), _heat, self._jobs(keys)), np.zeros((2, *STRIP_SHAPE))
        )
        return np.where(count > len(keys) / 10, total / np.maximum(count, 1), np.nan).astype(np.float32)

    def _usable_in_order(self, keys: Array) -> Array:
        keys = keys[self.usable(keys)]
        return keys[self._order(keys)]

    def _order(self, keys: Array) -> Array:
        """Block by block of references. Within a block the keys' own order groups the pairs by probe."""
        return np.argsort(self.space.sides(keys)[0] // _REFERENCES_PER_JOB, kind="stable")

    def _jobs(self, keys: Array) -> Iterator[tuple[_Job, int]]:
        references, probes = self.space.sides(keys)
        starts = np.flatnonzero(np.diff(probes, prepend=-1)).tolist()
        job: _Job = []
        size, most = 0, np.clip(len(keys) // _FEWEST_JOBS, *_PAIRS_PER_JOB)
        for start, end in zip(starts, [*starts[1:], len(keys)], strict=False):
            theirs = [self.features.references[number] for number in references[start:end].tolist()]
            job.append((theirs, self.features.probes[probes[start]]))
            size += end - start
            if size >= most or len(job) >= _PROBES_PER_JOB or end == len(keys):
                yield job, size
                job, size = [], 0


def _score(scorer: Scorer, context: WorkerContext, job: _Job) -> Array:
    parts = []
    for references, probe in job:
        context.check()
        # As in bob: the mean over a reference's members, and the best of a probe's.
        tries = np.array([_against_members(scorer, context, references, each) for each in probe])
        parts.append(tries[tries["score"].argmax(axis=0), np.arange(len(references))])
    return np.concatenate(parts)


def _against_members(
    scorer: Scorer, context: WorkerContext, references: list[list[Any]], probe: Any
) -> Array:
    found = scorer(context, [member for members in references for member in members], probe)
    if len(found) == len(references):
        return found
    counts = np.array([len(members) for members in references])
    starts = counts.cumsum() - counts
    fused = found[starts]
    fused["score"] = np.add.reduceat(found["score"], starts) / counts
    return fused


def _matches(context: WorkerContext, job: _Job) -> Iterator[Match]:
    for references, probe in job:
        context.check()
        for reference in references:
            yield context.engine.match(reference[0].current, probe[0].current)


def _patches(context: WorkerContext, job: _Job) -> list[Patches]:
    return [match.patches for match in _matches(context, job)]


def _heat(context: WorkerContext, job: _Job) -> Array:
    """The sum and the count of the patch scores at each pixel."""
    sums = np.zeros((2, *STRIP_SHAPE))
    for heat in map(heat_strip, _matches(context, job)):
        sums += np.nan_to_num(heat), np.isfinite(heat)
    return sums
