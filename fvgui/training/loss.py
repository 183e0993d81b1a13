"""The vein network's loss: how far a pair's agreement stands above what other fingers reach by chance."""

import torch
from torch import Tensor
from torch.nn import functional

from fvgui.engine.describing.features import centred, lengthwise_window
from fvgui.engine.parameters import COARSE_BITS, DEFAULTS

_COARSE_SHARE = 0.5
_USUAL_CONFIDENCE = 0.75
_SEARCH_MISFIT = [[0.025, 0.02, 0.018], [0.04, 0.1, 0.036]]
"""The spread of the affine map that the global search leaves, in coordinates from −1 to 1."""


def matching_loss(
    descriptors: Tensor, confidence: Tensor, inside: Tensor, origins: Tensor, hardness: float
) -> Tensor:
    """The loss of a batch, in which all first views come before all second views.

    The first three are views × channels × rows × columns of cells. `origins` is as in `Pair`, for each pair.
    A high `hardness` makes descriptors nearly binary.
    """
    weights = confidence * inside
    cells = weighted_bits(descriptors, weights, hardness) * _overlaps(origins)
    fine = _separation_loss(cells, origins, pooling=1)

    # The global search reads the leading bits two cells at a time, and tries few stretches and no widths.
    misfit = torch.randn(len(origins), 2, 3) * torch.tensor(_SEARCH_MISFIT)
    slip = functional.affine_grid(misfit, [len(origins), *weights.shape[1:]], align_corners=False)
    coarse = _separation_loss(cells[:, :COARSE_BITS], origins + slip, pooling=2)

    # Only ratios of confidence count above, so its level would drift.
    drift = (weights.sum() / inside.sum() - _USUAL_CONFIDENCE).square()
    return fine + _COARSE_SHARE * coarse + drift


def weighted_bits(descriptors: Tensor, weights: Tensor, hardness: float) -> Tensor:
    """What the matcher correlates, in a form that has a gradient: about ±1, times each cell's weight."""
    window = torch.from_numpy(lengthwise_window(DEFAULTS.centring_reach))
    descriptors = centred(descriptors, weights.detach(), window, DEFAULTS)
    soft_bits = torch.tanh(descriptors * (hardness * _inverse_spread(descriptors)))
    return soft_bits * (_inverse_spread(soft_bits) * weights)


def _inverse_spread(planes: Tensor) -> Tensor:
    """What scales each cell's values to a root mean square of 1."""
    return planes.shape[1] ** 0.5 / (torch.linalg.vector_norm(planes, dim=1, keepdim=True) + 1e-3)


def _overlaps(origins: Tensor) -> Tensor:
    """Views × 1 × rows × columns: true for the cells that the pair's other view shows too.

    Chance is measured on these alone. Otherwise a strip's border would count against strangers more often
    than for owners, and the network would learn to distrust it.
    """
    places = functional.affine_grid(torch.eye(2, 3)[None], [1, 1, *origins.shape[1:3]], align_corners=False)
    low = torch.stack([origins[:, :, 0, 0].mean(1), origins[:, 0, :, 1].mean(1)], dim=1)
    high = torch.stack([origins[:, :, -1, 0].mean(1), origins[:, -1, :, 1].mean(1)], dim=1)
    in_second = (places >= low[:, None, None]) & (places <= high[:, None, None])
    return torch.cat([in_second, origins.abs() <= 1]).all(dim=3)[:, None]


def _separation_loss(cells: Tensor, origins: Tensor, pooling: int) -> Tensor:
    """Falls as each pair's correlation rises above that of its views with other fingers, at every shift.

    Chance is measured by a fourth moment, so that its peaks count most: they are what the matcher's search
    finds, and what marks that two fingers share give.
    """

    def unit(planes: Tensor) -> Tensor:
        pooled = planes if pooling == 1 else functional.avg_pool2d(planes, pooling)
        return pooled / (torch.linalg.vector_norm(pooled, dim=(1, 2, 3), keepdim=True) + 1e-3)

    first, second = unit(cells).chunk(2)
    partner = unit(functional.grid_sample(cells[: len(origins)], origins, align_corners=False))
    genuine = (partner * second).sum((1, 2, 3))
    strangers = functional.relu(correlations(first, second))
    peaks = strangers.square().square().mean((2, 3)) * (1 - torch.eye(len(first))) + 1e-12
    chance = (peaks.mean(0) * peaks.mean(1)) ** (1 / 8)
    return -torch.log(2 + (genuine / chance).clamp(min=-1)).mean()


def correlations(first: Tensor, second: Tensor) -> Tensor:
    """First views × second views × rolls × slides: the sum of their products at each circular shift."""
    first, second = (torch.fft.rfft2(planes.contiguous()) for planes in (first, second))
    return torch.fft.irfft2(torch.einsum("acyx,bcyx->abyx", first.conj(), second))
