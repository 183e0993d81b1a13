"""Decides one pair of images, with no vault."""

from datetime import UTC, datetime

from fvgui.domain.sample import Sample, Unusable
from fvgui.domain.verdict import Cause, Verdict
from fvgui.engine.pipeline import Engine
from fvgui.people.policy.scoring import BEHIND_MARKS, behind_marks


def compare(engine: Engine, reference: Sample | Unusable, probe: Sample | Unusable) -> Verdict:
    threshold, now = engine.calibration.threshold, datetime.now(UTC)
    if isinstance(reference, Unusable):
        return Verdict(Cause.of(reference), f"First image: {reference.reason}", None, threshold, probe, now)
    if isinstance(probe, Unusable):
        return Verdict(Cause.of(probe), f"Second image: {probe.reason}", None, threshold, probe, now)
    matches = engine.matches([reference.features], probe.features)
    match = matches[0]
    if match.is_print:
        which = "Second" if matches.probe_is_print[0] else "First"
        reason = f"{which} image: It looks like the other's finger, printed on paper."
        return Verdict(Cause.PRINT, reason, None, threshold, probe, now, match, reference.features)
    if behind_marks(matches, threshold).any():
        return Verdict(Cause.MARKS, BEHIND_MARKS, None, threshold, probe, now, match, reference.features)
    score = float(match.score)
    if score >= threshold:
        cause, reason = Cause.MATCH, "The images show the same finger."
    else:
        cause, reason = Cause.NO_MATCH, "The veins do not match."
    rate = engine.calibration.rate_at(score)
    return Verdict(cause, reason, score, threshold, probe, now, match, reference.features, rate)
