"""The training loop."""

from collections.abc import Callable, Iterator

import numpy as np
import torch
from torch.nn import functional

from fvgui.domain.image import Array
from fvgui.domain.sample import CELL
from fvgui.training.loss import matching_loss
from fvgui.training.network import VeinNetwork
from fvgui.training.pairs import Pair

BATCH = 8
Report = Callable[[int, float], object]
"""Told each step's number and loss."""


def fit(
    network: torch.nn.Module, losses: Iterator[torch.Tensor], steps: int, rate: float, report: Report
) -> None:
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


def pair_losses(
    network: VeinNetwork, batches: Iterator[list[Pair]], softened_steps: int = 0
) -> Iterator[torch.Tensor]:
    """Over the first `softened_steps`, the descriptors harden from smooth values to nearly bits."""
    for step, batch in enumerate(batches):
        strips = _views([pair.inputs for pair in batch]).contiguous(memory_format=torch.channels_last)
        inside = (strips[:, 2:, ::CELL, ::CELL] > 0).float()
        descriptors, confidence, veins = network(strips)
        origins = torch.from_numpy(np.stack([pair.origins for pair in batch]))
        hardness = 1 + 2 * min(1, (step + 1) / (softened_steps + 1))
        vein_loss = functional.binary_cross_entropy_with_logits(
            veins[:, 0], _views([pair.veins for pair in batch])
        )
        yield matching_loss(descriptors, confidence, inside, origins, hardness) + vein_loss


def _views(arrays: list[Array]) -> torch.Tensor:
    """All first views, then all second views."""
    return torch.from_numpy(np.stack(arrays, axis=1)).flatten(0, 1).float()
