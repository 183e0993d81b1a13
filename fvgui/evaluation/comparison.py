"""Several results side by side, and whether their differences are more than chance."""

import hashlib
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from enum import StrEnum
from itertools import combinations

import numpy as np

from fvgui.datasets.progress import SILENT, Progress
from fvgui.domain.errors import FvguiError
from fvgui.domain.image import Array
from fvgui.evaluation.common_pairs import ABSENT, rows_in
from fvgui.evaluation.failures import Failures
from fvgui.evaluation.metrics import Scores, rate_bound
from fvgui.evaluation.pairs import seeded_choice
from fvgui.evaluation.resampling import (
    PAIRS_RESAMPLED,
    Interval,
    OwnedPairs,
    OwnedScores,
    interval,
    resampled,
)
from fvgui.evaluation.result import Result

MAX_RESULTS = 24
_Measured = tuple[Scores, OwnedPairs]


class Basis(StrEnum):
    """What two results have in common. Their difference is measured on that alone."""

    PAIRS = "pairs"
    FINGERS = "fingers"
    """Of the same names, in other pairs."""
    NOTHING = "nothing"
    """The difference may then lie in the fingers, so it gets no interval."""


@dataclass(frozen=True)
class Difference:
    """The second result's figure less the first's, with its 95% interval."""

    first: str
    second: str
    basis: Basis
    genuine: int
    impostors: int
    """The pairs that it rests on, in the result that has fewer."""
    eer: float
    eer_interval: Interval | None
    d_prime: float | None
    d_prime_interval: Interval | None
    only_first_fails: int | None = None
    only_second_fails: int | None = None
    """Of their common pairs, each at its own threshold."""

    @property
    def lower_eer(self) -> str | None:
        """The better result, if it is better by more than chance."""
        return self._beyond_chance(self.eer_interval, below=self.second, above=self.first)

    @property
    def higher_d_prime(self) -> str | None:
        return self._beyond_chance(self.d_prime_interval, below=self.first, above=self.second)

    @property
    def fields(self) -> dict[str, object]:
        """As in the JSON."""
        return asdict(self) | {"lower_eer": self.lower_eer, "higher_d_prime": self.higher_d_prime}

    def _beyond_chance(self, span: Interval | None, *, below: str, above: str) -> str | None:
        if span is None or span[0] <= 0 <= span[1]:
            return None
        return below if span[1] < 0 else above


@dataclass(frozen=True, eq=False)
class Comparison:
    """Several results, and the difference between every two."""

    results: tuple[Result, ...]
    """No two have the same name."""
    differences: tuple[Difference, ...]


def check_result_count(count: int) -> None:
    if count > MAX_RESULTS:
        raise FvguiError(
            f"That makes {count} results, and at most {MAX_RESULTS} can stand side by side. Remove some."
        )


def unused_name(name: str, results: Sequence[Result]) -> str:
    """The name, with a number if one of these results has it already."""
    taken = {result.name for result in results}
    names = (name, *(f"{name} ({number})" for number in range(2, len(taken) + 2)))
    return next(each for each in names if each not in taken)


def side_by_side(given: Sequence[Result], seed: int = 0, progress: Progress = SILENT) -> Comparison:
    """Compares every two results on what they have in common."""
    check_result_count(len(given))
    results: list[Result] = []
    for result in given:
        results.append(replace(result, name=unused_name(result.name, results)))
    differ, differences = _Differ(seed), []
    for first, second in combinations(results, 2):
        progress.check()
        differences.append(differ(first, second))
    return Comparison(tuple(results), tuple(differences))


class _Differ:
    """Remembers what it has worked out, since each result meets every other."""

    def __init__(self, seed: int) -> None:
        self._seed = seed
        self._draws: dict[bytes, Array] = {}
        self._errors: dict[Result, Array] = {}

    def __call__(self, first: Result, second: Result) -> Difference:
        rows = _common_rows(first, second)
        if rows is not None:
            ours, theirs = self._errors_of(first)[rows[0]], self._errors_of(second)[rows[1]]
            found = self._difference(first, second, Basis.PAIRS, self._on_pairs(first, second, rows))
            return replace(
                found,
                only_first_fails=int((ours & ~theirs).sum()),
                only_second_fails=int((theirs & ~ours).sum()),
            )
        if on_fingers := _on_common_fingers(first, second):
            return self._difference(first, second, Basis.FINGERS, on_fingers)
        return self._difference(first, second, Basis.NOTHING, [(r.scores, r.owned) for r in (first, second)])

    def _errors_of(self, result: Result) -> Array:
        if result not in self._errors:
            self._errors[result] = Failures(result).is_error
        return self._errors[result]

    def _on_pairs(self, first: Result, second: Result, rows: Array) -> list[_Measured]:
        """Both under the first one's names for the fingers, and the people of whichever knows them."""
        assert first.table and second.table
        namer, named = (second, rows[1]) if not any(first.owned.people) else (first, rows[0])
        assert namer.table
        numbers = {finger: number for number, finger in enumerate(namer.owned.fingers)}
        fingers = np.array(namer.table.values(lambda side: numbers[side.finger]))[:, named]
        is_genuine = namer.table.is_genuine[named]
        kinds = [np.flatnonzero(is_genuine), np.flatnonzero(~is_genuine)]
        drawn = [seeded_choice(kind, PAIRS_RESAMPLED, self._seed) for kind in kinds]
        found = []
        for scores in (first.table.scores[rows[0]], second.table.scores[rows[1]]):
            genuine, impostor = (OwnedScores(scores[kind], *fingers[:, kind]) for kind in drawn)
            owned = replace(namer.owned, genuine=genuine, impostor=impostor)
            found.append((Scores(*(scores[kind] for kind in kinds)), owned))
        return found

    def _difference(
        self, first: Result, second: Result, basis: Basis, measured: list[_Measured]
    ) -> Difference:
        (before, first_owned), (after, second_owned) = measured
        eers = d_primes = np.empty(0)
        if basis is not Basis.NOTHING:
            eers, d_primes = np.diff(self._resampled(first_owned, second_owned), axis=0)[0]
        genuine = min(len(before.genuine), len(after.genuine))
        impostors = min(len(before.impostor), len(after.impostor))
        change, span = after.eer() - before.eer(), interval(eers)
        if span:
            # So few genuine pairs cannot show a smaller difference, however the draws fall.
            span = min(span[0], change - rate_bound(genuine)), max(span[1], change + rate_bound(genuine))
        gain = None if before.d_prime is None or after.d_prime is None else after.d_prime - before.d_prime
        return Difference(
            first.name, second.name, basis, genuine, impostors, change, span, gain, interval(d_primes)
        )

    def _resampled(self, first: OwnedPairs, second: OwnedPairs) -> Array:
        if (first.fingers, first.people) != (second.fingers, second.people):
            return resampled([first, second], self._seed)
        for pairs in (first, second):
            if (key := _digest(pairs)) not in self._draws:
                self._draws[key] = resampled([pairs], self._seed)[0]
        return np.array([self._draws[_digest(pairs)] for pairs in (first, second)])


def _digest(pairs: OwnedPairs) -> bytes:
    arrays = (
        array for kind in (pairs.genuine, pairs.impostor) for array in (kind.scores, kind.first, kind.second)
    )
    return hashlib.sha256(b"".join([repr(pairs.people).encode(), *(a.tobytes() for a in arrays)])).digest()


def _common_rows(first: Result, second: Result) -> Array | None:
    """2 × pairs, if they are most of one result's pairs of each kind. Two samples share a few by chance."""
    if not (first.table and second.table):
        return None
    theirs = rows_in(first, second)
    ours = np.flatnonzero((theirs != ABSENT) & first.table.is_counted & second.table.is_counted[theirs])
    genuine = int(first.table.is_genuine[ours].sum())
    for result in (first, second):
        if 2 * genuine > len(result.scores.genuine) and 2 * (len(ours) - genuine) > len(
            result.scores.impostor
        ):
            return np.array([ours, theirs[ours]])
    return None


def _on_common_fingers(first: Result, second: Result) -> list[_Measured] | None:
    common, found = set(first.owned.fingers) & set(second.owned.fingers), []
    for result in (first, second):
        owned, is_common = result.owned, np.array([name in common for name in result.owned.fingers])
        genuine, impostor = owned.genuine.among(is_common), owned.impostor.among(is_common)
        if not (owned.are_named and len(genuine.scores) and len(impostor.scores)):
            return None
        scores = result.scores if is_common.all() else Scores(genuine.scores, impostor.scores)
        found.append((scores, replace(owned, genuine=genuine, impostor=impostor)))
    return found
