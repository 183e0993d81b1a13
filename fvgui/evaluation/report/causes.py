"""Why a pair scored as it did, in a sentence or two that claim only what was measured."""

from dataclasses import astuple, replace

import numpy as np

from fvgui.baselines.method import DEGREES_PER_ROW, middle_shifts
from fvgui.domain.match import Fusion, Match
from fvgui.domain.sample import Hint, Loss, Sample
from fvgui.domain.verdict import Decision
from fvgui.engine.matching.fusion import fuse
from fvgui.engine.matching.patches import PatchGrid
from fvgui.evaluation.inspection import Inspection, is_turned
from fvgui.evaluation.options import SHIPPED

_WORTH_TELLING = 0.05
"""As a share of the score."""
_FAR_ROLLED = 10
_FEWEST_PATCHES = 8
_HALF_MARGIN = 1.2
"""Half of a finger agrees by chance more easily than all of it, so it needs so many times the threshold."""
_PENALTIES = {"extent": "Little overlap", "glass": "Marks on the glass"}
_FAULTS: dict[Hint | Loss | None, str] = {
    Hint.TOO_BRIGHT: "is burnt out",
    Hint.TOO_DARK: "is too dark",
    Hint.MOVE_IN: "shows only part of the finger",
    Hint.CENTRE: "shows only part of the finger",
    Loss.BLUR: "is blurred",
    Loss.COMPRESSION: "is heavily compressed",
}


def roll_degrees(match: Match) -> float:
    return abs(float(middle_shifts(match.alignment.transform)[1])) * DEGREES_PER_ROW


def score_sum(inspection: Inspection) -> list[tuple[str, str]]:
    """Lists the steps from the patches' mean to the score, as (name, figure). The rounded figures add up."""
    match = inspection.match
    if inspection.method != SHIPPED:
        return [("The method's score", f"{match.score:.3f}")]
    patches, rule = match.patches, match.settings.fusion
    grid = PatchGrid(patches.scores[None], patches.weights[None], np.empty(0, int), np.empty(0))
    penalties = replace(match.penalties, glass=0, extent=1)
    name = "Weighted mean of the patches" if rule is Fusion.MEAN else "Weighted share of the votes"
    so_far = round(float(fuse(rule, grid, patches.thresholds, np.array([astuple(penalties)]))[0]), 3)
    rows = [(name, f"{so_far:.3f}")]
    for field, name in _PENALTIES.items():
        penalties = replace(penalties, **{field: getattr(match.penalties, field)})
        lowered = round(float(fuse(rule, grid, patches.thresholds, np.array([astuple(penalties)]))[0]), 3)
        if lowered < so_far:
            rows.append((name, f"−{so_far - lowered:.3f}"))
        so_far = lowered
    if match.is_print:
        rows.append(("Taken for a print", f"−{so_far:.3f}"))
    return [*rows, ("Fused score", f"{match.score:.3f}")]


def score_words(inspection: Inspection) -> str:
    verdict = inspection.verdict
    score = inspection.match.score if verdict is None or verdict.score is None else verdict.score
    return f"Score {score:.3f}" + (f", threshold {verdict.threshold:.3f}" if verdict else "")


def quality_words(sample: Sample | None) -> str:
    if sample is None:
        return "a template"
    return f"{sample.quality.value:.2f}" + ("" if sample.quality.is_good else " (poor)")


def causes(inspection: Inspection) -> str:
    """Says why a pair scored as it did."""
    turn = "The best fit lays one finger end for end. " if is_turned(inspection.match) else ""
    return (turn + _causes(inspection)).strip()


def _causes(inspection: Inspection) -> str:
    if inspection.is_trial:
        return " ".join(_handicaps(inspection)[:2])
    match, verdict = inspection.match, inspection.verdict
    if verdict and verdict.decision is Decision.RETRY:
        return verdict.reason
    if verdict.accepted if verdict else match.score >= inspection.threshold:
        # Only here is the alignment known to be the finger's own, and not the best of chance.
        told = f"The veins agree in {match.patches.votes.sum()} of {len(match.patches.votes)} patches"
        roll = roll_degrees(match)
        told += f", with the finger rolled by about {5 * round(roll / 5)}°." if roll >= _FAR_ROLLED else "."
        return " ".join([told, *_faults(inspection)[:1]])
    if part := _agreeing_part(match, inspection.threshold):
        told = f"The veins agree in the {part} half of the unwrapped probe, and not in the other."
        return " ".join([told, *_handicaps(inspection)[:1]])
    if handicaps := _handicaps(inspection):
        return " ".join([*handicaps, "The rest does not agree well enough."][:2])
    return "Both are clear, and no alignment fits well. These are other veins, or one finger rolled far."


def _agreeing_part(match: Match, threshold: float) -> str | None:
    """The half of the compared area that would pass clearly by itself, if one would."""
    patches = match.patches
    if len(patches.scores) < _FEWEST_PATCHES or match.penalties.glass >= _WORTH_TELLING:
        return None
    middles = patches.probe_boxes[:, :2] + patches.probe_boxes[:, 2:] / 2
    x, y = (middles - np.average(middles, axis=0, weights=patches.weights)).T
    halves = {"left": x < 0, "right": x > 0, "upper": y < 0, "lower": y > 0}
    means = {
        name: np.average(patches.scores[half], weights=patches.weights[half])
        for name, half in halves.items()
        if half.any()
    }
    best = max(means, key=lambda name: means[name])
    agrees_alone = means[best] >= _HALF_MARGIN * threshold and min(means.values()) < threshold
    return best if agrees_alone else None


def _faults(inspection: Inspection) -> list[str]:
    penalties, found = inspection.match.penalties, []
    if penalties.glass >= _WORTH_TELLING:
        found.append(f"Marks on the glass make {penalties.glass:.0%} of the agreement, which was taken off.")
    for name, sample in (("reference", inspection.reference.sample), ("probe", inspection.probe)):
        if sample and not sample.quality.is_good:
            fault = _FAULTS.get(sample.quality.hint or sample.quality.loss, "shows its veins faintly")
            found.append(f"The {name} {fault}.")
    return found


def _handicaps(inspection: Inspection) -> list[str]:
    penalties, found = inspection.match.penalties, _faults(inspection)
    if (1 - penalties.extent) / 2 >= _WORTH_TELLING:
        found.append("There is little overlap of clear finger, which lowers the score.")
    return found
