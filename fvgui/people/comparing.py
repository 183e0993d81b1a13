"""Compares images with the enrolled fingers. It logs no attempt."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import islice

from fvgui.domain.doubt import Doubt
from fvgui.domain.match import MINIMUM_SCORE
from fvgui.domain.person import Finger, FingerId, Person
from fvgui.domain.record import RecordSummary
from fvgui.domain.sample import Features, Hint, Sample, Unusable
from fvgui.domain.study import Capture, Comparison
from fvgui.engine.describing.features import both_ways
from fvgui.people.policy.scoring import DOUBT_DECADES, accept_threshold
from fvgui.people.rebuilding import renewed
from fvgui.people.search import Ranking, rank, reference_of
from fvgui.people.workspace import Workspace
from fvgui.vault.codec import from_png
from fvgui.vault.edit import Edit
from fvgui.vault.errors import DamagedFile

FEW = 3
"""So many of a finger's best images stand for all of them."""
_SHORTEST_LIST = 4
"""A search for a duplicate has a whole template to go by, so its shortlist starts small and grows slowly."""
Veins = dict[Finger, list[Features]]


@dataclass(frozen=True)
class Finding:
    """What the enrolled fingers tell of some images of one finger."""

    comparison: Comparison
    is_print: bool = False
    others: tuple[RecordSummary, ...] = ()
    """Every other finger that they match."""

    def noted_on(self, capture: Capture) -> Capture:
        """The capture with this comparison. A print is also doubted, so that it never joins a template."""
        capture = capture.with_comparison(self.comparison)
        return replace(capture, doubt=capture.doubt or Doubt.PRINT) if self.is_print else capture


class Comparer:
    """Compares with the fingers as they are when it is first asked, and as `edit` then changes them."""

    def __init__(self, workspace: Workspace, edit: Edit | None = None) -> None:
        self._workspace, self._edit, self.engine = workspace, edit or Edit(), workspace.engine
        self.disk = workspace.disk

    @cached_property
    def _stored(self) -> dict[FingerId, RecordSummary]:
        """The fingers of both stores before the edit, each made by this engine."""
        found = renewed(self._workspace, self._workspace.all_fingers(self.engine), self.engine)
        return {summary.finger_id: summary for summary in found.cards}

    def fingers(self) -> Mapping[FingerId, RecordSummary]:
        """The fingers as they will be once the edit is committed."""
        if not (self._edit.fingers_gone or self._edit.records):
            return self._stored  # A copy for each question would make a large study quadratic.
        fingers = self._stored.copy()
        for finger in self._edit.fingers_gone:
            fingers.pop(finger, None)
        return fingers | {finger: record.summary for finger, record in self._edit.records.items()}

    def sample_of(self, capture_id: str) -> Sample | Unusable:
        try:
            return self._workspace.extract(from_png(self.disk.image(capture_id).read()))
        except DamagedFile as error:
            return Unusable(Hint.NO_FINGER, str(error))

    def templates_of(self, person: Person) -> tuple[RecordSummary, ...]:
        return renewed(self._workspace, self.disk.fingers_of(person), self.engine).cards

    def veins_of(self, person: Person, *, with_templates: bool = True) -> Veins:
        """What shows each of a person's fingers: its template, or else its best few captures."""
        found = {each.label.finger: [as_probe(each)] for each in self.templates_of(person)}
        veins = dict(found) if with_templates else {}
        captures = [
            c for c in self.disk.sound_captures(person.id) if c.finger not in found and not c.resembles
        ]
        for finger in {each.finger for each in captures}:
            own = sorted((each for each in captures if each.finger is finger), key=lambda each: -each.quality)
            samples = (self.sample_of(each.id) for each in [c for c in own if not c.doubt] or own)
            usable = (each.features for each in samples if isinstance(each, Sample))
            if features := list(islice(usable, FEW)):
                veins[finger] = features
        return veins

    def outdated(self, person_id: str, captures: Iterable[Capture]) -> list[Capture]:
        """Those of a person's captures that were never compared, or not with what is on file now."""
        basis = cache(lambda finger, matches: self.basis(FingerId(person_id, finger), matches))
        return [
            each
            for each in captures
            if (earlier := each.comparison) is None or earlier.basis != basis(each.finger, earlier.matches)
        ]

    def compared(self, person_id: str, capture: Capture) -> Capture:
        """The capture with its score against its own finger, and with any other finger that it matches."""
        veins = features_of([self.sample_of(capture.id)])
        return capture.with_comparison(self.find(FingerId(person_id, capture.finger), veins).comparison)

    def find(self, place: FingerId, veins: Sequence[Features], *, always_search: bool = False) -> Finding:
        """Compares with the finger at `place`, and with all the others unless that one matches."""
        engine, fingers = self.engine, self.fingers()
        score, matches, is_print, others = None, False, False, list[RecordSummary]()
        if (own := fingers.get(place)) and veins:
            rankings = [rank(self.disk, engine, [own], probe) for probe in veins]
            best = max((score for each in rankings for score, _ in each.best_first), default=MINIMUM_SCORE)
            is_print = any(each.matches.probe_is_print.any() for each in rankings)
            has_paper = any(each.matches.is_print.any() for each in rankings)
            score, matches = round(best, 3), best >= accept_threshold(engine) and not has_paper
        if veins and (always_search or not matches):
            threshold = accept_threshold(engine, max(1, len(fingers)) * len(veins), anyone=True)
            for ranking in self._search([each for each in fingers.values() if each is not own], veins):
                is_print |= bool(ranking.matches.probe_is_print.any())
                others += [each for found, each in ranking.best_first if found >= threshold]
        comparison = Comparison(
            self.basis(place, matches), score, matches, others[0].finger_id if others else None
        )
        return Finding(comparison, is_print, tuple(others))

    def _search(self, fingers: Sequence[RecordSummary], veins: Sequence[Features]) -> Iterator[Ranking]:
        """The first of `veins` meets a shortlist, and the rest meet only the fingers that it came near."""
        engine = self.engine
        most = min(engine.parameters.shortlist, _SHORTEST_LIST + math.isqrt(len(fingers)))
        yield (first := rank(self.disk, engine, fingers, veins[0], most))
        least = engine.strict.threshold - DOUBT_DECADES * engine.strict.score_per_decade
        if near := [
            each
            for each, score in zip(first.fingers, first.matches.unchecked, strict=False)
            if score >= least
        ]:
            yield from (rank(self.disk, engine, near, probe) for probe in veins[1:])

    def shows(self, veins: Sequence[Features], known: Sequence[Features], *, anyone: bool = False) -> bool:
        """Whether at least half of `veins` match one of `known`. `anyone` asks as much as a search does."""
        if not (veins and known):
            return False
        threshold = accept_threshold(self.engine, len(known), anyone=anyone)
        return 2 * sum(self.engine.scores(known, probe).max() >= threshold for probe in veins) >= len(veins)

    def basis(self, place: FingerId, matches: bool) -> str:
        """What a comparison rests on. It changes with the engine, the enrolment and the fingers searched."""
        own = (fingers := self.fingers()).get(place)
        enrolment = f"{own.enrolment_id[:8]}-{own.samples}" if own else ""
        return f"{self.engine.fingerprints.scores[:8]}/{enrolment}/{'' if matches else len(fingers)}"


def as_probe(summary: RecordSummary) -> Features:
    """A template that can meet other templates, whichever way their fingers point."""
    return both_ways(reference_of(summary).current)


def features_of(samples: Sequence[Sample | Unusable]) -> list[Features]:
    """The features of the best few of these that are usable."""
    usable = [each for each in samples if isinstance(each, Sample)]
    return [each.features for each in sorted(usable, key=lambda each: -each.quality.value)[:FEW]]
