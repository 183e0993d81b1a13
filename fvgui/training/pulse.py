"""Teaches a network to tell a pulse from all else that changes a finger's brightness."""

from collections.abc import Iterator

import numpy as np
import torch
from torch import nn

from fvgui.engine.pulse import INPUT, LONGEST, RATE, SHORTEST, planes, resampled
from fvgui.synthetic.fields import Random, log_uniform
from fvgui.synthetic.pulses import frame_times, lifeless, living

_WIDTH = 32
_LIVING, _LIFELESS = 24, 40


def _layer(inputs: int, length: int, stride: int = 1, dilation: int = 1) -> nn.Module:
    padding = 0, dilation * (length // 2)
    convolution = nn.Conv2d(inputs, _WIDTH, (1, length), (1, stride), padding, (1, dilation), bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(_WIDTH), nn.ReLU())


class PulseNetwork(nn.Module):
    """Each place sees about four seconds, so several beats."""

    def __init__(self) -> None:
        super().__init__()
        self.shape = nn.Sequential(_layer(INPUT[0], 7), _layer(_WIDTH, 5, stride=2))
        self.rhythm = nn.ModuleList(_layer(_WIDTH, 5, dilation=dilation) for dilation in (1, 2, 4, 6))
        self.head = nn.Sequential(nn.Linear(2 * _WIDTH + 1, _WIDTH), nn.ReLU(), nn.Linear(_WIDTH, 1))

    def forward(self, trace: torch.Tensor) -> torch.Tensor:
        features = self.shape(trace)
        for layer in self.rhythm:
            features = features + layer(features)
        length = torch.ones_like(trace[:, :1]).sum((2, 3)).div(3 * RATE).log()
        return self.head(torch.cat([features.mean((2, 3)), features.amax((2, 3)), length], 1))


def pulse_losses(network: PulseNetwork, random: Random) -> Iterator[torch.Tensor]:
    """Endless. Each batch has one length."""
    truth = torch.tensor([1.0] * _LIVING + [0.0] * _LIFELESS)[:, None]
    while True:
        seconds = log_uniform(random, SHORTEST, LONGEST)
        batch = []
        for make in [living] * _LIVING + [lifeless] * _LIFELESS:
            times = frame_times(random, seconds)
            batch.append(planes(resampled(times, make(random, times))[: int(seconds * RATE)], times))
        logits = network(torch.from_numpy(np.stack(batch)))
        yield nn.functional.binary_cross_entropy_with_logits(logits, truth)
