"""The training loop, and the export to ONNX."""

import warnings
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import torch
from torch.nn import functional

from fvgui.domain.sample import CELL, STRIP_SHAPE
from fvgui.training.loss import matching_loss
from fvgui.training.network import VeinNetwork
from fvgui.training.pairs import Pair

BATCH = 8


def fit(
    network: VeinNetwork,
    batches: Iterator[list[Pair]],
    steps: int,
    rate: float,
    report: Callable[[int, float], None],
) -> None:
    network.to(memory_format=torch.channels_last).train()
    optimiser = torch.optim.AdamW(network.parameters(), rate, weight_decay=0.05)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, rate, total_steps=steps, pct_start=0.1, anneal_strategy="linear", cycle_momentum=False
    )
    for step, batch in zip(range(1, steps + 1), batches, strict=False):
        loss = _batch_loss(network, batch, hardness=1 + 2 * step / steps)
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
        report(step, loss.item())
    network.eval()


def _batch_loss(network: VeinNetwork, batch: list[Pair], hardness: float) -> torch.Tensor:
    def views(arrays: list[np.ndarray]) -> torch.Tensor:
        return torch.from_numpy(np.stack(arrays, axis=1)).flatten(0, 1).float()

    strips = views([pair.inputs for pair in batch]).contiguous(memory_format=torch.channels_last)
    inside = (strips[:, 2:, ::CELL, ::CELL] > 0).float()
    descriptors, confidence, veins = network(strips)
    origins = torch.from_numpy(np.stack([pair.origins for pair in batch]))
    loss = matching_loss(descriptors, confidence, inside, origins, hardness)
    truths = [pair.veins for pair in batch if pair.veins is not None]
    if len(truths) == len(batch):
        loss = loss + functional.binary_cross_entropy_with_logits(veins[:, 0], views(truths))
    return loss


def export(network: VeinNetwork, path: Path) -> None:
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            network.eval(),
            (torch.zeros(1, 3, *STRIP_SHAPE),),
            str(path),
            input_names=["strip"],
            output_names=["descriptors", "confidence", "veins"],
            opset_version=17,
            dynamo=False,
        )
