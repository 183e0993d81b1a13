"""Where the errors lie: by visit, sensor, quality, finger type, person and finger."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from fvgui.datasets.survey import Survey
from fvgui.domain.image import Array
from fvgui.evaluation.metrics import Scores
from fvgui.evaluation.pairs import PairTable
from fvgui.evaluation.reading import Intake

VISITS, SENSORS = ("Within visits", "Across visits"), ("Within sensors", "Across sensors")


@dataclass(frozen=True)
class Part:
    """The figures of some of an evaluation's pairs. A rate is None where it has no pair to rest on."""

    name: str
    genuine: int
    impostors: int
    non_matches: int
    false_matches: int
    fnmr: float | None
    fmr: float | None
    eer: float | None
    d_prime: float | None


Breakdown = dict[str, tuple[Part, ...]]


def break_down(survey: Survey, intake: Intake, table: PairTable, threshold: float) -> Breakdown:
    """Works out the rates of each group of pairs at a threshold.

    People and fingers are listed only if they have errors, the most first.
    """
    fingers, is_genuine = survey.fingers, table.is_genuine
    finger_numbers = {finger.name: number for number, finger in enumerate(fingers)}
    first, second = table.values(lambda side: finger_numbers[side.finger])

    def parts(names: Sequence[str], *memberships: Array) -> tuple[Part, ...]:
        """A pair counts once in each group that one of `memberships` puts it in."""
        distinct = list(dict.fromkeys(names))
        numbers = {name: number for number, name in enumerate(distinct)}
        groups, *others = (np.array([numbers[name] for name in names])[each] for each in memberships)
        rows = np.arange(len(groups))
        for other in others:
            more = np.flatnonzero(other != groups)
            rows, groups = np.concatenate([rows, more]), np.concatenate([groups, other[more]])
        rows, groups = rows[table.is_counted[rows]], groups[table.is_counted[rows]]
        split = np.split(rows[groups.argsort()], np.bincount(groups, minlength=len(distinct)).cumsum()[:-1])
        return tuple(
            _part(
                name,
                Scores(table.scores[own[is_genuine[own]]], table.scores[own[~is_genuine[own]]]),
                threshold,
            )
            for name, own in zip(distinct, split, strict=True)
            if name and len(own)
        )

    def with_errors(names: Sequence[str]) -> tuple[Part, ...]:
        erring = (part for part in parts(names, first, second) if part.non_matches or part.false_matches)
        return tuple(sorted(erring, key=lambda part: -part.non_matches - part.false_matches))

    breakdown: Breakdown = {}
    if survey.visits > 1:
        breakdown["visit"] = parts(VISITS, (~table.are_alike(lambda side: side.images[0].visit)).astype(int))
    if len(sensors := sorted({entry.sensor for entry in survey.entries})) > 1:
        low, high = np.sort(table.values(lambda side: sensors.index(side.images[0].sensor)), axis=0)
        met, places = np.unique(low * len(sensors) + high, return_inverse=True)
        names = [
            " × ".join(dict.fromkeys(sensors[n] or "unnamed" for n in divmod(m, len(sensors)))) for m in met
        ]
        breakdown["sensor"] = parts(SENSORS, (low != high).astype(int)) + parts(names, places)

    poorer = np.minimum(*table.values(intake.quality_of))
    edges = np.quantile(poorer[is_genuine], np.linspace(0, 1, 5))
    names = [f"{low:.2f} to {high:.2f}" for low, high in pairwise(edges)]
    breakdown["quality"] = parts(names, edges[1:-1].searchsorted(poorer))
    breakdown["finger_type"] = parts([finger.finger or "" for finger in fingers], first, second)
    breakdown["person"] = with_errors([finger.person or "" for finger in fingers])
    breakdown["finger"] = with_errors([finger.name for finger in fingers])
    return {kind: found for kind, found in breakdown.items() if found}


def _part(name: str, scores: Scores, threshold: float) -> Part:
    genuine, impostors = len(scores.genuine), len(scores.impostor)
    non_matches = int(scores.false_non_matches(threshold))
    false_matches = int(scores.false_matches(threshold))
    return Part(
        str(name),
        genuine,
        impostors,
        non_matches,
        false_matches,
        non_matches / genuine if genuine else None,
        false_matches / impostors if impostors else None,
        scores.eer() if genuine and impostors else None,
        scores.d_prime if genuine and impostors else None,
    )
