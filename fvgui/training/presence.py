"""Teaches a network to tell a finger's texture from all else that the finder takes for a finger's shape."""

from collections.abc import Iterator
from dataclasses import replace

import cv2
import numpy as np

from fvgui.domain.image import Array, Image
from fvgui.domain.sample import Outline, Strip
from fvgui.engine.describing.features import network_input
from fvgui.engine.describing.quality import measure_quality
from fvgui.engine.describing.strip import unwrap
from fvgui.engine.finding.finder import Finder
from fvgui.engine.finding.frame import Frame
from fvgui.engine.parameters import DEFAULTS
from fvgui.synthetic.fields import Random, log_uniform
from fvgui.synthetic.scenes import TrueFinger, empty_scene, finger_scene

_IN_VISIBLE_LIGHT = 0.03
"""Of the scenes without veins. The finder passes nearly all of these, and few of the others."""
_HALF_LIT = 0.08


def presence_examples(random: Random, finder: Finder, has_finger: bool) -> Iterator[Array]:
    """Endless strips with a finger or without, of those that the engine would ask this network about."""
    while True:
        zoom = log_uniform(random, 1, 2.2)
        if has_finger or random.random() < _IN_VISIBLE_LIGHT:
            scene = finger_scene(random, zoom, in_visible_light=not has_finger)
        else:
            scene = empty_scene(random, zoom)
        if random.random() < _HALF_LIT:
            scene = replace(scene, image=_half_lit(random, scene.image))
        frame = Frame(scene.image)
        if isinstance(outline := finder.find(frame), Outline):
            strip = unwrap(frame, outline, DEFAULTS)
            if (
                strip.inside.mean() < DEFAULTS.least_inside
                or not measure_quality(scene.image, strip, DEFAULTS).is_usable
            ):
                continue
            # An outline that has missed the finger teaches neither answer.
            if not has_finger or any(_lies_on(strip, finger) for finger in scene.fingers):
                yield network_input(strip.brightness, strip.inside, DEFAULTS)


def _half_lit(random: Random, image: Image) -> Image:
    """The image with a shadow over one side of it."""
    axis = random.integers(2)
    place = np.linspace(-1, 1, image.shape[axis]) * random.choice((-1, 1)) - random.uniform(-0.1, 0.6)
    shadow = 0.5 + 0.5 * np.tanh(place / log_uniform(random, 0.01, 0.4))
    light = np.expand_dims(1 - random.uniform(0.6, 0.98) * shadow, 1 - axis)
    return np.rint(image * light).astype(np.uint8)


def _lies_on(strip: Strip, finger: TrueFinger) -> bool:
    middle = len(strip.inside) // 2
    core = cv2.remap(finger.core, strip.frame_x[middle, None], strip.frame_y[middle, None], cv2.INTER_NEAREST)
    return bool(np.count_nonzero(core) > 0.7 * np.count_nonzero(strip.inside[middle]))
