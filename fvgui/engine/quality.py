"""How well a frame shows its veins, and the one thing to change for a better one."""

import numpy as np

from fvgui.domain.image import Image, white_level
from fvgui.domain.sample import Features, Hint, Outline, Quality, Strip

_CLEAR_CONFIDENCE = 0.85
_GOOD = 0.6
_MOST_SATURATED = 0.2
_DARKEST = 0.07
_LEAST_INSIDE = 0.7
_MOST_DEGREES = 12


def judge(image: Image, outline: Outline, strip: Strip, features: Features) -> Quality:
    """The value is the network's own confidence, averaged over the strip."""
    value = min(1.0, float(features.confidence.mean()) / 255 / _CLEAR_CONFIDENCE)
    hint = _placement_hint(outline, strip) or exposure_hint(image, strip)
    return Quality(value, hint, is_good=hint is None and value >= _GOOD)


def exposure_hint(image: Image, strip: Strip) -> Hint | None:
    rows, columns = (
        np.clip(place[::2, ::2][strip.inside[::2, ::2]], 0, size - 1).astype(np.intp)
        for place, size in zip((strip.frame_y, strip.frame_x), image.shape, strict=True)
    )
    levels = image[rows, columns] / white_level(image)
    if (levels > 0.98).mean() > _MOST_SATURATED:
        return Hint.TOO_BRIGHT
    return Hint.TOO_DARK if levels.mean() < _DARKEST else None


def _placement_hint(outline: Outline, strip: Strip) -> Hint | None:
    if strip.inside.mean() < _LEAST_INSIDE:
        return Hint.MOVE_IN
    centres = outline.first_edge + outline.second_edge
    run = np.abs(centres[-1] - centres[0])
    return Hint.STRAIGHTEN if np.degrees(np.arctan2(run.min(), run.max())) > _MOST_DEGREES else None
