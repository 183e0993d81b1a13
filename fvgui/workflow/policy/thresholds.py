"""The scores that a probe must reach, all set as false-match rates."""

import math

from fvgui.domain.calibration import DEFAULT_FALSE_MATCH_RATE, Calibration

SEARCH_RATE = 1e-4
"""The aim for naming a stranger in one search: a tenth of the 0.1% that must hold."""
GATE_DECADES = 1.0
"""Learning asks for a false-match rate this many powers of ten below that of an accept."""
DOUBT_DECADES = 2.0
"""A pair this far under the threshold is taken for two fingers, whatever else speaks for it."""


def accept_threshold(calibration: Calibration, searched: int = 1, *, anyone: bool = False) -> float:
    """Every finger searched is one more chance for a stranger, so the threshold rises with their number."""
    if searched == 1 and not anyone:
        return calibration.threshold
    rate = min(calibration.false_match_rate / math.sqrt(searched), SEARCH_RATE / searched)
    return calibration.threshold_for(rate)


def strict_threshold(calibration: Calibration) -> float:
    """For what goes into a template. A vault calibrated to accept more readily must not mix fingers."""
    return max(calibration.threshold, calibration.threshold_for(DEFAULT_FALSE_MATCH_RATE))


def learning_gate(calibration: Calibration, searched: int = 1) -> float:
    accept = max(accept_threshold(calibration, searched), strict_threshold(calibration))
    return accept + GATE_DECADES * calibration.decade
