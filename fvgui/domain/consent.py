"""A person's decisions on consent, and which of two decisions stands. Field names are stored."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from enum import StrEnum

_WESTERNMOST = timedelta(hours=-12)
"""No station's local date lies further behind that of UTC."""


class ConsentState(StrEnum):
    """Where a person's consent stands."""

    NOT_ASKED = "not-asked"
    GIVEN = "given"
    REFUSED = "refused"
    TAKEN_BACK = "taken-back"

    @property
    def words(self) -> str:
        return self.replace("-", " ")


class ConsentSource(StrEnum):
    """How a decision reached the vault: typed in by staff, or read from a participant list."""

    STAFF = "staff"
    LIST = "list"
    UNDATED_LIST = "undated-list"
    """A list's plain yes or no. It is dated when the list is added, but may be much older."""


@dataclass(frozen=True)
class ConsentDecision:
    """One yes or no of a person, and who recorded it."""

    state: ConsentState
    day: date
    """When the person decided."""
    recorded_at: datetime
    operator: str
    source: ConsentSource = ConsentSource.STAFF

    @property
    def is_given(self) -> bool:
        return self.state is ConsentState.GIVEN

    def __str__(self) -> str:
        return f"{self.state.words} on {self.day}"


History = tuple[ConsentDecision, ...]
"""A person's decisions in order. The last one is the one that stands."""


def time_after(times: Iterable[datetime]) -> datetime:
    """Now, or just after the last of `times` if a clock was set ahead, so that the order of events holds."""
    return max([datetime.now(UTC), *(time + timedelta(microseconds=1) for time in times)])


def overturns(yes: ConsentDecision, no: ConsentDecision) -> bool:
    """Whether a yes replaces a no. It must be recorded later, and not be an old yes that was entered late."""
    if yes.recorded_at <= no.recorded_at:
        return False
    if yes.source is ConsentSource.STAFF:
        is_from_a_clock_ahead = yes.recorded_at > datetime.now(UTC)
        return yes.day >= (no.recorded_at + _WESTERNMOST).date() and not is_from_a_clock_ahead
    if yes.source is ConsentSource.LIST and yes.day > no.day:
        return True
    # Someone who never gave consent was marked no by a list, and the list has since been brought up to date.
    return no.state is ConsentState.REFUSED and no.source is not ConsentSource.STAFF


def joined_history(first: History, second: History) -> History:
    """Joins two histories of one person. The result ends in the decision that stands."""
    if not (first and second):
        return first or second
    ours, theirs = first[-1], second[-1]
    if (ours in second) != (theirs in first):
        # One history goes on from where the other ends, so its last decision is the newer one.
        standing = theirs if ours in second else ours
    else:
        standing = _later(ours, theirs)
    earlier = sorted({*first, *second} - {standing}, key=lambda each: (each.recorded_at, each.state))
    return (*earlier, standing)


def _later(first: ConsentDecision, second: ConsentDecision) -> ConsentDecision:
    if first.is_given == second.is_given:
        return max(first, second, key=lambda each: each.recorded_at)
    yes, no = (first, second) if first.is_given else (second, first)
    return yes if overturns(yes, no) else no
