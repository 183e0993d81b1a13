"""A lab's study: what is planned, and what has been captured of each person. Field names are stored."""

from collections import Counter
from collections.abc import Container, Iterable, Mapping
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from enum import StrEnum

from fvgui.domain.doubt import doubt_code
from fvgui.domain.errors import FvguiError
from fvgui.domain.person import Finger, FingerId, Person
from fvgui.domain.sample import Hint

MOST_VISITS = 20
MOST_PLACEMENTS = 50
LONGEST_GAP = 3650
_FLAW_WORDS = {hint.name.lower().replace("_", "-"): hint.value for hint in Hint}
_FLAW_CODES = {words: code for code, words in _FLAW_WORDS.items()}


@dataclass(frozen=True)
class Plan:
    """What a study wants of each participant: which fingers, how many visits, how many placements."""

    fingers: tuple[Finger, ...] = (Finger.LEFT_INDEX, Finger.RIGHT_INDEX)
    visits: int = 2
    placements: int = 5
    """How often each finger is placed at each visit."""
    gap_days: int = 0
    """The least time from one visit to the next."""

    def __post_init__(self) -> None:
        if not (self.fingers and 1 <= self.visits <= MOST_VISITS and 1 <= self.placements <= MOST_PLACEMENTS):
            raise FvguiError(
                f"A plan needs a finger, 1 to {MOST_VISITS} visits, and 1 to {MOST_PLACEMENTS} placements."
            )
        if not 0 <= self.gap_days <= LONGEST_GAP:
            raise FvguiError(f"The gap between visits must be 0 to {LONGEST_GAP:,} days.")


def check_visit(visit: int) -> None:
    """Raises `FvguiError` if this cannot be a visit's number."""
    if not 1 <= visit <= MOST_VISITS:
        raise FvguiError(f"A visit's number must be 1 to {MOST_VISITS}, not {visit}.")


class CaptureKind(StrEnum):
    """How a capture came about. `ENROLLED` and `LEARNED` were a template's images in an imported export."""

    CAPTURED = "captured"
    ENROLLED = "enrolled"
    LEARNED = "learned"


@dataclass(frozen=True, slots=True)
class Comparison:
    """How a capture compared with the enrolled fingers."""

    basis: str
    """Names the engine and the enrolment that it was compared with. It is made again when they change."""
    score: float | None = None
    """Against the finger that it is filed under. None if that is not enrolled, or the image is unusable."""
    matches: bool = False
    resembles: FingerId | None = None
    """Another enrolled finger, which it matches in place of its own."""


@dataclass(frozen=True, slots=True)
class Capture:
    """The facts about one image of a study. The image itself is a file in the vault."""

    id: str
    """The name of its image's file."""
    finger: Finger
    visit: int
    time: datetime
    sensor: str
    quality: float
    digest: str
    """A hash of its pixels, by which an import skips images that are already here."""
    doubt: str = ""
    """The `Doubt` with which it was kept. A doubted capture never joins a template."""
    flaw: str = ""
    """What was wrong with the image itself, as the name of a `Hint`, such as "too-dark"."""
    kind: CaptureKind = CaptureKind.CAPTURED
    needs_pulse: bool = False
    """It was taken live, and may not enrol its finger until a pulse or a match vouches for it."""
    comparison: Comparison | None = None
    is_approved: bool = False
    """Staff have looked at it, and found it rightly filed."""

    def __post_init__(self) -> None:
        # Earlier releases stored the words.
        object.__setattr__(self, "doubt", doubt_code(self.doubt))
        object.__setattr__(self, "flaw", _FLAW_CODES.get(self.flaw, self.flaw))

    @property
    def flaw_words(self) -> str:
        return _FLAW_WORDS.get(self.flaw, self.flaw)

    @property
    def day(self) -> date:
        return self.time.astimezone().date()

    @property
    def resembles(self) -> FingerId | None:
        """Another enrolled finger that it matches in place of its own, if any."""
        return self.comparison.resembles if self.comparison else None

    @property
    def is_suspect(self) -> bool:
        """Whether it may show another finger than the one that it is filed under."""
        return not self.comparison.matches if self.comparison else bool(self.doubt)

    def with_comparison(self, comparison: Comparison) -> "Capture":
        """The capture after it was compared anew."""
        if comparison.matches:
            return replace(self, comparison=comparison, needs_pulse=False)
        # The finger that it once matched may have been deleted since, while its owner is still on file.
        return replace(self, comparison=replace(comparison, resembles=comparison.resembles or self.resembles))

    def after_moves(self, moves: Mapping[FingerId, FingerId]) -> "Capture":
        """The capture with `resembles` updated, after fingers got other labels. `moves` maps old to new."""
        if self.comparison and self.comparison.resembles and self.comparison.resembles in moves:
            return replace(
                self, comparison=replace(self.comparison, resembles=moves[self.comparison.resembles])
            )
        return self


Captures = tuple[Capture, ...]


def in_filing_order(captures: Iterable[Capture]) -> list[Capture]:
    """Sorts captures by finger, then visit, then time."""
    return sorted(captures, key=lambda each: (list(Finger).index(each.finger), each.visit, each.time))


@dataclass(frozen=True)
class Participation:
    """A person with their captures, and how far those fulfil a plan."""

    person: Person
    captures: Captures = ()

    @property
    def placements(self) -> list[Capture]:
        """The captures that count towards the plan. Learned images do not, as the matcher chose them."""
        return [each for each in self.captures if each.kind is not CaptureKind.LEARNED]

    def without_fingers_of(self, person_ids: Container[str]) -> "Participation":
        """Leaves out the misfiled captures that show a finger of one of these people."""
        kept = (c for c in self.captures if not (c.resembles and c.resembles.person_id in person_ids))
        return replace(self, captures=tuple(kept))

    def counts(self) -> Counter[tuple[Finger, int]]:
        """How many placements there are of each (finger, visit)."""
        return Counter((each.finger, each.visit) for each in self.placements)

    def missing(self, plan: Plan) -> dict[tuple[Finger, int], int]:
        """The placements that each finger lacks at each visit, in the order in which they are taken."""
        counts = self.counts()
        return {
            (finger, visit): plan.placements - counts[finger, visit]
            for visit in range(1, plan.visits + 1)
            for finger in plan.fingers
            if counts[finger, visit] < plan.placements and (finger, visit) not in self.person.excused
        }

    def visit_days(self) -> dict[int, date]:
        """The day of each visit. It is that of the visit's middle capture, so a stray one cannot move it."""
        times: dict[int, list[datetime]] = {}
        for capture in self.placements:
            times.setdefault(capture.visit, []).append(capture.time)
        return {
            visit: sorted(times[visit])[len(times[visit]) // 2].astimezone().date() for visit in sorted(times)
        }

    def next_visit(self, plan: Plan, today: date) -> int | None:
        """The visit to capture today, or None if all are complete.

        It is the first incomplete one, unless that began so long ago that the one after it is due.
        """
        days, gap = self.visit_days(), timedelta(plan.gap_days)
        incomplete = list(dict.fromkeys(visit for _, visit in self.missing(plan)))
        for visit in incomplete:
            is_over = gap and visit in days and days[visit] + gap <= today
            if not is_over:
                return visit
        return incomplete[-1] if incomplete else None

    def due_on(self, plan: Plan, visit: int) -> date | None:
        """The first day for a visit that has not begun. None if nothing makes it wait."""
        days = self.visit_days()
        earlier = [day for number, day in days.items() if number < visit]
        return max(earlier) + timedelta(plan.gap_days) if earlier and visit not in days else None
