"""Who is compared with whom. A pair is one integer, its key, so that millions of them stay small."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from fvgui.datasets.layouts import DataSetError
from fvgui.datasets.lists import SampleSet
from fvgui.datasets.survey import Survey
from fvgui.domain.image import Array

MAX_PAIRS = 20_000_000


@dataclass(frozen=True, eq=False)
class PairSpace:
    """Numbers all pairs of a reference and a probe. Both sides are in the order of their fingers."""

    reference_fingers: Array
    probe_fingers: Array
    people: Array
    """The person of each finger. Where that is not known, each finger is its own."""
    unordered: bool
    """Both sides are the same images, so a pair counts once, with its earlier image as the reference."""

    @classmethod
    def of_images(cls, survey: Survey) -> "PairSpace":
        """All pairs of a survey's images."""
        fingers = _repeat_index([len(finger.entries) for finger in survey.fingers])
        return cls(fingers, fingers, _people(survey), unordered=True)

    @classmethod
    def of_sides(
        cls, survey: Survey, references: Sequence[SampleSet], probes: Sequence[SampleSet]
    ) -> "PairSpace":
        """All pairs of one of these references and one of these probes."""
        numbers = {finger.name: number for number, finger in enumerate(survey.fingers)}
        first, second = (
            np.array([numbers[each.finger] for each in side], int) for side in (references, probes)
        )
        return cls(first, second, _people(survey), unordered=False)

    def keys(self, references: Array, probes: Array) -> Array:
        """Turns two equally long arrays of indices, of references and of probes, into the pairs' keys."""
        if self.unordered:
            references, probes = np.minimum(references, probes), np.maximum(references, probes)
        return probes.astype(np.int64) * len(self.reference_fingers) + references

    def sides(self, keys: Array) -> tuple[Array, Array]:
        """Splits keys into each pair's place among the references, and among the probes."""
        probes, references = np.divmod(keys, len(self.reference_fingers))
        return references, probes

    def fingers(self, keys: Array) -> tuple[Array, Array]:
        """For each key, the index of its reference's finger, and of its probe's."""
        references, probes = self.sides(keys)
        return self.reference_fingers[references], self.probe_fingers[probes]

    def owners(self, keys: Array) -> tuple[Array, Array]:
        """For each key, the index of its reference's person, and of its probe's."""
        first, second = self.fingers(keys)
        return self.people[first], self.people[second]

    @cached_property
    def _own(self) -> tuple[Array, Array]:
        """For each probe, where the references of its own finger start and end."""
        fingers = self.reference_fingers
        return fingers.searchsorted(self.probe_fingers), fingers.searchsorted(self.probe_fingers, "right")

    @cached_property
    def _impostors_per_probe(self) -> Array:
        start, end = self._own
        return start if self.unordered else len(self.reference_fingers) - (end - start)

    @property
    def impostor_count(self) -> int:
        return int(self._impostors_per_probe.sum())

    def genuine(self) -> Array:
        """The keys of all genuine pairs."""
        start, end = self._own
        counts = (np.arange(len(start)) if self.unordered else end) - start
        probes, offsets = _locate(counts, _all_of(int(counts.sum())))
        return self.keys(start[probes] + offsets, probes)

    def impostors(self, count: int, seed: int) -> Array:
        """Draws the keys of distinct impostor pairs, each as likely as any other, without listing all."""
        chosen = _draw(self.impostor_count, count, seed)
        probes, offsets = _locate(self._impostors_per_probe, chosen)
        start, end = (edge[probes] for edge in self._own)
        return self.keys(np.where(offsets < start, offsets, offsets + end - start), probes)

    def same_person(self) -> Array:
        """Every impostor pair between two fingers of one person."""
        found, total = [], 0
        reference_people, probe_people = self.people[self.reference_fingers], self.people[self.probe_fingers]
        for person in np.flatnonzero(np.bincount(self.people) > 1):
            references = np.flatnonzero(reference_people == person)
            probes = np.flatnonzero(probe_people == person)
            total += len(references) * len(probes) // (1 + self.unordered)
            check_pair_count(total)
            compare = np.less if self.unordered else np.not_equal
            rows, columns = np.nonzero(
                compare.outer(self.reference_fingers[references], self.probe_fingers[probes])
            )
            found.append(self.keys(references[rows], probes[columns]))
        return union(*found)

    def searches(self, count: int, seed: int) -> tuple[Array, Array]:
        """Draws `count` probes to rank against one reference of each finger.

        Gives their keys as probes × fingers, and the column of each probe's own finger.
        """
        enrolled, gallery = np.unique(self.reference_fingers, return_index=True)
        probes = np.flatnonzero(np.isin(self.probe_fingers, enrolled))
        probes = seeded_choice(np.delete(probes, gallery) if self.unordered else probes, count, seed)
        check_pair_count(len(probes) * len(gallery))
        return self.keys(*np.meshgrid(gallery, probes)), enrolled.searchsorted(self.probe_fingers[probes])


@dataclass(frozen=True, eq=False)
class PairTable:
    """The scored pairs, each with its two sides."""

    references: Sequence[SampleSet]
    probes: Sequence[SampleSet]
    sides: Array
    """2 × pairs: each one's place among the references, and among the probes."""
    outcomes: Array
    """An `OUTCOME` for each pair."""
    is_counted: Array
    """False for the second sample, of one person's fingers, which counts in no general rate."""

    @property
    def scores(self) -> Array:
        return self.outcomes["score"]

    @cached_property
    def is_genuine(self) -> Array:
        return self.are_alike(lambda side: side.finger)

    def values(self, of_side: Callable[[SampleSet], Any]) -> tuple[Array, Array]:
        """Applies `of_side` to every pair's reference and probe, and gives one array for each side."""
        return (
            np.array([of_side(side) for side in self.references])[self.sides[0]],
            np.array([of_side(side) for side in self.probes])[self.sides[1]],
        )

    def are_alike(self, of_side: Callable[[SampleSet], Hashable]) -> Array:
        """Which pairs have the same value on both sides."""
        numbers: dict[Hashable, int] = {}
        return np.equal(*self.values(lambda side: numbers.setdefault(of_side(side), len(numbers))))


def union(*keys: Array) -> Array:
    """Merges arrays of keys into one that is sorted and has none twice."""
    merged = np.sort(np.concatenate([np.empty(0, np.int64), *(part.ravel() for part in keys)]), kind="stable")
    return merged[np.diff(merged, prepend=-1) != 0]


def seeded_choice(values: Array, count: int, seed: int) -> Array:
    """Draws at most `count` of the values, and keeps their order."""
    return values[_draw(len(values), count, seed)]


def check_pair_count(count: int) -> None:
    if count > MAX_PAIRS:
        raise DataSetError(f"That takes {count:,} pairs or more, and the limit is {MAX_PAIRS:,}.")


def _all_of(count: int) -> Array:
    check_pair_count(count)
    return np.arange(count)


def _draw(total: int, count: int, seed: int) -> Array:
    if count >= total:
        return _all_of(total)
    check_pair_count(count)
    return np.sort(np.random.default_rng(seed).choice(total, count, replace=False, shuffle=False))


def _locate(counts: Array, positions: Array) -> tuple[Array, Array]:
    """With groups of `counts` laid end to end: each position's group, and its place in that."""
    ends = np.cumsum(counts)
    groups = ends.searchsorted(positions, "right")
    return groups, positions - (ends - counts)[groups]


def _repeat_index(counts: list[int]) -> Array:
    return np.repeat(np.arange(len(counts)), counts)


def _people(survey: Survey) -> Array:
    numbers: dict[str, int] = {}
    return np.array([numbers.setdefault(f.person or f.name, len(numbers)) for f in survey.fingers])
