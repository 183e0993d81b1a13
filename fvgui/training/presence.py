"""Teaches the presence network to tell fingers from everything else that gets as far as a strip."""

from collections.abc import Iterator

import numpy as np
import torch
from torch.nn import functional

from fvgui.domain.image import Array, Image
from fvgui.engine.brightness import working_frame
from fvgui.engine.normalise import network_input
from fvgui.engine.outline import find_outline
from fvgui.engine.unwrap import unwrap
from fvgui.synthetic.anatomy import grow_finger
from fvgui.synthetic.decoys import decoy
from fvgui.synthetic.fields import Random, log_uniform
from fvgui.synthetic.frames import Pose, Rig, render
from fvgui.training.network import PresenceNetwork
from fvgui.training.pairs import FIRST_SEED, synthetic_batches
from fvgui.training.views import empty_view, random_sensor

_BATCH = 32
_SHAPES = [(240, 320), (180, 320), (160, 320), (106, 320), (106, 320)]


def presence_losses(network: PresenceNetwork, seed: int, examples: int) -> Iterator[torch.Tensor]:
    """Endless, over `examples` fingers and as many strips without one."""
    random = np.random.default_rng([seed, 1])
    sources = _without_finger(random), _with_finger(random)
    strips = torch.from_numpy(
        np.array([next(source).astype(np.float16) for source in sources for _ in range(examples)])
    )
    while True:
        chosen = torch.from_numpy(random.integers(len(strips), size=_BATCH))
        batch = strips[chosen].float().flip([axis for axis in (2, 3) if random.random() < 0.5])
        logits = network(batch.contiguous(memory_format=torch.channels_last)).flatten()
        yield functional.binary_cross_entropy_with_logits(logits, (chosen >= examples).float())


def _with_finger(random: Random) -> Iterator[Array]:
    for batch in synthetic_batches(int(random.integers(1000)), 8):
        for pair in batch:
            yield from pair.inputs
        finger = grow_finger(FIRST_SEED + int(random.integers(FIRST_SEED)))
        for _ in range(3):
            pose = Pose(
                roll=random.normal(0, 20), slide=random.uniform(-0.35, 0.05), angle=random.normal(0, 5)
            )
            yield from _unwrapped(render(finger, pose, _rig(random), log_uniform(random, 0.4, 2.2)))


def _without_finger(random: Random) -> Iterator[Array]:
    while True:
        for _ in range(7):
            yield from _unwrapped(decoy(random, _SHAPES[random.integers(len(_SHAPES))]))
        yield from _unwrapped(render(None, rig=_rig(random), exposure=log_uniform(random, 0.4, 8)))
        view = empty_view(random, random_sensor(random))
        yield network_input(view.brightness, view.inside)


def _rig(random: Random) -> Rig:
    height, width = _SHAPES[random.integers(3)]
    upright, bright_ground, housing, tip_in_view = (random.random(4) < (0.2, 0.3, 0.7, 0.5)).tolist()
    return Rig(width, height, upright, bright_ground, housing, tip_in_view, int(random.integers(FIRST_SEED)))


def _unwrapped(image: Image) -> Iterator[Array]:
    brightness = working_frame(image)
    if (outline := find_outline(brightness)) is not None:
        strip, _ = unwrap(brightness, outline)
        yield network_input(strip.brightness, strip.inside)
