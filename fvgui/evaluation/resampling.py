"""What chance alone does to a figure. People are drawn with replacement, since their pairs fail together."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fvgui.domain.image import Array
from fvgui.evaluation.metrics import Scores, rate_bound, separation, wilson_interval

MIN_PEOPLE_TO_RESAMPLE = 5
PAIRS_RESAMPLED = 100_000
"""Of each kind."""
_DRAWS = 400
Interval = tuple[float, float]


@dataclass(frozen=True, eq=False)
class OwnedScores:
    """Scores, with the numbers of the two fingers behind each."""

    scores: Array
    first: Array
    second: Array

    def among(self, is_chosen: Array) -> "OwnedScores":
        """Keeps the pairs of which both fingers are chosen. `is_chosen` has a truth for each finger."""
        kept = is_chosen[self.first] & is_chosen[self.second]
        return OwnedScores(self.scores[kept], self.first[kept], self.second[kept])


@dataclass(frozen=True, eq=False)
class OwnedPairs:
    """Scored pairs of both kinds, with whose fingers they show, so that people can be resampled."""

    genuine: OwnedScores
    impostor: OwnedScores
    fingers: Sequence[str]
    people: Sequence[str | None]
    """Each finger's owner, where that is known."""
    are_named: bool = True
    """False for bare scores, where each pair stands for a finger of its own."""

    @classmethod
    def of_scores(cls, genuine: Array, impostor: Array) -> "OwnedPairs":
        first, second = np.split(np.arange(len(genuine) + len(impostor)), [len(genuine)])
        names = [str(number) for number in range(len(first) + len(second))]
        kinds = OwnedScores(genuine, first, first), OwnedScores(impostor, second, second)
        return cls(*kinds, names, [None] * len(names), are_named=False)

    @property
    def unit(self) -> str:
        return "person" if any(self.people) else "finger" if self.are_named else "pair"

    @property
    def trials(self) -> int:
        """Counts the fingers that have a genuine pair. One finger's pairs are not independent trials."""
        return len(np.unique(self.genuine.first))


def eer_interval(scores: Scores, owned: OwnedPairs, seed: int) -> Interval | None:
    """Finds the EER's 95% interval by resampling, and widens it to what the number of pairs allows.

    A draw can only repeat the errors that were seen. With few genuine pairs, all may pass by luck.
    """
    eer, drawn = scores.eer(), interval(resampled([owned], seed)[0, 0])
    if drawn is None:
        return None
    low, high = wilson_interval(eer, len(scores.genuine))
    return min(drawn[0], low), max(drawn[1], high, eer + (1 - eer) * rate_bound(owned.trials))


def resampled(results: Sequence[OwnedPairs], seed: int) -> Array:
    """Works out the figures on each draw of the people, as results × (EER, d′) × draws.

    They are NaN where the people are too few. One draw holds for all results, so a person who is hard for two
    of them does not blur their difference.
    """
    owners = {f: p for each in results for f, p in zip(each.fingers, each.people, strict=True) if p}
    names = [
        [person or owners.get(finger, finger) for finger, person in zip(e.fingers, e.people, strict=True)]
        for e in results
    ]
    everyone = np.unique(np.concatenate(names))
    return np.array(
        [
            _figures(pairs, everyone.searchsorted(people), len(everyone), seed)
            for pairs, people in zip(results, names, strict=True)
        ]
    )


def interval(draws: Array) -> Interval | None:
    """The middle 95%. None where every draw gives 0, as without errors: resampling then tells nothing."""
    draws = draws[np.isfinite(draws)]
    if not len(draws):
        return None
    low, high = np.quantile(draws, [0.025, 0.975]).tolist()
    return (low, high) if low or high else None


def _figures(pairs: OwnedPairs, people: Array, count: int, seed: int) -> Array:
    figures, random = np.full((2, _DRAWS), np.nan), np.random.default_rng(seed)
    if len(set(people.tolist())) < MIN_PEOPLE_TO_RESAMPLE:
        return figures
    genuine, impostor = pairs.genuine, pairs.impostor
    owner, first, second = people[genuine.first], people[impostor.first], people[impostor.second]
    # Two fingers of one person are drawn as often as that person: the second factor is a constant 1.
    second = np.where(first == second, count, second)
    levels, places = np.unique(np.concatenate([genuine.scores, impostor.scores]), return_inverse=True)
    levels -= levels.mean()
    kinds = np.split(places, [len(genuine.scores)])
    for draw in range(_DRAWS):
        times = np.append(np.bincount(random.integers(count, size=count), minlength=count), 1.0)
        weights = times[owner], times[first] * times[second]
        if all(each.any() for each in weights):
            shares = np.array(
                [np.bincount(k, w / w.sum(), len(levels)) for k, w in zip(kinds, weights, strict=True)]
            )
            fnmr, below = shares.cumsum(axis=1) - shares
            closest, means = np.argmin(np.abs(1 - below - fnmr)), shares @ levels
            variances = (shares @ levels**2 - means**2).clip(0)
            figures[:, draw] = abs(round((1 - below + fnmr)[closest] / 2, 10)), separation(means, variances)
    return figures
