"""Ranks enrolled fingers by their score against a probe."""

import threading
from collections.abc import Sequence

from fvgui.domain.match import Match
from fvgui.domain.record import Card, Reference
from fvgui.domain.sample import Features
from fvgui.engine.pipeline import Engine
from fvgui.engine.templates.gallery import Gallery
from fvgui.people.policy.scoring import match_references

MAX_RECENT = 256


def reference_of(card: Card) -> Reference:
    assert card.reference is not None, "the card was not brought up to date"
    return card.reference


class Ranking:
    """Some fingers against one probe. Each is registered once, for its score and for drawing alike."""

    def __init__(self, engine: Engine, cards: Sequence[Card], probe: Features) -> None:
        self._cards = list(cards)
        scores, self.matches = match_references(engine, list(map(reference_of, cards)), probe)
        self.best_first = sorted(zip(scores.tolist(), cards, strict=True), key=lambda pair: -pair[0])

    def match(self, card: Card) -> Match:
        return self.matches[self._cards.index(card)]


class _Shelf:
    def __init__(self, engine: Engine, cards: Sequence[Card]) -> None:
        self.cards, self.members = cards, frozenset(cards)
        self._gallery = Gallery([reference_of(card).current for card in cards], engine.parameters)

    def shortlist(self, probe: Features) -> list[Card]:
        return [self.cards[i] for i in self._gallery.shortlist(probe)]


class Index:
    """Keeps galleries between searches. Changes go to a small one, to spare rebuilding the large."""

    def __init__(self) -> None:
        self._guard = threading.Lock()
        self._shelves: dict[str, tuple[_Shelf, _Shelf]] = {}
        """The large and the small one, under the fingerprint of the one shortlist that they serve."""

    def clear(self) -> None:
        with self._guard:
            self._shelves = {}

    def shortlist(self, engine: Engine, cards: Sequence[Card], probe: Features) -> list[Card]:
        present, fingerprint = frozenset(cards), engine.fingerprints.shortlist
        with self._guard:
            settled, recent = self._shelves.get(fingerprint) or (_Shelf(engine, []),) * 2
            added = present - settled.members
            if len(added) + len(settled.members - present) > MAX_RECENT:
                settled, recent = _Shelf(engine, cards), _Shelf(engine, [])
            elif added != recent.members:
                recent = _Shelf(engine, [card for card in cards if card in added])
            self._shelves = {fingerprint: (settled, recent)}
        return [card for shelf in (settled, recent) for card in shelf.shortlist(probe) if card in present]
