"""Teaches a network to tell a finger's print from the same finger placed again, also on another sensor."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from fvgui.domain.image import Array
from fvgui.domain.sample import STRIP_SHAPE, Features
from fvgui.engine.matching.registration import laid_together
from fvgui.engine.networks import Network
from fvgui.engine.parameters import DEFAULTS
from fvgui.engine.prints import MEASURES, pair_measures
from fvgui.synthetic.fields import Random, blur, log_uniform, smooth_noise
from fvgui.synthetic.prints import printed
from fvgui.training.checker import features_of, placed_view, random_look
from fvgui.training.views import View, random_sensor

_WIDTH = 24
_BATCH = 256
_LEAST_AGREEMENT = 0.3
"""The network is asked only about pairs that would pass."""
_JITTER = 0.05
"""Added to the measures, so that the network leans on no fine point that real fingers may not share."""
_Y, _X = np.indices(STRIP_SHAPE, np.float32)
_ACROSS = np.sin(((_Y + 0.5) / STRIP_SHAPE[0] * 2 - 1) * np.float32(np.radians(DEFAULTS.half_angle)))


class PrintNetwork(nn.Module):
    """Weighs the measures of a pair."""

    def __init__(self) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            nn.Linear(MEASURES, _WIDTH), nn.Tanh(), nn.Linear(_WIDTH, _WIDTH), nn.Tanh(), nn.Linear(_WIDTH, 1)
        )

    def forward(self, measures: Tensor) -> Tensor:
        """One logit for each row of measures."""
        return self.layers(4 * measures)[..., 0]


def print_losses(network: PrintNetwork, random: Random, describer: Network, fingers: int) -> Iterator[Tensor]:
    """The network's loss on endless batches, drawn from the pairs of so many fingers."""
    pairs = [pair for _ in range(fingers) for pair in print_examples(random, describer)]
    measures, truth = (torch.from_numpy(np.array(each, np.float32)) for each in zip(*pairs, strict=True))
    while True:
        chosen = torch.randint(len(truth), (_BATCH,))
        batch = measures[chosen]
        logits = network(batch + _JITTER * torch.randn_like(batch))
        yield functional.binary_cross_entropy_with_logits(logits, truth[chosen])


def print_examples(random: Random, describer: Network) -> Iterator[tuple[Array, Array]]:
    """The measures of one finger's pairs, each with which of its two sides is a print."""
    look, gain, rim = random_look(random), log_uniform(random, 0.7, 2.5), _rim(random)
    sensor = replace(random_sensor(random), unrest=log_uniform(random, 0.02, 0.25))
    first, second = (placed_view(random, *look, sensor, gain) for _ in range(2))
    # Most real placements are far more alike than two careless procedural ones.
    views = [
        _lit(random, view, rim) for view in (first, second, _nearly(random, first), _nearly(random, first))
    ]
    if random.random() < 0.4:  # Another sensor.
        elsewhere = replace(
            views[3], brightness=_nearly(random, first).brightness ** log_uniform(random, 0.5, 2)
        )
        views[3] = _lit(random, elsewhere, max(_rim(random), min(rim, 0.15)), lamps=0.25)
    # Lying better over the slit, a finger lets less light creep round its sides. Its veins stay alike.
    rims = random.uniform(0.15, 0.7) * np.abs(_ACROSS + random.normal(0, 0.1)) ** random.uniform(1.5, 4)
    views.append(
        _nearly(random, replace(views[0], brightness=views[0].brightness * np.exp(-rims)), most=0.35)
    )
    reference, *others = (_features(describer, view) for view in views)
    candidates = [(each, False) for each in others]
    for view in (views[0], views[0], views[0], views[0], views[2], views[2], views[1]):
        paper = printed(random, view.brightness, _ACROSS, STRIP_SHAPE[0])
        candidates.append((_features(describer, replace(view, brightness=paper)), True))
    for features, is_print in candidates:
        moving, sources, agreement = laid_together(features, reference, DEFAULTS)
        measures = pair_measures(features, moving, sources, DEFAULTS)
        rim, darker_by = measures[0, 0], -measures[0, 4]
        fine_likeness, likeness = measures[0, 11:13]
        # A print with a bright rim is left to the check for a pulse. A finger unlike itself is misaligned.
        is_telling_print = rim < -0.03 and darker_by > 0.22 and fine_likeness > 0.3 and likeness < 0.83
        is_telling = is_telling_print if is_print else likeness > 0.2
        if agreement >= _LEAST_AGREEMENT and is_telling:
            yield measures, np.array([is_print, False])


def _rim(random: Random) -> float:
    """The log brightness that a sensor's light adds at a finger's edges. A few sensors darken them."""
    return random.uniform(-0.4, 1.2) if random.random() < 0.2 else random.normal(0.35, 0.15)


def _nearly(random: Random, view: View, most: float = 0.7) -> View:
    """The same placement, with each scale of its detail changed by up to a share of its own strength."""
    logarithm, share = np.log(view.brightness + 0.02), log_uniform(random, 0.15, most)
    change = sum(
        np.median(np.abs(blur(logarithm, sigma) - blur(logarithm, 2 * sigma)))
        * smooth_noise(random, STRIP_SHAPE, (round(20 / sigma), round(40 / sigma)))
        for sigma in (1, 2, 4)
    )
    return replace(view, brightness=view.brightness ** random.normal(1, 0.1) * np.exp(2 * share * change))


def _lit(random: Random, view: View, rim: float, lamps: float = 0.04) -> View:
    sway = (0.05 + 0.15 * abs(rim)) * random.choice([0.7, 0.7, 1.4])
    sides = rim + random.normal(0, sway) + random.normal(0, 0.15) * np.sign(_ACROSS)
    light = sides * np.abs(_ACROSS) ** random.uniform(2, 5) + lamps * smooth_noise(
        random, STRIP_SHAPE, (2, 5)
    )
    # However the light falls off towards a finger's sides, some scatters out at the very edge.
    fall = abs(random.normal(0, 0.3)) * (random.random() < 0.4)
    light += fall * (1.6 * (_ACROSS / _ACROSS.max()) ** 12 - 2 * _ACROSS**2)
    if (
        random.random() < 0.45
    ):  # A finger that has rolled, or lies beside the lamp, is dark or glares at one side.
        side = np.maximum(random.choice([-1, 1]) * _ACROSS, 0)
        light += random.choice([-1, 1]) * random.uniform(0.2, 1.3) * side ** random.uniform(2, 6)
    return replace(view, brightness=view.brightness * np.exp(light))


def _features(describer: Network, view: View) -> Features:
    return features_of(describer, (view.brightness / view.brightness.max()).astype(np.float32), view.inside)
