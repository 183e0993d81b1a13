"""Recognises a probe. It only reads."""

from dataclasses import replace

from fvgui.domain.record import Listing, RecordSummary
from fvgui.domain.sample import Sample, Unusable
from fvgui.domain.verdict import ANYONE, FROM_FILES, Claim, Origin, Verdict
from fvgui.engine.pipeline import Engine
from fvgui.people.decide import decide
from fvgui.people.lockout import unless_locked_out
from fvgui.people.workspace import Workspace, enrolled
from fvgui.vault.errors import DamagedRecord, NotEnrolled


class Recognition:
    """Judges probes against the fingers that a claim names."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def candidates(self, claim: Claim, engine: Engine) -> Listing:
        """The fingers that a claim names. Only a search can have none, and only in a vault that exists."""
        workspace = self._workspace
        if claim.person is not None:
            return enrolled(workspace.store_of(claim), claim.person, claim.finger)[1]
        if not (found := workspace.all_fingers(engine)).cards and not workspace.disk.exists:
            raise NotEnrolled(f"No finger is enrolled in {workspace.path} yet.")
        return found

    def judge(
        self, engine: Engine, candidates: Listing, probe: Sample | Unusable, claim: Claim, origin: Origin
    ) -> Verdict:
        """Decides by the best record as it is stored now, authenticated in full."""
        workspace = self._workspace

        def reload(summary: RecordSummary) -> RecordSummary:
            store = workspace.store_of(summary.label)
            stored, templates = store.authenticated(summary.finger_id), workspace.templates(store, engine)
            return stored if templates.is_current(stored) else templates.load(summary.finger_id).summary

        probe = workspace.templates(workspace.disk, engine).fresh(probe)
        verdict = decide(workspace.searcher(engine), candidates, reload, probe, claim, origin)
        # Already now, or the wait for a pulse would tell a guesser which finger matches.
        return unless_locked_out(workspace.store_of(verdict.subject), verdict)

    def preview(self, sample: Sample, claim: Claim = ANYONE) -> Verdict | None:
        """The likeliest match, for drawing. Its decision must not be shown or acted on."""
        templates = self._workspace.templates(self._workspace.store_of(claim))
        try:
            found = self.candidates(claim, templates.engine)
            if claim.person is None:
                summaries = tuple(filter(templates.is_current, found.cards))
            else:
                summaries = tuple(
                    c if templates.is_current(c) else templates.load(c.finger_id).summary for c in found.cards
                )
        except (NotEnrolled, DamagedRecord):
            return None
        if not summaries:
            return None
        found, probe = replace(found, cards=summaries, damaged=()), templates.fresh(sample)
        return decide(
            self._workspace.searcher(templates.engine),
            found,
            lambda summary: summary,
            probe,
            claim,
            FROM_FILES,
        )
