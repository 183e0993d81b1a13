"""Counts and rates in words, for every front end and report alike."""

import numpy as np

from fvgui.domain.image import Array
from fvgui.domain.sample import Pattern
from fvgui.domain.verdict import Liveness, Verdict

DIRTY_GLASS = "The sensor's glass has marks. They are allowed for, but clean it soon."


def counted(count: int, singular: str, plural: str = "") -> str:
    """A count with its noun, such as "1 finger" or "1,200 fingers"."""
    noun = singular if count == 1 else (plural or f"{singular}s")
    return f"{count:,} {noun}"


def percent(rate: float | Array) -> str:
    """A rate as a percentage with three significant digits, counted from 0 or 100%, whichever is nearer."""
    value = 100 * float(rate)
    gap = min(value, 100 - value)
    decimals = int(np.clip(2 - np.floor(np.log10(gap)), 1, 6)) if gap > 0 else 0
    return np.format_float_positional(value, decimals, trim="-") + "%"


def glass_words(pattern: Pattern | None) -> str:
    """Says how marked the sensor's glass is, and whether to clean it."""
    if pattern is None:
        return "No marks are known"
    found = f"Marks make {pattern.share:.0%} of the detail"
    return f"{found}. Clean the glass" if pattern.needs_cleaning else f"{found}, and do no harm"


def liveness_words(verdict: Verdict) -> str:
    """Says whether an accept was checked for a pulse, so that it never looks safer than it is."""
    if not verdict.accepted:
        return ""
    if verdict.liveness is Liveness.PULSE:
        return "A pulse was seen."
    cause = "the check is off for this sensor" if verdict.origin.is_live else "a still image shows none"
    return f"Pulse unchecked: {cause}."
