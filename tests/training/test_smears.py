import numpy as np
import pytest

from fvgui.training.pairs import synthetic_batches
from fvgui.training.smears import smeared


def test_a_strip_changes_as_much_as_its_share_of_smears_says():
    random = np.random.default_rng(0)
    planes = next(synthetic_batches(0, 4))[0].inputs[0]
    results = [smeared(random, planes) for _ in range(40)]
    shares = np.array([share for _, share in results])
    changes = np.array([np.abs(changed[0] - planes[0]).mean() for changed, _ in results])
    assert changes[shares == 0].max() == pytest.approx(0, abs=1e-3)
    assert np.corrcoef(shares, changes)[0, 1] > 0.85
