"""Makes a guesser wait after too many rejects on a sensor."""

import math
from collections.abc import Iterable
from datetime import UTC, datetime

from fvgui.domain.person import name_key
from fvgui.domain.verdict import Attempt, Cause, Decision, Verdict
from fvgui.vault.guest_store import Store

FREE_REJECTS = 5
FIRST_WAIT, LONGEST_WAIT = 30, 900
"""Seconds. Each further reject doubles the wait."""
REMEMBERED = 3600
"""After this many seconds without a reject, the count starts anew."""


def unless_locked_out(store: Store, verdict: Verdict) -> Verdict:
    """The verdict, or a retry in its place while the person whom it claims or finds must wait."""
    person = verdict.origin.is_live and verdict.person
    if person and (wait := math.ceil(seconds_to_wait(store.attempts(), person, datetime.now(UTC)))):
        return verdict.withheld(Cause.LOCKED, f"Too many rejects. Wait {wait} s before the next try.", wait)
    return verdict


def seconds_to_wait(newest_first: Iterable[Attempt | None], person: str, now: datetime) -> float:
    """How long a person must wait, from the live rejects since their last live accept.

    It reads the log, so that the wait holds across processes.
    """
    reject_ages: list[float] = []
    wanted = name_key(person)
    for attempt in filter(None, newest_first):
        age = (now - attempt.time).total_seconds()
        next_reject_age = reject_ages[-1] if reject_ages else 0.0
        if age - next_reject_age > REMEMBERED:
            break
        # An entry from the future was written before the clock was set back.
        if attempt.live and age >= 0 and name_key(attempt.person or "") == wanted:
            if attempt.decision is Decision.ACCEPT:
                break
            if attempt.decision is Decision.REJECT:
                reject_ages.append(age)
    if len(reject_ages) < FREE_REJECTS:
        return 0.0
    wait = min(FIRST_WAIT * 2 ** (len(reject_ages) - FREE_REJECTS), LONGEST_WAIT)
    return max(0.0, wait - reject_ages[0])
