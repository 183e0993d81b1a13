"""Decides one pair of images, with no vault."""

from dataclasses import replace
from datetime import UTC, datetime

from fvgui.domain.doubt import Doubt
from fvgui.domain.sample import Sample, Unusable
from fvgui.domain.verdict import Cause, Decision, Verdict
from fvgui.engine.pipeline import Engine
from fvgui.people.policy.scoring import cause_of_best


def compare(engine: Engine, reference: Sample | Unusable, probe: Sample | Unusable) -> Verdict:
    """Decides whether two pictures show the same finger."""
    threshold, now = engine.calibration.threshold, datetime.now(UTC)
    if isinstance(reference, Unusable):
        return Verdict(Cause.of(reference), f"First image: {reference.reason}", None, threshold, probe, now)
    if isinstance(probe, Unusable):
        return Verdict(Cause.of(probe), f"Second image: {probe.reason}", None, threshold, probe, now)
    matches = engine.matches([reference.features], probe.features)
    match = matches[0]
    loss = reference.quality.loss or probe.quality.loss
    cause = cause_of_best(match.score, threshold, matches, is_degraded=loss is not None)
    which = "Second" if matches.probe_is_print[0] else "First"
    reason = {
        Cause.MATCH: "The images show the same finger.",
        Cause.NO_MATCH: "The veins do not match.",
        Cause.POOR_IMAGE: f"{'First' if reference.quality.loss else 'Second'} image: {loss}",
        Cause.MARKS: Doubt.MARKS.words,
        Cause.PRINT: f"{which} image: It looks like the other's finger, printed on paper.",
    }[cause]
    verdict = Verdict(cause, reason, None, threshold, probe, now, match, reference.features)
    if verdict.decision is Decision.RETRY:
        return verdict
    return replace(verdict, score=match.score, false_match_rate=engine.calibration.rate_at(match.score))
