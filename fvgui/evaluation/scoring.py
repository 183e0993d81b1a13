"""Scores many pairs. A job carries only the features that it needs, which keeps memory flat."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from fvgui.domain.calibration import Calibration
from fvgui.domain.image import Array
from fvgui.domain.match import MINIMUM_SCORE, MatchSettings, Patches
from fvgui.domain.record import Reference
from fvgui.domain.sample import STRIP_SHAPE, Features
from fvgui.engine.pipeline import Engine
from fvgui.engine.templates.building import similarity
from fvgui.engine.views import heat_strip
from fvgui.evaluation.pairs import PairSpace
from fvgui.evaluation.sides import Sides
from fvgui.evaluation.workers import Bench, Workers
from fvgui.people.policy.scoring import behind_marks, match_references

Scorer = Callable[[Engine, list[Reference], Features], tuple[Array, Array | bool]]
"""Gives each reference's score, and whether marks on the glass or a print make its answer a retry."""
PATCH_PAIRS = 3000
"""Impostor pairs enough to fit the fixed-FAR thresholds."""
_REFERENCES_PER_JOB = 256
_PROBES_PER_JOB = 128
_PAIRS_PER_JOB = 4000

_Job = list[tuple[list[Reference], Features]]
"""Each probe with its references. A reference that recurs is sent once."""


def score_as_decided(engine: Engine, references: list[Reference], probe: Features) -> tuple[Array, Array]:
    scores, matches = match_references(engine, references, probe)
    return scores, (behind_marks(matches, engine.calibration.threshold) | matches.is_print)[: len(scores)]


def score_vein_maps(_engine: Engine, references: list[Reference], probe: Features) -> tuple[Array, bool]:
    return np.array([similarity(reference.current, probe) for reference in references]), False


def score_with_settings(
    settings: MatchSettings,
    calibration: Calibration,
    engine: Engine,
    references: list[Reference],
    probe: Features,
) -> tuple[Array, bool]:
    return engine.with_calibration(calibration).scores(
        [r.current for r in references], probe, settings
    ), False


@dataclass(frozen=True, eq=False)
class Comparer:
    workers: Workers
    space: PairSpace
    sides: Sides

    def usable(self, keys: Array) -> Array:
        """Which pairs have features on both sides."""
        references, probes = self.space.sides(keys)
        has_reference = np.array([reference is not None for reference in self.sides.references])
        return (
            has_reference[references] & np.array([probe is not None for probe in self.sides.probes])[probes]
        )

    def scores(self, keys: Array, stage: str = "Scoring pairs", scorer: Scorer = score_as_decided) -> Array:
        return self.outcomes(keys, stage, scorer)[0]

    def outcomes(self, keys: Array, stage: str, scorer: Scorer) -> tuple[Array, Array]:
        """Each pair's score, and whether it is a retry."""
        scores, retries = np.full(len(keys), MINIMUM_SCORE), np.ones(len(keys), bool)
        rows = np.flatnonzero(self.usable(keys))
        rows = rows[self._order(keys[rows])]
        start = 0
        for part in self.workers.run(stage, len(rows), partial(_score, scorer), self._jobs(keys[rows])):
            these = rows[start : start + len(part)]
            scores[these], retries[these] = part.T
            start += len(part)
        return scores, retries

    def patches(self, keys: Array, stage: str = "Collecting patch scores") -> list[Patches]:
        """Of the usable pairs, in no particular order."""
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
        size = 0
        for start, end in zip(starts, [*starts[1:], len(keys)], strict=False):
            probe = self.sides.probes[probes[start]]
            assert probe is not None
            job.append(
                ([r for i in references[start:end].tolist() if (r := self.sides.references[i])], probe)
            )
            size += end - start
            if size >= _PAIRS_PER_JOB or len(job) >= _PROBES_PER_JOB or end == len(keys):
                yield job, size
                job, size = [], 0


def _checked(bench: Bench, job: _Job) -> Iterator[tuple[list[Reference], Features]]:
    for group in job:
        bench.check()
        yield group


def _score(scorer: Scorer, bench: Bench, job: _Job) -> Array:
    return np.concatenate(
        [
            np.column_stack(np.broadcast_arrays(*scorer(bench.engine, *group)))
            for group in _checked(bench, job)
        ]
    )


def _patches(bench: Bench, job: _Job) -> list[Patches]:
    groups = _checked(bench, job)
    return [bench.engine.match(r.current, probe).patches for references, probe in groups for r in references]


def _heat(bench: Bench, job: _Job) -> Array:
    """The sum and the count of the patch scores at each pixel."""
    sums = np.zeros((2, *STRIP_SHAPE))
    for references, probe in _checked(bench, job):
        for reference in references:
            heat = heat_strip(bench.engine.match(reference.current, probe))
            sums += np.nan_to_num(heat), np.isfinite(heat)
    return sums
