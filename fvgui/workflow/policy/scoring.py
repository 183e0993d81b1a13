"""A probe's score against enrolled fingers."""

from collections.abc import Sequence

import numpy as np

from fvgui.domain.image import Array
from fvgui.domain.record import Reference
from fvgui.domain.sample import Features
from fvgui.engine.pipeline import Engine
from fvgui.workflow.policy.thresholds import DOUBT_DECADES


def score_references(engine: Engine, references: Sequence[Reference], probe: Features) -> Array:
    """Learning can raise a score only so far above the original enrolment's, and never lowers it.

    The gate alone is not enough: a blend of two fingers passes it, and a template full of such blends
    would admit the other finger and shut out its owner.
    """
    scores = np.array(engine.scores([reference.current for reference in references], probe), float)
    enrolments = {i: r.enrolled for i, r in enumerate(references) if r.enrolled is not None}
    if enrolments:
        rows = list(enrolments)
        anchors = np.asarray(engine.scores(list(enrolments.values()), probe), float)
        scores[rows] = np.clip(scores[rows], anchors, anchors + DOUBT_DECADES * engine.calibration.decade)
    return scores
