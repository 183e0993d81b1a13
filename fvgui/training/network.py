"""The Siamese network: one pass over a strip serves every patch and every shift."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from fvgui.engine.cells import BITS


def _layer(inputs: int, outputs: int, size: int = 3, stride: int = 1) -> nn.Sequential:
    # An even kernel at stride 2 keeps each cell centred on its own pixels.
    convolution = nn.Conv2d(inputs, outputs, size, stride, (size - 1) // 2, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs))


class _Residual(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.first, self.second = _layer(channels, channels), _layer(channels, channels)
        nn.init.constant_(self.second[1].weight, 0.3)

    def forward(self, planes: Tensor) -> Tensor:
        return functional.relu(planes + self.second(functional.relu(self.first(planes))))


class VeinNetwork(nn.Module):
    """A fine branch sees thin veins, and a branch at half its resolution sees their course."""

    def __init__(self) -> None:
        super().__init__()
        self.fine = nn.Sequential(_layer(3, 16, 6, 2), nn.ReLU(), _Residual(16))
        self.wide = nn.Sequential(
            _layer(16, 48, 4, 2), nn.ReLU(), _Residual(48), _Residual(48), _layer(48, 32, 1)
        )
        self.detail = _layer(16, 32)
        self.descriptor_head = _layer(32, BITS, 1)
        self.descriptor_head[1] = nn.BatchNorm2d(BITS, affine=False)
        self.confidence_head = nn.Conv2d(32, 1, 1)
        self.vein_head = nn.Conv2d(32, 4, 1)

    def forward(self, strips: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Descriptors and confidence per cell, and the logit of vein per pixel."""
        fine = self.fine(strips)
        wide = functional.interpolate(self.wide(fine), scale_factor=2.0, mode="bilinear")
        trunk = functional.relu(self.detail(fine) + wide)
        veins = functional.pixel_shuffle(self.vein_head(trunk), 2)
        return self.descriptor_head(trunk), torch.sigmoid(self.confidence_head(trunk)), veins


class PresenceNetwork(nn.Module):
    """Gives the logit that a strip shows a finger at all, and the share of its pattern that is smears."""

    def __init__(self) -> None:
        super().__init__()
        sizes = [(3, 16, 4, 2), (16, 16, 4, 2), (16, 32, 4, 2), (32, 32, 4, 2)]
        self.trunk = nn.Sequential(*(part for size in sizes for part in (_layer(*size), nn.ReLU())))
        self.head, self.smear_head = nn.Conv2d(32, 1, 1), nn.Conv2d(32, 1, 1)

    def forward(self, strips: Tensor) -> tuple[Tensor, Tensor]:
        pooled = functional.adaptive_avg_pool2d(self.trunk(strips), 1)
        return self.head(pooled), torch.sigmoid(self.smear_head(pooled))


class Model(nn.Module):
    """What the ONNX file holds."""

    def __init__(self) -> None:
        super().__init__()
        self.veins, self.presence = VeinNetwork(), PresenceNetwork()

    def forward(self, strips: Tensor) -> tuple[Tensor, ...]:
        return *self.veins(strips), *self.presence(strips)
