import numpy as np
import pytest

from fvgui.domain.match import Patches
from fvgui.engine.calibration import (
    CalibrationError,
    fit_calibration,
    fit_patch_thresholds,
    load_calibration,
    save_calibration,
)

NONE = np.empty(0)


def patches(scores, position):
    return Patches(NONE, NONE, np.tile(position, (len(scores), 1)), scores, NONE, NONE)


PATCHES = [patches(np.linspace(0, 1, 1001), (0, 0)), patches(np.linspace(0, 0.5, 1001), (31, 63))]


def test_a_known_tail_is_recovered():
    # Its rate falls tenfold with every 0.04, so 1 in 10,000 lies at 0.1 + 4 × 0.04.
    scores = 0.1 + np.random.default_rng(0).exponential(0.04 / np.log(10), 400_000)
    calibration = fit_calibration(scores, PATCHES, 1e-4)
    assert calibration.threshold == pytest.approx(0.26, abs=0.006)
    assert calibration.score_per_decade == pytest.approx(0.04, rel=0.15)
    assert np.mean(scores >= calibration.threshold) <= 1e-4
    assert calibration.rate_at(0.22) == pytest.approx(1e-3, rel=0.4)
    assert calibration.rate_at(1) == 3 / 400_000


def test_a_few_wrong_labels_do_not_bend_the_tail():
    scores = 0.1 + np.random.default_rng(0).exponential(0.04 / np.log(10), 200_000)
    scores[:5] = 0.8
    assert fit_calibration(scores, PATCHES, 1e-4).score_per_decade == pytest.approx(0.04, rel=0.2)


def test_too_few_pairs_are_refused():
    with pytest.raises(CalibrationError, match="needs 30,000 pairs"):
        fit_calibration(np.zeros(29_999), PATCHES, 1e-4)


def test_each_position_gets_its_own_patch_threshold():
    table = fit_patch_thresholds(PATCHES, 0.01)
    assert (table[0][0], table[-1][-1]) == (0.99, 0.495)


def test_a_calibration_survives_its_file(engine, tmp_path):
    save_calibration(engine.calibration, tmp_path / "model.json")
    assert load_calibration(tmp_path / "model.json") == engine.calibration


@pytest.mark.parametrize("change", [("{", "["), ('"decade"', '"other"'), ('"threshold": ', '"threshold": -')])
def test_a_broken_calibration_is_named(engine, tmp_path, change):
    path = tmp_path / "model.json"
    save_calibration(engine.calibration, path)
    path.write_text(path.read_text().replace(*change))
    with pytest.raises(CalibrationError, match=r"model\.json"):
        load_calibration(path)
