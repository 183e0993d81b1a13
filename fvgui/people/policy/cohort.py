"""Weighs a would-be accept against how well its two sides match other fingers from that sensor.

Whatever makes strangers alike, such as a smear or blur, raises all their scores, whether or not a network has
met it. Speaker verification calls this S-norm.
"""

from collections.abc import Iterable, Sequence
from weakref import WeakKeyDictionary, ref

import numpy as np

from fvgui.domain.record import RecordSummary
from fvgui.domain.sample import Features
from fvgui.engine.pipeline import Engine

SIZE = 8
_FEWEST = 3
"""Among fewer, one finger that is on file twice would pass for a smear."""
_USUAL = 0.1
"""On clean glass, strangers' median score is 0.08, and rarely more than this."""
_TAIL_GAIN = 2.5
"""The best strangers' scores rise about so many times as far as the median does."""
_WIDEST_GAP = 0.3
"""Behind one smear, no two fingers' medians were found further apart than 0.25."""


def cohort_among(fingers: Iterable[RecordSummary], own: RecordSummary) -> list[RecordSummary]:
    """Other people's fingers from the same sensor. Those enrolled nearest in time met the same glass."""
    others = (
        each for each in fingers if each.person_id != own.person_id and set(each.sensors) & set(own.sensors)
    )
    return sorted(others, key=lambda each: abs(each.enrolled_at - own.enrolled_at))[:SIZE]


def shared_score(
    engine: Engine, reference: Features, probe: Features, cohort: Sequence[Features], margin: float = 0.0
) -> float:
    """How much of a pair's score may be the sensor's, and not the finger's. It is 0 on clean glass.

    `margin` is how far the pair passes. If no probe could use that up, this one is not compared.
    """
    if len(cohort) < _FEWEST:
        return 0.0
    own = _likeness(engine, reference, cohort)
    if margin > (most := _share(own, own + _WIDEST_GAP)):
        return most
    return _share(own, _likeness(engine, probe, cohort))


def _share(reference_likeness: float, probe_likeness: float) -> float:
    return _TAIL_GAIN * max(0.0, (reference_likeness + probe_likeness) / 2 - _USUAL)


_likenesses: WeakKeyDictionary[Features, tuple[list[ref[Features]], float]] = WeakKeyDictionary()


def _likeness(engine: Engine, finger: Features, cohort: Sequence[Features]) -> float:
    """The finger's median score in the cohort, before any check. It is kept for the next decision."""
    members = list(map(ref, cohort))
    known_members, likeness = _likenesses.get(finger, ([], 0.0))
    if known_members != members:
        likeness = float(np.median(engine.matches(cohort, finger).unchecked))
        _likenesses[finger] = members, likeness
    return likeness
