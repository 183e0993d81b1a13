"""Error rates. A pair is accepted when its score is at or above the threshold."""

import math
from bisect import bisect_left
from functools import cached_property
from statistics import NormalDist

import numpy as np

from fvgui.domain.calibration import RULE_OF_THREE
from fvgui.domain.image import Array


def pairs_needed(rate: float) -> int:
    """The fewest pairs that can show this rate: enough to hold three errors."""
    return math.ceil(round(RULE_OF_THREE / rate, 6))


def rate_bound(trials: int) -> float:
    """The rate at which so many independent trials would all pass only one time in twenty."""
    return -math.expm1(math.log(0.05) / trials)


def wilson_interval(rate: float, trials: int) -> tuple[float, float]:
    """Where a rate lies, with 95% confidence, that was measured on so many independent trials."""
    share = NormalDist().inv_cdf(0.975) ** 2 / trials
    reach = math.sqrt(share * rate * (1 - rate) + share**2 / 4)
    return max(0.0, (rate + share / 2 - reach) / (1 + share)), min(
        1.0, (rate + share / 2 + reach) / (1 + share)
    )


def separation(means: Array, variances: Array) -> float:
    """d′ = (genuine mean − impostor mean) / √(mean of the two variances)."""
    return float((means[0] - means[1]) / np.sqrt(variances.mean())) if variances.any() else math.nan


class Scores:
    """The genuine and the impostor scores, each sorted, and the rates that follow from them."""

    def __init__(self, genuine: Array, impostor: Array) -> None:
        self.genuine = np.sort(genuine)
        self.impostor = np.sort(impostor)

    def false_matches(self, threshold: Array | float) -> Array:
        """Counts the impostor scores at or above each threshold."""
        return len(self.impostor) - np.asarray(self.impostor.searchsorted(threshold))

    def false_non_matches(self, threshold: Array | float) -> Array:
        """Counts the genuine scores below each threshold."""
        return np.asarray(self.genuine.searchsorted(threshold))

    def fmr(self, threshold: Array | float) -> Array:
        """The false-match rate at each threshold."""
        return self.false_matches(threshold) / len(self.impostor)

    def fnmr(self, threshold: Array | float) -> Array:
        """The false-non-match rate at each threshold."""
        return self.false_non_matches(threshold) / len(self.genuine)

    @cached_property
    def eer_threshold(self) -> float:
        """Where the two rates are closest: halfway between two neighbouring scores, as in bob.measure."""
        score = self._lowest_accepted_at_eer()
        below = [
            kind[place - 1] for kind in (self.genuine, self.impostor) if (place := kind.searchsorted(score))
        ]
        if not below:
            return score
        # Between two floats that touch, the middle may round down to the one that must be refused.
        return float(max((max(below) + score) / 2, np.nextafter(max(below), np.inf)))

    def _lowest_accepted_at_eer(self) -> float:
        """Of two scores that are equally good, it is the higher."""

        def gap(threshold: float) -> int:
            """FNMR − FMR, in whole numbers so that a tie is exact. It never falls as the threshold rises."""
            misses, false_matches = int(self.false_non_matches(threshold)), int(self.false_matches(threshold))
            return misses * len(self.impostor) - false_matches * len(self.genuine)

        candidates: list[float] = []
        for scores in (self.genuine, self.impostor):
            crossing = bisect_left(scores, 0, key=gap)
            candidates += scores[max(0, crossing - 1) : crossing + 1].tolist()
        end = min(self.genuine[-1], self.impostor[-1])
        return min(candidates, key=lambda threshold: (abs(gap(threshold)), threshold > end, -threshold))

    def eer(self) -> float:
        """The equal error rate: the mean of the two rates where they are closest."""
        return self.hter(self.eer_threshold)

    def hter(self, threshold: float) -> float:
        """The half total error rate: the mean of the two rates at a threshold."""
        return float(self.fmr(threshold) + self.fnmr(threshold)) / 2

    def auc(self) -> float:
        """The chance that a genuine pair outscores an impostor pair. A tie counts half."""
        below = self.impostor.searchsorted(self.genuine) + self.impostor.searchsorted(self.genuine, "right")
        return float(below.mean() / 2 / len(self.impostor))

    @cached_property
    def d_prime(self) -> float | None:
        """The separation of the two kinds of score, or None where neither varies."""
        kinds = self.genuine, self.impostor
        if all(scores[0] == scores[-1] for scores in kinds):
            return None
        return separation(np.array([s.mean() for s in kinds]), np.array([s.var() for s in kinds]))

    def fnmr_at(self, fmr: float) -> float | None:
        """The FNMR at the lowest impostor score that keeps within `fmr`, or None if the pairs are too few."""
        if len(self.impostor) < pairs_needed(fmr):
            return None
        refused = self.impostor[-math.floor(round(fmr * len(self.impostor), 6)) - 1]
        accepted = self.impostor[self.impostor.searchsorted(refused, "right") :]
        return float(self.fnmr(accepted[0] if len(accepted) else np.nextafter(refused, np.inf)))

    def curve_thresholds(self, points: int = 300) -> Array:
        """Picks thresholds to draw a curve at: few, but dense in the tails, where single errors show."""

        def ranks(scores: Array) -> Array:
            return np.unique(np.geomspace(1, len(scores), points).round().astype(int)) - 1

        marks = np.concatenate([self.genuine[ranks(self.genuine)], self.impostor[::-1][ranks(self.impostor)]])
        return np.unique(np.concatenate([marks, np.nextafter(marks, np.inf)]))


def rank_curve(scores: Array, own_columns: Array) -> Array:
    """The share of searches (rows) whose own finger is among the best 1, 2, 3… A tie counts against it."""
    own = scores[np.arange(len(scores)), own_columns]
    ranks = (scores >= own[:, None]).sum(axis=1)
    return np.bincount(ranks - 1, minlength=scores.shape[1]).cumsum() / len(scores)
