"""The patch paper's network, which reads a pair of patches, and the pairs that it learns from."""

import tempfile
from collections.abc import Iterator
from itertools import islice, permutations
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from fvgui.baselines.patch_pairs import (
    INPUT,
    INPUT_SHAPE,
    OUTPUTS,
    THRESHOLD_GRID,
    Example,
    Examples,
    PatchCutter,
    ScaledFinger,
    fixed_far_logits,
)
from fvgui.baselines.settings import DEFAULT_PATCH_FAR
from fvgui.domain.image import Array
from fvgui.domain.sample import GRID_SHAPE, STRIP_SHAPE
from fvgui.synthetic.fields import Random
from fvgui.training.fit import fit, quick_precision
from fvgui.training.network import layer
from fvgui.training.onnx_file import load_weights, save_network
from fvgui.training.pairs import FINGERS_PER_SENSOR, synthetic_batches

_PAIRS_OF_EACH_KIND, _PATCHES_OF_A_PAIR = 48, 2
_TUNING_RATE = 2e-3
_JITTER = 0.7
"""In strip pixels. Registration is never exact."""
_NEAR = np.array([6, 3])
"""A proposed shift that lies so near the true one has found it."""


class _Gated(nn.Module):
    """A convolution whose channels are multiplied in twos, so that one layer can correlate the patches."""

    def __init__(self, inputs: int, outputs: int, size: int) -> None:
        super().__init__()
        self.layer = layer(inputs, 2 * outputs, size, stride=2)

    def forward(self, planes: Tensor) -> Tensor:
        values, gates = self.layer(planes).chunk(2, dim=1)
        return values * functional.relu(gates)


class PatchNetwork(nn.Module):
    """Takes two patches as the channels of one picture, and gives the logit that they show the same veins."""

    def __init__(self) -> None:
        super().__init__()
        self.body = nn.Sequential(
            _Gated(2, 16, 6), layer(16, 32, 4, 2), nn.ReLU(), layer(32, 48, 3, 2), nn.ReLU()
        )
        self.head = nn.Sequential(nn.Linear(48, 32), nn.ReLU(), nn.Linear(32, 1))
        self.register_buffer("fixed_far", torch.zeros(THRESHOLD_GRID))

    def logits(self, pairs: Tensor) -> Tensor:
        """For patches × 2 × `INPUT_SHAPE`."""
        return self.head(self.body(pairs).mean((2, 3)))[:, 0]

    def forward(self, planes: Tensor) -> tuple[Tensor, Tensor]:
        """As it is stored: it takes all patches as one input, and gives the fixed-FAR thresholds too."""
        pairs = planes[0].transpose(0, 1).reshape(-1, 2, *INPUT_SHAPE)
        return self.logits(pairs)[None], self.fixed_far[None]


def procedural_examples(cutter: PatchCutter, seed: int, groups: int) -> Examples:
    """Pairs from so many groups of procedural fingers. Impostors share a sensor, and often their joints."""
    impostors, genuine = [], []
    for group in islice(synthetic_batches(seed, FINGERS_PER_SENSOR), groups):
        views = [[_scaled(cutter, planes) for planes in pair.inputs] for pair in group]
        for (first, second), pair in zip(views, group, strict=True):
            proposed, true = cutter.shifts(first, second), _true_shift(pair.origins)
            found = proposed[(abs(proposed - true) <= _NEAR).all(axis=1)]
            if len(found):
                genuine.append(Example(first, second, found[:1]))
        for (first, _), (_, second) in permutations(views, 2):
            impostors.append(Example(first, second, cutter.shifts(first, second)))
    return impostors, genuine


def patch_losses(
    network: PatchNetwork, cutter: PatchCutter, examples: Examples, random: Random
) -> Iterator[Tensor]:
    """The loss on endless batches, of which half are genuine patch pairs."""
    truth = torch.arange(2.0).repeat_interleave(_PAIRS_OF_EACH_KIND * _PATCHES_OF_A_PAIR)
    while True:
        chosen = [kind[i] for kind in examples for i in random.integers(len(kind), size=_PAIRS_OF_EACH_KIND)]
        pairs = _tensor([_some_patches(cutter, example, random) for example in chosen])
        # Swapped or mirrored, a pair is as good as a new one.
        pairs = pairs.flip([axis for axis in (1, 2, 3) if random.random() < 0.5])
        with quick_precision():
            logits = network.logits(pairs.contiguous(memory_format=torch.channels_last))
        yield functional.binary_cross_entropy_with_logits(logits.float(), truth)


@torch.no_grad()
def save_patch_network(network: PatchNetwork, cutter: PatchCutter, examples: Examples, path: Path) -> None:
    """Writes the network, with the fixed-FAR thresholds that it has on those examples."""
    thresholds = fixed_far_logits(
        lambda pairs: network.logits(_tensor([pairs])).numpy(), cutter, examples[0], DEFAULT_PATCH_FAR
    )
    network.fixed_far.copy_(torch.from_numpy(thresholds))
    save_network(network, path, INPUT, OUTPUTS, any_size=True)


def trained_further(start: Path, cutter: PatchCutter, examples: Examples, steps: int) -> bytes:
    """Trains the network of the file `start` on those examples, and returns it as ONNX."""
    network = PatchNetwork()
    load_weights(network, start.read_bytes(), start)
    losses = patch_losses(network, cutter, examples, np.random.default_rng(0))
    fit(network, losses, steps, _TUNING_RATE, report=lambda _step, _loss: None)
    with tempfile.TemporaryDirectory() as folder:
        save_network(network, path := Path(folder, start.name), INPUT, OUTPUTS, any_size=True)
        return path.read_bytes()


def _some_patches(cutter: PatchCutter, example: Example, random: Random) -> Array:
    fingers = example.reference, example.probe
    # The first proposal is the hardest, so it comes most often.
    shift = example.shifts[int(len(example.shifts) * random.random() ** 2)][None]
    corners = cutter.corners(*fingers, shift, random.random((_PATCHES_OF_A_PAIR, 2)))
    return cutter.pairs(*fingers, corners, shift + random.normal(0, _JITTER, corners.shape))


def _tensor(pairs: list[Array]) -> Tensor:
    return torch.from_numpy(np.concatenate(pairs, axis=1)).transpose(0, 1)


def _scaled(cutter: PatchCutter, planes: Array) -> ScaledFinger:
    """The last of the vein network's planes is the brightness plus a half, or 0 outside the finger."""
    return cutter.scaled(
        np.maximum(planes[-1] - 0.5, 0), planes[-1] > 0, np.zeros(STRIP_SHAPE[1], np.float32)
    )


def _true_shift(origins: Array) -> Array:
    """How far the middle of the first view lies shifted in the second."""
    return -origins[GRID_SHAPE[0] // 2, GRID_SHAPE[1] // 2] * STRIP_SHAPE[::-1] / 2
