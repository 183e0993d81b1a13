"""A lab's study: what is planned, and what has been captured of each person. Field names are stored."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from enum import StrEnum

from fvgui.domain.errors import FvguiError
from fvgui.domain.person import Finger, FingerId, Person

MOST_VISITS, MOST_PLACEMENTS, LONGEST_GAP = 20, 50, 3650
OTHER_FINGER, NO_MATCH = "It matched another finger.", "It does not match the enrolled finger."
"""Two of a capture's doubts. They are stored and exported, so their words stay."""


@dataclass(frozen=True)
class Plan:
    fingers: tuple[Finger, ...] = (Finger.LEFT_INDEX, Finger.RIGHT_INDEX)
    visits: int = 2
    placements: int = 5
    """Of each finger, at each visit."""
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
    if not 1 <= visit <= MOST_VISITS:
        raise FvguiError(f"A visit's number must be 1 to {MOST_VISITS}, not {visit}.")


class CaptureKind(StrEnum):
    """The last two come from an export, in which they were a template's images."""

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
    id: str
    """The name of its image's file."""
    finger: Finger
    visit: int
    time: datetime
    sensor: str
    quality: float
    digest: str
    """Of its pixels, so that an import knows what it has."""
    doubt: str = ""
    """What was pointed out when it was kept. It names nobody. A doubted capture never joins a template."""
    flaw: str = ""
    """What was wrong with the image itself, such as "Too dark"."""
    kind: CaptureKind = CaptureKind.CAPTURED
    needs_pulse: bool = False
    """Taken on a sensor, and neither a pulse nor a match has shown that it may enrol its finger."""
    comparison: Comparison | None = None
    is_approved: bool = False
    """Staff have looked at it, and found it rightly filed."""

    @property
    def day(self) -> date:
        return self.time.astimezone().date()

    @property
    def resembles(self) -> FingerId | None:
        return self.comparison.resembles if self.comparison else None

    @property
    def is_suspect(self) -> bool:
        """Whether it may show another finger than the one that it is filed under."""
        return not self.comparison.matches if self.comparison else bool(self.doubt)

    def following(self, moves: Mapping[FingerId, FingerId]) -> "Capture":
        """The same capture, after the finger that it resembles may have got another label."""
        if self.comparison and self.comparison.resembles and self.comparison.resembles in moves:
            return replace(
                self, comparison=replace(self.comparison, resembles=moves[self.comparison.resembles])
            )
        return self


Captures = tuple[Capture, ...]


def in_filing_order(captures: Iterable[Capture]) -> list[Capture]:
    """By finger, then visit, then time."""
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

    def counts(self) -> Counter[tuple[Finger, int]]:
        return Counter((each.finger, each.visit) for each in self.placements)

    def missing(self, plan: Plan) -> dict[tuple[Finger, int], int]:
        """The placements that each finger lacks at each visit, in the order in which they are taken."""
        counts = self.counts()
        places = ((finger, visit) for visit in range(1, plan.visits + 1) for finger in plan.fingers)
        return {place: plan.placements - counts[place] for place in places if counts[place] < plan.placements}

    def visit_days(self) -> dict[int, date]:
        """The day of each visit: that of its middle capture, which a stray one cannot move."""
        times: dict[int, list[datetime]] = {}
        for capture in self.placements:
            times.setdefault(capture.visit, []).append(capture.time)
        return {
            visit: sorted(times[visit])[len(times[visit]) // 2].astimezone().date() for visit in sorted(times)
        }

    def next_visit(self, plan: Plan, today: date) -> int | None:
        """The first that lacks something, unless it began so long ago that the one after it is due."""
        days, gap = self.visit_days(), timedelta(plan.gap_days)
        lacking = list(dict.fromkeys(visit for _, visit in self.missing(plan)))
        current = (visit for visit in lacking if not (gap and visit in days and days[visit] + gap <= today))
        return next(current, lacking[-1] if lacking else None)

    def due_on(self, plan: Plan, visit: int) -> date | None:
        """The first day for a visit that has not begun. None if nothing makes it wait."""
        days = self.visit_days()
        earlier = [day for number, day in days.items() if number < visit]
        return max(earlier) + timedelta(plan.gap_days) if earlier and visit not in days else None
