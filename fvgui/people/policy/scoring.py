"""A probe's score against enrolled fingers, and the scores that it must reach."""

import math
from collections.abc import Sequence

import numpy as np

from fvgui.domain.doubt import Doubt
from fvgui.domain.image import Array
from fvgui.domain.record import Reference
from fvgui.domain.sample import Features
from fvgui.domain.verdict import Cause
from fvgui.engine.matching.matcher import Matches
from fvgui.engine.pipeline import Engine

SEARCH_RATE = 1e-4
"""The aim for naming a stranger in one search: a tenth of the 0.1% that must hold."""
GATE_DECADES = 1.0
"""Learning asks for a false-match rate this many powers of ten below that of an accept."""
DOUBT_DECADES = 2.0
"""A pair this far under the threshold is taken for two fingers, whatever else speaks for it."""


def match_references(
    engine: Engine, references: Sequence[Reference], probe: Features
) -> tuple[Array, Matches]:
    """Scores a probe against templates. The matches start with those of the templates as they are now.

    Learning can raise a score only so far above the original enrolment's, and never lowers it. The gate alone
    is not enough: a blend of two fingers passes it, and a template full of such blends would admit the other
    finger and shut out its owner.
    """
    enrolments = {i: r.enrolled for i, r in enumerate(references) if r.enrolled is not None}
    matches = engine.matches([*(reference.current for reference in references), *enrolments.values()], probe)
    scores, anchors = np.split(matches.scores.copy(), [len(references)])
    rows = list(enrolments)
    scores[rows] = np.clip(
        scores[rows], anchors, anchors + DOUBT_DECADES * engine.calibration.score_per_decade
    )
    return scores, matches


def cause_of(
    score: float,
    threshold: float,
    is_print: bool = False,
    is_behind_marks: bool = False,
    is_degraded: bool = False,
    shared: float = 0.0,
) -> Cause:
    """Decides between accept, reject and retry for a usable probe. No other code does.

    `is_degraded` is for an image that has lost its finer veins to blur or compression. `shared` is the part
    of the score that a cohort puts down to the sensor.
    """
    if is_print:
        return Cause.PRINT
    if score >= threshold:
        return Cause.MATCH if score - shared >= threshold else Cause.MARKS
    if is_degraded:
        return Cause.POOR_IMAGE
    return Cause.MARKS if is_behind_marks else Cause.NO_MATCH


def cause_of_best(
    score: float, threshold: float, matches: Matches, is_degraded: bool = False, shared: float = 0.0
) -> Cause:
    """Decides by the best score of some matches. A print or marks in any of them count."""
    is_behind_marks = bool(behind_marks(matches, threshold).any())
    return cause_of(score, threshold, bool(matches.is_print.any()), is_behind_marks, is_degraded, shared)


def behind_marks(matches: Matches, threshold: float) -> Array:
    """For each pair, whether it would have passed but for the check for shared marks."""
    return (matches.unchecked >= threshold) & (matches.scores < threshold) & ~matches.is_print


def print_objection(matches: Matches) -> Doubt | None:
    """The reason for a retry if any pair shows the same veins in paper."""
    if matches.probe_is_print.any():
        return Doubt.PRINT
    return Doubt.PRINT_ON_FILE if matches.reference_is_print.any() else None


def accept_threshold(engine: Engine, searched: int = 1, *, anyone: bool = False) -> float:
    """The score that an accept needs. It rises with the fingers searched: each is a chance for a stranger."""
    if searched == 1 and not anyone:
        return engine.calibration.threshold
    rate = min(engine.strict.false_match_rate / math.sqrt(searched), SEARCH_RATE / searched)
    return engine.strict.threshold_for(rate)


def learning_gate(engine: Engine, searched: int = 1) -> float:
    """The score against the original enrolment that learning needs."""
    return (
        max(accept_threshold(engine, searched), engine.strict.threshold)
        + GATE_DECADES * engine.strict.score_per_decade
    )
