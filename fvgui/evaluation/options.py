"""What an evaluation measures. The defaults are the product's own path."""

from dataclasses import dataclass
from enum import StrEnum

from fvgui.domain.errors import FvguiError
from fvgui.domain.template import TemplateKind

DEFAULT_IMPOSTORS = 50_000
EVERY = 10**15
"""As a number of pairs or searches: all that the set has."""


class Protocol(StrEnum):
    PAIRS = "pairs"
    TEMPLATES = "templates"
    IMPROVEMENT = "improvement"


class Gate(StrEnum):
    """What decides that a probe is learned."""

    REAL = "real"
    LABELS = "labels"


class FeatureKind(StrEnum):
    DESCRIPTORS = "descriptors"
    VEIN_MAPS = "vein-maps"


@dataclass(frozen=True)
class Options:
    protocol: Protocol = Protocol.PAIRS
    impostors: int = DEFAULT_IMPOSTORS
    searches: int | None = None
    """Probes ranked against every finger. None spends about as many pairs on that as on `impostors`."""
    seed: int = 0
    features: FeatureKind = FeatureKind.DESCRIPTORS
    template: TemplateKind = TemplateKind.WEIGHTED
    gate: Gate = Gate.REAL
    poor_sample: bool = False
    """Spoils one enrolment image in six."""
    keep_all: bool = False
    """Enrols every usable sample, without the check that they match each other."""

    def __post_init__(self) -> None:
        if self.impostors < 1:
            raise FvguiError("An evaluation needs at least one impostor pair.")
        changes_enrolment = self.template != TemplateKind.WEIGHTED or self.poor_sample or self.keep_all
        if self.protocol == Protocol.PAIRS and changes_enrolment:
            raise FvguiError("The pairs protocol enrols nobody, so the options for templates do not apply.")
        if self.protocol != Protocol.IMPROVEMENT and self.gate != Gate.REAL:
            raise FvguiError("Only the improvement protocol has a gate.")

    @property
    def departures(self) -> list[str]:
        """The choices that are not the defaults, as words for a result's name."""
        usual = Options()
        names = ("protocol", "features", "template", "gate", "poor_sample", "keep_all")
        chosen = {name: value for name in names if (value := getattr(self, name)) != getattr(usual, name)}
        return [name.replace("_", " ") if value is True else str(value) for name, value in chosen.items()]
