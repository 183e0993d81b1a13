import numpy as np
import pytest

from fvgui.domain.wording import percent
from fvgui.evaluation import resampling
from fvgui.evaluation.metrics import Scores, rank_curve, rate_bound
from fvgui.evaluation.resampling import OwnedPairs, OwnedScores

SMALL = Scores(genuine=np.array([0.9, 0.3, 0.7, 0.5]), impostor=np.array([0.1, 0.5, 0.2, 0.4, 0.0]))


def test_a_score_at_the_threshold_is_accepted():
    assert (SMALL.fmr(0.5), SMALL.fnmr(0.5)) == (1 / 5, 1 / 4)
    assert (SMALL.fmr(0.51), SMALL.fnmr(0.51)) == (0, 2 / 4)


def test_the_eer_is_the_mean_where_the_rates_are_closest():
    assert SMALL.eer() == pytest.approx((1 / 5 + 1 / 4) / 2)
    assert Scores(np.array([0.6, 0.7]), np.array([0.1, 0.5])).eer() == 0
    assert Scores(np.zeros(3), np.zeros(5)).eer() == 0.5


def test_the_auc_counts_a_tie_half():
    assert SMALL.auc() == pytest.approx((3 + 4.5 + 5 + 5) / 20)


def test_fnmr_at_an_fmr_needs_three_errors_worth_of_pairs():
    # At 1% of 300, the impostors 297, 298 and 299 pass, so the threshold is just over 296.
    genuine = np.array([100, 296, 296.5, 400])
    assert Scores(genuine, np.arange(300.0)).fnmr_at(0.01) == 3 / 4  # At 297, the lowest of the three.
    assert Scores(genuine, np.arange(299.0)).fnmr_at(0.01) is None


def test_a_tie_in_rank_counts_against_the_finger():
    scores = np.array([[0.9, 0.1, 0.2], [0.5, 0.5, 0.1], [0.0, 0.0, 0.0], [0.1, 0.2, 0.3]])
    assert rank_curve(scores, np.array([0, 1, 0, 2])).tolist() == [2 / 4, 3 / 4, 1]


def test_no_interval_is_tighter_than_its_pairs_allow():
    owners, (first, second) = np.arange(32), np.triu_indices(32, 1)
    genuine, impostor = np.linspace(0.99, 2, 32), np.linspace(0, 1, len(first))
    names = list(map(str, owners))
    owned = OwnedPairs(
        OwnedScores(genuine, owners, owners), OwnedScores(impostor, first, second), names, names
    )
    assert resampling.eer_interval(Scores(genuine, impostor), owned, 0)[1] > rate_bound(32)


def interval(failing, people=20):
    """Ten genuine pairs a person. A failing one scores below every impostor."""
    owners = np.repeat(np.arange(people), 10)
    genuine = np.where(failing(np.arange(len(owners))), -1.0, 2.0)
    first, second = np.repeat(np.triu_indices(people, 1), 10, axis=1)
    impostor = np.random.default_rng(0).random(len(first))
    names = [f"p{number}" for number in range(people)]
    pairs = OwnedPairs(
        OwnedScores(genuine, owners, owners), OwnedScores(impostor, first, second), names, names
    )
    return resampling.interval(resampling.resampled([pairs], 0)[0, 0])


def test_the_interval_is_wide_when_errors_come_from_few_people():
    assert interval(lambda pair: pair % 10 == 0) == pytest.approx((0.1, 0.1), abs=0.002)
    # Two of twenty people fail: the 2.5% and 97.5% points of Binomial(20, 0.1) are 0 and 5.
    assert interval(lambda pair: pair < 20) == pytest.approx((0, 0.25), abs=0.051)


def test_there_is_no_interval_without_errors_or_with_few_people():
    assert interval(lambda pair: pair < 0) is None
    assert interval(lambda pair: pair % 10 == 0, people=4) is None


@pytest.mark.parametrize(
    ("rate", "text"),
    [
        (0, "0%"),
        (1, "100%"),
        (0.1, "10%"),
        (0.012345, "1.23%"),
        (1 / 1_800_000, "0.000056%"),
        (0.99996, "99.996%"),
    ],
)
def test_a_rate_is_never_rounded_to_nothing_or_to_everything(rate, text):
    assert percent(rate) == text


def test_no_error_in_n_trials_bounds_the_rate():
    assert rate_bound(1) == pytest.approx(0.95)
    assert (1 - rate_bound(300)) ** 300 == pytest.approx(0.05)


def test_the_threshold_lies_halfway_between_two_scores_as_bobs_does():
    """These are the thresholds of bob.measure."""
    assert Scores(np.array([0.6, 0.7]), np.array([0.1, 0.2])).eer_threshold == pytest.approx(0.4)
    assert SMALL.eer_threshold == pytest.approx(0.45)
    touching = Scores(np.array([np.nextafter(1.0, 2)]), np.array([1.0]))
    assert touching.eer() == 0
