"""A lab's study: what is planned, who takes part, and what has been captured. Field names are stored."""

from collections import Counter
from dataclasses import dataclass, field
from datetime import date, datetime

from fvgui.domain.errors import FvguiError
from fvgui.domain.person import Finger

MOST_VISITS, MOST_PLACEMENTS = 20, 50


@dataclass(frozen=True)
class Plan:
    fingers: tuple[Finger, ...] = (Finger.LEFT_INDEX, Finger.RIGHT_INDEX)
    visits: int = 2
    placements: int = 5
    """Of each finger, at each visit."""

    def __post_init__(self) -> None:
        if not (self.fingers and 1 <= self.visits <= MOST_VISITS and 1 <= self.placements <= MOST_PLACEMENTS):
            raise FvguiError(
                f"A plan needs a finger, 1 to {MOST_VISITS} visits, and 1 to {MOST_PLACEMENTS} placements."
            )


@dataclass(frozen=True)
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
    """What was pointed out, if staff kept it anyway."""


@dataclass(frozen=True)
class Participant:
    person: str
    consent: date | None = None
    notes: dict[str, str] = field(default_factory=dict)
    captures: tuple[Capture, ...] = ()
    is_listed: bool = True
    """False for someone whose images were only imported."""

    def counts(self) -> Counter[tuple[Finger, int]]:
        return Counter((each.finger, each.visit) for each in self.captures)

    def missing(self, plan: Plan) -> dict[tuple[Finger, int], int]:
        """The placements that each finger lacks at each visit, in the order in which they are taken."""
        counts = self.counts()
        places = ((finger, visit) for visit in range(1, plan.visits + 1) for finger in plan.fingers)
        return {place: plan.placements - counts[place] for place in places if counts[place] < plan.placements}
