"""Compares a probe with many references at once, whichever way each finger points.

A pair's score depends neither on which of the two is the probe, nor on the other pairs beside it.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from fvgui.domain.calibration import Calibration
from fvgui.domain.image import Array
from fvgui.domain.match import (
    MINIMUM_SCORE,
    Alignment,
    Fusion,
    Match,
    MatchSettings,
    Patches,
    Registration,
    ScorePenalties,
)
from fvgui.domain.sample import CELL, STRIP_SHAPE, Features
from fvgui.engine.matching.fusion import extent, fuse, patch_thresholds, richness
from fvgui.engine.matching.patches import (
    PatchGrid,
    matched_cells,
    matched_middles,
    patch_layout,
    refined,
    score_patches,
)
from fvgui.engine.matching.search import Search, outline_slide, search
from fvgui.engine.parameters import ScoreParameters
from fvgui.engine.prints import which_is_print

_SEARCHED_TOGETHER = 32
"""More would not fit the processor's cache."""
_END_FOR_END = np.array([[-1, 0, STRIP_SHAPE[1] - 1], [0, -1, STRIP_SHAPE[0] - 1], [0, 0, 1]])
MarkCheck = Callable[[Features, Features, Array], float]
"""Given a pair and where its cells face each other, the share of its agreement that is put down to marks."""


@dataclass(eq=False)
class Pairing:
    """One way to lay two fingers on each other. The patches are cut on the fixed one."""

    fixed: Features
    moving: Features
    probe_is_fixed: bool
    fixed_is_turned: bool = False
    moving_is_turned: bool = False

    def turned(self) -> "Pairing | None":
        """With one finger end for end. Only an image can be turned, so two templates have no other way."""
        if self.moving.turned:
            return Pairing(self.fixed, self.moving.turned(), self.probe_is_fixed, moving_is_turned=True)
        if self.fixed.turned:
            return Pairing(self.fixed.turned(), self.moving, self.probe_is_fixed, fixed_is_turned=True)
        return None


@dataclass(frozen=True, eq=False)
class Registered:
    """Every field has one entry for each pair."""

    pairings: list[Pairing]
    searches: list[tuple[Search, int]]
    transforms: Array
    """From the fixed strip's pixels to the moving one's."""
    grid: PatchGrid


def register(pairings: Sequence[Pairing], settings: MatchSettings, parameters: ScoreParameters) -> Registered:
    """Lays each finger on its partner: first the whole of it, then each patch."""
    pairings, searches = list(pairings), _searches(pairings, settings, parameters)
    unsure = (i for i, (found, row) in enumerate(searches) if found.peaks[row] < parameters.sure_of_direction)
    others = {i: other for i in unsure if (other := pairings[i].turned())}
    for (i, other), (found, row) in zip(
        others.items(), _searches(list(others.values()), settings, parameters), strict=True
    ):
        first, first_row = searches[i]
        if found.peaks[row] > first.peaks[first_row]:
            pairings[i], searches[i] = other, (found, row)

    if settings.registration is Registration.ICP:
        transforms = np.array([_by_outline(pairing, parameters) for pairing in pairings])
    else:
        transforms = np.array([found.transforms[row] for found, row in searches])
    layout = patch_layout(settings, parameters)
    grid = PatchGrid.blank(len(pairings), layout)
    is_local = np.array([found.peaks[row] >= parameters.worth_moving_patches for found, row in searches])
    is_local &= settings.registration is Registration.LOCAL
    for members, reach in ((np.flatnonzero(~is_local), 0), (np.flatnonzero(is_local), settings.local_range)):
        if not len(members):
            continue
        fixed, moving = [pairings[i].fixed for i in members], [pairings[i].moving for i in members]
        part, tried = score_patches(fixed, moving, transforms[members], layout, reach, parameters)
        for n in np.flatnonzero(part.agreement > parameters.worth_refining[0]).tolist() if reach else ():
            i, one = members[n], slice(n, n + 1)
            transforms[i], part[one] = refined(
                fixed[n], moving[n], transforms[i], part[one], tried[n], layout, reach, parameters
            )
        grid[members] = part
    return Registered(pairings, searches, transforms, grid)


def laid_together(
    fixed: Features, moving: Features, parameters: ScoreParameters
) -> tuple[Features, Array, float]:
    """`moving`, turned if need be; the (x, y) of its cell that faces each of `fixed`; their agreement."""
    settings = MatchSettings()
    found = register([Pairing(fixed.one_way(), moving, probe_is_fixed=False)], settings, parameters)
    sources = matched_cells(patch_layout(settings, parameters), found.grid.shifts[0], found.transforms[0])
    return found.pairings[0].moving, sources, float(found.grid.agreement[0])


class Matches:
    """`scores` has each reference's score. An index gives its `Match`, with no second registration.

    `unchecked` has the mean rule's scores as they were before the checks for shared marks and for prints.
    `reference_is_print` and `probe_is_print` tell where one shows the other's veins in paper. Such a pair has
    the lowest score. Only pairs that would pass are checked.
    """

    def __init__(
        self,
        references: Sequence[Features],
        probe: Features,
        settings: MatchSettings,
        parameters: ScoreParameters,
        calibration: Calibration,
        check: MarkCheck,
    ) -> None:
        self._settings, self._parameters, self._calibration = settings, parameters, calibration
        self._layout = patch_layout(settings, parameters)
        self.scores = self.unchecked = np.empty(0)
        self.reference_is_print, self.probe_is_print = np.zeros((2, len(references)), bool)
        if not references:
            return
        self.registered = found = register(
            [_pairing(each, probe) for each in references], settings, parameters
        )
        fixed, moving = [each.fixed for each in found.pairings], [each.moving for each in found.pairings]
        glass = np.zeros(len(references))
        self._penalties = np.column_stack(
            [glass, richness(fixed, moving, parameters), extent(fixed, moving, found.grid, parameters)]
        )
        self.unchecked = self._fused(Fusion.MEAN, slice(None))
        for i in np.flatnonzero(self.unchecked >= calibration.threshold).tolist():
            sources = matched_cells(self._layout, found.grid.shifts[i], found.transforms[i])
            self._penalties[i, 0] = check(fixed[i], moving[i], sources)
            prints = which_is_print(fixed[i], moving[i], sources, parameters)
            self.reference_is_print[i], self.probe_is_print[i] = (
                prints[::-1] if found.pairings[i].probe_is_fixed else prints
            )
        self.scores = self._fused(settings.fusion, slice(None))

    @property
    def is_print(self) -> Array:
        return self.reference_is_print | self.probe_is_print

    def __getitem__(self, index: int) -> Match:
        fused = {rule: float(self._fused(rule, slice(index, index + 1))[0]) for rule in Fusion}
        penalties = ScorePenalties(*self._penalties[index].tolist())
        is_print = bool(self.is_print[index])
        return Match(self._settings, self._alignment(index), self._patches(index), fused, penalties, is_print)

    def _fused(self, rule: Fusion, pairs: slice) -> Array:
        thresholds = patch_thresholds(rule, self._layout.centres, self._calibration)
        scores = fuse(rule, self.registered.grid[pairs], thresholds, self._penalties[pairs])
        return np.where(self.is_print[pairs], MINIMUM_SCORE, scores)

    def _alignment(self, index: int) -> Alignment:
        pairing, (found, row) = self.registered.pairings[index], self.registered.searches[index]

        def from_probe(transform: Array) -> Array:
            whole = np.vstack([transform, (0, 0, 1)])
            whole = _END_FOR_END @ whole if pairing.moving_is_turned else whole
            whole = whole @ _END_FOR_END if pairing.fixed_is_turned else whole
            return (whole if pairing.probe_is_fixed else np.linalg.inv(whole))[:2]

        # Shifts are told in the reference's own direction.
        reference_is_turned = pairing.moving_is_turned if pairing.probe_is_fixed else pairing.fixed_is_turned
        step = 1 if pairing.probe_is_fixed != reference_is_turned else -1
        return Alignment(
            from_probe(_by_outline(pairing, self._parameters)),
            from_probe(self.registered.transforms[index]),
            found.shift_scores[row, ::step, ::step],
            found.rolls,
            found.slides,
        )

    def _patches(self, index: int) -> Patches:
        pairing, grid, layout = self.registered.pairings[index], self.registered.grid, self._layout
        shown, size = grid.weights[index] > 0, CELL * layout.size
        middles = matched_middles(layout, grid.shifts[index], self.registered.transforms[index])

        def boxes(corners: Array, is_turned: bool) -> Array:
            corners = STRIP_SHAPE[::-1] - size - corners if is_turned else corners
            return np.hstack([corners, np.broadcast_to(size, corners.shape)])[shown]

        fixed = boxes(CELL * layout.corners, pairing.fixed_is_turned)
        moving = boxes((middles - (size - 1) / 2).round().astype(int), pairing.moving_is_turned)
        positions = layout.centres[shown]
        return Patches(
            *((fixed, moving) if pairing.probe_is_fixed else (moving, fixed)),
            positions,
            grid.scores[index, shown],
            grid.weights[index, shown],
            patch_thresholds(self._settings.fusion, positions, self._calibration),
        )


def _pairing(reference: Features, probe: Features) -> Pairing:
    """The one that shows more holds still, whichever it is, which makes the score symmetric."""
    is_tie = probe.shown == reference.shown
    if probe.bits.tobytes() >= reference.bits.tobytes() if is_tie else probe.shown > reference.shown:
        return Pairing(probe, reference, probe_is_fixed=True)
    return Pairing(reference, probe, probe_is_fixed=False)


def _searches(
    pairings: Sequence[Pairing], settings: MatchSettings, parameters: ScoreParameters
) -> list[tuple[Search, int]]:
    """For each pairing, the search that it was part of and its row there."""
    groups = defaultdict(list)
    for i, each in enumerate(pairings):
        groups[each.probe_is_fixed, each.fixed if each.probe_is_fixed else each.moving].append(i)
    found: dict[int, tuple[Search, int]] = {}
    for (probe_is_fixed, probe), members in groups.items():
        for start in range(0, len(members), _SEARCHED_TOGETHER):
            batch = members[start : start + _SEARCHED_TOGETHER]
            if probe_is_fixed:
                result = search([probe], [pairings[i].moving for i in batch], settings, parameters)
            else:
                result = search([pairings[i].fixed for i in batch], [probe], settings, parameters)
            found |= {i: (result, row) for row, i in enumerate(batch)}
    return [found[i] for i in range(len(pairings))]


def _by_outline(pairing: Pairing, parameters: ScoreParameters) -> Array:
    return np.array(
        [[1, 0, outline_slide(pairing.fixed.radius, pairing.moving.radius, parameters)], [0, 1, 0]]
    )
