"""Recognises a probe. It only reads."""

from functools import partial

from fvgui.domain.record import Listing, RecordSummary
from fvgui.domain.sample import Features, Sample, Unusable
from fvgui.domain.verdict import ANYONE, FROM_FILES, Claim, Origin, Verdict
from fvgui.engine.pipeline import Engine
from fvgui.people.decide import decide
from fvgui.people.lockout import unless_locked_out
from fvgui.people.policy.cohort import LOOKED_AT, cohort_among
from fvgui.people.search import Searcher, reference_of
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

    def judge(self, probe: Sample | Unusable, claim: Claim, origin: Origin) -> Verdict:
        """Decides by the best record, as it is stored now. The verdict counts only once it is logged."""
        workspace, engine = self._workspace, self._workspace.engine
        reload = partial(self._authentic, engine)
        candidates = up_to_date(self.candidates(claim), engine, reload)
        probe = workspace.templates(workspace.disk, engine).fresh(probe)
        verdict = decide(
            Searcher(workspace.disk, engine), candidates, reload, probe, claim, origin, self.cohort_of
        )
        # Already now, or the wait for a pulse would tell a guesser which finger matches.
        return unless_locked_out(workspace.store_of(verdict.subject), verdict)

    def cohort(self, finger: RecordSummary) -> Listing:
        """The other fingers against which an accept of this one is weighed, as they are stored."""
        workspace = self._workspace
        fingers = *workspace.disk.some(LOOKED_AT), *workspace.guests.some(LOOKED_AT)
        return Listing(tuple(cohort_among(fingers, finger)))

    def cohort_of(self, finger: RecordSummary) -> list[Features]:
        """The templates of that cohort."""
        engine = self._workspace.engine
        found = up_to_date(self.cohort(finger), engine, partial(self._authentic, engine))
        return [reference_of(each).current for each in found.cards]

    def preview(self, sample: Sample, claim: Claim = ANYONE) -> Verdict | None:
        """The likeliest match, for drawing. Its decision must not be shown or acted on."""
        templates = self._workspace.templates(disk := self._workspace.disk)
        try:
            found = self.candidates(claim)
        except (NotEnrolled, DamagedRecord):
            return None
        if claim.person is not None:  # A search cannot wait for every template to be rebuilt.
            found = up_to_date(found, templates.engine, partial(self._authentic, templates.engine))
        if not (summaries := tuple(filter(templates.is_current, found.cards))):
            return None
        searcher, probe = Searcher(disk, templates.engine), templates.fresh(sample)
        return decide(
            searcher, Listing(summaries), lambda summary: summary, probe, claim, FROM_FILES, lambda _: ()
        )

    def _authentic(self, engine: Engine, summary: RecordSummary) -> RecordSummary:
        """The finger, authenticated in full. If another engine made it, it is rebuilt in memory alone."""
        templates = self._workspace.templates(self._workspace.store_of(summary.label), engine)
        stored = templates.store.authenticated(summary.finger_id)
        return stored if templates.is_current(stored) else templates.load(summary.finger_id).summary
