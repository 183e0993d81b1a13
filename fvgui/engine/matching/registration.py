"""Lays one finger on another: which way round, then the whole finger, then each patch."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fvgui.domain.arrays import Floats
from fvgui.domain.match import MatchSettings, Registration
from fvgui.domain.sample import Features
from fvgui.engine.matching.outlines import outline_slide
from fvgui.engine.matching.patches import PatchGrid, matched_cells, patch_layout, refined
from fvgui.engine.matching.search import Pair, Search, rigid_peaks, search
from fvgui.engine.parameters import ScoreParameters


@dataclass(eq=False)
class Pairing:
    """One way to lay two fingers on each other. The patches are cut on the fixed one."""

    fixed: Features
    moving: Features
    probe_is_fixed: bool
    fixed_is_turned: bool = False
    moving_is_turned: bool = False

    @classmethod
    def of(cls, reference: Features, probe: Features) -> "Pairing":
        """Pairs two fingers. The one that shows more holds still, which makes the score symmetric."""
        if _holds_still(probe, reference):
            return cls(probe, reference, probe_is_fixed=True)
        return cls(reference, probe, probe_is_fixed=False)

    @property
    def pair(self) -> Pair:
        return self.fixed, self.moving

    def turned(self) -> "Pairing | None":
        """With one finger end for end. Only an image can be turned, so two templates have no other way."""
        if self.moving.turned:
            return Pairing(self.fixed, self.moving.turned(), self.probe_is_fixed, moving_is_turned=True)
        if self.fixed.turned:
            return Pairing(self.fixed.turned(), self.moving, self.probe_is_fixed, fixed_is_turned=True)
        return None


def _holds_still(finger: Features, other: Features) -> bool:
    if finger.shown != other.shown:
        return finger.shown > other.shown
    # Any order will do for a tie, as long as it does not depend on which is the probe.
    return finger.bits.tobytes() >= other.bits.tobytes()


@dataclass(frozen=True, eq=False)
class Registered:
    """Pairs that have been laid on each other. Every field has one entry for each pair."""

    pairings: list[Pairing]
    search: Search
    transforms: Floats
    """From the fixed strip's pixels to the moving one's."""
    grid: PatchGrid


def register(pairings: Sequence[Pairing], settings: MatchSettings, parameters: ScoreParameters) -> Registered:
    """Lays each finger on its partner, as far as `settings.registration` asks."""
    pairings = _the_right_way_round(pairings, settings, parameters)
    found = search([each.pair for each in pairings], settings, parameters)
    if settings.registration is Registration.ICP:
        transforms = np.array([by_outline(pairing, parameters) for pairing in pairings])
    else:
        transforms = found.transforms.copy()
    layout = patch_layout(settings, parameters)
    grid = PatchGrid.blank(len(pairings), layout)
    is_local = (found.peaks >= parameters.worth_moving_patches) & (
        settings.registration is Registration.LOCAL
    )
    for is_member, reach in ((~is_local, 0), (is_local, settings.local_range)):
        if len(members := is_member.nonzero()[0]):
            pairs = [pairings[i].pair for i in members]
            transforms[members], grid[members] = refined(
                pairs, transforms[members], layout, reach, parameters
            )
    return Registered(pairings, found, transforms, grid)


def laid_together(
    fixed: Features, moving: Features, parameters: ScoreParameters
) -> tuple[Features, Floats, float]:
    """Registers one pair.

    It gives `moving`, turned if need be; the (x, y) of its cell that faces each of `fixed`; and their
    agreement.
    """
    return all_laid_together([(fixed, moving)], parameters)[0]


def all_laid_together(
    pairs: Sequence[Pair], parameters: ScoreParameters
) -> list[tuple[Features, Floats, float]]:
    """`laid_together` for many pairs at once, which is quicker."""
    if not pairs:
        return []
    # Only the moving finger may turn. Where it can, `Pairing.turned` takes it anyway.
    pairings = [
        Pairing(fixed if moving.turned else fixed.one_way(), moving, False) for fixed, moving in pairs
    ]
    return as_laid(register(pairings, MatchSettings(), parameters), parameters)


def as_laid(found: Registered, parameters: ScoreParameters) -> list[tuple[Features, Floats, float]]:
    """What `laid_together` gives, for pairs that were registered with the default settings."""
    layout = patch_layout(MatchSettings(), parameters)
    return [
        (pairing.moving, matched_cells(layout, found.grid.shifts[i], found.transforms[i]), agreement)
        for i, (pairing, agreement) in enumerate(
            zip(found.pairings, found.grid.agreement.tolist(), strict=True)
        )
    ]


def by_outline(pairing: Pairing, parameters: ScoreParameters) -> Floats:
    """The 2×3 transform that the two outlines alone give."""
    slide = outline_slide(pairing.fixed.radius, pairing.moving.radius, parameters)
    return np.array([[1, 0, slide], [0, 1, 0]])


def _the_right_way_round(
    pairings: Sequence[Pairing], settings: MatchSettings, parameters: ScoreParameters
) -> list[Pairing]:
    """Each pair as it lies, or with one finger end for end if a rigid fit prefers that."""
    pairings, peaks = list(pairings), rigid_peaks([each.pair for each in pairings], settings, parameters)
    unsure = (peaks < parameters.sure_of_direction).nonzero()[0].tolist()
    if turned := {index: other for index in unsure if (other := pairings[index].turned())}:
        rivals = rigid_peaks([each.pair for each in turned.values()], settings, parameters)
        for (index, other), rival in zip(turned.items(), rivals.tolist(), strict=True):
            if rival > peaks[index] + parameters.clearly_turned:
                pairings[index] = other
    return pairings
