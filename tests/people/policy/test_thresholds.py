import pytest
from msgspec import structs

from fvgui.domain.calibration import Calibration
from fvgui.people.policy.scoring import accept_threshold, learning_gate
from tests.fingers import present


@pytest.fixture
def round_numbers(engine):
    """A threshold of 0.5 lets in one stranger in 100,000, and each 0.04 more a tenth as many."""
    calibration = Calibration(0.5, 1e-5, 0.04, 1e-12, 0.5, ((0.5,),))
    return engine.with_calibration(calibration)


@pytest.mark.parametrize(("searched", "threshold"), [(1, 0.5), (100, 0.54), (10_000, 0.62)])
def test_the_threshold_rises_with_the_fingers_searched(round_numbers, searched, threshold):
    assert accept_threshold(round_numbers, searched) == pytest.approx(threshold)
    assert learning_gate(round_numbers, searched) == pytest.approx(threshold + 0.04)


def test_a_loose_calibration_loosens_neither_a_search_nor_learning(people):
    search, gate = present(people, None, 9).threshold, learning_gate(people.engine)
    people.tuning.set_calibration(
        structs.replace(people.engine.calibration, threshold=0.01, false_match_rate=1e-2)
    )
    assert present(people, "Ana", 1).threshold == 0.01
    assert (present(people, None, 9).threshold, learning_gate(people.engine)) == (search, gate)
