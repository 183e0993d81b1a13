"""Scores many pairs. A job carries only the features that it needs, which keeps memory flat."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import count
from typing import Any

import numpy as np

from fvgui.baselines.method import Method, Retry, outcomes
from fvgui.domain.image import Array
from fvgui.domain.match import MINIMUM_SCORE, Match, Patches
from fvgui.domain.sample import STRIP_SHAPE
from fvgui.engine.views import heat_strip
from fvgui.evaluation.methods import ShippedMethod
from fvgui.evaluation.pairs import PairSpace
from fvgui.evaluation.reading import ComparisonSet
from fvgui.evaluation.workers import AS_SHIPPED, WorkerContext, Workers

_REFERENCES_PER_JOB = 1024
"""Sampled pairs are sparse. With fewer, a probe meets too few references at once to be scored quickly."""
_PROBES_PER_JOB = 256
_PAIRS_PER_JOB = 1000, 8000
_FEWEST_JOBS = 12
"""Between those two sizes, the pairs make so many jobs, which keeps every worker busy to the end."""
_block_numbers = count()


@dataclass(frozen=True)
class _Job:
    """Some probes, each with the places of its references. Features are as in a `ComparisonSet`."""

    block: int
    """The jobs of one block share their references."""
    references: dict[int, list[Any]]
    probes: list[tuple[list[int], list[Any]]]


@dataclass(frozen=True, eq=False)
class Comparer:
    """Scores pairs, given by their keys, on the workers."""

    workers: Workers
    space: PairSpace
    features: ComparisonSet
    method: int = AS_SHIPPED

    def usable(self, keys: Array) -> Array:
        """Which pairs have features on both sides."""
        references, probes = self.space.sides(keys)
        has_reference, has_probe = (
            np.array([bool(each) for each in side])
            for side in (self.features.references, self.features.probes)
        )
        return has_reference[references] & has_probe[probes]

    def scores(self, keys: Array, stage: str = "Scoring pairs") -> Array:
        return self.outcomes(keys, stage)["score"]

    def outcomes(self, keys: Array, stage: str) -> Array:
        found = outcomes(np.full(len(keys), MINIMUM_SCORE), retry=Retry.NOTHING_TO_COMPARE)
        is_usable = self.usable(keys)
        rows = np.flatnonzero(is_usable)
        rows = rows[self._order(keys[rows])]
        start = 0
        for part in self.workers.run(stage, len(rows), partial(_score, self.method), self._jobs(keys[rows])):
            found[rows[start : start + len(part)]] = part
            start += len(part)
        # An analyst's scores may be negative, and a pair with nothing to compare must never outrank them.
        found["score"][~is_usable] = found["score"].min(initial=MINIMUM_SCORE)
        return found

    def patches(self, keys: Array, stage: str = "Collecting patch scores") -> list[Patches]:
        """Collects the shipped method's patches of the usable pairs, in no particular order."""
        keys = self._usable_in_order(keys)
        parts = self.workers.run(stage, len(keys), partial(_patches, self.method), self._jobs(keys))
        return [one for part in parts for one in part]

    def mean_heat(self, keys: Array, stage: str = "Averaging heatmaps") -> Array:
        """The mean patch score at each strip pixel; NaN where under a tenth of the pairs have a patch."""
        keys = self._usable_in_order(keys)
        parts = self.workers.run(stage, len(keys), partial(_heat, self.method), self._jobs(keys))
        total, covering = sum(parts, np.zeros((2, *STRIP_SHAPE)))
        return np.where(covering > len(keys) / 10, total / np.maximum(covering, 1), np.nan).astype(np.float32)

    def _usable_in_order(self, keys: Array) -> Array:
        keys = keys[self.usable(keys)]
        return keys[self._order(keys)]

    def _order(self, keys: Array) -> Array:
        """Block by block of references. Within a block the keys' own order groups the pairs by probe."""
        return np.argsort(self.space.sides(keys)[0] // _REFERENCES_PER_JOB, kind="stable")

    def _jobs(self, keys: Array) -> Iterator[tuple[_Job, int]]:
        most = np.clip(len(keys) // _FEWEST_JOBS, *_PAIRS_PER_JOB)
        blocks = self.space.sides(keys)[0] // _REFERENCES_PER_JOB
        for part in np.split(keys, np.flatnonzero(np.diff(blocks)) + 1):
            references, probes = self.space.sides(part)
            starts = np.flatnonzero(np.diff(probes, prepend=-1)).tolist()
            job, size = _Job(next(_block_numbers), {}, []), 0
            for start, end in zip(starts, [*starts[1:], len(part)], strict=False):
                places = references[start:end].tolist()
                job.references.update((place, self.features.references[place]) for place in places)
                job.probes.append((places, self.features.probes[probes[start]]))
                size += end - start
                if size >= most or len(job.probes) >= _PROBES_PER_JOB or end == len(part):
                    yield job, size
                    job, size = _Job(job.block, {}, []), 0


def _pairs(context: WorkerContext, job: _Job) -> Iterator[tuple[list[list[Any]], list[Any]]]:
    """Each probe with its references.

    A method keeps what it works out from a reference with that very object. So a process goes on using the
    copies that it was sent first, for as long as their block lasts.
    """
    if job.block not in context.kept:
        context.kept.clear()
    known = context.kept[job.block] = job.references | context.kept.get(job.block, {})
    for places, probe in job.probes:
        context.check()
        yield [known[place] for place in places], probe


def _score(method: int, context: WorkerContext, job: _Job) -> Array:
    parts = []
    for references, probe in _pairs(context, job):
        # As in bob: the mean over a reference's members, and the best of a probe's.
        tries = np.array([_against_members(context.methods[method], references, each) for each in probe])
        parts.append(tries[tries["score"].argmax(axis=0), np.arange(len(references))])
    return np.concatenate(parts)


def _against_members(method: Method, references: list[list[Any]], probe: Any) -> Array:
    found = method.compare([member for members in references for member in members], probe)
    if len(found) == len(references):
        return found
    counts = np.array([len(members) for members in references])
    starts = counts.cumsum() - counts
    fused = found[starts]
    fused["score"] = np.add.reduceat(found["score"], starts) / counts
    return fused


def _matches(key: int, context: WorkerContext, job: _Job) -> Iterator[Match]:
    method = context.methods[key]
    assert isinstance(method, ShippedMethod)
    for references, probe in _pairs(context, job):
        matches = method.matches([members[0].current for members in references], probe[0].current)
        yield from (matches[number] for number in range(len(references)))


def _patches(method: int, context: WorkerContext, job: _Job) -> list[Patches]:
    return [match.patches for match in _matches(method, context, job)]


def _heat(method: int, context: WorkerContext, job: _Job) -> Array:
    """The sum and the count of the patch scores at each pixel."""
    sums = np.zeros((2, *STRIP_SHAPE))
    for heat in map(heat_strip, _matches(method, context, job)):
        sums += np.nan_to_num(heat), np.isfinite(heat)
    return sums
