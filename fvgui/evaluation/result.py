"""What an evaluation found."""

from dataclasses import dataclass, field

from fvgui.datasets.survey import Survey
from fvgui.domain.image import Array
from fvgui.domain.sample import Features, Pattern
from fvgui.evaluation.breakdown import Breakdown
from fvgui.evaluation.metrics import Scores, rate_bound
from fvgui.evaluation.options import WITH_LOCAL_SCORES, Options, Variant
from fvgui.evaluation.pairs import PairTable
from fvgui.evaluation.prints import PrintCounts
from fvgui.evaluation.reading import Intake
from fvgui.evaluation.resampling import Interval, OwnedPairs

QUOTED_RATES = (1e-2, 1e-3, 1e-4)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Result:
    """What scores alone can tell, whichever tool made them."""

    name: str
    scores: Scores
    owned: OwnedPairs
    """All pairs, or a seeded sample where they are many."""
    eer_interval: Interval | None
    threshold: float | None = None
    """Only the shipped method has a calibrated one, and only under the product's matching settings."""
    unscored: int = 0
    """Rows of a score file that have no score."""
    table: PairTable | None = None
    """None where the pairs have no names."""
    prints: PrintCounts | None = None
    """For a set that has attacks."""

    @property
    def owners(self) -> frozenset[str]:
        """The ids of a vault's people whom it names. A file that names them must pass `Copies`."""
        return frozenset()

    @property
    def attacks(self) -> PairTable | None:
        return self.prints.table if self.prints else None

    @property
    def inspected_as(self) -> Variant:
        """The method that Inspect shows its pairs with."""
        return Variant()

    @property
    def usual_threshold(self) -> float:
        """The threshold at which pairs count as errors: the calibrated one, or else the EER's."""
        return self.scores.eer_threshold if self.threshold is None else self.threshold

    @property
    def eer(self) -> float:
        return self.scores.eer()

    @property
    def best_impostor(self) -> float:
        return float(self.scores.impostor[-1])

    @property
    def margin(self) -> float:
        """The worst genuine score less the best impostor's. Above 0, some threshold makes no error."""
        return float(self.scores.genuine[0]) - self.best_impostor

    @property
    def eer_bound(self) -> float | None:
        """The 95% upper bound of the EER where there is no error, and so no interval. Else None."""
        return None if self.eer else rate_bound(self.owned.trials)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Evaluation(Result):
    """The result of a folder."""

    survey: Survey
    options: Options
    model_hash: str
    intake: Intake
    table: PairTable
    breakdown: Breakdown
    same_person: Scores | None
    """With pairs of one person's different fingers as the impostors."""
    searches: int
    ranks: Array | None
    misfiled: dict[str, str]
    """Why each of these images seems to lie under the wrong finger."""
    twins: dict[str, str]
    """The fingers that seem to be filed a second time, each with the other name."""
    heatmaps: tuple[Array, Array] | None
    """The mean patch scores of genuine and of impostor pairs."""
    pattern: Pattern | None
    """The marks that the set's fingers share. Only templates are cleared of them, as in a vault."""
    before: Scores | None = None
    ranks_before: Array | None = None
    """For `improvement`: the same pairs against the templates as they were enrolled."""
    development: "Evaluation | None" = None
    """The result on a protocol's `dev`, where this one is on its `eval`."""
    warning: str = ""
    settings: dict[str, str | int | float] = field(default_factory=dict)
    """All that its method has, the defaults too."""
    trained_fingers: int = 0
    variant: Variant | None = field(default=None, compare=False)
    """Its method as it was run, if that gives local scores. It is never saved."""
    templates: dict[int, Features] = field(default_factory=dict, compare=False)
    """The shipped method's, by their place among the references. They are never saved."""

    @property
    def owners(self) -> frozenset[str]:
        return self.survey.owners

    @property
    def usual_threshold(self) -> float:
        if self.threshold is None and self.development:
            return self.development.scores.eer_threshold
        return super().usual_threshold

    @property
    def inspected_as(self) -> Variant:
        """A saved run has no training, and its class is never run."""
        is_known = self.options.features in WITH_LOCAL_SCORES and not self.trained_fingers
        return self.variant or (self.options.variant if is_known else Variant())

    @property
    def hter(self) -> float | None:
        """The half total error rate, at the threshold of the EER on `dev`."""
        return self.scores.hter(self.development.scores.eer_threshold) if self.development else None

    @property
    def best_impostor(self) -> float:
        """The highest impostor score, in the sample of one person's fingers too."""
        return max(float(each.impostor[-1]) for each in (self.scores, self.same_person) if each)
