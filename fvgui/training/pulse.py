"""Teaches a network to tell a pulse from all else that changes a finger's brightness."""

from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from fvgui.engine.pulse import PLANES, RATE, SHORTEST, STRIDE
from fvgui.synthetic.fields import Random
from fvgui.training.fit import Pool
from fvgui.training.pulse_clips import pulse_example

_WIDTH = 48
_OF_EACH_KIND, _FRESH = 16, 2
_FALSE_ACCEPT_COST = 2.0
_FIRST_ANSWER = round(SHORTEST * RATE) // STRIDE - 1


def _layer(inputs: int, length: int, stride: int = 1, dilation: int = 1) -> nn.Module:
    """Each output sees only what came before it."""
    return nn.Sequential(
        nn.ConstantPad1d((dilation * (length - 1) + 1 - stride, 0), 0.0),
        nn.Conv1d(inputs, _WIDTH, length, stride, dilation=dilation, bias=False),
        nn.BatchNorm1d(_WIDTH),
        nn.ReLU(),
    )


class PulseNetwork(nn.Module):
    """Convolutions see the shape and rhythm of the last three seconds, and an LSTM adds up the evidence."""

    def __init__(self) -> None:
        super().__init__()
        self.shape = _layer(PLANES, 3 * STRIDE, STRIDE)
        self.rhythm = nn.ModuleList(_layer(_WIDTH, 3, dilation=dilation) for dilation in (1, 2, 4, 6))
        self.memory = nn.LSTM(_WIDTH, _WIDTH // 2, batch_first=True)
        self.head = nn.Sequential(nn.Linear(_WIDTH + _WIDTH // 2, _WIDTH), nn.ReLU(), nn.Linear(_WIDTH, 3))
        self.own_steps = nn.Conv1d(_WIDTH, STRIDE, 1)

    def forward(self, planes: Tensor) -> Tensor:
        """Batch × logits × strides."""
        return self.logits(self.features(planes))

    def features(self, planes: Tensor) -> Tensor:
        features = self.shape(planes[:, :, 0])
        for layer in self.rhythm:
            features = features + layer(features)
        return features

    def logits(self, features: Tensor) -> Tensor:
        features = features.transpose(1, 2)
        return self.head(torch.cat([features, self.memory(features)[0]], 2)).transpose(1, 2)


def pulse_losses(network: PulseNetwork, random: Random) -> Iterator[Tensor]:
    """The loss on endless batches. As at a station, one high logit passes a clip for good."""
    living, lifeless = Pool(), Pool()
    while True:
        for pool in (living, lifeless):
            for _ in range(_FRESH if pool.count else 300 * _FRESH):
                example = pulse_example(random, is_alive=pool is living)
                pool.add(example.planes, example.own_steps, np.array([example.is_unsteady, example.is_noisy]))
        batches = zip(living.draw(random, _OF_EACH_KIND), lifeless.draw(random, _OF_EACH_KIND), strict=True)
        planes, own_steps, obstacles = map(torch.cat, batches)
        features = network.features(planes)
        logits = network.logits(features)[:, :, _FIRST_ANSWER:]
        highest = logits[:, 0].cummax(1).values
        missed = functional.softplus(-highest[:_OF_EACH_KIND])
        passed = functional.softplus(highest[_OF_EACH_KIND:])
        # Telling the finger's own course from the camera's teaches at every point, and so more quickly.
        guessed_steps = network.own_steps(features).transpose(1, 2).flatten(1)
        yield (
            (missed.mean() + missed[:, -1].mean()) / 2
            + 0.1 * missed[:, 1:6].mean()
            + _FALSE_ACCEPT_COST * (passed.mean() + passed[:, -1].mean()) / 2
            + 0.1 * functional.binary_cross_entropy_with_logits(logits[:, 1:, -20:].mean(2), obstacles)
            + functional.mse_loss(guessed_steps, own_steps)
        )
