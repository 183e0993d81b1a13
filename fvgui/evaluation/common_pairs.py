"""Finds the pairs that two results have in common, whichever tools made them."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from fvgui.datasets.image_index import PathEndings
from fvgui.datasets.lists import SampleSet
from fvgui.domain.image import Array
from fvgui.evaluation.failures import Failures
from fvgui.evaluation.pairs import PairTable
from fvgui.evaluation.result import Evaluation, Result

ABSENT = -1


def rows_in(result: Result, other: Result) -> Array:
    """For each row of `result`'s table, the row of that pair in `other`'s, or `ABSENT`.

    Two images are the same pair in either order. Two files of one name differ if their pixels do.
    """
    assert result.table
    ours, theirs = result.table, other.table
    found = np.full(len(ours.scores), ABSENT)
    if theirs is None:
        return found
    keys = _keys(theirs.sides[0], theirs.sides[1], theirs)
    order, is_free = keys.argsort(kind="stable"), np.ones(len(keys), bool)
    differing = _differing_images(result, other)
    probes = _places(ours.probes, theirs.probes, differing)
    references = _with_sole_references(
        _places(ours.references, theirs.references, differing), probes, ours, theirs
    )
    straight = references[ours.sides[0]], probes[ours.sides[1]]
    swapped = (
        _places(ours.probes, theirs.references, differing)[ours.sides[1]],
        _places(ours.references, theirs.probes, differing)[ours.sides[0]],
    )
    for first, second in (straight, swapped):
        wanted = _keys(first, second, theirs)
        rows = order[keys.searchsorted(wanted, sorter=order).clip(max=len(keys) - 1)]
        fits = (found == ABSENT) & (first != ABSENT) & (second != ABSENT) & (keys[rows] == wanted)
        fits &= is_free[rows] & (theirs.is_genuine[rows] == ours.is_genuine)
        found[fits], is_free[rows[fits]] = rows[fits], False
    return found


def is_right_in(result: Result, other: Result) -> tuple[Array, Array]:
    """For each row of `result`'s table: whether `other` has that pair, and whether it gets it right."""
    rows = rows_in(result, other)
    is_shared = rows != ABSENT
    return is_shared, is_shared & ~Failures(other).is_error[rows] if other.table else is_shared


def _keys(references: Array, probes: Array, table: PairTable) -> Array:
    return references.astype(np.int64) * len(table.probes) + probes


def _differing_images(first: Result, second: Result) -> set[str]:
    if not (isinstance(first, Evaluation) and isinstance(second, Evaluation)):
        return set()
    theirs = second.intake.digests
    return {name for name, digest in first.intake.digests.items() if theirs.get(name, digest) != digest}


def _places(ours: Sequence[SampleSet], theirs: Sequence[SampleSet], differing: set[str]) -> Array:
    """Where each of `ours` stands among `theirs`. Either's names may start further up the path."""
    places = np.full(len(ours), ABSENT)
    by_name = {side.name: place for place, side in enumerate(theirs)}
    endings = [PathEndings(map(_whole_name, sides)) for sides in (ours, theirs)]
    for place, side in enumerate(theirs):
        if len(found := endings[0].places_of(side.name)) == 1:
            places[found[0]] = place
    for place, side in enumerate(ours):
        found = [by_name[side.name]] if side.name in by_name else endings[1].places_of(side.name)
        if any(image.name in differing for image in side.images):
            places[place] = ABSENT
        elif len(found) == 1:
            places[place] = found[0]
    return places


def _whole_name(side: SampleSet) -> str:
    is_image = len(side.images) == 1 and side.images[0].name == side.name
    return side.images[0].path.as_posix() if is_image else side.name


def _with_sole_references(references: Array, probes: Array, ours: PairTable, theirs: PairTable) -> Array:
    """bob may name a reference by its subject alone. That is clear where a finger has just one."""
    fingers = {
        side.finger: theirs.probes[p].finger for side, p in zip(ours.probes, probes, strict=True) if p >= 0
    }
    our_counts, their_counts = (Counter(side.finger for side in each.references) for each in (ours, theirs))
    sole = {side.finger: p for p, side in enumerate(theirs.references) if their_counts[side.finger] == 1}
    for place, side in enumerate(ours.references):
        partner = sole.get(fingers.get(side.finger, ""))
        if references[place] == ABSENT and partner is not None and our_counts[side.finger] == 1:
            unnamed = (
                each.name == each.finger and not each.images for each in (side, theirs.references[partner])
            )
            references[place] = partner if any(unnamed) else ABSENT
    return references
