"""The networks that read strips. One pass of the vein network serves every patch and every shift."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from fvgui.engine.parameters import BITS

_DOUBT = 1.8
"""A strip's confidence falls by this power of how far its chance agreement exceeds the usual."""


def layer(inputs: int, outputs: int, size: int = 3, stride: int = 1) -> nn.Sequential:
    # An even kernel at stride 2 keeps each cell centred on its own pixels.
    convolution = nn.Conv2d(inputs, outputs, size, stride, (size - 1) // 2, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs))


class _Residual(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.first, self.second = layer(channels, channels), layer(channels, channels)
        nn.init.constant_(self.second[1].weight, 0.3)

    def forward(self, planes: Tensor) -> Tensor:
        return functional.relu(planes + self.second(functional.relu(self.first(planes))))


class VeinNetwork(nn.Module):
    """A U-Net. Its fine level sees thin veins, and the two coarser ones see their course.

    Its weights are symmetric: a strip turned end for end gives the same maps turned, with every second
    descriptor value negated. So one pass describes a finger both ways round.
    """

    def __init__(self) -> None:
        super().__init__()
        self.fine = nn.Sequential(layer(3, 16, 6, 2), nn.ReLU(), layer(16, 16), nn.ReLU())
        self.middle = nn.Sequential(layer(16, 32, 4, 2), nn.ReLU(), _Residual(32))
        self.coarse = nn.Sequential(layer(32, 64, 4, 2), nn.ReLU(), _Residual(64), layer(64, 32, 1))
        self.merge = layer(32, 32)
        self.detail = layer(16, 32, 1)
        self.descriptor_head = layer(32, BITS, 1)
        self.descriptor_head[1] = nn.BatchNorm2d(BITS, affine=False)
        self.confidence_head = nn.Conv2d(32, 1, 1)
        self.vein_head = nn.Conv2d(32, 4, 1)
        self.make_symmetric()

    def forward(self, strips: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """Descriptors and confidence per cell, the logit of vein per pixel, and each strip's texture.

        The texture says how active each channel of the two finer levels is, over the whole finger.
        """
        fine = self.fine(strips)
        middle = self.middle(fine)
        merged = self.merge(functional.relu(middle + _doubled(self.coarse(middle))))
        trunk = functional.relu(self.detail(fine) + _doubled(merged))
        veins = functional.pixel_shuffle(self.vein_head(trunk), 2)
        texture = torch.cat([_activity(fine, strips, 2), _activity(middle, strips, 4)], dim=1)
        return self.descriptor_head(trunk), torch.sigmoid(self.confidence_head(trunk)), veins, texture

    @torch.no_grad()
    def make_symmetric(self) -> None:
        """Averages each weight with its twin. Inside the network, turning also reverses the channels."""
        signs = torch.tensor([1.0, -1.0]).repeat(BITS // 2)
        for name, values in self.state_dict().items():
            if values.ndim == 0 or name == "descriptor_head.1.running_var":
                continue
            if name == "fine.0.0.weight":
                twin = values.flip(0, 2, 3)
            elif name == "descriptor_head.0.weight":
                twin = values.flip(1) * signs[:, None, None, None]
            elif name == "descriptor_head.1.running_mean":
                twin = values * signs
            else:
                twin = values.flip(*range(values.ndim))
            values.copy_((values + twin) / 2)


def _activity(planes: Tensor, strips: Tensor, shrunk: int) -> Tensor:
    """Strips × channels: the log of the mean inside the finger, the same whichever way the finger points."""
    inside = functional.avg_pool2d((strips[:, 2:] > 0).float(), shrunk)
    activity = torch.log((planes * inside).mean((2, 3)) / (inside.mean((2, 3)) + 1e-3) + 0.05)
    return activity + activity.flip(1)


def _doubled(planes: Tensor) -> Tensor:
    return functional.interpolate(planes, scale_factor=2.0, mode="bilinear")


class Classifier(nn.Module):
    """Gives one logit for planes of a strip's size."""

    def __init__(self, planes: int) -> None:
        super().__init__()
        sizes = [(planes, 16, 4, 2), (16, 32, 4, 2), (32, 32, 4, 2), (32, 32, 3, 1), (32, 64, 4, 2)]
        self.trunk = nn.Sequential(*(part for size in sizes for part in (layer(*size), nn.ReLU())))
        self.head = nn.Linear(2 * 64, 1)

    def forward(self, planes: Tensor) -> Tensor:
        maps = self.trunk(planes)
        return self.head(torch.cat([maps.mean((2, 3)), maps.amax((2, 3))], dim=1))


class Model(nn.Module):
    """What a model's ONNX file holds. The weights of models that users have tuned are named after this."""

    def __init__(self) -> None:
        super().__init__()
        self.veins = VeinNetwork()
        self.chance = nn.Linear(16 + 32, 1)
        """From a strip's texture, how well other fingers will agree with it: a log ratio to the usual."""
        nn.init.zeros_(self.chance.weight)
        nn.init.zeros_(self.chance.bias)

    def forward(self, strips: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Descriptors, confidence and veins. A strip that other fingers will resemble loses confidence."""
        descriptors, confidence, veins, texture = self.veins(strips)
        trust = torch.exp(-_DOUBT * functional.relu(self.chance(texture)))
        return descriptors, confidence * trust[:, :, None, None], veins
