import hashlib
import shutil
from dataclasses import replace

import numpy as np
import onnx
import pytest
from msgspec import structs
from onnx import numpy_helper

from fvgui.domain.errors import FvguiError
from fvgui.domain.verdict import Claim
from fvgui.engine.parameters import DEFAULTS
from fvgui.engine.pipeline import Engine
from fvgui.people.people import People
from fvgui.people.policy.scoring import accept_threshold, learning_gate
from fvgui.vault.settings import SettingsFile
from tests.fingers import ANA, contents, image, present, samples


@pytest.fixture
def second_model(engine, tmp_path):
    """The shipped network with its descriptors negated: a working model whose features differ."""
    path = shutil.copytree(engine.model_path.parent, tmp_path / "second") / engine.model_path.name
    model = onnx.load(path)
    for tensor in model.graph.initializer:
        if tensor.name.endswith(("descriptor_head.0.weight", "descriptor_head.1.running_mean")):
            tensor.CopyFrom(numpy_helper.from_array(-numpy_helper.to_array(tensor), tensor.name))
    onnx.save(model, path)
    calibration, new_hash = path.with_suffix(".json"), hashlib.sha256(path.read_bytes()).hexdigest()
    calibration.write_text(calibration.read_text().replace(engine.fingerprints.scores, f"earlier-{new_hash}"))
    return path


def test_a_release_with_another_model_rebuilds_templates_from_the_images(people, second_model):
    present(people, "Ana", 1)
    old_bits = people.register.reference(ANA).bits
    updated = People(people.path, Engine(second_model))
    assert present(updated, "Ana", 1, 4, learn=False).accepted
    assert present(updated, None, 2, learn=False).person == "Ben"
    assert not np.array_equal(updated.register.reference(ANA).bits, old_bits)
    record = updated.register.record(ANA)
    assert [change.kind for change in record.history] == ["enrolled", "learned", "rebuilt"]
    assert (record.summary.samples, record.summary.improvements) == (3, 1)


def test_a_vault_carries_its_own_model_and_can_go_back(people, engine, second_model, tmp_path):
    probe = people.extract(image(1, 3))
    before = people.decide(probe, Claim("Ana"), learn=False).score
    People(people.path, engine).upkeep.switch_model(second_model)
    shutil.rmtree(second_model.parent)
    assert people.tuning.model().name == second_model.name
    assert people.engine.fingerprints.scores != engine.fingerprints.scores
    assert people.decide(probe, Claim("Ana"), learn=False).accepted

    people.copies.backup(tmp_path / "backup.zip")
    moved = People(tmp_path / "moved", engine)
    moved.copies.restore(tmp_path / "backup.zip")
    assert moved.engine.fingerprints.scores == people.engine.fingerprints.scores

    people.upkeep.switch_model(None)
    assert people.decide(probe, Claim("Ana"), learn=False).score == pytest.approx(before, abs=0.01)
    assert not list(people.path.rglob("*.onnx"))


def test_an_altered_model_is_not_run(people, engine, second_model):
    people.upkeep.switch_model(second_model)
    [stored] = people.path.rglob("*.onnx")
    shutil.copy(engine.model_path, stored)
    reopened = People(people.path, engine)
    with pytest.raises(FvguiError, match="altered"):
        present(reopened, "Ana", 1)
    reopened.upkeep.switch_model(None)
    assert present(reopened, "Ana", 1).accepted


def test_a_file_that_is_no_model_changes_nothing(people, second_model):
    second_model.write_text("not a model")
    with pytest.raises(FvguiError):
        people.upkeep.switch_model(second_model)
    assert people.tuning.model() is None


def test_calibrations_are_stored_and_undone_one_by_one(people, engine):
    for threshold in (0.7, 0.999):
        people.tuning.set_calibration(
            structs.replace(engine.calibration, threshold=threshold), f"at {threshold}"
        )
    reopened = People(people.path, engine)
    assert not present(reopened, "Ana", 1).accepted
    people.tuning.undo_calibration()
    assert reopened.tuning.calibration().note == "at 0.7"
    assert reopened.engine.calibration == structs.replace(
        engine.calibration, threshold=0.7, fingerprint=engine.fingerprints.scores
    )
    people.tuning.undo_calibration()
    assert reopened.engine.calibration == engine.calibration
    with pytest.raises(FvguiError, match="no calibration"):
        people.tuning.undo_calibration()


@pytest.mark.parametrize("threshold", [0.2, 0.999])
def test_under_another_model_a_calibration_keeps_only_its_strictness(people, engine, second_model, threshold):
    people.tuning.set_calibration(
        structs.replace(engine.calibration, threshold=threshold, score_per_decade=0.5)
    )
    people.upkeep.switch_model(second_model)
    stricter = max(threshold, engine.calibration.threshold)
    assert people.engine.calibration == structs.replace(
        engine.calibration, threshold=stricter, score_per_decade=0.5
    )
    people.upkeep.switch_model(None)
    assert people.engine.calibration.threshold == threshold


def test_a_stale_calibration_keeps_the_rate_that_it_aimed_at(people, engine, second_model):
    people.tuning.set_calibration(structs.replace(engine.calibration, threshold=0.25, false_match_rate=1e-8))
    people.upkeep.switch_model(second_model)
    shipped = engine.calibration
    assert people.engine.calibration.threshold == pytest.approx(
        shipped.threshold + 3 * shipped.score_per_decade
    )


def test_a_calibration_voided_by_a_new_release_is_reported_until_it_is_dropped(people, second_model):
    people.tuning.set_calibration(structs.replace(people.engine.calibration, threshold=0.999))
    assert not present(people, "Ana", 1).warnings
    updated = People(people.path, Engine(second_model))
    assert "calibrated with another model" in present(updated, "Ana", 1).warnings[0]
    updated.tuning.undo_calibration()
    assert not present(updated, "Ana", 1).warnings


@pytest.mark.parametrize(
    ("change", "lapses", "rebuilds"),
    [({"shortlist": 1}, False, False), ({"shift_cost": 0.03}, True, False), ({"half_angle": 64}, True, True)],
)
def test_a_changed_number_renews_only_what_it_must(people, engine, change, lapses, rebuilds):
    people.tuning.set_calibration(structs.replace(engine.calibration, threshold=0.35, score_per_decade=0.04))

    def thresholds(engine):
        return accept_threshold(engine), accept_threshold(engine, 1000, anyone=True), learning_gate(engine)

    updated = People(people.path, Engine(parameters=replace(DEFAULTS, **change)))
    assert present(updated, None, 1, learn=False).person == "Ana"
    assert updated.tuning.has_lapsed() == lapses
    assert (updated.register.record(ANA).history[-1].kind == "rebuilt") == rebuilds
    assert thresholds(updated.engine) == thresholds(people.engine)


def test_the_bytes_that_were_checked_are_run(people, engine, second_model, monkeypatch):
    people.upkeep.switch_model(second_model)
    model_file = SettingsFile.model_file

    def swapped_afterwards(self, model):
        path, checked = model_file(self, model)
        shutil.copy(engine.model_path, path)
        return path, checked

    monkeypatch.setattr(SettingsFile, "model_file", swapped_afterwards)
    [ours], [theirs] = (samples(each, 1, [0]) for each in (People(people.path, engine), Engine(second_model)))
    assert np.array_equal(ours.features.bits, theirs.features.bits)


def test_a_preview_under_another_model_writes_nothing(people, second_model):
    before, updated = contents(people.path), People(people.path, Engine(second_model))
    assert updated.recognition.preview(updated.extract(image(1, 3)), Claim("Ana")).match.score > 0.5
    assert updated.register.reference(ANA).shown > 0
    assert contents(people.path) == before
