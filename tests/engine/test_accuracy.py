"""The small real sets, whole. docs/accuracy.md has the large ones."""

import pytest

import fvgui
from fvgui.evaluation.evaluate import evaluate
from fvgui.evaluation.options import Options
from fvgui.evaluation.survey import survey_folder


@pytest.mark.parametrize("folder", ["utfvp", "mmcbnu", "fvusm-raw", "home-made"])
def test_no_error_on_a_sensor_that_the_model_never_saw(engine, real_data, folder):
    result = evaluate(engine, survey_folder(real_data / folder), Options())
    assert result.eer == 0
    assert result.scores.fmr(result.threshold) == 0
    assert result.scores.fnmr(result.threshold) == 0


def test_on_vera_only_the_misfiled_images_err(engine, real_data):
    result = evaluate(engine, survey_folder(real_data / "vera"), Options(impostors=10_000, searches=0))
    assert (result.sides.unusable, result.eer <= 0.01) == ({}, True)
    accepted = [pair for pair in result.worst_impostor if pair.score >= result.threshold]
    assert all("099_" in pair.reference_name + pair.probe.name for pair in accepted)


@pytest.mark.parametrize("name", ["one-edge-out", "reversed", "small-in-frame", "turned-45"])
def test_an_owner_is_accepted_however_the_finger_lies(real_data, name):
    assert fvgui.compare(real_data / "cases/reference.png", real_data / f"cases/owners/{name}.png").accepted


@pytest.mark.parametrize("name", ["empty-sensor", "lamps", "scratches", "smear-cropped", "streaks"])
def test_strangers_behind_the_same_marks_are_not(real_data, name):
    assert not fvgui.compare(*(real_data / f"cases/strangers/{name}-{side}.png" for side in "ab")).accepted
