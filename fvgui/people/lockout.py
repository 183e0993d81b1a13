"""Makes a guesser wait after too many rejects on a sensor."""

import math
from collections.abc import Iterable
from datetime import UTC, datetime

from fvgui.domain.person import name_key
from fvgui.domain.verdict import Attempt, Cause, Decision, Verdict
from fvgui.vault.store import Store

FREE_REJECTS = 5
FIRST_WAIT, LONGEST_WAIT, REMEMBERED = 30, 900, 3600
"""Seconds. Each further reject doubles the wait. An hour without one starts the count anew."""


def unless_locked_out(store: Store, verdict: Verdict) -> Verdict:
    """The verdict, or a retry in its place while the person whom it claims or finds must wait."""
    person = verdict.origin.is_live and verdict.person
    if person and (wait := math.ceil(seconds_to_wait(store.attempts(), person, datetime.now(UTC)))):
        return verdict.withheld(Cause.LOCKED, f"Too many rejects. Wait {wait} s before the next try.", wait)
    return verdict


def seconds_to_wait(newest_first: Iterable[Attempt | None], person: str, now: datetime) -> float:
    """From the log, so that it holds across processes. Only live rejects since the last live accept count."""
    ages, wanted = [0.0], name_key(person)
    for attempt in filter(None, newest_first):
        age = (now - attempt.time).total_seconds()
        if age - ages[-1] > REMEMBERED:
            break
        # An entry from the future was written before the clock was set back.
        if attempt.live and age >= 0 and name_key(attempt.person or "") == wanted:
            if attempt.decision is Decision.ACCEPT:
                break
            if attempt.decision is Decision.REJECT:
                ages.append(age)
    excess = len(ages) - 1 - FREE_REJECTS
    return 0.0 if excess < 0 else max(0.0, min(FIRST_WAIT * 2**excess, LONGEST_WAIT) - ages[1])
