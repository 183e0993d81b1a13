"""What an evaluation measures. The defaults are the product's own path."""

import os
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Any

from fvgui.baselines.settings import Settings
from fvgui.domain.errors import FvguiError
from fvgui.domain.template import TemplateKind

DEFAULT_IMPOSTORS = 50_000
EVERY = 10**15
"""As a number of pairs or searches: all that the set has."""


class Protocol(StrEnum):
    """The protocols that fit any set."""

    PAIRS = "pairs"
    TEMPLATES = "templates"
    IMPROVEMENT = "improvement"
    ACROSS_VISITS = "across-visits"
    FVC = "fvc"


LISTS = "lists"
"""The protocol of a survey that was made from bob's list files."""
UTFVP_FINGERS = ("left-ring", "left-middle", "left-index", "right-index", "right-middle", "right-ring")
"""In the order of their numbers."""
PUBLISHED = (
    *(f"vera-{name}" for name in ("nom", "full", "fifty", "b")),
    *(f"utfvp-{name}" for name in ("nom", "full", "1vsall")),
    *(f"utfvp-{name}-{finger}" for name in ("nom", "full") for finger in UTFVP_FINGERS),
)
PROTOCOLS = (*(protocol.value for protocol in Protocol), *PUBLISHED)
ENROLLING = (Protocol.TEMPLATES, Protocol.IMPROVEMENT)
FUSING = (*ENROLLING, LISTS)
"""These may make a template of several images."""
SAMPLING = (Protocol.PAIRS, Protocol.ACROSS_VISITS, *ENROLLING)
"""These draw a sample of the impostor pairs. The others name theirs."""

SHIPPED, VEIN_MAPS, PATCH_CNN = "descriptors", "vein-maps", "patch-cnn"
CLASSIC = ("maximum-curvature", "repeated-lines", "wide-line", "principal-curvature")
WITH_LOCAL_SCORES = (SHIPPED, VEIN_MAPS, PATCH_CNN)
METHODS = (*WITH_LOCAL_SCORES, *CLASSIC)
MethodChoice = Any
"""One of `METHODS`, or an analyst's own: `FILE.py:CLASS`, a class, or an object."""


@dataclass(frozen=True)
class Variant:
    """A method with its settings."""

    features: MethodChoice = SHIPPED
    settings: Settings = Settings()

    @property
    def words(self) -> list[str]:
        """What is not the default, for a result's name."""
        return [*([] if self.features == SHIPPED else [method_name(self.features)]), *self.settings.words]


class Gate(StrEnum):
    """What decides that a probe is learned."""

    REAL = "real"
    LABELS = "labels"


@dataclass(frozen=True)
class Options:
    """The protocol, the method and the other choices of one evaluation."""

    protocol: str = Protocol.PAIRS
    impostors: int = DEFAULT_IMPOSTORS
    searches: int | None = None
    """Probes ranked against every finger. None spends about as many pairs on that as on `impostors`."""
    seed: int = 0
    features: MethodChoice = SHIPPED
    template: TemplateKind = TemplateKind.WEIGHTED
    gate: Gate = Gate.REAL
    poor_sample: bool = False
    """Spoils one enrolment image in six."""
    keep_all: bool = False
    """Enrols every usable sample, without the check that they match each other."""
    settings: Settings = Settings()
    genuine: int = EVERY
    """The most genuine pairs to draw."""
    is_brief: bool = False
    """Only the genuine and the impostor pairs: no searches, second sample, heatmaps or attacks."""

    def __post_init__(self) -> None:
        if self.protocol not in (*PROTOCOLS, LISTS):
            raise FvguiError(f"There is no protocol {self.protocol!r}. Choose from: {', '.join(PROTOCOLS)}.")
        if min(self.impostors, self.genuine) < 1:
            raise FvguiError("An evaluation needs at least one impostor pair, and one genuine pair.")
        changes_sample = self.impostors not in (DEFAULT_IMPOSTORS, EVERY) or self.searches is not None
        if (changes_sample or self.genuine != EVERY) and self.protocol not in SAMPLING:
            raise FvguiError(f"The {self.protocol} protocol names its own pairs, so it draws no sample.")
        changes_enrolment = self.template != TemplateKind.WEIGHTED or self.poor_sample or self.keep_all
        if changes_enrolment and self.protocol not in ENROLLING:
            raise FvguiError(
                f"The {self.protocol} protocol enrols nobody, so the options for templates do not apply."
            )
        if self.settings.alpha is not None and self.protocol not in FUSING:
            raise FvguiError(f"The {self.protocol} protocol makes no template, so alpha does not apply.")
        if self.protocol != Protocol.IMPROVEMENT and self.gate != Gate.REAL:
            raise FvguiError("Only the improvement protocol has a gate.")

    @property
    def variant(self) -> Variant:
        return Variant(self.features, self.settings)

    @property
    def departures(self) -> list[str]:
        """The choices that are not the defaults, as words for a result's name."""
        usual = Options()
        names = ("protocol", "features", "template", "gate", "poor_sample", "keep_all")
        chosen = {name: getattr(self, name) for name in names} | {"features": method_name(self.features)}
        return [
            name.replace("_", " ") if value is True else str(value)
            for name, value in chosen.items()
            if value != getattr(usual, name)
        ] + self.settings.words


def method_name(choice: MethodChoice) -> str:
    if isinstance(choice, str | os.PathLike):
        return Path(choice).name
    return choice.__name__ if isinstance(choice, type) else type(choice).__name__
