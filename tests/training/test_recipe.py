import shutil

import numpy as np
import pytest

from fvgui.assets import asset
from fvgui.baselines import patch_cnn, patch_pairs
from fvgui.engine import prints, pulse
from fvgui.engine.describing import features
from fvgui.engine.finding import finder
from fvgui.engine.glass import check
from fvgui.engine.networks import Network

pytest.importorskip("torch", reason="needs the train extra")

import torch

from fvgui.training import fit as fitting
from fvgui.training import recipe

FORMS = {
    "veins.onnx": (features.INPUT, features.OUTPUTS),
    features.PRESENCE: (features.INPUT, features.PRESENCE_OUTPUTS),
    finder.LOCATOR: ((4, 64, 96), finder.LOCATOR_OUTPUTS),
    finder.TRACER: ((4, 64, 96), finder.TRACER_OUTPUTS),
    check.CHECKER: (check.CHECKER_INPUT, check.CHECKER_OUTPUTS),
    pulse.MODEL: (pulse.INPUT, pulse.OUTPUTS),
    prints.MODEL: (prints.INPUT, prints.OUTPUTS),
    patch_cnn.MODEL: (patch_pairs.INPUT, patch_pairs.OUTPUTS),
}


def test_every_stage_of_the_recipe_writes_a_network_that_the_engine_can_run(tmp_path, monkeypatch):
    """A stage draws its examples through the networks before it. After two steps those would find none."""
    monkeypatch.setattr(fitting, "_FIRST_STEPS", 1)
    monkeypatch.setattr(recipe.Run, "steps", lambda _run, _usual: 2)
    assert {f"{stage}.onnx" for stage in recipe.STAGES} == {
        path.name for path in asset("models").glob("*.onnx")
    }
    for stage in recipe.STAGES:
        folder, name = shutil.copytree(asset("models"), tmp_path / stage), f"{stage}.onnx"
        recipe.main([str(folder / "veins.onnx"), "--stages", stage])
        new, old = (Network(each / name, *FORMS[name]) for each in (folder, asset("models")))
        planes = np.random.default_rng(0).random(FORMS[name][0], np.float32)
        assert new.hash != old.hash
        assert [each.shape for each in new.run(planes)] == [each.shape for each in old.run(planes)]
        assert all(np.isfinite(each).all() for each in new.run(planes))
        assert not list(folder.glob("checkpoints*"))


def trained(path, stops_at=None):
    torch.manual_seed(0)
    network, inputs, seen = torch.nn.Linear(16, 16), torch.randn(8, 16), []

    def report(step, _loss):
        seen.append(step)
        if step == stops_at:
            raise KeyboardInterrupt

    losses = iter(lambda: (network(inputs) - 1).square().mean(), None)
    fitting.fit(network, losses, 12, 0.01, report, fitting.Checkpoint(path))
    return network.weight.detach(), seen


def test_after_a_stop_training_goes_on_from_its_checkpoint_to_the_same_weights(tmp_path, monkeypatch):
    monkeypatch.setattr(fitting, "_STEPS_PER_CHECKPOINT", 5)
    with pytest.raises(KeyboardInterrupt):
        trained(tmp_path / "stopped.pt", stops_at=7)
    weights, steps = trained(tmp_path / "stopped.pt")
    assert steps == list(range(6, 13))
    assert torch.equal(weights, trained(tmp_path / "whole.pt")[0])
