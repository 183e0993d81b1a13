"""The small real sets, whole. docs/accuracy.md has the large ones."""

import cv2
import numpy as np
import pytest

import fvgui
from fvgui.datasets.survey import survey_folder
from fvgui.domain.sample import Sample
from fvgui.evaluation.evaluate import evaluate
from fvgui.evaluation.failures import Failures
from fvgui.evaluation.options import Options


@pytest.mark.parametrize("folder", ["utfvp", "mmcbnu", "fvusm-raw", "home-made"])
def test_no_error_on_a_sensor_that_the_model_never_saw(engine, real_data, folder):
    result = evaluate(engine, survey_folder(real_data / folder), Options())
    assert result.eer == 0
    assert result.scores.fmr(result.threshold) == 0
    assert result.scores.fnmr(result.threshold) == 0


def test_on_vera_only_the_misfiled_images_err(engine, real_data):
    result = evaluate(engine, survey_folder(real_data / "vera"), Options(impostors=10_000, searches=0))
    assert (result.intake.unusable, result.eer <= 0.01) == ({}, True)
    failures = Failures(result)
    accepted = map(failures.pair, np.flatnonzero(failures.is_error & ~failures.table.is_genuine))
    assert all("099_" in pair.reference.name + pair.probe.name for pair in accepted)


@pytest.mark.parametrize("name", ["one-edge-out", "reversed", "small-in-frame", "turned-45"])
def test_an_owner_is_accepted_however_the_finger_lies(real_data, name):
    assert fvgui.compare(real_data / "cases/reference.png", real_data / f"cases/owners/{name}.png").accepted


@pytest.mark.parametrize("name", ["half-dark", "clean-glass", "square", "lamp-bands"])
def test_an_owner_is_accepted_on_a_poor_sensor(real_data, name):
    assert fvgui.compare(*(real_data / f"cases/refused/{name}-{side}.png" for side in "ab")).accepted


def test_an_owner_is_accepted_across_two_devices(engine, real_data):
    result = evaluate(engine, survey_folder(real_data / "two-devices"), Options(searches=0))
    assert result.scores.fmr(result.threshold) == 0
    assert result.scores.fnmr(result.threshold) <= 0.02


@pytest.mark.parametrize("name", ["empty-sensor", "lamps", "scratches", "smear-cropped", "streaks"])
def test_strangers_behind_the_same_marks_are_not(real_data, name):
    assert not fvgui.compare(*(real_data / f"cases/strangers/{name}-{side}.png" for side in "ab")).accepted


@pytest.mark.parametrize("sigma", [6, 10, 14])
def test_heavy_blur_admits_no_stranger(engine, real_data, sigma):
    """All that is left of each finger is its joints. Sigma is for a frame that is 320 pixels long."""
    frames = map(fvgui.load, sorted(real_data.glob("vera/**/*_L_1.png"))[:30])
    found = [engine.extract(cv2.GaussianBlur(frame, (0, 0), sigma * 665 / 320)) for frame in frames]
    fingers = [each.features for each in found if isinstance(each, Sample)]
    best = max(engine.scores(fingers[:number], fingers[number]).max() for number in range(1, len(fingers)))
    assert best < engine.calibration.threshold


def test_a_row_of_lamps_near_one_edge_admits_no_stranger(engine, real_data):
    """It also fits itself end for end, far to one side, where little of the two fingers overlaps."""
    rows, columns = np.indices((240, 320))
    lamps = (1 + 0.7 * np.exp(-((columns % 32 - 16) ** 2 + (rows - 90) ** 2) / 160)) / 1.3
    frames = (fvgui.load(path) * lamps for path in sorted(real_data.glob("sdumla/*/*/ring_4.png")))
    found = [engine.extract(frame.clip(0, 255).astype(np.uint8)) for frame in frames]
    fingers = [each.features for each in found if isinstance(each, Sample)]
    matches = [engine.matches(fingers[:number], fingers[number]) for number in range(1, len(fingers))]
    assert len(fingers) > 100
    assert max(each.scores.max() for each in matches) < engine.calibration.threshold
