"""Turns what a class says of one pair into a `Match`, so that it is drawn as the shipped method's is."""

from dataclasses import replace

import cv2
import numpy as np

from fvgui.baselines.method import PatchScores
from fvgui.baselines.own import ClassMethod, MethodError
from fvgui.baselines.settings import MOST_OVERLAP
from fvgui.domain.image import Array
from fvgui.domain.match import Fusion, Match, MatchSettings, MatchSteps, Patches, ScorePenalties
from fvgui.domain.sample import CELL, STRIP_SHAPE, Deferred

_MOST_TILES = (8, 16)
"""A finer map is averaged down to so many rows and columns."""
_NO_PATCHES = PatchScores(np.empty((0, 4)), np.empty((0, 4)), np.empty(0))


def match_of(method: ClassMethod, score: float, local: PatchScores | Array | None, shipped: Match) -> Match:
    """`shipped` is the same pair by the shipped method. It lends an alignment, if the class has none."""
    alignment = shipped.alignment
    if isinstance(local, PatchScores):
        patches = _patches(local)
        shifts = (patches.reference_boxes - patches.probe_boxes)[:, :2]
        if len(shifts):
            alignment = replace(alignment, transform=np.column_stack([np.eye(2), np.median(shifts, axis=0)]))
    else:
        patches = _patches(_NO_PATCHES if local is None else _tiles(local, alignment.transform))
    fusion = method.settings.get("fusion")
    settings = MatchSettings(overlap=_overlap(patches.probe_boxes))
    steps = MatchSteps(alignment, patches, {Fusion(fusion): score} if fusion in list(Fusion) else {})
    return Match(settings, score, Deferred(lambda: steps), ScorePenalties(glass=0, extent=1))


def _overlap(boxes: Array) -> float:
    """How much neighbours have in common, along the finger or around it. It sets the size of their tiles."""
    shares = [0.0]
    for starts, sizes in zip(boxes.T[:2], boxes.T[2:], strict=True):
        if len(steps := np.diff(np.unique(starts))):
            shares.append(float(1 - np.median(steps) / np.median(sizes)))
    return min(max(shares), MOST_OVERLAP)


def _patches(given: PatchScores) -> Patches:
    try:
        scores = np.asarray(given.scores, np.float32).reshape(-1)
        in_probe, in_reference = (
            np.reshape(boxes, (len(scores), 4)).round().astype(int)
            for boxes in (given.probe_boxes, given.reference_boxes)
        )
        thresholds = np.broadcast_to(given.thresholds, scores.shape)
    except (TypeError, ValueError):
        raise MethodError("PatchScores needs a box in each finger for every score.") from None
    kept = np.isfinite(scores) & (np.hstack([in_probe[:, 2:], in_reference[:, 2:]]) > 0).all(axis=1)
    centres = (in_probe[:, :2] + in_probe[:, 2:] // 2)[:, ::-1] // CELL
    weights = np.ones(kept.sum(), np.float32)
    return Patches(in_probe[kept], in_reference[kept], centres[kept], scores[kept], weights, thresholds[kept])


def _tiles(scores: Array, to_reference: Array) -> PatchScores:
    """A map that covers the probe's strip, as patches that lie side by side."""
    rows, columns = np.minimum(scores.shape, _MOST_TILES).tolist()
    is_known = np.isfinite(scores)
    sums, known = (
        cv2.resize(each.astype(np.float32), (columns, rows), interpolation=cv2.INTER_AREA).ravel()
        for each in (np.where(is_known, scores, 0), is_known)
    )
    size = np.divide(STRIP_SHAPE[::-1], (columns, rows))
    corners = np.indices((rows, columns))[::-1].reshape(2, -1).T * size
    facing = (corners + size / 2) @ to_reference[:, :2].T + to_reference[:, 2] - size / 2
    in_probe, in_reference = (
        np.hstack([each, np.broadcast_to(size, each.shape)]) for each in (corners, facing)
    )
    return PatchScores(in_probe, in_reference, np.where(known >= 0.5, sums / np.maximum(known, 0.5), np.nan))
