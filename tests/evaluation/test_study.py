import pytest

from fvgui.datasets.layouts import DataSetError
from fvgui.datasets.survey import survey_folder
from fvgui.evaluation import study
from fvgui.evaluation.scoring import Comparer
from fvgui.evaluation.sweeps import SWEEPS
from tests.data_sets import collection

FUSION = tuple(sweep for sweep in SWEEPS if sweep.name == "fusion")


def test_fixed_far_thresholds_are_tested_on_other_people_than_they_were_fitted_on(
    engine, tmp_path, monkeypatch
):
    fitted_on, fits, folds = {}, [], []
    patches, scores, fit = Comparer.patches, Comparer.scores, study.fit_patch_thresholds

    def people(comparer, keys):
        return {person for side in comparer.space.owners(keys) for person in side.tolist()}

    def collect(comparer, keys):
        found = patches(comparer, keys)
        fitted_on[id(found)] = people(comparer, keys)
        return found

    def score(comparer, keys, *rest):
        if fits:
            folds.append((fits.pop(), people(comparer, keys)))
        return scores(comparer, keys, *rest)

    monkeypatch.setattr(Comparer, "patches", collect)
    monkeypatch.setattr(Comparer, "scores", score)
    monkeypatch.setattr(
        study, "fit_patch_thresholds", lambda p, far: fits.append(fitted_on[id(p)]) or fit(p, far)
    )
    study.run_study(engine, survey_folder(collection(tmp_path, people=4, visits=(2,))), FUSION, 100, 100)
    assert [(len(fitted), len(tested), fitted & tested) for fitted, tested in folds] == [(2, 2, set())] * 2


def test_one_person_cannot_make_two_halves(engine, tmp_path):
    with pytest.raises(DataSetError, match="too few for two halves"):
        study.run_study(engine, survey_folder(collection(tmp_path, people=1)), FUSION, 100, 100)
