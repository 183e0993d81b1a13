"""Ranks enrolled fingers by their score against a probe."""

import threading
from collections.abc import Sequence

from fvgui.domain.match import Match
from fvgui.domain.record import RecordSummary, Reference
from fvgui.domain.sample import Features
from fvgui.engine.pipeline import Engine
from fvgui.engine.templates.gallery import Gallery
from fvgui.people.policy.scoring import match_references

MAX_RECENT = 256


def reference_of(summary: RecordSummary) -> Reference:
    assert summary.reference is not None, "the summary was not brought up to date"
    return summary.reference


class Ranking:
    """Some fingers against one probe. Each is registered once, for its score and for drawing alike."""

    def __init__(self, engine: Engine, summaries: Sequence[RecordSummary], probe: Features) -> None:
        self._summaries = list(summaries)
        scores, self.matches = match_references(engine, list(map(reference_of, summaries)), probe)
        self.best_first = sorted(zip(scores.tolist(), summaries, strict=True), key=lambda pair: -pair[0])

    def match(self, summary: RecordSummary) -> Match:
        return self.matches[self._summaries.index(summary)]


class _Shelf:
    def __init__(self, engine: Engine, summaries: Sequence[RecordSummary]) -> None:
        self.summaries, self.members = summaries, frozenset(summaries)
        self._gallery = Gallery([reference_of(summary).current for summary in summaries], engine.parameters)

    def shortlist(self, probe: Features) -> list[RecordSummary]:
        return [self.summaries[i] for i in self._gallery.shortlist(probe)]


class Index:
    """Keeps galleries between searches. Changes go to a small one, to spare rebuilding the large."""

    def __init__(self) -> None:
        self._guard = threading.Lock()
        self._shelves: dict[str, tuple[_Shelf, _Shelf]] = {}
        """The large and the small one, under the fingerprint of the one shortlist that they serve."""

    def clear(self) -> None:
        with self._guard:
            self._shelves = {}

    def shortlist(
        self, engine: Engine, summaries: Sequence[RecordSummary], probe: Features
    ) -> list[RecordSummary]:
        present, fingerprint = frozenset(summaries), engine.fingerprints.shortlist
        with self._guard:
            settled, recent = self._shelves.get(fingerprint) or (_Shelf(engine, []),) * 2
            added = present - settled.members
            if len(added) + len(settled.members - present) > MAX_RECENT:
                settled, recent = _Shelf(engine, summaries), _Shelf(engine, [])
            elif added != recent.members:
                recent = _Shelf(engine, [summary for summary in summaries if summary in added])
            self._shelves = {fingerprint: (settled, recent)}
        return [
            summary for shelf in (settled, recent) for summary in shelf.shortlist(probe) if summary in present
        ]
