"""Decides a probe against one finger, one person's fingers, or everyone's."""

from dataclasses import replace
from datetime import UTC, datetime

from fvgui.domain.calibration import Calibration
from fvgui.domain.decision import Decision
from fvgui.domain.match import MINIMUM_SCORE
from fvgui.domain.record import Card, Listing
from fvgui.domain.sample import Sample, Unusable
from fvgui.domain.verdict import Attempt, Claim, Origin, Verdict
from fvgui.files import FileError
from fvgui.vault.errors import DamagedRecord, NotEnrolled
from fvgui.workflow.people.records import Records
from fvgui.workflow.people.search import Index, Ranking, reference_of
from fvgui.workflow.people.templates import Templates
from fvgui.workflow.policy.scoring import BEHIND_MARKS, behind_marks
from fvgui.workflow.policy.thresholds import accept_threshold


def decide(
    templates: Templates,
    index: Index,
    probe: Sample | Unusable,
    claim: Claim,
    origin: Origin,
    *,
    is_final: bool = True,
) -> Verdict:
    """A final verdict rests on the best record as it is on disk now, authenticated in full."""
    engine = templates.engine
    candidates = _candidates(templates, claim)
    searched, damaged = len(candidates.cards), list(candidates.damaged)
    person = claim.person and candidates.cards[0].label.person
    threshold = float(accept_threshold(engine.calibration, max(1, searched), anyone=person is None))
    undecided = Verdict(
        Decision.RETRY,
        probe.reason if isinstance(probe, Unusable) else "The enrolled fingers changed during the search.",
        None,
        threshold,
        probe,
        datetime.now(UTC),
        claim=Claim(person, claim.finger),
        origin=origin,
        person=person,
        finger=(person and claim.finger) or None,
        searched=searched,
        warnings=tuple(map(str, damaged)),
    )
    if isinstance(probe, Unusable):
        return undecided
    if not searched:
        rejected = replace(undecided, decision=Decision.REJECT, reason="Nobody is enrolled.")
        return replace(rejected, score=MINIMUM_SCORE, false_match_rate=1.0)

    shortlist = candidates.cards if person else index.shortlist(candidates.cards, probe.features)
    ranking = Ranking(engine, shortlist, probe.features)
    for score, card in ranking.best_first:
        try:
            stored = templates.load(card.label).card if is_final else card
        except DamagedRecord as error:
            damaged.append(error.damage)
            continue
        except NotEnrolled:
            continue
        if stored.changed_at != card.changed_at:
            ranking = Ranking(engine, [stored], probe.features)
            [(score, card)] = ranking.best_first
        verdict = replace(
            undecided,
            match=ranking.match(card),
            reference=reference_of(card).current,
            warnings=tuple(map(str, damaged)),
        )
        if score < threshold and behind_marks(ranking.matches, threshold).any():
            return replace(verdict, reason=BEHIND_MARKS)
        return _decided(engine.calibration, verdict, card, score)
    if damaged:
        raise DamagedRecord(damaged[-1])
    return undecided


def leaves_a_trace(records: Records, verdict: Verdict) -> bool:
    """A guest's attempt is not written, nor a search while there are only guests."""
    return (
        records.vault_if_any() is not None if verdict.person is None else not records.is_guest(verdict.person)
    )


def log(records: Records, verdict: Verdict) -> None:
    if not leaves_a_trace(records, verdict):
        return
    attempt = Attempt(
        verdict.time,
        verdict.claim.person,
        verdict.person,
        verdict.finger,
        verdict.score,
        verdict.threshold,
        verdict.decision,
        verdict.origin.detail or verdict.origin.sensor,
    )
    try:
        with records.writing(guest=False):
            if verdict.person is not None:
                # A finger erased since the decision must neither be accepted nor come back in the log.
                records.enrolled(verdict.person, verdict.finger)
            records.vault().log(attempt)
    except FileError as error:
        raise FileError(f"{error} An attempt that cannot be logged gets no verdict.") from error


def _candidates(templates: Templates, claim: Claim) -> Listing:
    """Only a search can have none, and only in a vault that exists."""
    records = templates.records
    found = (
        records.everyone(quick=True) if claim.person is None else records.enrolled(claim.person, claim.finger)
    )
    found = templates.brought_up_to_date(found)
    if found.damaged and not found.cards:
        raise DamagedRecord(found.damaged[0])
    if found.cards or (claim.person is None and records.vault_if_any()):
        return found
    raise NotEnrolled(f"No finger is enrolled in {records.path} yet.")


def _decided(calibration: Calibration, verdict: Verdict, card: Card, score: float) -> Verdict:
    accepted = score >= verdict.threshold
    if accepted:
        reason = f"It matches {card.label}."
    elif verdict.claim.person is None:
        reason = "It matches nobody who is enrolled."
    else:
        reason = f"It does not match {card.label if verdict.searched == 1 else card.label.person}."
    if accepted or verdict.claim.person is not None:
        verdict = replace(verdict, person=card.label.person, finger=card.label.finger)
    return replace(
        verdict,
        decision=Decision.ACCEPT if accepted else Decision.REJECT,
        reason=reason,
        score=score,
        false_match_rate=min(1.0, verdict.searched * calibration.rate_at(score)),
    )
