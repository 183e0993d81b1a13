"""What an evaluation found."""

from dataclasses import dataclass

from fvgui.domain.image import Array
from fvgui.domain.sample import Features, Pattern
from fvgui.evaluation.metrics import Scores
from fvgui.evaluation.options import Options
from fvgui.evaluation.pairs import PairSpace
from fvgui.evaluation.sides import Sides
from fvgui.evaluation.survey import ImageFile, Survey

QUOTED_RATES = (1e-2, 1e-3, 1e-4)


@dataclass(frozen=True, eq=False)
class ScoredPair:
    score: float
    reference_name: str
    reference: ImageFile | Features
    """An image or a template."""
    probe: ImageFile


@dataclass(frozen=True, eq=False)
class PairTable:
    """The genuine and the sampled impostor pairs: all that the rates rest on."""

    space: PairSpace
    keys: Array
    scores: Array
    retries: Array


@dataclass(frozen=True, eq=False)
class Evaluation:
    survey: Survey
    options: Options
    model_hash: str
    threshold: float | None
    """None for vein maps, whose similarity has no calibrated threshold."""
    sides: Sides
    table: PairTable
    scores: Scores
    eer: float
    eer_interval: tuple[float, float] | None
    same_person: Scores | None
    """With pairs of one person's different fingers as the impostors."""
    searches: int
    ranks: Array | None
    worst_genuine: tuple[ScoredPair, ...]
    worst_impostor: tuple[ScoredPair, ...]
    misfiled: dict[str, str]
    """Why each of these images seems to lie under the wrong finger."""
    heatmaps: tuple[Array, Array] | None
    """The mean patch scores of genuine and of impostor pairs."""
    pattern: Pattern | None
    """The marks that the set's fingers share. Only templates are cleared of them, as in a vault."""
    before: Scores | None = None
    eer_before: float | None = None
    ranks_before: Array | None = None
    """For `improvement`: the same pairs against the templates as they were enrolled."""
