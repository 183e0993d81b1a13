import numpy as np
import pytest

from fvgui.engine.correlation import Correlator


def test_correlation_is_the_plain_sum_at_each_shift():
    reference, probe = np.random.default_rng(0).random((2, 10, 14))
    correlator = Correlator((10, 14), (2, 3))
    plain = [
        [(reference * np.roll(probe, (-down, -along), (0, 1))).sum() for along in range(-3, 4)]
        for down in range(-2, 3)
    ]
    assert correlator.sums(*map(correlator.spectrum, (reference, probe))) == pytest.approx(
        np.array(plain), 1e-4
    )
