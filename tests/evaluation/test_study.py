import pytest

from fvgui.datasets.layouts import DataSetError
from fvgui.datasets.survey import survey_folder
from fvgui.domain.errors import FvguiError
from fvgui.evaluation.options import Options
from fvgui.evaluation.study import run_study
from fvgui.evaluation.sweeps import SWEEPS
from tests.data_sets import collection

FUSION = [sweep for sweep in SWEEPS if sweep.name == "fusion"]


def test_every_trial_is_tested_on_the_half_that_trained_none(engine, tmp_path):
    survey = survey_folder(collection(tmp_path, people=4, visits=(2,)))
    trials = run_study(engine, survey, FUSION, Options())
    assert [trial.evaluation.trained_fingers for trial in trials] == [0, 0, 4]
    assert [trial.is_default for trial in trials] == [True, False, False]
    [tested] = {tuple(finger.name for finger in trial.evaluation.survey.fingers) for trial in trials}
    assert (len(tested), trials[0].evaluation.survey.people) == (4, 2)


def test_one_person_cannot_make_two_halves(engine, tmp_path):
    with pytest.raises(DataSetError, match="too few for two halves"):
        run_study(engine, survey_folder(collection(tmp_path, people=1)), FUSION, Options())


def test_a_method_without_the_settings_is_refused(engine, tmp_path):
    survey = survey_folder(collection(tmp_path, visits=(2,)))
    with pytest.raises(FvguiError, match="none of the settings"):
        run_study(engine, survey, FUSION, Options(features="wide-line"))
