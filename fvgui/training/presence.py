"""Teaches a network to tell a finger's texture from all else that the finder takes for a finger's shape."""

from collections.abc import Iterator

import cv2
import numpy as np

from fvgui.domain.image import Array
from fvgui.domain.sample import Outline, Strip
from fvgui.engine.describing.features import Reading
from fvgui.engine.describing.quality import measure_quality
from fvgui.engine.describing.strip import unwrap
from fvgui.engine.finding.finder import Finder
from fvgui.engine.finding.frame import Frame
from fvgui.engine.parameters import DEFAULTS
from fvgui.synthetic.fields import Random, log_uniform
from fvgui.synthetic.scenes import Scene, TrueFinger, empty_scene, finger_scene

_IN_VISIBLE_LIGHT = 0.03
"""Of the scenes without veins. The finder passes nearly all of these, and few of the others."""
_CROSSWISE = 0.08
"""Of the same: a finger's region, read across the finger."""


def presence_examples(random: Random, finder: Finder, has_finger: bool) -> Iterator[Array]:
    """Endless strips with a finger or without, of those that the engine would ask this network about."""
    while True:
        zoom, kind = log_uniform(random, 1, 2.2), random.random()
        is_crosswise = not has_finger and kind > 1 - _CROSSWISE
        if has_finger or is_crosswise or kind < _IN_VISIBLE_LIGHT:
            scene = finger_scene(random, zoom, in_visible_light=not (has_finger or is_crosswise))
        else:
            scene = empty_scene(random, zoom)
        frame = Frame(scene.image)
        outlines = finder.as_region(frame) if scene.is_region or not has_finger else []
        if isinstance(found := finder.find(frame), Outline):
            outlines.append(found)
        for outline in outlines:
            strip = unwrap(frame, outline, DEFAULTS)
            if has_finger:  # An outline that has missed the finger teaches neither answer.
                is_example = any(
                    _lies_on(strip, each) and _runs_along(outline, each) for each in scene.fingers
                )
            else:
                is_example = not (is_crosswise and any(_runs_along(outline, each) for each in scene.fingers))
            if is_example and _is_usable(scene, strip):
                yield Reading.of(strip.brightness, strip.inside, DEFAULTS).planes


def _is_usable(scene: Scene, strip: Strip) -> bool:
    return (
        strip.inside.mean() >= DEFAULTS.least_inside
        and measure_quality(scene.image, strip, DEFAULTS).is_usable
    )


def _runs_along(outline: Outline, finger: TrueFinger) -> bool:
    traced, true = (edge[-1] - edge[0] for edge in (outline.first_edge, finger.edges[0]))
    return bool(abs(traced @ true) > 0.5 * np.hypot(*traced) * np.hypot(*true))


def _lies_on(strip: Strip, finger: TrueFinger) -> bool:
    middle = len(strip.inside) // 2
    core = cv2.remap(finger.core, strip.frame_x[middle, None], strip.frame_y[middle, None], cv2.INTER_NEAREST)
    return bool(np.count_nonzero(core) > 0.7 * np.count_nonzero(strip.inside[middle]))
