"""The vein network's loss: how far a pair's agreement stands above what other fingers reach by chance."""

import torch
from torch import Tensor
from torch.nn import functional

from fvgui.engine.describing.features import centred, lengthwise_window
from fvgui.engine.parameters import COARSE_BITS, DEFAULTS

_COARSE_SHARE = 0.5
_USUAL_CONFIDENCE = 0.8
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
    window = torch.from_numpy(lengthwise_window(DEFAULTS.centring_reach))
    descriptors = centred(descriptors, weights.detach(), window, DEFAULTS)
    soft_bits = torch.tanh(descriptors * (hardness * _inverse_spread(descriptors)))
    cells = soft_bits * (_inverse_spread(soft_bits) * weights)
    fine = _separation_loss(cells, weights, origins, pooling=1)

    # The global search reads the leading bits two cells at a time, and tries few stretches and no widths.
    misfit = torch.randn(len(origins), 2, 3) * torch.tensor(_SEARCH_MISFIT)
    slip = functional.affine_grid(misfit, [len(origins), *weights.shape[1:]], align_corners=False)
    coarse = _separation_loss(cells[:, :COARSE_BITS], weights, origins + slip, pooling=2)

    # Only ratios of confidence count above, so its level would drift.
    drift = (weights.sum() / inside.sum() - _USUAL_CONFIDENCE).square()
    return fine + _COARSE_SHARE * coarse + drift


def _inverse_spread(planes: Tensor) -> Tensor:
    """What scales each cell's values to a root mean square of 1."""
    return planes.shape[1] ** 0.5 / (torch.linalg.vector_norm(planes, dim=1, keepdim=True) + 1e-3)


def _separation_loss(cells: Tensor, weights: Tensor, origins: Tensor, pooling: int) -> Tensor:
    """Falls as each pair's agreement rises above that of its views with other fingers, at every shift.

    Agreement is a sum over the overlap, divided by the root of its squared weights, as chance grows so.
    Chance is measured by a fourth moment, so that its peaks count most: they are what the matcher's search
    finds, and what marks that two fingers share give.
    """

    def views(planes: Tensor) -> list[Tensor]:
        """The first views, the second, and the first laid on the second."""
        first, second = planes.chunk(2)
        found = [first, second, functional.grid_sample(first, origins, align_corners=False)]
        return found if pooling == 1 else [functional.avg_pool2d(each, pooling) for each in found]

    first, second, partner = views(cells)
    first_power, second_power, partner_power = (each.square() for each in views(weights))
    overlap = (partner_power * second_power).sum((1, 2, 3))
    genuine = (partner * second).sum((1, 2, 3)) * torch.rsqrt(overlap + 1)
    impostor = _correlations(first, second) * torch.rsqrt(_correlations(first_power, second_power) + 1)
    peaks = functional.relu(impostor).square().square().mean((2, 3)) * (1 - torch.eye(len(first))) + 1e-6
    chance = (peaks.mean(0) * peaks.mean(1)) ** (1 / 8)
    return -torch.log(2 + (genuine / chance).clamp(min=-1)).mean()


def _correlations(first: Tensor, second: Tensor) -> Tensor:
    """First views × second views × rolls × slides: the sum of their products at each circular shift."""
    first, second = (torch.fft.rfft2(planes.contiguous()) for planes in (first, second))
    return torch.fft.irfft2(torch.einsum("acyx,bcyx->abyx", first.conj(), second))
