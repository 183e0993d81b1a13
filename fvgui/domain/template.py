"""Several samples of one finger, fused."""

from dataclasses import dataclass
from enum import StrEnum

from fvgui.domain.arrays import Floats
from fvgui.domain.sample import Features


class TemplateKind(StrEnum):
    """How samples become a template. Enrolments are `WEIGHTED`; the others are there for comparison."""

    SINGLE = "single"
    PROTOTYPE = "prototype"
    AVERAGE = "average"
    WEIGHTED = "weighted"


@dataclass(frozen=True, eq=False)
class Template:
    """The features of one finger, merged from several samples, and the weight of each sample."""

    features: Features
    """The merged features, with binary descriptors for matching."""
    shares: Floats
    """For each cell and bit, the weighted share of the samples that have the bit set."""
    weights: tuple[float, ...]
    """One per enrolled sample. After learning: one for the enrolment, then one per learned probe."""
    sample_count: int
    """How many samples the enrolment had."""
