"""What an evaluation found."""

from dataclasses import dataclass

import numpy as np

from fvgui.datasets.survey import ImageFile, Survey
from fvgui.domain.image import Array
from fvgui.domain.sample import Features, Pattern
from fvgui.evaluation.breakdown import Breakdown
from fvgui.evaluation.metrics import Scores, rate_bound
from fvgui.evaluation.options import Options
from fvgui.evaluation.pairs import PairTable
from fvgui.evaluation.resampling import Interval, OwnedPairs
from fvgui.evaluation.sides import Sides

QUOTED_RATES = (1e-2, 1e-3, 1e-4)


@dataclass(frozen=True, eq=False)
class ScoredPair:
    score: float
    reference_name: str
    reference: ImageFile | Features
    """An image or a template."""
    probe: ImageFile


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Result:
    """What scores alone can tell, whichever tool made them."""

    name: str
    scores: Scores
    owned: OwnedPairs
    """All pairs, or a seeded sample where they are many."""
    eer_interval: Interval | None
    threshold: float | None = None
    """None for a score file, and for vein maps, whose similarity has no calibrated threshold."""
    unscored: int = 0
    """Rows of a score file that have no score."""

    @property
    def eer(self) -> float:
        return self.scores.eer()

    @property
    def best_impostor(self) -> float:
        return float(self.scores.impostor[-1])

    @property
    def margin(self) -> float:
        """Above 0 where some threshold makes no error."""
        return float(self.scores.genuine[0]) - self.best_impostor

    @property
    def trials(self) -> int:
        """The fingers that have a genuine pair. One finger's pairs are not independent trials."""
        return len(np.unique(self.owned.genuine.first))

    @property
    def eer_bound(self) -> float | None:
        """Only where there is no error, and so no interval."""
        return None if self.eer else rate_bound(self.trials)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Evaluation(Result):
    """The result of a folder."""

    survey: Survey
    options: Options
    model_hash: str
    sides: Sides
    table: PairTable
    breakdown: Breakdown
    same_person: Scores | None
    """With pairs of one person's different fingers as the impostors."""
    searches: int
    ranks: Array | None
    worst_genuine: tuple[ScoredPair, ...]
    worst_impostor: tuple[ScoredPair, ...]
    misfiled: dict[str, str]
    """Why each of these images seems to lie under the wrong finger."""
    twins: dict[str, str]
    """Why each of these fingers seems to be filed a second time."""
    heatmaps: tuple[Array, Array] | None
    """The mean patch scores of genuine and of impostor pairs."""
    pattern: Pattern | None
    """The marks that the set's fingers share. Only templates are cleared of them, as in a vault."""
    before: Scores | None = None
    ranks_before: Array | None = None
    """For `improvement`: the same pairs against the templates as they were enrolled."""

    @property
    def eer_before(self) -> float | None:
        return self.before.eer() if self.before else None

    @property
    def best_impostor(self) -> float:
        """Of both samples of impostor pairs."""
        return max(float(each.impostor[-1]) for each in (self.scores, self.same_person) if each)
