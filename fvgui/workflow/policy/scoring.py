"""A probe's score against enrolled fingers."""

from collections.abc import Sequence

import numpy as np

from fvgui.domain.image import Array
from fvgui.domain.record import Reference
from fvgui.domain.sample import Features
from fvgui.engine.matching.matcher import Matches
from fvgui.engine.pipeline import Engine
from fvgui.workflow.policy.thresholds import DOUBT_DECADES

BEHIND_MARKS = (
    "Marks on the sensor's glass may be all that matches. Clean the glass, or move the finger a little."
)


def match_references(
    engine: Engine, references: Sequence[Reference], probe: Features
) -> tuple[Array, Matches]:
    """The scores, and the matches with the templates as they are now, which come first.

    Learning can raise a score only so far above the original enrolment's, and never lowers it. The gate alone
    is not enough: a blend of two fingers passes it, and a template full of such blends would admit the other
    finger and shut out its owner.
    """
    enrolments = {i: r.enrolled for i, r in enumerate(references) if r.enrolled is not None}
    matches = engine.matches([*(reference.current for reference in references), *enrolments.values()], probe)
    scores, anchors = np.split(matches.scores.copy(), [len(references)])
    rows = list(enrolments)
    scores[rows] = np.clip(scores[rows], anchors, anchors + DOUBT_DECADES * engine.calibration.decade)
    return scores, matches


def behind_marks(matches: Matches, threshold: float) -> Array:
    """Which would have passed but for the check for shared marks. The answer is then a retry."""
    return (matches.unchecked >= threshold) & (matches.scores < threshold)
