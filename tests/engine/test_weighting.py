"""Each expected value is worked out by arithmetic from the paper's formulas."""

import numpy as np
import pytest

from fvgui.engine.parameters import DEFAULTS
from fvgui.engine.templates import weighting

NO_OTHERS = np.empty((0, 0))


def symmetric(*upper):
    count = round((1 + (1 + 8 * len(upper)) ** 0.5) / 2)
    among = np.eye(count)
    among[np.triu_indices(count, 1)] = upper
    return np.maximum(among, among.T)


def fuse(maps, weights, shown=None):
    values = np.array(maps, float)[..., None]
    shown = np.ones(values.shape[:2]) if shown is None else np.array(shown)
    return weighting.weighted_mean(values, shown, np.array(weights))[:, 0]


def test_similarity_counts_equal_bits_in_the_overlap_only():
    first, second = np.uint8([[0b11111111], [0b0101], [0]]), np.uint8([[0b11110000], [0b0101], [255]])
    assert weighting.share_of_equal_bits(first, second, np.array([True, True, False])) == 3 / 4


def test_generation_weights_of_three_samples():
    to_others = np.array([[0.5, 0.7], [0.4, 0.4], [0.5, 0.5]])
    weights = weighting.generation_weights(symmetric(0.9, 0.6, 0.7), to_others, DEFAULTS)
    # own = 0.75, 0.8, 0.65 and other = 0.6, 0.4, 0.5
    assert weights == pytest.approx([0.7425 + 0.004, 0.792 + 0.006, 0.6435 + 0.005])


def test_a_lone_sample_in_an_empty_vault_has_a_weight():
    assert weighting.generation_weights(np.eye(1), NO_OTHERS, DEFAULTS) == pytest.approx([0.99 + 0.005])


def test_the_template_is_the_weighted_mean():
    shares = fuse([[1, 1, 0, 0], [1, 0, 1, 0], [0, 0, 1, 0]], [0.5, 0.3, 0.1])
    assert shares == pytest.approx([8 / 9, 5 / 9, 4 / 9, 0])
    assert weighting.binarise(shares, np.zeros(4, bool)).tolist() == [True, True, False, False]


def test_a_sample_counts_only_where_it_shows_finger():
    assert fuse([[1, 1, 1], [0, 0, 0]], [1, 3], shown=[[1, 1, 0], [1, 0, 0]]) == pytest.approx([0.25, 1, 0.5])


def test_two_samples_tie_where_they_differ_and_the_first_decides():
    weights = weighting.generation_weights(symmetric(0.5), NO_OTHERS, DEFAULTS)
    shares = fuse([[1, 0, 1, 0], [0, 1, 1, 0]], weights)
    assert shares == pytest.approx([0.5, 0.5, 1, 0])
    assert weighting.binarise(shares, np.array([1, 0, 0, 1], bool)).tolist() == [True, False, True, False]


def test_one_probe_does_not_tie_with_the_enrolment():
    weights = weighting.improvement_weights(symmetric(0.8), np.array([[0.5], [0.6]]), 3, DEFAULTS)
    assert weights == pytest.approx([3 * 0.797, 0.796])
    # It tips a bit on which the enrolment was divided, and leaves one on which it was sure.
    assert fuse([[0, 0.4], [1, 1]], weights) == pytest.approx([0.796 / 3.187, (0.9564 + 0.796) / 3.187])


def test_two_probes_do_not_outvote_three_samples():
    weights = weighting.improvement_weights(symmetric(0.8, 0.7, 0.9), NO_OTHERS, 3, DEFAULTS)
    # own_0 = (0.8 + 0.7) / 2, own_1 = (0.9 + 0.8) / 2, own_2 = (0.9 + 0.7) / 2
    assert weights == pytest.approx([3 * 0.7475, 0.8465, 0.797])
    assert fuse([[0], [1], [1]], weights) == pytest.approx([1.6435 / 3.886])
