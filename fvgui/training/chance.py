"""Teaches the model to foretell, from one strip, how well other fingers will agree with it by chance.

Heavy blur leaves only broad shapes, which all fingers share. Such a strip loses confidence, and the matcher
lowers the scores of a strip that has little. So one threshold serves clear and poor images.
"""

from dataclasses import replace
from itertools import islice

import numpy as np
import torch
from torch import Tensor

from fvgui.domain.image import Array
from fvgui.domain.sample import STRIP_SHAPE
from fvgui.synthetic.fields import Random, smooth_noise
from fvgui.training.fit import strips_of
from fvgui.training.loss import correlations, weighted_bits
from fvgui.training.network import Model
from fvgui.training.pairs import FINGERS_PER_SENSOR, synthetic_batches
from fvgui.training.views import Sensor, out_of_focus, random_sensor

BATCHES = 600
"""More do not improve the fit."""
_USUAL_CHANCE = 0.04
"""The best agreement of two different fingers, over all shifts, that costs no confidence."""
_OUT_OF_FOCUS, _WALLS_SHOWING, _FAULTY = 0.3, 0.18, 0.7
_HARDNESS = 30
_STIFFNESS = 1.0
"""Holds the weights near what they were, so that a few batches cannot spoil them."""


@torch.no_grad()
def fit_chance(model: Model, seed: int, batches: int) -> None:
    """Fits `model.chance` by least squares. It is needed after every change to the vein network."""
    model.eval()
    textures, chances = [], []
    for batch in islice(synthetic_batches(seed, FINGERS_PER_SENSOR, new_sensor=_clean_sensor), batches):
        strips, inside = strips_of(batch)
        descriptors, confidence, _, texture = model.veins(strips)
        weights = confidence * inside
        planes = weighted_bits(descriptors, weights, _HARDNESS), weights, inside
        textures.append(texture)
        # The first views share one sensor, and so do the second.
        chances += [_chance(*views) for views in zip(*(each.chunk(2) for each in planes), strict=True)]
    texture = torch.cat(textures)
    errors = torch.log(torch.cat(chances) / _USUAL_CHANCE) - model.chance(texture)[:, 0]
    terms = torch.column_stack([texture, torch.ones(len(texture))]).double()
    change = torch.linalg.solve(
        terms.T @ terms + _STIFFNESS * torch.eye(terms.shape[1]), terms.T @ errors.double()
    )
    model.chance.weight += change[:-1]
    model.chance.bias += change[-1]


def _clean_sensor(random: Random) -> Sensor:
    """Its glass has no marks. What those add to chance is for the checker to find."""
    is_blurred = random.random() < _OUT_OF_FOCUS
    sensor = out_of_focus(random, random_sensor(random)) if is_blurred else random_sensor(random, _FAULTY)
    # Under heavy blur the finder may take the sensor's walls for a part of the finger.
    walls = _walls(random) if is_blurred and random.random() < _WALLS_SHOWING else np.zeros_like(sensor.dirt)
    return replace(sensor, dirt=walls)


def _walls(random: Random) -> Array:
    """Absorbance of a strip's shape: dark gaps that run along both sides, and end or bend here and there."""
    sideways = np.linspace(-1, 1, STRIP_SHAPE[0], dtype=np.float32)[:, None]
    middle, depth, width = (smooth_noise(random, STRIP_SHAPE, (2, 5)) for _ in range(3))
    distance = (np.abs(sideways) - random.uniform(0.45, 0.85) + 0.06 * middle) / (0.13 * np.exp(0.3 * width))
    return np.exp(0.5 * depth - distance**2) * random.uniform(0.4, 1.5)


def _chance(cells: Tensor, weights: Tensor, inside: Tensor) -> Tensor:
    """For each of some different fingers, the mean of its best agreements with the others."""
    agreement = correlations(cells, cells) / (cells.shape[1] * (correlations(weights, weights) + 1))
    # The matcher itself allows for a small overlap.
    overlap = correlations(inside, inside).clamp(min=0) / inside[0].numel()
    best = (agreement * overlap.sqrt()).amax((2, 3))
    return (best.sum(1) - best.diagonal()) / (len(best) - 1)
