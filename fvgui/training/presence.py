"""Teaches the presence network to tell fingers from all else that gets as far as a strip, and from smears."""

from collections.abc import Iterator
from dataclasses import replace

import cv2
import numpy as np
import torch
from torch.nn import functional

from fvgui.domain.image import Array, Image
from fvgui.engine.brightness import working_frame
from fvgui.engine.normalise import network_input
from fvgui.engine.outline import find_outline
from fvgui.engine.unwrap import unwrap
from fvgui.synthetic.anatomy import Anatomy, grow_finger
from fvgui.synthetic.decoys import decoy
from fvgui.synthetic.fields import Random, blur, log_uniform
from fvgui.synthetic.frames import Pose, Rig, render
from fvgui.training.network import PresenceNetwork
from fvgui.training.pairs import FIRST_SEED, synthetic_batches
from fvgui.training.smears import smeared
from fvgui.training.views import empty_view, random_sensor

_BATCH, _SMEARED = 32, 12
_SMEAR_WEIGHT = 8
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
        fingers = strips[examples + random.integers(examples, size=_SMEARED)].numpy()
        planes, shares = zip(*(smeared(random, finger) for finger in fingers), strict=True)
        batch = torch.cat([strips[chosen].float(), torch.from_numpy(np.stack(planes))])
        batch = batch.flip([axis for axis in (2, 3) if random.random() < 0.5])
        presence, smear = network(batch.contiguous(memory_format=torch.channels_last))
        yield functional.binary_cross_entropy_with_logits(
            presence.flatten()[:_BATCH], (chosen >= examples).float()
        ) + _SMEAR_WEIGHT * functional.mse_loss(smear.flatten()[_BATCH:], torch.tensor(shares))


def _with_finger(random: Random) -> Iterator[Array]:
    for batch in synthetic_batches(int(random.integers(1000)), 4, miscut=0.5):
        for pair in batch:
            yield from pair.inputs
        finger = grow_finger(FIRST_SEED + int(random.integers(FIRST_SEED)))
        for _ in range(2):
            pose = Pose(
                roll=random.normal(0, 20), slide=random.uniform(-0.35, 0.05), angle=random.normal(0, 5)
            )
            yield from _unwrapped(
                _saved(random, render(finger, pose, _rig(random), log_uniform(random, 0.4, 3.2)))
            )
        for _ in range(4):
            yield from _unwrapped(_saved(random, _faint_region(random, finger)))


def _faint_region(random: Random, finger: Anatomy) -> Image:
    """Cut regions are the hard case: no edges, and often little more than the glow of a joint."""
    faintness = log_uniform(random, 0.15, 1)
    shallow, middle, deep = (layer * faintness for layer in finger.veins)
    faint = replace(finger, veins=(shallow, middle, deep), skin=finger.skin * faintness**0.5)
    pose = Pose(
        roll=random.normal(0, 25),
        slide=random.uniform(-0.15, 0.15),
        angle=random.normal(0, 4),
        lift=random.uniform(-0.1, 0.6),
    )
    frame = render(
        faint, pose, Rig(housing=False), log_uniform(random, 0.4, 1.8), seed=int(random.integers(1000))
    )
    return frame[67:173]


def _without_finger(random: Random) -> Iterator[Array]:
    while True:
        for _ in range(8):
            yield from _unwrapped(_saved(random, decoy(random, _SHAPES[random.integers(len(_SHAPES))])))
        yield from _unwrapped(
            _saved(random, render(None, rig=_rig(random), exposure=log_uniform(random, 0.4, 8)))
        )
        view = empty_view(random, random_sensor(random))
        yield network_input(view.brightness, view.inside)


def _saved(random: Random, image: Image) -> Image:
    """As it might be after a camera's noise reduction and a lossy file."""
    if random.random() < 0.5:
        return image
    encoded = cv2.imencode(
        ".jpg", blur(image, random.uniform(0.3, 2)), [cv2.IMWRITE_JPEG_QUALITY, int(random.integers(60, 96))]
    )
    return np.asarray(cv2.imdecode(encoded[1], cv2.IMREAD_GRAYSCALE))


def _rig(random: Random) -> Rig:
    height, width = _SHAPES[random.integers(3)]
    upright, bright_ground, housing, tip_in_view = (random.random(4) < (0.2, 0.3, 0.7, 0.5)).tolist()
    return Rig(width, height, upright, bright_ground, housing, tip_in_view, int(random.integers(FIRST_SEED)))


def _unwrapped(image: Image) -> Iterator[Array]:
    brightness = working_frame(image)
    if (outline := find_outline(brightness)) is not None:
        strip, _ = unwrap(brightness, outline)
        yield network_input(strip.brightness, strip.inside)
