import pytest

from fvgui.domain.calibration import Calibration
from fvgui.people.policy.scoring import accept_threshold, learning_gate

DEFAULT = Calibration(0.5, 1e-5, 0.04, 1e-12, 0.5, ((0.5,),))
LOOSE = Calibration(0.38, 1e-2, 0.04, 1e-12, 0.5, ((0.5,),))


@pytest.mark.parametrize(("searched", "threshold"), [(1, 0.5), (100, 0.54), (10_000, 0.62)])
def test_the_threshold_rises_with_the_fingers_searched(searched, threshold):
    assert accept_threshold(DEFAULT, searched) == pytest.approx(threshold)


@pytest.mark.parametrize("calibration", [DEFAULT, LOOSE])
@pytest.mark.parametrize("searched", [1, 2, 10, 1000, 10_000])
def test_a_search_risks_far_less_than_one_in_a_thousand(calibration, searched):
    threshold = accept_threshold(calibration, searched, anyone=True)
    assert searched * calibration.rate_at(threshold) < 1.01e-4
    assert learning_gate(calibration, searched) > threshold


def test_a_loose_calibration_does_not_loosen_what_enters_a_template():
    assert accept_threshold(LOOSE) == 0.38
    assert strict_threshold(LOOSE) == pytest.approx(0.5)
    assert learning_gate(LOOSE) == pytest.approx(0.54)
