from itertools import combinations, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fvgui.datasets.layouts import DataSetError
from fvgui.evaluation.options import EVERY
from fvgui.evaluation.pairs import PairSpace


def space_of(counts, unordered):
    """Fingers 0 and 1 are one person's, 2 and 3 the next's."""
    fingers = np.arange(len(counts))
    probes = np.repeat(fingers, counts)
    return PairSpace(probes if unordered else fingers, probes, fingers // 2, unordered)


def listed(space, keys):
    return sorted(zip(*(side.tolist() for side in space.sides(keys)), strict=True))


@given(st.lists(st.integers(0, 4), min_size=2, max_size=6), st.booleans())
def test_the_pairs_are_those_of_a_plain_enumeration(counts, unordered):
    space = space_of([count + unordered for count in counts], unordered)
    references, probes = space.reference_fingers, space.probe_fingers
    pairs = list(
        combinations(range(len(probes)), 2)
        if unordered
        else product(range(len(references)), range(len(probes)))
    )
    impostors = [(r, p) for r, p in pairs if references[r] != probes[p]]
    assert listed(space, space.genuine()) == [(r, p) for r, p in pairs if references[r] == probes[p]]
    assert listed(space, space.impostors(EVERY, 0)) == impostors
    assert listed(space, space.same_person()) == [
        (r, p) for r, p in impostors if references[r] // 2 == probes[p] // 2
    ]


def test_a_sample_is_distinct_seeded_and_unbiased():
    space = space_of([6] * 100, unordered=True)
    keys = space.impostors(20_000, seed=1)
    assert len(set(keys.tolist())) == 20_000
    assert np.array_equal(keys, space.impostors(20_000, seed=1))
    assert not np.array_equal(keys, space.impostors(20_000, seed=2))
    # Of a finger's 99 others, one is the same person's.
    assert np.equal(*space.owners(keys)).mean() == pytest.approx(1 / 99, abs=0.002)


def test_a_search_meets_one_image_of_each_finger_and_never_itself():
    space = space_of([2, 1, 3], unordered=True)
    rows, own = space.searches(EVERY, 0)
    assert [listed(space, row) for row in rows] == [
        [(0, 1), (1, 2), (1, 3)],
        [(0, 4), (2, 4), (3, 4)],
        [(0, 5), (2, 5), (3, 5)],
    ]
    assert own.tolist() == [0, 2, 2]


def test_a_huge_set_can_be_sampled_but_not_listed():
    space = space_of([10] * 10_000, unordered=True)
    assert len(space.impostors(100, 0)) == 100
    with pytest.raises(DataSetError, match="limit"):
        space.impostors(EVERY, 0)
