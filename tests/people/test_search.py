from dataclasses import replace

import pytest

from fvgui.domain.record import Reference
from fvgui.engine.parameters import DEFAULTS
from fvgui.engine.pipeline import Engine
from fvgui.people.search import MAX_RECENT, Index
from tests.fingers import ANA, image


@pytest.fixture
def summary_of(people):
    summary = people.record(ANA).summary
    return lambda features: replace(summary, reference=Reference(features))


def test_a_large_index_follows_additions_erasures_and_a_new_shortlist(engine, summary_of):
    owner, probe, *others = (
        engine.extract(image(*each)).features for each in [(1, 0), (1, 1), (2, 0), (3, 0), (4, 0)]
    )
    crowd, more = ([summary_of(each) for each in others * MAX_RECENT] for _ in range(2))
    index, first, second = Index(), summary_of(owner), summary_of(owner)

    def owners_found(summaries, engine=engine):
        shortlist = index.shortlist(engine, summaries, probe)
        assert set(shortlist) <= set(summaries)
        assert len(set(shortlist)) == len(shortlist) <= 2 * engine.parameters.shortlist
        return {first, second} & set(shortlist)

    assert owners_found([*crowd, first]) == {first}
    assert owners_found([second, *crowd, first]) == {first, second}
    assert owners_found([second, *crowd]) == {second}
    assert owners_found([*crowd, *more[:200], first]) == {first}
    assert owners_found([*crowd, second, *more]) == {second}
    assert owners_found([*crowd, second, *more], Engine(parameters=replace(DEFAULTS, shortlist=3))) == {
        second
    }
    assert owners_found(crowd[:5]) == set()
