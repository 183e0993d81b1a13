"""The settings and the results of comparing two sets of features."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum

from fvgui.domain.arrays import Floats, Integers, Mask
from fvgui.domain.image import BriefRepr
from fvgui.domain.sample import Deferred

MINIMUM_SCORE = 0.0
"""No pair scores lower. A pair with an unusable image scores this."""


class Fusion(StrEnum):
    """The rule that turns the patches' scores into one score."""

    MEAN = "mean"
    VOTE = "vote"
    FIXED_FAR = "fixed-far"


class Registration(StrEnum):
    """How far alignment goes. Each level includes those before it."""

    ICP = "icp"
    GLOBAL = "global"
    LOCAL = "local"


@dataclass(frozen=True)
class MatchSettings:
    """How two fingers are aligned and compared.

    Lengths are in cells of the descriptor grid. The thresholds hold for the defaults only.
    """

    patch_height: int = 8
    patch_width: int = 16
    overlap: float = 0.5
    fusion: Fusion = Fusion.MEAN
    registration: Registration = Registration.LOCAL
    roll_range: int = 20
    """How far global registration looks around the finger, either way."""
    slide_range: int = 18
    """How far it looks along the finger."""
    local_range: int = 1
    """How far one patch may then move."""


@dataclass(frozen=True, eq=False, repr=False)
class Alignment(BriefRepr):
    """How the probe was laid onto the reference.

    Each transform is a 2×3 affine map from the probe's strip pixels (x, y) to the reference's.
    """

    coarse: Floats
    """The transform that follows from the outlines alone."""
    transform: Floats
    """The final transform, which the patches were cut with."""
    shift_scores: Floats
    """Rolls × slides: the global score at each shift that was tried."""
    rolls: Integers
    slides: Integers
    """The shift of each row and each column of `shift_scores`, in strip pixels."""


@dataclass(frozen=True, eq=False, repr=False)
class Patches(BriefRepr):
    """The patch pairs that lie inside both fingers, one row of each array per pair."""

    probe_boxes: Integers
    reference_boxes: Integers
    """Pairs × 4, as `probe_boxes` is: x, y, width and height in strip pixels."""
    positions: Integers
    """Pairs × 2: row and column of the cell at the patch's centre, which selects its fixed-FAR threshold."""
    scores: Floats
    """From −1 to 1. Unrelated patches score a little above 0."""
    weights: Floats
    """From 0 to 1: how much clear finger both patches show."""
    thresholds: Floats
    """What the patch must exceed to vote: its fixed-FAR threshold under that rule, else the common one."""

    @property
    def votes(self) -> Mask:
        """For each pair, whether its score exceeds its threshold."""
        return self.scores > self.thresholds


@dataclass(frozen=True)
class ScorePenalties:
    """What lowers a score, because patches can agree for other reasons than the same veins."""

    glass: float
    """The share of the agreement that is put down to marks. Only a would-be accept is checked for them."""
    extent: float
    """Under 1 where little of the finger was compared, or little of it with confidence."""


@dataclass(frozen=True, eq=False)
class MatchSteps:
    """The steps that led to a score. Only drawing needs them."""

    alignment: Alignment
    patches: Patches
    fused: Mapping[Fusion, float]
    """The score under each rule, from 0 to 1."""


@dataclass(frozen=True, eq=False)
class Match:
    """One probe against one reference. Its steps are worked out when one is first asked for."""

    settings: MatchSettings
    score: float
    steps: Deferred[MatchSteps]
    penalties: ScorePenalties
    is_print: bool = False
    """One of the two is a paper print of the other, so every score is the lowest."""

    @property
    def alignment(self) -> Alignment:
        return self.steps().alignment

    @property
    def patches(self) -> Patches:
        return self.steps().patches

    @property
    def fused(self) -> Mapping[Fusion, float]:
        return self.steps().fused

    def __repr__(self) -> str:
        return f"<Match with score {self.score:.3f}, from {len(self.patches.scores)} patches>"
