import shutil
from dataclasses import replace

import numpy as np
import onnx
import pytest
from onnx import numpy_helper

from fvgui.domain.errors import FvguiError
from fvgui.domain.verdict import Claim
from fvgui.engine.pipeline import Engine
from fvgui.workflow.people.registry import Registry
from tests.fingers import ANA, image, present


@pytest.fixture
def second_model(engine, tmp_path):
    """The shipped network with its first filters negated: a working model whose features differ."""
    path = shutil.copytree(engine.model_path.parent, tmp_path / "second") / engine.model_path.name
    model = onnx.load(path)
    first_filters = next(node for node in model.graph.node if node.op_type == "Conv").input[1]
    [weights] = [tensor for tensor in model.graph.initializer if tensor.name == first_filters]
    weights.CopyFrom(numpy_helper.from_array(-numpy_helper.to_array(weights), first_filters))
    onnx.save(model, path)
    return path


def test_a_release_with_another_model_rebuilds_templates_from_the_images(registry, second_model):
    present(registry, "Ana", 1)
    old_bits = registry.reference(ANA).bits
    updated = Registry(registry.path, Engine(second_model))
    assert present(updated, "Ana", 1, 4, learn=False).accepted
    assert present(updated, None, 2, learn=False).person == "Ben"
    assert not np.array_equal(updated.reference(ANA).bits, old_bits)
    record = updated.record(ANA)
    assert [change.kind for change in record.history] == ["enrolled", "learned", "rebuilt"]
    assert (record.card.samples, record.card.improvements) == (3, 1)


def test_a_vault_carries_its_own_model_and_can_go_back(registry, engine, second_model, tmp_path):
    probe = registry.extract(image(1, 3))
    before = registry.decide(probe, Claim("Ana"), learn=False).score
    Registry(registry.path, engine).switch_model(second_model)
    shutil.rmtree(second_model.parent)
    assert registry.tuning.model().name == second_model.name
    assert registry.engine.fingerprint != engine.fingerprint
    assert registry.decide(probe, Claim("Ana"), learn=False).accepted

    registry.backup(tmp_path / "backup.zip")
    moved = Registry(tmp_path / "moved", engine)
    moved.restore(tmp_path / "backup.zip")
    assert moved.engine.fingerprint == registry.engine.fingerprint

    registry.switch_model(None)
    assert registry.decide(probe, Claim("Ana"), learn=False).score == pytest.approx(before, abs=0.01)
    assert not list(registry.path.rglob("*.onnx"))


def test_an_altered_model_is_not_run(registry, engine, second_model):
    registry.switch_model(second_model)
    [stored] = registry.path.rglob("*.onnx")
    shutil.copy(engine.model_path, stored)
    reopened = Registry(registry.path, engine)
    with pytest.raises(FvguiError, match="altered"):
        present(reopened, "Ana", 1)
    reopened.switch_model(None)
    assert present(reopened, "Ana", 1).accepted


def test_a_file_that_is_no_model_changes_nothing(registry, second_model):
    second_model.write_text("not a model")
    with pytest.raises(FvguiError):
        registry.switch_model(second_model)
    assert registry.tuning.model() is None


def test_calibrations_are_stored_and_undone_one_by_one(registry, engine):
    for threshold in (0.7, 0.999):
        registry.tuning.set_calibration(replace(engine.calibration, threshold=threshold), f"at {threshold}")
    reopened = Registry(registry.path, engine)
    assert not present(reopened, "Ana", 1).accepted
    registry.tuning.undo_calibration()
    assert reopened.tuning.calibration().note == "at 0.7"
    assert reopened.engine.calibration == replace(engine.calibration, threshold=0.7)
    registry.tuning.undo_calibration()
    assert reopened.engine.calibration == engine.calibration
    with pytest.raises(FvguiError, match="no calibration"):
        registry.tuning.undo_calibration()


@pytest.mark.parametrize("threshold", [0.2, 0.999])
def test_under_another_model_a_calibration_keeps_only_its_strictness(
    registry, engine, second_model, threshold
):
    registry.tuning.set_calibration(replace(engine.calibration, threshold=threshold, decade=0.5))
    registry.switch_model(second_model)
    stricter = max(threshold, engine.calibration.threshold)
    assert registry.engine.calibration == replace(engine.calibration, threshold=stricter)
    registry.switch_model(None)
    assert registry.engine.calibration.threshold == threshold


def test_a_stale_calibration_keeps_the_rate_that_it_aimed_at(registry, engine, second_model):
    registry.tuning.set_calibration(replace(engine.calibration, threshold=0.25, false_match_rate=1e-8))
    registry.switch_model(second_model)
    shipped = engine.calibration
    assert registry.engine.calibration.threshold == pytest.approx(shipped.threshold + 3 * shipped.decade)


def test_a_calibration_voided_by_a_new_release_is_reported_until_it_is_dropped(registry, second_model):
    registry.tuning.set_calibration(replace(registry.engine.calibration, threshold=0.999))
    assert not present(registry, "Ana", 1).warnings
    updated = Registry(registry.path, Engine(second_model))
    assert "calibrated with another model" in present(updated, "Ana", 1).warnings[0]
    updated.tuning.undo_calibration()
    assert not present(updated, "Ana", 1).warnings
