"""Several samples of one finger, fused."""

from dataclasses import dataclass
from enum import StrEnum

from fvgui.domain.image import Array
from fvgui.domain.sample import Features


class TemplateKind(StrEnum):
    """The product enrols weighted templates. The others exist to be measured against them."""

    SINGLE = "single"
    PROTOTYPE = "prototype"
    AVERAGE = "average"
    WEIGHTED = "weighted"


@dataclass(frozen=True, eq=False)
class Template:
    features: Features
    """Binarised, for matching."""
    shares: Array
    """Before binarising: per cell and bit, the weighted share of the samples that have it set."""
    weights: tuple[float, ...]
    """After generation, one per sample. After improvement, the enrolment's, then one per kept probe."""
    sample_count: int
    """How many samples the enrolment had."""
