"""Ranks enrolled fingers by their score against a probe."""

from collections.abc import Sequence
from dataclasses import dataclass
from weakref import WeakKeyDictionary

from fvgui.domain.match import Match
from fvgui.domain.record import Listing, RecordSummary, Reference
from fvgui.domain.sample import Features
from fvgui.engine.pipeline import Engine
from fvgui.engine.templates.gallery import shortlist, sketch_of
from fvgui.people.policy.scoring import accept_threshold, match_references
from fvgui.vault.disk_store import DiskStore


def reference_of(summary: RecordSummary) -> Reference:
    """The template of a summary that has one."""
    assert summary.reference is not None, "the summary was not brought up to date, or not opened"
    return summary.reference


class Ranking:
    """Some fingers against one probe. Each is registered once, for its score and for drawing alike."""

    def __init__(self, engine: Engine, fingers: Listing, probe: Features, searched: int = 1) -> None:
        """`fingers` are the likeliest of the `searched` ones."""
        self._engine, self._summaries, self._searched = engine, fingers.cards, searched
        self.damaged = fingers.damaged
        scores, self.matches = match_references(engine, list(map(reference_of, fingers.cards)), probe)
        self.best_first = sorted(zip(scores.tolist(), fingers.cards, strict=True), key=lambda pair: -pair[0])

    def match(self, summary: RecordSummary) -> Match:
        return self.matches[self._summaries.index(summary)]

    def found(self, probes: int = 1) -> list[RecordSummary]:
        """The fingers that a search accepts, best first. Each further probe is a chance for a stranger."""
        threshold = accept_threshold(self._engine, max(1, self._searched) * probes, anyone=True)
        return [summary for score, summary in self.best_first if score >= threshold]


@dataclass(frozen=True)
class Searcher:
    """Searches one vault's fingers with one engine. Of many, it opens only the shortlist's records."""

    disk: DiskStore
    engine: Engine

    def stored(self) -> Listing:
        """The vault's fingers, in no order. Those of this engine have sketches in place of templates."""
        return self.disk.sketched_fingers(self.engine.fingerprints.shortlist, self._sketch_if_current)

    def rank(self, summaries: Sequence[RecordSummary], probe: Features) -> Ranking:
        """Scores the likeliest of these fingers. One that has gone since it was listed is left out."""
        parameters, chosen = self.engine.parameters, summaries
        if len(summaries) > parameters.shortlist:
            sketches = [each.sketch or self._sketch(reference_of(each)) for each in summaries]
            chosen = [summaries[i] for i in shortlist(sketches, probe, parameters).tolist()]
        opened = self.disk.opened([each for each in chosen if each.sketch])
        # Another program may have rebuilt one meanwhile, with its own engine.
        current = [each for each in opened.cards if each.is_made_by(self.engine.fingerprints.features)]
        fingers = Listing((*current, *(each for each in chosen if not each.sketch)), opened.damaged)
        return Ranking(self.engine, fingers, probe, len(summaries))

    def _sketch_if_current(self, summary: RecordSummary) -> bytes:
        if not summary.is_made_by(self.engine.fingerprints.features):
            return b""
        return sketch_of(reference_of(summary).current, self.engine.parameters)

    def _sketch(self, reference: Reference) -> bytes:
        """The sketch of a template that no index has, such as a guest's. It is made once."""
        known, fingerprint = _sketches.setdefault(reference, {}), self.engine.fingerprints.shortlist
        if fingerprint not in known:
            known[fingerprint] = sketch_of(reference.current, self.engine.parameters)
        return known[fingerprint]


_sketches: WeakKeyDictionary[Reference, dict[str, bytes]] = WeakKeyDictionary()
