"""Error rates. A pair is accepted when its score is at or above the threshold."""

import math
from dataclasses import dataclass

import numpy as np

from fvgui.domain.calibration import RULE_OF_THREE
from fvgui.domain.image import Array

MIN_PEOPLE_TO_RESAMPLE = 5
_RESAMPLES = 400
_IMPOSTORS_RESAMPLED = 100_000


def pairs_needed(rate: float) -> int:
    return math.ceil(round(RULE_OF_THREE / rate, 6))


class Scores:
    def __init__(self, genuine: Array, impostor: Array) -> None:
        self.genuine = np.sort(genuine)
        self.impostor = np.sort(impostor)

    def false_matches(self, threshold: Array | float) -> Array:
        return len(self.impostor) - np.asarray(self.impostor.searchsorted(threshold))

    def false_non_matches(self, threshold: Array | float) -> Array:
        return np.asarray(self.genuine.searchsorted(threshold))

    def fmr(self, threshold: Array | float) -> Array:
        return self.false_matches(threshold) / len(self.impostor)

    def fnmr(self, threshold: Array | float) -> Array:
        return self.false_non_matches(threshold) / len(self.genuine)

    def eer(self) -> float:
        """The mean of the two rates, at the threshold where they are closest."""
        thresholds = np.sort(np.concatenate([self.impostor, self.genuine]), kind="stable")
        return _equal_error(self.fmr(thresholds), self.fnmr(thresholds))

    def auc(self) -> float:
        """The chance that a genuine pair outscores an impostor pair. A tie counts half."""
        below = self.impostor.searchsorted(self.genuine) + self.impostor.searchsorted(self.genuine, "right")
        return float(below.mean() / 2 / len(self.impostor))

    def fnmr_at(self, fmr: float) -> float | None:
        """At the lowest threshold that keeps within `fmr`. None where the pairs are too few to say."""
        if len(self.impostor) < pairs_needed(fmr):
            return None
        allowed = math.floor(round(fmr * len(self.impostor), 6))
        return float(self.fnmr(np.nextafter(self.impostor[-allowed - 1], np.inf)))

    def curve_thresholds(self, points: int = 300) -> Array:
        """Few enough to draw, and dense in the tails, where single errors show."""

        def ranks(scores: Array) -> Array:
            return np.unique(np.geomspace(1, len(scores), points).round().astype(int)) - 1

        marks = np.concatenate([self.genuine[ranks(self.genuine)], self.impostor[::-1][ranks(self.impostor)]])
        return np.unique(np.concatenate([marks, np.nextafter(marks, np.inf)]))


@dataclass(frozen=True, eq=False)
class OwnedScores:
    """Scores, with the two people behind each."""

    scores: Array
    first: Array
    second: Array


def eer_interval(genuine: OwnedScores, impostor: OwnedScores, seed: int) -> tuple[float, float] | None:
    """The 95% interval when people are drawn with replacement, since one person's pairs fail together.

    None with too few people, and where no draw makes an error: resampling then has nothing to tell.
    """
    people = 1 + int(max(genuine.first.max(), impostor.first.max(), impostor.second.max()))
    if people < MIN_PEOPLE_TO_RESAMPLE:
        return None
    random = np.random.default_rng(seed)
    rows = random.choice(len(impostor.scores), min(len(impostor.scores), _IMPOSTORS_RESAMPLED), replace=False)
    first, second = impostor.first[rows], impostor.second[rows]
    # Two fingers of one person are drawn as often as that person: the second factor is a constant 1.
    second = np.where(first == second, people, second)
    levels, places = np.unique(np.concatenate([genuine.scores, impostor.scores[rows]]), return_inverse=True)
    genuine_places, impostor_places = np.split(places, [len(genuine.scores)])

    def share_below(where: Array, weights: Array) -> Array:
        counts = np.bincount(where, weights, len(levels))
        return (counts.cumsum() - counts) / counts.sum()

    rates = []
    for drawn in random.multinomial(people, np.full(people, 1 / people), _RESAMPLES):
        times = np.append(drawn, 1.0)
        genuine_weights, impostor_weights = times[genuine.first], times[first] * times[second]
        if genuine_weights.any() and impostor_weights.any():
            fmr = 1 - share_below(impostor_places, impostor_weights)
            rates.append(_equal_error(fmr, share_below(genuine_places, genuine_weights)))
    low, high = np.quantile(rates or [0.0], [0.025, 0.975])
    return (float(low), float(high)) if high > 0 else None


def rank_curve(scores: Array, own_columns: Array) -> Array:
    """The share of searches (rows) whose own finger is among the best 1, 2, 3… A tie counts against it."""
    own = scores[np.arange(len(scores)), own_columns]
    ranks = (scores >= own[:, None]).sum(axis=1)
    return np.bincount(ranks - 1, minlength=scores.shape[1]).cumsum() / len(scores)


def _equal_error(fmr: Array, fnmr: Array) -> float:
    closest = np.argmin(np.abs(fmr - fnmr))
    return float(fmr[closest] + fnmr[closest]) / 2
