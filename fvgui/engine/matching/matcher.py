"""Compares a probe with many references at once, whichever way each finger points.

A pair's score depends neither on which of the two is the probe, nor on the other pairs beside it.
"""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from fvgui.domain.arrays import Floats, Integers, Mask
from fvgui.domain.calibration import Calibration
from fvgui.domain.match import (
    MINIMUM_SCORE,
    Alignment,
    Fusion,
    Match,
    MatchSettings,
    MatchSteps,
    Patches,
    ScorePenalties,
)
from fvgui.domain.sample import CELL, STRIP_SHAPE, Deferred, Features
from fvgui.engine.matching.fusion import extent, fuse, patch_thresholds
from fvgui.engine.matching.patches import matched_cells, matched_middles, patch_layout
from fvgui.engine.matching.registration import Pairing, by_outline, register
from fvgui.engine.parameters import ScoreParameters
from fvgui.engine.prints import SURE, print_logits

_END_FOR_END = np.array([[-1, 0, STRIP_SHAPE[1] - 1], [0, -1, STRIP_SHAPE[0] - 1], [0, 0, 1]])
MarkCheck = Callable[[Features, Features, Floats], float]
"""Given a pair and where its cells face each other, the share of its agreement that is put down to marks."""


class Matches:
    """One probe compared with many references.

    `scores` has each reference's score. An index gives its `Match`, with no second registration.

    `unchecked` has the mean rule's scores as they were before the checks for shared marks and for prints.
    `print_logits` has the log odds that each reference shows the probe's veins in paper, and then the other
    way round. Such a pair has the lowest score. Only pairs that would pass are checked.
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
        self.scores: Floats = np.empty(0)
        self.unchecked: Floats = np.empty(0)
        self.print_logits = np.full((2, len(references)), -np.inf)
        if not references:
            return
        self.registered = found = register(
            [Pairing.of(each, probe) for each in references], settings, parameters
        )
        pairs, glass = [each.pair for each in found.pairings], np.zeros(len(references))
        self._penalties = np.column_stack([glass, extent(pairs, found.grid, parameters)])
        self.unchecked = self._fused(Fusion.MEAN, slice(None))
        for i in np.flatnonzero(self.unchecked >= calibration.threshold).tolist():
            sources = matched_cells(self._layout, found.grid.shifts[i], found.transforms[i])
            self._penalties[i, 0] = check(*pairs[i], sources)
            logits = print_logits(*pairs[i], sources, parameters)
            self.print_logits[:, i] = logits[::-1] if found.pairings[i].probe_is_fixed else logits
        self.scores = self._fused(settings.fusion, slice(None))

    @property
    def reference_is_print(self) -> Mask:
        return self.print_logits[0] >= SURE

    @property
    def probe_is_print(self) -> Mask:
        return self.print_logits[1] >= SURE

    @property
    def is_print(self) -> Mask:
        """For each pair, whether either side is a print of the other."""
        return self.reference_is_print | self.probe_is_print

    def __getitem__(self, index: int) -> Match:
        penalties = ScorePenalties(*self._penalties[index].tolist())
        is_print = bool(self.is_print[index])
        steps = Deferred(partial(self._steps, index))
        return Match(self._settings, float(self.scores[index]), steps, penalties, is_print)

    def _steps(self, index: int) -> MatchSteps:
        fused = {rule: float(self._fused(rule, slice(index, index + 1))[0]) for rule in Fusion}
        return MatchSteps(self._alignment(index), self._patches(index), fused)

    def _fused(self, rule: Fusion, pairs: slice) -> Floats:
        thresholds = patch_thresholds(rule, self._layout.centres, self._calibration)
        scores = fuse(rule, self.registered.grid[pairs], thresholds, self._penalties[pairs])
        return np.where(self.is_print[pairs], MINIMUM_SCORE, scores)

    def _alignment(self, index: int) -> Alignment:
        pairing, found = self.registered.pairings[index], self.registered.search

        def from_probe(transform: Floats) -> Floats:
            whole = np.vstack([transform, (0, 0, 1)])
            whole = _END_FOR_END @ whole if pairing.moving_is_turned else whole
            whole = whole @ _END_FOR_END if pairing.fixed_is_turned else whole
            return (whole if pairing.probe_is_fixed else np.linalg.inv(whole))[:2]

        # Shifts are told in the reference's own direction.
        reference_is_turned = pairing.moving_is_turned if pairing.probe_is_fixed else pairing.fixed_is_turned
        step = 1 if pairing.probe_is_fixed != reference_is_turned else -1
        return Alignment(
            from_probe(by_outline(pairing, self._parameters)),
            from_probe(self.registered.transforms[index]),
            found.shift_scores[index, ::step, ::step],
            found.rolls,
            found.slides,
        )

    def _patches(self, index: int) -> Patches:
        pairing, grid, layout = self.registered.pairings[index], self.registered.grid, self._layout
        shown, size = grid.weights[index] > 0, CELL * layout.size
        middles = matched_middles(layout, grid.shifts[index], self.registered.transforms[index])

        def boxes(corners: Integers, is_turned: bool) -> Integers:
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
