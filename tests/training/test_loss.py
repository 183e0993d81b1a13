import numpy as np
import pytest

pytest.importorskip("torch", reason="needs the train extra")

import torch

from fvgui.training.chance import fit_chance
from fvgui.training.fit import strips_of
from fvgui.training.loss import matching_loss
from fvgui.training.onnx_file import load_model
from fvgui.training.pairs import synthetic_batches

ROLL = 2


def loss_of(descriptors, confidence):
    """For four pairs, in each of which the second view is the first rolled by `ROLL` cells."""
    rolled = torch.tensor([[1, 0, 0], [0, 1, 2 * ROLL / 32]]).expand(4, 2, 3)
    origins = torch.nn.functional.affine_grid(rolled, [4, 1, 32, 64], align_corners=False)
    torch.manual_seed(0)
    scaled = 0.75 * confidence / confidence.mean()
    return matching_loss(descriptors, scaled, torch.ones_like(confidence), origins, hardness=3).item()


@pytest.fixture
def descriptors():
    torch.manual_seed(1)
    first = torch.nn.functional.avg_pool2d(torch.randn(4, 32, 36, 68), 5, stride=1)
    return torch.cat([first, first.roll(-ROLL, 2)]) + 0.15 * torch.randn(8, 32, 32, 64)


def test_the_loss_is_lower_for_true_pairs_than_for_swapped_ones(descriptors):
    even = torch.ones(8, 1, 32, 64)
    assert loss_of(descriptors, even) < loss_of(descriptors[[0, 1, 2, 3, 5, 6, 7, 4]], even) - 2


def test_confident_noise_along_the_border_gains_nothing(descriptors):
    """A pair's borders seldom face each other, so a loss that divides by the facing weights rewards it."""
    border = np.s_[:, :, [0, 1, -2, -1]]
    descriptors[border] = torch.randn(8, 32, 4, 64)
    doubting = torch.full((8, 1, 32, 64), 0.3)
    doubting[:, :, [2, 3, -4, -3]] = 0
    trusting = doubting.clone()
    doubting[border], trusting[border] = 0, 1
    assert loss_of(descriptors, trusting) > loss_of(descriptors, doubting)


def test_fitting_the_chance_again_undoes_a_wrong_level(engine):
    model, (strips, _) = load_model(engine), strips_of(next(synthetic_batches(5, 4)))
    with torch.no_grad():
        before = model(strips)[1].mean()
        model.chance.bias += 1
        assert model(strips)[1].mean() < 0.5 * before
        fit_chance(model, seed=0, batches=40)
        assert model(strips)[1].mean() == pytest.approx(before, rel=0.25)
