"""Teaches a network to tell a pulse from all else that changes a finger's brightness."""

from collections.abc import Iterator
from itertools import cycle

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from fvgui.engine.pulse import HELD, LONGEST, PLANES, RATE, SHORTEST, STRIDE
from fvgui.synthetic.fields import Random
from fvgui.training.fit import Pool, quick_precision
from fvgui.training.pulse_clips import pulse_example

_WIDTH = 64
_LIVING, _LIFELESS = 24, 32
_USES = 4
"""Each clip is drawn about so often."""
_CLIP_SECONDS = 2.5, 4.0, 2.5, LONGEST
"""In turn. Most is decided in the first seconds, and a short clip costs less."""
_FALSE_ACCEPT_COST = 4.0
_FIRST_ANSWER = round(SHORTEST * RATE) // STRIDE - 1


class _Block(nn.Module):
    """Adds what it sees in three moments, `dilation` apart. One half of its features gates the other.

    The gate lets it choose among the courses, by which of them the light has spared.
    """

    def __init__(self, dilation: int) -> None:
        super().__init__()
        self.dilation = dilation
        self.norm = nn.LayerNorm(_WIDTH)
        self.mix = nn.Linear(3 * _WIDTH, 2 * _WIDTH)

    def forward(self, features: Tensor) -> Tensor:
        gap = self.dilation
        padded = functional.pad(self.norm(features), (0, 0, 2 * gap, 0))
        moments = torch.cat([padded[:, : -2 * gap], padded[:, gap:-gap], padded[:, 2 * gap :]], 2)
        values, gates = self.mix(moments).chunk(2, 2)
        return features + values * functional.relu(gates)


class PulseNetwork(nn.Module):
    """Its blocks see the shape and rhythm of the last four seconds, and an LSTM adds up the evidence.

    Each output depends only on what came before it.
    """

    def __init__(self) -> None:
        super().__init__()
        self.shape = nn.Conv1d(PLANES, _WIDTH, 2 * STRIDE, STRIDE)
        self.rhythm = nn.Sequential(*map(_Block, (1, 1, 2, 3, 5, 7)), nn.LayerNorm(_WIDTH))
        self.memory = nn.LSTM(_WIDTH, _WIDTH // 2, batch_first=True)
        self.head = nn.Sequential(nn.Linear(_WIDTH + _WIDTH // 2, _WIDTH), nn.ReLU(), nn.Linear(_WIDTH, 3))
        self.own_steps = nn.Linear(_WIDTH, STRIDE)

    def forward(self, planes: Tensor) -> Tensor:
        """Batch × logits × strides."""
        return self.logits(self.features(planes))

    def features(self, planes: Tensor) -> Tensor:
        """Batch × strides × features."""
        shapes = self.shape(functional.pad(planes[:, :, 0], (STRIDE, 0)))
        return self.rhythm(shapes.transpose(1, 2).contiguous())

    def logits(self, features: Tensor) -> Tensor:
        return self.head(torch.cat([features, self.memory(features)[0]], 2)).transpose(1, 2)


class Panel(nn.Module):
    """Gives the mean of some networks' logits. Each is fooled by other prints, so the mean is by few."""

    def __init__(self, *members: PulseNetwork) -> None:
        super().__init__()
        self.members = nn.ModuleList(members)

    def forward(self, planes: Tensor) -> Tensor:
        return torch.stack([member(planes) for member in self.members]).mean(0)


def pulse_losses(network: PulseNetwork, random: Random, close_calls: float = 0.0) -> Iterator[Tensor]:
    """The loss on endless batches, of which the share `close_calls` is of the hardest kind of clip."""
    batches = {seconds: _batches(random, seconds, close_calls) for seconds in set(_CLIP_SECONDS)}
    for seconds in cycle(_CLIP_SECONDS):
        planes, own_steps, obstacles = next(batches[seconds])
        with quick_precision():
            features = network.features(planes)
        features = features.float()
        logits = network.logits(features)[:, :, _FIRST_ANSWER:]
        living, lifeless = logits[:, 0].split([_LIVING, _LIFELESS])
        # Telling the finger's own course from the camera's teaches at every point, and so more quickly.
        guessed_steps = network.own_steps(features).flatten(1)
        yield (
            _surprise(living, is_alive=True)
            + _FALSE_ACCEPT_COST * _surprise(lifeless, is_alive=False)
            + 0.1 * functional.binary_cross_entropy_with_logits(logits[:, 1:, -1], obstacles)
            + 0.7 * functional.mse_loss(guessed_steps, own_steps)
        )


def _surprise(logits: Tensor, is_alive: bool) -> Tensor:
    """The loss of each answer alone, and of the best so far, which at a station passes a clip for good."""
    best = logits.unfold(1, HELD, 1).amin(2).cummax(1).values
    sign = -1 if is_alive else 1
    return (functional.softplus(sign * logits).mean() + functional.softplus(sign * best).mean()) / 2


def _batches(random: Random, seconds: float, close_calls: float) -> Iterator[list[Tensor]]:
    """Endless batches of clips of one length, the living ones first."""
    living, lifeless = Pool(), Pool()
    while True:
        halves = []
        for pool, size in ((living, _LIVING), (lifeless, _LIFELESS)):
            for _ in range(pool.wanted(size // _USES)):
                example = pulse_example(random, pool is living, seconds, random.random() < close_calls)
                pool.add(example.planes, example.own_steps, np.array([example.is_unsteady, example.is_noisy]))
            halves.append(pool.draw(random, size))
        yield [torch.cat(parts) for parts in zip(*halves, strict=True)]
