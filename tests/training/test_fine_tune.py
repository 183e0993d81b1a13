import json

import pytest

from fvgui.cli import main
from fvgui.datasets.survey import survey_folder
from fvgui.engine.pipeline import Engine
from tests.data_sets import collection
from tests.fingers import samples

pytest.importorskip("torch", reason="needs the train extra")

from fvgui.training.fine_tune import split_by_person
from fvgui.training.onnx_file import load_model, save_model


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return collection(tmp_path_factory.mktemp("set"), people=8, visits=(2,))


def test_the_shipped_weights_load_back_unchanged(engine, tmp_path):
    save_model(load_model(engine), tmp_path / "copy.onnx")
    copy = Engine(tmp_path / "copy.onnx", engine.calibration)
    ours, theirs = (samples(source, 1, [0])[0].features for source in (engine, copy))
    assert engine.match(ours, theirs).score > 0.999


def test_nobody_is_both_trained_and_tested_on(folder):
    first, second = ({f.person for f in half.fingers} for half in split_by_person(survey_folder(folder), 0))
    assert len(first) == len(second) == 4
    assert not first & second


def test_train_writes_a_working_model_with_no_lower_threshold(engine, folder, tmp_path, capsys):
    output = tmp_path / "mine.onnx"
    assert main(["train", str(folder), "--output", str(output), "--steps", "2", "--json"]) == 0
    report = json.loads(capsys.readouterr().out)
    assert (report["trained_fingers"], report["tested_fingers"], report["eer"]) == (8, 8, 0)
    tuned = Engine(output)
    assert tuned.model_hash != engine.model_hash
    assert tuned.calibration.threshold >= engine.calibration.threshold
    assert main(["train", str(folder), "--output", str(output)]) == 2
    assert "exists already" in capsys.readouterr().err


def test_a_small_set_is_refused_and_nothing_written(tmp_path, capsys):
    small = collection(tmp_path / "set", visits=(2,))
    assert main(["train", str(small), "--output", str(tmp_path / "mine.onnx")]) == 2
    assert "needs 8 fingers" in capsys.readouterr().err
    assert not list(tmp_path.glob("mine.*"))
