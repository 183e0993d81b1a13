"""Decides one pair of images, with no vault."""

from datetime import UTC, datetime

from fvgui.domain.sample import Sample, Unusable
from fvgui.domain.verdict import Decision, Verdict
from fvgui.engine.pipeline import Engine
from fvgui.people.policy.scoring import BEHIND_MARKS, behind_marks


def compare(engine: Engine, reference: Sample | Unusable, probe: Sample | Unusable) -> Verdict:
    threshold, now = engine.calibration.threshold, datetime.now(UTC)
    if isinstance(reference, Unusable):
        return Verdict(Decision.RETRY, f"First image: {reference.reason}", None, threshold, probe, now)
    if isinstance(probe, Unusable):
        return Verdict(Decision.RETRY, f"Second image: {probe.reason}", None, threshold, probe, now)
    matches = engine.matches([reference.features], probe.features)
    match = matches[0]
    if behind_marks(matches, threshold).any():
        return Verdict(Decision.RETRY, BEHIND_MARKS, None, threshold, probe, now, match, reference.features)
    score = float(match.score)
    if score >= threshold:
        decision, reason = Decision.ACCEPT, "The images show the same finger."
    else:
        decision, reason = Decision.REJECT, "The veins do not match."
    rate = engine.calibration.rate_at(score)
    return Verdict(decision, reason, score, threshold, probe, now, match, reference.features, rate)
