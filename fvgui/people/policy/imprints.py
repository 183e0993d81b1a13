"""Which frames a sensor's pattern is learned from. One person, however persistent, counts once."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress

from fvgui.domain.imprint import Imprint
from fvgui.domain.person import FingerId
from fvgui.domain.sample import Sample
from fvgui.engine.glass.pattern import Glass, imprint_of
from fvgui.engine.pipeline import Engine

MOST_ENROLLED = 32
"""Imprints of enrolments, for each frame size. They remember the glass as it was then."""
MOST_UNNAMED = 24
"""Imprints of probes, for each frame size. They follow the glass as it changes, and are never stored."""
MOST_IMPRINTS = 160
"""The limit for a whole vault, which may hold frames of any number of sizes."""
_ONE_PROBE_IN = 8


@dataclass(frozen=True)
class Addition:
    """An imprint to keep, and those that it replaces."""

    imprint: Imprint
    instead_of: tuple[Imprint, ...]
    alike: tuple[Imprint, ...]
    """The imprints of other fingers that show the same marks."""


def is_worth_an_imprint(engine: Engine, probe: Sample, number: int) -> bool:
    """Each imprint costs a new estimate of the marks. Once those are well known, a few keep up with them."""
    is_known = probe.pattern and probe.pattern.imprints >= engine.parameters.trusted_pattern[-1]
    return not is_known or number % _ONE_PROBE_IN == 0


def admit(
    engine: Engine, glass: Glass, sample: Sample, owner: FingerId | None = None, is_sliding: bool = False
) -> Addition | None:
    """Makes the sample's imprint, and chooses the ones that it replaces. None if this finger has one already.

    `owner` is the finger that is being enrolled, and None for a probe. A finger that `is_sliding` over marks
    counts anew at each place, since its veins then lie elsewhere behind them.
    """
    imprint = imprint_of(sample, engine.parameters)
    own = [each for each in glass.imprints if owner and each.owner == owner]
    alike = [each for each in glass.alike(imprint, engine.parameters) if each not in own]
    comparable = {
        each: each.features
        for each in alike
        if each.features and each.fingerprint == engine.fingerprints.features
    }
    matches = engine.matches(list(comparable.values()), sample.features)
    is_same = matches.scores >= engine.calibration.threshold
    if is_sliding:
        is_same &= matches.scores == matches.unchecked
    same = list(compress(comparable, is_same))
    if any(owner is None or each.owner for each in same):
        return None
    alike = [each for each in alike if each not in same]
    same_kind = [
        each
        for each in glass.imprints
        if each.size == imprint.size and bool(each.owner) == bool(owner) and each not in own
    ]
    oldest = same_kind[: max(0, len(same_kind) + 1 - (MOST_ENROLLED if owner else MOST_UNNAMED))]
    return Addition(replace(imprint, owner=owner, peers=len(alike)), (*own, *same, *oldest), tuple(alike))


def with_admitted(glass: Glass, addition: Addition | None) -> Glass:
    """The glass after an addition."""
    if addition is None:
        return glass
    return Glass([*(each for each in glass.imprints if each not in addition.instead_of), addition.imprint])


def without(glass: Glass, owner: FingerId) -> Glass:
    """The glass without one finger's imprint, which would take that finger's own veins for marks."""
    others = [each for each in glass.imprints if each.owner != owner]
    return glass if len(others) == len(glass.imprints) else Glass(others)


def outdated(engine: Engine, glass: Glass, imprints: Sequence[Imprint]) -> list[FingerId]:
    """The fingers among these whose marks are now known twice as well as when their templates were made."""
    fingers = []
    for imprint in imprints:
        needed = max(engine.parameters.fewest_peers, 2 * imprint.peers)
        # The first count is only a quick bound on the second.
        if (
            imprint.owner
            and len(imprints) >= needed
            and len(glass.alike(imprint, engine.parameters)) >= needed
        ):
            fingers.append(imprint.owner)
    return fingers
