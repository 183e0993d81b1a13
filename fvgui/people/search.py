"""Ranks enrolled fingers by their score against a probe."""

from collections.abc import Sequence
from weakref import WeakKeyDictionary

from fvgui.domain.match import Match
from fvgui.domain.record import Listing, RecordSummary, Reference
from fvgui.domain.sample import Features
from fvgui.engine.pipeline import Engine
from fvgui.engine.templates.gallery import shortlist, sketch_of
from fvgui.people.policy.scoring import match_references
from fvgui.vault.disk_store import DiskStore


def reference_of(summary: RecordSummary) -> Reference:
    """The template of a summary that has one."""
    assert summary.reference is not None, "the summary was not brought up to date, or not opened"
    return summary.reference


class Ranking:
    """Some fingers against one probe. Each is registered once, for its score and for drawing alike."""

    def __init__(self, engine: Engine, fingers: Listing, probe: Features) -> None:
        self.engine, self.fingers, self.damaged = engine, fingers.cards, fingers.damaged
        scores, self.matches = match_references(engine, list(map(reference_of, fingers.cards)), probe)
        self.best_first = sorted(zip(scores.tolist(), fingers.cards, strict=True), key=lambda pair: -pair[0])

    def match(self, summary: RecordSummary) -> Match:
        return self.matches[self.fingers.index(summary)]


_sketches: WeakKeyDictionary[Reference, bytes] = WeakKeyDictionary()
"""No index has those of guests."""


def sketch(engine: Engine, summary: RecordSummary) -> bytes:
    """What a shortlist needs of a finger. It is empty if another engine made the template."""
    if not summary.is_made_by(engine.fingerprints.features):
        return b""
    if (reference := reference_of(summary)) not in _sketches:
        _sketches[reference] = sketch_of(reference.current, engine.parameters)
    return _sketches[reference]


def rank(
    disk: DiskStore, engine: Engine, fingers: Sequence[RecordSummary], probe: Features, most: int = 0
) -> Ranking:
    """Scores the `most` likeliest of these fingers, by default a whole shortlist. It opens only those."""
    if len(fingers) > (most := most or engine.parameters.shortlist):
        sketches = [each.sketch or sketch(engine, each) for each in fingers]
        fingers = [fingers[i] for i in shortlist(sketches, probe, engine.parameters, most).tolist()]
    opened = disk.opened([each for each in fingers if not each.reference])
    # Another program may have rebuilt one meanwhile, with its own engine.
    current = [each for each in opened.cards if each.is_made_by(engine.fingerprints.features)]
    at_hand = [each for each in fingers if each.reference]
    return Ranking(engine, Listing((*current, *at_hand), opened.damaged), probe)
