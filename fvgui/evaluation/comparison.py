"""Several results side by side, and whether their differences are more than chance."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations

from fvgui.domain.errors import FvguiError
from fvgui.evaluation.resampling import Interval, interval, resampled
from fvgui.evaluation.result import Result

MAX_RESULTS = 24


@dataclass(frozen=True)
class Difference:
    """The second result's figure less the first's, with its 95% interval."""

    first: str
    second: str
    eer: float
    eer_interval: Interval | None
    d_prime: float | None
    d_prime_interval: Interval | None

    @property
    def lower_eer(self) -> str | None:
        """The better result, if it is better by more than chance."""
        return _beyond_chance(self.eer_interval, below=self.second, above=self.first)

    @property
    def higher_d_prime(self) -> str | None:
        return _beyond_chance(self.d_prime_interval, below=self.first, above=self.second)


@dataclass(frozen=True, eq=False)
class Comparison:
    results: tuple[Result, ...]
    """No two have the same name."""
    differences: tuple[Difference, ...]


def check_result_count(count: int) -> None:
    if count > MAX_RESULTS:
        raise FvguiError(f"That makes {count} results, and at most {MAX_RESULTS} can stand side by side.")


def unused_name(name: str, results: Sequence[Result]) -> str:
    taken = {result.name for result in results}
    names = (name, *(f"{name} ({number})" for number in range(2, len(taken) + 2)))
    return next(each for each in names if each not in taken)


def side_by_side(given: Sequence[Result], seed: int = 0) -> Comparison:
    check_result_count(len(given))
    results: list[Result] = []
    for result in given:
        results.append(replace(result, name=unused_name(result.name, results)))
    if len(results) < 2:
        return Comparison(tuple(results), ())
    draws = resampled([result.owned for result in results], seed)
    differences = []
    for (first, first_draws), (second, second_draws) in combinations(zip(results, draws, strict=True), 2):
        eers, d_primes = second_draws - first_draws
        before, after = first.scores.d_prime, second.scores.d_prime
        gain = None if before is None or after is None else after - before
        differences.append(
            Difference(
                first.name, second.name, second.eer - first.eer, interval(eers), gain, interval(d_primes)
            )
        )
    return Comparison(tuple(results), tuple(differences))


def _beyond_chance(span: Interval | None, *, below: str, above: str) -> str | None:
    if span is None or span[0] <= 0 <= span[1]:
        return None
    return below if span[1] < 0 else above
