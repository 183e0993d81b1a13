"""The training loop."""

from collections.abc import Callable, Iterator
from itertools import islice

import numpy as np
import torch
from torch.nn import functional

from fvgui.domain.image import Array
from fvgui.domain.sample import CELL
from fvgui.synthetic.fields import Random
from fvgui.training.loss import matching_loss
from fvgui.training.network import Classifier, VeinNetwork
from fvgui.training.pairs import Pair

BATCH = 8
_OF_EACH_KIND = 16
_KEPT = 30_000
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

    def draw(self, random: Random, size: int) -> list[torch.Tensor]:
        chosen = random.integers(min(self.count, _KEPT), size=size)
        return [torch.from_numpy(array[chosen]).float() for array in self._arrays]


def fit(
    network: torch.nn.Module, losses: Iterator[torch.Tensor], steps: int, rate: float, report: Report
) -> None:
    """Trains the network on so many of the losses, at a rate that warms up and then falls to 0."""
    network.to(memory_format=torch.channels_last).train()
    optimiser = torch.optim.AdamW(network.parameters(), rate, weight_decay=0.05)
    warm_up = max(1, steps // 10)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min(1, (step + 1) / warm_up) * (1 - step / steps)
    )
    for step, loss in zip(range(1, steps + 1), losses, strict=False):
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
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
        descriptors, confidence, veins, _ = network(strips)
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
            for planes in islice(source, fresh if pool.count else 200 * fresh):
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
