"""Decides a probe against some enrolled fingers."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import UTC, datetime

from fvgui.domain.calibration import Calibration
from fvgui.domain.doubt import Doubt
from fvgui.domain.match import MINIMUM_SCORE
from fvgui.domain.record import Listing, RecordSummary
from fvgui.domain.sample import Features, Sample, Unusable
from fvgui.domain.verdict import Cause, Claim, Origin, Verdict
from fvgui.people.policy.cohort import shared_score
from fvgui.people.policy.scoring import accept_threshold, cause_of_best, print_objection
from fvgui.people.search import Searcher, reference_of
from fvgui.vault.errors import DamagedRecord, NotEnrolled


def decide(
    searcher: Searcher,
    candidates: Listing,
    reload: Callable[[RecordSummary], RecordSummary],
    probe: Sample | Unusable,
    claim: Claim,
    origin: Origin,
    cohort_of: Callable[[RecordSummary], Sequence[Features]],
) -> Verdict:
    """Gives the verdict on a probe. It rests on the best candidate, as `reload` reads that from the vault."""
    engine, summaries, damaged = searcher.engine, candidates.cards, list(candidates.damaged)
    if damaged and not summaries:
        raise DamagedRecord(damaged[0])
    if claim.person and not summaries:
        raise NotEnrolled(f"{claim.person} is not enrolled.")
    if claim.person:
        claim = replace(claim, person=summaries[0].label.person)
    threshold = float(accept_threshold(engine, max(1, len(summaries)), anyone=claim.person is None))
    cause, reason = Cause.TIMEOUT, "The enrolled fingers changed during the search."
    if isinstance(probe, Unusable):
        cause, reason = Cause.of(probe), probe.reason
    undecided = Verdict(cause, reason, None, threshold, probe, datetime.now(UTC), claim=claim, origin=origin)
    undecided = replace(undecided, searched=summaries, warnings=tuple(map(str, damaged)))
    if isinstance(probe, Unusable):
        return undecided
    if not summaries:
        rejected = replace(undecided, cause=Cause.NO_MATCH, reason="Nobody is enrolled.")
        return replace(rejected, score=MINIMUM_SCORE, false_match_rate=1.0)

    ranking = searcher.rank(summaries, probe.features)
    damaged += ranking.damaged
    for score, summary in ranking.best_first:
        try:
            stored = reload(summary)
        except DamagedRecord as error:
            damaged.append(error.damage)
            continue
        except NotEnrolled:
            continue
        if stored.changed_at != summary.changed_at:
            ranking = searcher.rank([stored], probe.features)
            [(score, summary)] = ranking.best_first
        # On a sensor it stays a reject, or a guesser could blur their tries and never be locked out.
        loss = None if origin.is_live else probe.quality.loss
        reference = reference_of(summary).current
        shared = (
            shared_score(engine, reference, probe.features, cohort_of(summary)) if score >= threshold else 0
        )
        cause = cause_of_best(score, threshold, ranking.matches, loss is not None, shared)
        if objection := print_objection(ranking.matches):
            return replace(undecided, cause=cause, reason=objection.words)
        verdict = replace(undecided, cause=cause, closest=summary, warnings=tuple(map(str, damaged)))
        verdict = replace(verdict, match=ranking.match(summary), reference=reference)
        if cause is Cause.POOR_IMAGE:
            return replace(verdict, reason=str(loss))
        if cause is Cause.MARKS:
            return replace(verdict, reason=Doubt.MARKS.words)
        return _decided(engine.calibration, verdict, summary, score)
    if damaged:
        raise DamagedRecord(damaged[-1])
    return undecided


def _decided(calibration: Calibration, verdict: Verdict, summary: RecordSummary, score: float) -> Verdict:
    """An accept or a reject, with its score and its words."""
    accepted, searched = verdict.accepted, len(verdict.searched)
    if accepted:
        reason = f"It matches {summary.label}."
    elif verdict.claim.person is None:
        reason = "It matches nobody who is enrolled."
    else:
        reason = f"It does not match {summary.label if searched == 1 else summary.label.person}."
    return replace(
        verdict,
        reason=reason,
        score=score,
        false_match_rate=min(1.0, searched * calibration.rate_at(score)),
        found=summary if accepted or verdict.claim.person else None,
    )
