"""The training loop."""

import io
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np
import torch
from torch.nn import functional

from fvgui.domain.image import Array
from fvgui.domain.sample import CELL
from fvgui.files import write_atomically
from fvgui.synthetic.fields import Random
from fvgui.training.loss import matching_loss
from fvgui.training.network import Classifier, VeinNetwork
from fvgui.training.pairs import Pair

BATCH = 8
_OF_EACH_KIND = 16
_KEPT = 30_000
_FIRST_STEPS = 20
"""A pool starts with the examples of so many steps."""
_STEPS_PER_CHECKPOINT = 500
Report = Callable[[int, float], object]
"""Told each step's number and loss."""


class Pool:
    """The newest examples, in arrays that are made once. Many small ones would fragment the heap."""

    def __init__(self) -> None:
        self._arrays: list[Array] = []
        self.count = 0

    def add(self, planes: Array, *truth: Array) -> None:
        self._arrays = self._arrays or [
            np.empty((_KEPT, *planes.shape), np.float16),
            *(np.empty((_KEPT, *each.shape), np.float32) for each in truth),
        ]
        for array, example in zip(self._arrays, (planes, *truth), strict=True):
            array[self.count % _KEPT] = example
        self.count += 1

    def wanted(self, fresh: int) -> int:
        """How many examples to add before a draw: `fresh`, or enough for a start."""
        return fresh if self.count else _FIRST_STEPS * fresh

    def draw(self, random: Random, size: int) -> list[torch.Tensor]:
        chosen = random.integers(min(self.count, _KEPT), size=size)
        return [torch.from_numpy(array[chosen]).float() for array in self._arrays]


class Optimiser:
    """Muon for hidden layers, which it trains in far fewer steps than AdamW does, and AdamW for the rest."""

    def __init__(self, network: torch.nn.Module) -> None:
        self._weights = list(network.parameters())
        self._hidden = [each for each in self._weights if each.ndim > 1 and min(_matrix(each).shape) >= 16]
        others = [each for each in self._weights if not any(each is hidden for hidden in self._hidden)]
        self._matrices = [_matrix(each.detach()) for each in self._hidden]
        self.parts = [
            torch.optim.Muon(self._matrices, weight_decay=0.05, adjust_lr_fn="match_rms_adamw"),
            torch.optim.AdamW(others, weight_decay=0.01, fused=True),
        ]

    def step(self, loss: torch.Tensor, rate: float) -> None:
        for weights in self._weights:
            weights.grad = None
        loss.backward()
        torch.nn.utils.clip_grad_norm_(self._weights, 2.0)
        for weights, matrix in zip(self._hidden, self._matrices, strict=True):
            matrix.grad = None if weights.grad is None else _matrix(weights.grad)
        for part in self.parts:
            part.param_groups[0]["lr"] = rate
            part.step()


def _matrix(weights: torch.Tensor) -> torch.Tensor:
    """A view with one row for each output. Muon takes nothing else."""
    return (weights.permute(0, 2, 3, 1) if weights.ndim == 4 else weights).view(len(weights), -1)


@dataclass(frozen=True)
class Checkpoint:
    """A file in which `fit` keeps its state, so that it can go on after a stop."""

    path: Path

    @property
    def step(self) -> int:
        """How many steps were done."""
        return torch.load(self.path)["step"] if self.path.exists() else 0

    def save(self, step: int, network: torch.nn.Module, optimiser: Optimiser) -> None:
        file = io.BytesIO()
        parts = [part.state_dict() for part in optimiser.parts]
        torch.save({"step": step, "network": network.state_dict(), "optimiser": parts}, file)
        write_atomically(self.path, file.getvalue())

    def restore(self, network: torch.nn.Module, optimiser: Optimiser) -> int:
        """Gives both their saved state, if there is one, and returns `step`."""
        if not self.path.exists():
            return 0
        saved = torch.load(self.path)
        network.load_state_dict(saved["network"])
        for part, state in zip(optimiser.parts, saved["optimiser"], strict=True):
            part.load_state_dict(state)
        return saved["step"]


def fit(
    network: torch.nn.Module,
    losses: Iterator[torch.Tensor],
    steps: int,
    rate: float,
    report: Report,
    checkpoint: Checkpoint | None = None,
) -> None:
    """Trains the network on so many of the losses, at a rate that warms up and then falls to 0."""
    network.to(memory_format=torch.channels_last).train()
    optimiser = Optimiser(network)
    done = checkpoint.restore(network, optimiser) if checkpoint else 0
    warm_up = max(1, min(300, steps // 10))
    for step, loss in zip(range(done + 1, steps + 1), losses, strict=False):
        optimiser.step(loss, rate * min(1, step / warm_up) * (1 - (step - 1) / steps))
        if checkpoint and (step % _STEPS_PER_CHECKPOINT == 0 or step == steps):
            checkpoint.save(step, network, optimiser)
        report(step, loss.item())
    network.eval()


def quick_precision() -> torch.autocast:
    """A context that computes in bfloat16 where the processor has it, which is twice as fast."""
    return torch.autocast("cpu", torch.bfloat16, enabled=torch.cpu._is_avx512_bf16_supported())


def pair_losses(
    network: VeinNetwork, batches: Iterator[list[Pair]], softened_steps: int = 0
) -> Iterator[torch.Tensor]:
    """The vein network's loss on each batch.

    Over `softened_steps`, descriptors harden to nearly bits. With none, the network is taken to be formed,
    and learns as it will run: a batch's own statistics would hide from it how poor the batch's sensors are.
    """
    network.train(softened_steps > 0)
    for step, batch in enumerate(batches):
        network.make_symmetric()
        strips, inside = strips_of(batch)
        with quick_precision():
            maps = network(strips)
        descriptors, confidence, veins, _ = (each.float() for each in maps)
        origins = torch.from_numpy(np.stack([pair.origins for pair in batch]))
        hardness = 1 + 2 * min(1, (step + 1) / (softened_steps + 1))
        vein_loss = functional.binary_cross_entropy_with_logits(
            veins[:, 0], _views([pair.veins for pair in batch])
        )
        yield matching_loss(descriptors, confidence, inside, origins, hardness) + vein_loss


def classifier_losses(
    network: Classifier, random: Random, noes: Iterator[Array], yeses: Iterator[Array], fresh: int
) -> Iterator[torch.Tensor]:
    """A classifier's loss on endless batches. Each adds `fresh` examples of each kind to its pools."""
    pools = Pool(), Pool()
    truth = torch.arange(2.0).repeat_interleave(_OF_EACH_KIND)[:, None]
    while True:
        for pool, source in zip(pools, (noes, yeses), strict=True):
            for planes in islice(source, pool.wanted(fresh)):
                pool.add(planes)
        batch = torch.cat([pool.draw(random, _OF_EACH_KIND)[0] for pool in pools])
        batch = batch.flip([axis for axis in (2, 3) if random.random() < 0.5])
        with quick_precision():
            logits = network(batch.contiguous(memory_format=torch.channels_last))
        yield functional.binary_cross_entropy_with_logits(logits.float(), truth)


def strips_of(batch: list[Pair]) -> tuple[torch.Tensor, torch.Tensor]:
    """The vein network's input, with all first views before all second views, and 1 for each cell inside."""
    strips = _views([pair.inputs for pair in batch]).contiguous(memory_format=torch.channels_last)
    return strips, (strips[:, 2:, ::CELL, ::CELL] > 0).float()


def _views(arrays: list[Array]) -> torch.Tensor:
    """All first views, then all second views."""
    return torch.from_numpy(np.stack(arrays, axis=1)).flatten(0, 1).float()
