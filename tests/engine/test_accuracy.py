"""The small real sets, whole. docs/accuracy.md has the large ones."""

import pytest

from fvgui.workflow.evaluation.evaluate import evaluate
from fvgui.workflow.evaluation.options import Options
from fvgui.workflow.evaluation.survey import survey_folder


@pytest.mark.parametrize("folder", ["utfvp", "mmcbnu", "fvusm-raw"])
def test_no_error_on_a_sensor_that_the_model_never_saw(engine, real_data, folder):
    result = evaluate(engine, survey_folder(real_data / folder), Options())
    assert result.eer == 0
    assert result.scores.fmr(result.threshold) == 0
    assert result.scores.fnmr(result.threshold) <= 0.1
