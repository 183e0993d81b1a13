"""Why a pair scored as it did, in a sentence or two that claim only what was measured."""

import numpy as np

from fvgui.domain.match import Match
from fvgui.domain.sample import STRIP_SHAPE, Hint, Sample
from fvgui.domain.verdict import Decision
from fvgui.engine.parameters import HALF_ANGLE
from fvgui.evaluation.inspection import Inspection

DEGREES_PER_ROW = 2 * HALF_ANGLE / STRIP_SHAPE[0]
_WORTH_TELLING = 0.05
"""As a share of the score."""
_FAR_ROLLED = 10
_FAULTS = {
    Hint.TOO_BRIGHT: "is burnt out",
    Hint.TOO_DARK: "is too dark",
    Hint.MOVE_IN: "shows only part of the finger",
    Hint.CENTRE: "shows only part of the finger",
}


def roll_degrees(match: Match) -> float:
    middle = (np.array(STRIP_SHAPE[::-1]) - 1) / 2
    return abs(float(match.alignment.transform[1] @ (*middle, 1) - middle[1])) * DEGREES_PER_ROW


def score_words(inspection: Inspection) -> str:
    verdict = inspection.verdict
    score = inspection.match.score if verdict is None or verdict.score is None else verdict.score
    return f"Score {score:.3f}" + (f", threshold {verdict.threshold:.3f}" if verdict else "")


def quality_words(sample: Sample | None) -> str:
    if sample is None:
        return "a template"
    return f"{sample.quality.value:.2f}" + " (poor)" * (not sample.quality.is_good)


def causes(inspection: Inspection) -> str:
    if inspection.is_trial:
        return " ".join(_handicaps(inspection)[:2])
    match, verdict = inspection.match, inspection.verdict
    if verdict and verdict.decision is Decision.RETRY:
        return verdict.reason
    if verdict.accepted if verdict else match.score >= inspection.threshold:
        # Only here is the alignment known to be the finger's own, and not the best of chance.
        ways = ["turned end for end"] * bool(match.alignment.transform[0, 0] < 0)
        ways += (
            [f"rolled by about {5 * round(roll / 5)}°"]
            if (roll := roll_degrees(match)) >= _FAR_ROLLED
            else []
        )
        agreed = f"The veins agree in {match.patches.votes.sum()} of {len(match.patches.votes)} patches"
        told = f"{agreed}, with the finger {' and '.join(ways)}." if ways else f"{agreed}."
        return " ".join([told, *_faults(inspection)[:1]])
    if handicaps := _handicaps(inspection):
        return " ".join([*handicaps, "The rest does not agree well enough."][:2])
    return "Both are clear, and no alignment fits well. These are other veins, or one finger rolled far."


def _faults(inspection: Inspection) -> list[str]:
    doubts, found = inspection.match.doubts, []
    if doubts.glass >= _WORTH_TELLING:
        found.append(f"Marks on the glass make {doubts.glass:.0%} of the agreement, which was taken off.")
    for name, sample in (("reference", inspection.reference.sample), ("probe", inspection.probe)):
        if sample and not sample.quality.is_good:
            fault = _FAULTS.get(sample.quality.hint or Hint.NO_VEINS, "shows its veins faintly")
            found.append(f"The {name} {fault}.")
    return found


def _handicaps(inspection: Inspection) -> list[str]:
    doubts, found = inspection.match.doubts, _faults(inspection)
    if (1 - doubts.extent) / 2 >= _WORTH_TELLING:
        found.append("There is little overlap of clear finger, which lowers the score.")
    if (1 - doubts.richness) / 4 >= _WORTH_TELLING:
        found.append("The patterns are plain and could agree by chance, which lowers the score.")
    return found
