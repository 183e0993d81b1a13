"""Compares two sets of features. The score does not depend on which of them is the probe."""

import cv2
import numpy as np

from fvgui.domain.calibration import Calibration
from fvgui.domain.match import Alignment, Fusion, Match, MatchSettings, Patches
from fvgui.domain.sample import CELL, Features
from fvgui.engine.cells import coarse
from fvgui.engine.fusion import fuse, patch_thresholds
from fvgui.engine.registration import Registered, register


def score(reference: Features, probe: Features, settings: MatchSettings, calibration: Calibration) -> float:
    registered, _ = _register(reference, probe, settings)
    return fuse(settings.fusion, registered, calibration)


def match(reference: Features, probe: Features, settings: MatchSettings, calibration: Calibration) -> Match:
    """The same score, with everything that led to it."""
    registered, probe_is_fixed = _register(reference, probe, settings)
    return Match(
        settings,
        _alignment(registered, probe_is_fixed),
        _patches(registered, probe_is_fixed, settings.fusion, calibration),
        {rule: fuse(rule, registered, calibration) for rule in Fusion},
        registered.doubts,
    )


def _register(reference: Features, probe: Features, settings: MatchSettings) -> tuple[Registered, bool]:
    # The one that shows more holds still, whichever it is, which makes the score symmetric.
    probe_is_fixed = coarse(probe).precedence >= coarse(reference).precedence
    fixed, moving = (probe, reference) if probe_is_fixed else (reference, probe)
    return register(fixed, moving, settings), probe_is_fixed


def _alignment(registered: Registered, probe_is_fixed: bool) -> Alignment:
    found = registered.search
    if probe_is_fixed:
        return Alignment(
            registered.by_outline, registered.transform, found.shift_scores, found.rolls, found.slides
        )
    return Alignment(
        cv2.invertAffineTransform(registered.by_outline),
        cv2.invertAffineTransform(registered.transform),
        found.shift_scores[::-1, ::-1],
        -found.rolls[::-1],
        -found.slides[::-1],
    )


def _patches(registered: Registered, probe_is_fixed: bool, rule: Fusion, calibration: Calibration) -> Patches:
    grid, layout = registered.grid, registered.grid.layout
    shown = grid.weights > 0
    size = CELL * layout.size
    corners = CELL * layout.corners[shown]
    moved = grid.matched_middles(registered.transform)[shown] - (size - 1) / 2
    fixed, moving = (
        np.hstack([xy, np.broadcast_to(size, xy.shape)]) for xy in (corners, moved.round().astype(int))
    )
    probe_boxes, reference_boxes = (fixed, moving) if probe_is_fixed else (moving, fixed)
    positions = layout.centres[shown]
    thresholds = patch_thresholds(rule, positions, calibration)
    return Patches(
        probe_boxes, reference_boxes, positions, grid.scores[shown], grid.weights[shown], thresholds
    )
