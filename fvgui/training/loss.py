"""InfoNCE on patches: each must pick its partner out of all other patches in the batch."""

import torch
from torch import Tensor
from torch.nn import functional

from fvgui.engine.describing.features import centred, lengthwise_window
from fvgui.engine.parameters import COARSE_BITS, DEFAULTS

_SHARPNESS = 60.0


def matching_loss(
    descriptors: Tensor, confidence: Tensor, inside: Tensor, origins: Tensor, hardness: float
) -> Tensor:
    """InfoNCE over patches. First views come first; a high `hardness` makes descriptors nearly binary."""
    descriptors = centred(
        descriptors,
        (confidence * inside).detach(),
        torch.from_numpy(lengthwise_window(DEFAULTS.centring_reach)),
        DEFAULTS,
    )
    unit = functional.normalize(descriptors, dim=1) * descriptors.shape[1] ** 0.5
    soft_bits = torch.tanh(hardness * unit)
    cells = soft_bits * torch.rsqrt(soft_bits.square().mean(1, keepdim=True) + 1e-6) * confidence * inside
    first, second = cells.chunk(2)
    shown = functional.grid_sample(inside.chunk(2)[0], origins, align_corners=False) * inside.chunk(2)[1]
    partner = functional.grid_sample(first, origins, align_corners=False)
    loss = _patch_loss(second, partner, first, shown, size=(6, 10), dilation=2, stride=(4, 6))

    # The global search steps two cells at a time, so it can be one cell off.
    slip = (torch.rand(len(origins), 1, 1, 2) - 0.5) * torch.tensor(
        [4 / origins.shape[2], 4 / origins.shape[1]]
    )
    partner = functional.grid_sample(first[:, :COARSE_BITS], origins + slip, align_corners=False)
    halved = (functional.avg_pool2d(planes[:, :COARSE_BITS], 2) for planes in (second, partner, first, shown))
    return loss + 0.3 * _patch_loss(*halved, size=(6, 10), dilation=1, stride=(2, 4))


def _patch_loss(
    anchors: Tensor,
    partners: Tensor,
    others: Tensor,
    shown: Tensor,
    *,
    size: tuple[int, int],
    dilation: int,
    stride: tuple[int, int],
) -> Tensor:
    top, left = (int(torch.randint(step, ())) for step in stride)

    def patches(planes: Tensor) -> Tensor:
        cut = planes[:, :, top:, left:]
        for axis in (0, 1):
            cut = cut.unfold(2 + axis, (size[axis] - 1) * dilation + 1, stride[axis])
        return cut[..., ::dilation, ::dilation].permute(0, 2, 3, 4, 5, 1).flatten(3).flatten(1, 2)

    kept = patches(shown).mean(2) > 0.8
    anchor, partner, other = patches(anchors)[kept], patches(partners)[kept], patches(others)
    scale = _SHARPNESS / anchor.shape[1]
    fingers = torch.arange(len(other))
    same_finger = fingers[:, None].expand_as(kept)[kept][:, None] == fingers.repeat_interleave(other.shape[1])
    wrong = ((anchor * scale) @ other.flatten(0, 1).T).masked_fill(same_finger, -1e4).logsumexp(1)
    return functional.softplus(wrong - scale * (anchor * partner).sum(1)).mean()
