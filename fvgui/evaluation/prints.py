"""Counts how many of a set's printed attacks get through, as image files."""

from dataclasses import dataclass

import numpy as np

from fvgui.datasets.lists import SampleSet
from fvgui.datasets.survey import Survey
from fvgui.evaluation.pairs import PairSpace, PairTable
from fvgui.evaluation.plan import image_sets
from fvgui.evaluation.reading import ComparisonSet, read_images
from fvgui.evaluation.scoring import Comparer
from fvgui.evaluation.workers import Workers

_STAGE = "Trying the attacks"


@dataclass(frozen=True)
class PrintCounts:
    """Each attack meets every live image of the finger that it copies."""

    attacks: int
    pairs: int
    accepted_pairs: int
    accepted: tuple[str, ...]
    """The attacks that pass against at least one."""
    table: PairTable | None = None
    """Its probes are the attacks. None in a run that 0.3.0 saved."""

    @classmethod
    def of(cls, table: PairTable, threshold: float) -> "PrintCounts":
        is_accepted = (table.scores >= threshold) & ~table.outcomes["retry"].astype(bool)
        accepted = tuple(table.probes[place].name for place in np.unique(table.sides[1, is_accepted]))
        return cls(len(table.probes), len(is_accepted), int(is_accepted.sum()), accepted, table)

    @property
    def iapmr(self) -> float:
        """The share of pairs accepted: the impostor attack presentation match rate of ISO/IEC 30107-3."""
        return self.accepted_pairs / self.pairs


def score_attacks(workers: Workers, survey: Survey, method: int) -> PairTable | None:
    """Compares each attack with the live images of its finger. None for a set with no attacks."""
    attacks = [
        SampleSet.of_image(image, finger.name) for finger in survey.fingers for image in finger.attacks
    ]
    if not attacks:
        return None
    attacked = {attack.finger for attack in attacks}
    live = [side for side in image_sets(survey) if side.finger in attacked]
    references, probes = (
        read_images(workers, [side.images[0] for side in sides], method, _STAGE).probes
        for sides in (live, attacks)
    )
    space = PairSpace.of_sides(survey, live, attacks)
    keys = space.genuine()
    outcomes = Comparer(workers, space, ComparisonSet(references, probes), method).outcomes(keys, _STAGE)
    return PairTable(live, attacks, np.array(space.sides(keys), np.int32), outcomes, np.ones(len(keys), bool))
