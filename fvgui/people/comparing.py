"""Compares images with the enrolled fingers. It logs no attempt."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice

from fvgui.domain.doubt import Doubt
from fvgui.domain.match import MINIMUM_SCORE
from fvgui.domain.person import Finger, FingerId, Person
from fvgui.domain.record import Listing, RecordSummary
from fvgui.domain.sample import Features, Hint, Sample, Unusable
from fvgui.domain.study import Capture, Comparison
from fvgui.people.policy.scoring import accept_threshold
from fvgui.people.rebuilding import renewed
from fvgui.people.search import Searcher, reference_of
from fvgui.people.workspace import Workspace
from fvgui.vault.codec import from_png
from fvgui.vault.edit import Edit
from fvgui.vault.errors import DamagedFile

FEW = 3
"""So many of a finger's best images stand for all of them."""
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
        self.disk, self._searcher = workspace.disk, Searcher(workspace.disk, self.engine)

    @cached_property
    def listing(self) -> Listing:
        """The fingers of both stores before the edit, each made by this engine."""
        return renewed(self._workspace, self._workspace.all_fingers(self.engine), self.engine)

    @cached_property
    def _stored(self) -> dict[FingerId, RecordSummary]:
        return {summary.finger_id: summary for summary in self.listing.cards}

    def fingers(self) -> dict[FingerId, RecordSummary]:
        """The fingers as they will be once the edit is committed."""
        edit = self._edit
        if not (gone := edit.fingers_gone) and not edit.records:
            return self._stored
        staying = {finger: summary for finger, summary in self._stored.items() if finger not in gone}
        return staying | {finger: record.summary for finger, record in edit.records.items()}

    def sample_of(self, capture_id: str) -> Sample | Unusable:
        try:
            return self._workspace.extract(from_png(self.disk.image(capture_id).read()))
        except DamagedFile as error:
            return Unusable(Hint.NO_FINGER, str(error))

    def templates_of(self, person: Person) -> tuple[RecordSummary, ...]:
        return renewed(self._workspace, self.disk.fingers_of(person), self.engine).cards

    def veins_of(self, person: Person, *, with_templates: bool = True) -> Veins:
        """What shows each of a person's fingers: its template, or else its best few captures."""
        found = {each.label.finger: [reference_of(each).current] for each in self.templates_of(person)}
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

    def is_outdated(self, person_id: str, capture: Capture) -> bool:
        """Whether a capture was never compared, or not with what is on file now."""
        earlier, place = capture.comparison, FingerId(person_id, capture.finger)
        return earlier is None or earlier.basis != self._basis(place, earlier.matches)

    def compared(self, person_id: str, capture: Capture) -> Capture:
        """The capture with its score against its own finger, and with any other finger that it matches."""
        veins = features_of([self.sample_of(capture.id)])
        return capture.with_comparison(self.find(FingerId(person_id, capture.finger), veins).comparison)

    def find(self, place: FingerId, veins: Sequence[Features], *, always_search: bool = False) -> Finding:
        """Compares with the finger at `place`, and with all the others unless that one matches."""
        fingers = self.fingers()
        score, matches, is_print, others = None, False, False, list[RecordSummary]()
        if place in fingers and veins:
            rankings = [self._searcher.rank([fingers[place]], probe) for probe in veins]
            best = max((score for each in rankings for score, _ in each.best_first), default=MINIMUM_SCORE)
            is_print = any(each.matches.probe_is_print.any() for each in rankings)
            has_paper = any(each.matches.is_print.any() for each in rankings)
            score, matches = round(best, 3), best >= accept_threshold(self.engine) and not has_paper
        for probe in veins if always_search or not matches else ():
            ranking = self._searcher.rank(list(fingers.values()), probe)
            is_print |= bool(ranking.matches.probe_is_print.any())
            others += [each for each in ranking.found(len(veins)) if each.finger_id != place]
        resembles = others[0].finger_id if others else None
        return Finding(
            Comparison(self._basis(place, matches), score, matches, resembles), is_print, tuple(others)
        )

    def shows(self, veins: Sequence[Features], known: Sequence[Features], *, anyone: bool = False) -> bool:
        """Whether at least half of `veins` match one of `known`. `anyone` asks as much as a search does."""
        if not (veins and known):
            return False
        threshold = accept_threshold(self.engine, len(known), anyone=anyone)
        return 2 * sum(self.engine.scores(known, probe).max() >= threshold for probe in veins) >= len(veins)

    def _basis(self, place: FingerId, matches: bool) -> str:
        """What a comparison rests on. It changes with the engine, the enrolment and the fingers searched."""
        own = (fingers := self.fingers()).get(place)
        enrolment = f"{own.enrolment_id[:8]}-{own.samples}" if own else ""
        return f"{self.engine.fingerprints.scores[:8]}/{enrolment}/{'' if matches else len(fingers)}"


def features_of(samples: Sequence[Sample | Unusable]) -> list[Features]:
    """The features of the best few of these that are usable."""
    usable = [each for each in samples if isinstance(each, Sample)]
    return [each.features for each in sorted(usable, key=lambda each: -each.quality.value)[:FEW]]
