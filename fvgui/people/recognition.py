"""Recognises a probe. It only reads."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime

from fvgui.domain.doubt import Doubt
from fvgui.domain.match import MINIMUM_SCORE
from fvgui.domain.record import Listing, RecordSummary
from fvgui.domain.sample import Features, Sample, Unusable
from fvgui.domain.verdict import ANYONE, FROM_FILES, Cause, Claim, Origin, Verdict
from fvgui.engine.pipeline import Engine
from fvgui.people.lockout import unless_locked_out
from fvgui.people.policy.cohort import SIZE, cohort_among, shared_score
from fvgui.people.policy.scoring import accept_threshold, cause_of_best, print_objection
from fvgui.people.search import Ranking, rank, reference_of
from fvgui.people.templates import up_to_date
from fvgui.people.workspace import Workspace, enrolled
from fvgui.vault.errors import DamagedRecord, NotEnrolled


class Recognition:
    """Judges probes against the fingers that a claim names."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self.glass = workspace.glass

    def candidates(self, claim: Claim) -> Listing:
        """The fingers that a claim names. Only a search can have none, and only in a vault that exists."""
        workspace = self._workspace
        if claim.person is None:
            if not (found := workspace.all_fingers(workspace.engine)).cards and not workspace.disk.exists:
                raise NotEnrolled(f"No finger is enrolled in {workspace.disk.folder} yet.")
        elif not (found := enrolled(workspace.store_of(claim), claim.person, claim.finger)[1]).cards:
            raise DamagedRecord(found.damaged[0])
        return found

    def judge(
        self, probe: Sample | Unusable, claim: Claim, origin: Origin, candidates: Listing | None = None
    ) -> Verdict:
        """Decides by the best record. The verdict counts only once it is logged.

        `candidates` saves listing them again, if the caller has just done that.
        """
        verdict = self._decided(candidates or self.candidates(claim), probe, claim, origin)
        # Already now, or the wait for a pulse would tell a guesser which finger matches.
        return unless_locked_out(self._workspace.store_of(verdict.subject), verdict)

    def preview(self, sample: Sample, claim: Claim = ANYONE) -> Verdict | None:
        """The likeliest match, for drawing. Its decision must not be shown or acted on."""
        with suppress(NotEnrolled, DamagedRecord):
            cards, fingerprint = self.candidates(claim).cards, self._workspace.engine.fingerprints.features
            # A search cannot wait for every template to be rebuilt.
            if cards := tuple(each for each in cards if claim.person or each.is_made_by(fingerprint)):
                return self._decided(Listing(cards), sample, claim, FROM_FILES)
        return None

    def cohort(self, finger: RecordSummary, engine: Engine) -> list[Features]:
        """The templates of the other fingers against which an accept of this one is weighed."""
        fingers = *self.peers(finger), *self._workspace.guests.all_fingers().cards
        found = self._current(Listing(tuple(cohort_among(fingers, finger))), engine)
        return [reference_of(each).current for each in found.cards]

    def peers(self, finger: RecordSummary) -> Sequence[RecordSummary]:
        """The few of the vault's fingers among which this one's cohort is chosen."""
        return self._workspace.disk.fingers_from(
            finger.sensors, lambda some: len(cohort_among(some, finger)) == SIZE
        )

    def _current(self, fingers: Listing, engine: Engine) -> Listing:
        """A template that another engine made is rebuilt, in memory alone."""

        def rebuilt(summary: RecordSummary) -> RecordSummary:
            store = self._workspace.store_of(summary.label)
            return self._workspace.templates(store, engine).load(summary.finger_id).summary

        return up_to_date(fingers, engine, rebuilt)

    def _decided(self, fingers: Listing, probe: Sample | Unusable, claim: Claim, origin: Origin) -> Verdict:
        workspace, engine = self._workspace, self._workspace.engine
        fingers = self._current(fingers, engine)
        probe = workspace.templates(workspace.disk, engine).fresh(probe)
        if fingers.damaged and not fingers.cards:
            raise DamagedRecord(fingers.damaged[0])
        if claim.person and not fingers.cards:
            raise NotEnrolled(f"{claim.person} is not enrolled.")
        if claim.person:
            claim = replace(claim, person=fingers.cards[0].label.person)
        threshold = float(accept_threshold(engine, max(1, len(fingers.cards)), anyone=claim.person is None))
        cause, reason = Cause.TIMEOUT, "The enrolled fingers changed during the search."
        verdict = Verdict(
            cause, reason, None, threshold, probe, datetime.now(UTC), claim=claim, origin=origin
        )
        verdict = replace(verdict, searched=fingers.cards, warnings=tuple(map(str, fingers.damaged)))
        if isinstance(probe, Unusable):
            return replace(verdict, cause=Cause.of(probe), reason=probe.reason)
        if not fingers.cards:
            verdict = replace(verdict, cause=Cause.NO_MATCH, reason="Nobody is enrolled.")
            return replace(verdict, score=MINIMUM_SCORE, false_match_rate=1.0)

        ranking = rank(workspace.disk, engine, fingers.cards, probe.features)
        damaged = fingers.damaged + ranking.damaged
        for score, summary in ranking.best_first:
            stored = workspace.store_of(summary.label).opened([summary], check_all=True)
            damaged += stored.damaged
            if stored.cards:
                verdict = replace(verdict, warnings=tuple(map(str, damaged)))
                return self._resting_on(summary, score, ranking, verdict, probe)
        if damaged:
            raise DamagedRecord(damaged[-1])
        return verdict

    def _resting_on(
        self, best: RecordSummary, score: float, ranking: Ranking, verdict: Verdict, probe: Sample
    ) -> Verdict:
        """Completes a verdict with its cause, its score and its words."""
        engine, reference, searched = ranking.engine, reference_of(best).current, len(verdict.searched)
        margin = score - verdict.threshold
        shared = (
            shared_score(engine, reference, probe.features, self.cohort(best, engine), margin)
            if margin >= 0
            else 0
        )
        # On a sensor it stays a reject, or a guesser could blur their tries and never be locked out.
        loss = None if verdict.origin.is_live else probe.quality.loss
        cause = cause_of_best(score, verdict.threshold, ranking.matches, loss is not None, shared)
        if objection := print_objection(ranking.matches):
            return replace(verdict, cause=cause, reason=objection.words)
        verdict = replace(verdict, cause=cause, closest=best, match=ranking.match(best), reference=reference)
        if cause in (Cause.POOR_IMAGE, Cause.MARKS):
            return replace(verdict, reason=Doubt.MARKS.words if cause is Cause.MARKS else str(loss))
        if verdict.accepted:
            reason = f"It matches {best.label}."
        elif verdict.claim.person is None:
            reason = "It matches nobody who is enrolled."
        else:
            reason = f"It does not match {best.label if searched == 1 else best.label.person}."
        rate = min(1.0, searched * engine.calibration.rate_at(score))
        found = best if verdict.accepted or verdict.claim.person else None
        return replace(verdict, reason=reason, score=score, false_match_rate=rate, found=found)
