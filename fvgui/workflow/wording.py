"""Counts in words, for the window and the reports alike."""

from fvgui.domain.sample import Pattern

DIRTY_GLASS = "The sensor's glass has marks. They are allowed for, but clean it soon."


def counted(count: int, singular: str, plural: str = "") -> str:
    return f"{count:,} {singular if count == 1 else plural or singular + 's'}"


def glass_words(pattern: Pattern | None) -> str:
    if pattern is None:
        return "No marks are known"
    found = f"Marks make {pattern.share:.0%} of the detail"
    return f"{found}. Clean the glass" if pattern.needs_cleaning else f"{found}, and do no harm"
