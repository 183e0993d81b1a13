"""Teaches a network to tell a finger's texture from all else that the finder takes for a finger's shape."""

from collections.abc import Iterator

import cv2
import numpy as np

from fvgui.domain.image import Array
from fvgui.domain.sample import Outline, Strip
from fvgui.engine.describing.features import network_input
from fvgui.engine.describing.quality import judge
from fvgui.engine.describing.strip import unwrap
from fvgui.engine.finding.finder import Finder
from fvgui.engine.finding.frame import Frame
from fvgui.engine.parameters import DEFAULTS
from fvgui.synthetic.fields import Random, log_uniform
from fvgui.synthetic.scenes import TrueFinger, empty_scene, finger_scene


def presence_examples(random: Random, finder: Finder, has_finger: bool) -> Iterator[Array]:
    """Endless strips with a finger or without, of those that the engine would ask this network about."""
    while True:
        scene = (finger_scene if has_finger else empty_scene)(random, log_uniform(random, 1, 2))
        frame = Frame(scene.image)
        if isinstance(outline := finder.find(frame), Outline):
            strip = unwrap(frame, outline, DEFAULTS)
            if (
                strip.inside.mean() < DEFAULTS.least_inside
                or not judge(scene.image, strip, DEFAULTS).is_usable
            ):
                continue
            # An outline that has missed the finger teaches neither answer.
            if not has_finger or any(_lies_on(strip, finger) for finger in scene.fingers):
                yield network_input(strip.brightness, strip.inside, DEFAULTS)


def _lies_on(strip: Strip, finger: TrueFinger) -> bool:
    middle = len(strip.inside) // 2
    core = cv2.remap(finger.core, strip.frame_x[middle, None], strip.frame_y[middle, None], cv2.INTER_NEAREST)
    return bool(np.count_nonzero(core) > 0.7 * np.count_nonzero(strip.inside[middle]))
