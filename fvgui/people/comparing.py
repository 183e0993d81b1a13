"""Compares a study's captures with the enrolled fingers. It only reads, and logs no attempt."""

from collections.abc import Sequence
from dataclasses import replace

from fvgui.domain.match import MINIMUM_SCORE
from fvgui.domain.person import FingerId
from fvgui.domain.record import RecordSummary
from fvgui.domain.sample import Features, Sample, Unusable
from fvgui.domain.study import Capture, Comparison
from fvgui.people.policy.scoring import accept_threshold
from fvgui.people.templates import from_png
from fvgui.people.workspace import Workspace
from fvgui.vault.errors import DamagedFile


class Comparer:
    """Compares captures by the vault's engine, as it is when this is made."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self.engine = workspace, workspace.engine
        self._searcher = workspace.searcher(self.engine)

    def sample_of(self, capture: Capture) -> Sample | Unusable:
        return self._workspace.extract(from_png(self._workspace.disk.image(capture.id).read()))

    def outdated(
        self, captures: Sequence[Capture], own: RecordSummary | None, searched: int
    ) -> list[Capture]:
        """Those of one finger's captures that were never compared, or not with what is on file now."""
        bases = {matches: self._basis(own, matches, searched) for matches in (True, False)}
        return [
            c for c in captures if c.comparison is None or c.comparison.basis != bases[c.comparison.matches]
        ]

    def compared(
        self,
        capture: Capture,
        sample: Sample | Unusable,
        own: RecordSummary | None,
        summaries: Sequence[RecordSummary],
    ) -> Capture:
        """The capture with its score against its own finger, and with any other finger that it matches."""
        score, matches, resembles = None, False, None
        if isinstance(sample, Sample):
            if own:
                score, is_print = self.score(sample.features, own)
                matches = score >= accept_threshold(self.engine) and not is_print
            found = None if matches else self.search(sample.features, summaries)
            if found and not (own and found.finger_id == own.finger_id):
                resembles = found.finger_id
        # The finger that it once matched may have been deleted since, while its owner is still on file.
        resembles = resembles or (None if matches else capture.resembles)
        comparison = Comparison(
            self._basis(own, matches, len(summaries)), score and round(score, 3), matches, resembles
        )
        return replace(capture, comparison=comparison, needs_pulse=capture.needs_pulse and not matches)

    def score(self, probe: Features, finger: RecordSummary) -> tuple[float, bool]:
        """The score against one finger, and whether either is a print of the other."""
        ranking = self._searcher.rank([finger], probe)
        score = ranking.best_first[0][0] if ranking.best_first else MINIMUM_SCORE
        return score, bool(ranking.matches.is_print.any())

    def search(self, probe: Features, summaries: Sequence[RecordSummary]) -> RecordSummary | None:
        """The finger that a search among these would accept."""
        return self._searcher.rank(summaries, probe).found()

    def matches_any(self, capture: Capture, summaries: Sequence[RecordSummary]) -> bool:
        """Whether it shows one of a person's few fingers, as surely as a search of a whole vault must."""
        try:
            sample = self.sample_of(capture) if summaries else None
        except DamagedFile:
            return False
        return isinstance(sample, Sample) and self.search(sample.features, summaries) is not None

    def _basis(self, own: RecordSummary | None, matches: bool, searched: int) -> str:
        """What a comparison rests on. It changes with the engine, the enrolment and the fingers searched."""
        enrolment = f"{own.enrolment_id[:8]}-{own.samples}" if own else ""
        return f"{self.engine.fingerprints.scores[:8]}/{enrolment}/{'' if matches else searched}"


def summary_of(finger: FingerId, summaries: Sequence[RecordSummary]) -> RecordSummary | None:
    return next(
        (c for c in summaries if c.person_id == finger.person_id and c.label.finger is finger.finger), None
    )
