"""frame → outline → strip → features, or the reason why the frame is of no use."""

from dataclasses import replace

import numpy as np

from fvgui.domain.image import Array, Image
from fvgui.domain.sample import Hint, Outline, Sample, Strip, Unusable
from fvgui.engine.brightness import working_frame
from fvgui.engine.network import Network
from fvgui.engine.outline import find_outline
from fvgui.engine.quality import judge
from fvgui.engine.unwrap import unwrap

_FEWEST_PIXELS = 32
_MOST_OBLONG = 8
_LEAST_INSIDE = 0.4
_LEAST_TAPER = 0.02
_LEAST_QUALITY = 0.2
_LEAST_PRESENCE = {True: -1.0, False: -3.5}
"""By whether edges were found. A faint cut region has little else to show that it is a finger."""


def extract(image: Image, network: Network) -> Sample | Unusable:
    height, width = image.shape
    if min(height, width) < _FEWEST_PIXELS or max(height, width) > _MOST_OBLONG * min(height, width):
        return Unusable(Hint.NO_FINGER, f"No finger fits in an image of {width}×{height} pixels")
    brightness = working_frame(image)
    outline = find_outline(brightness)
    if outline is None:
        return Unusable(Hint.NO_FINGER, "No finger was found")
    strip, radius = unwrap(brightness, outline)
    if strip.inside.mean() < _LEAST_INSIDE:
        return Unusable(Hint.MOVE_IN, "Too little of a finger is in view")
    features, presence = network.describe(strip, radius)

    outline, strip = _in_frame_pixels(outline, strip, np.array(image.shape) / brightness.shape)
    quality = judge(image, outline, strip)
    if presence >= _LEAST_PRESENCE[outline.has_edges] and quality.value >= _LEAST_QUALITY:
        return Sample(image, outline, strip, features, quality)
    if quality.hint is Hint.TOO_BRIGHT and _tapers(radius):
        return Unusable(Hint.TOO_BRIGHT, "No veins can be seen: the image is too bright")
    return Unusable(Hint.NO_FINGER, "No finger with veins was found")


def _tapers(radius: Array) -> bool:
    """Tells a washed-out finger from the lit window of an empty sensor, whose sides are parallel."""
    known = radius[radius > 0]
    return len(known) > 0 and bool(known.std() > _LEAST_TAPER * known.mean())


def _in_frame_pixels(outline: Outline, strip: Strip, zoom: Array) -> tuple[Outline, Strip]:
    down, along = zoom.tolist()
    first, second = ((edge + 0.5) * (along, down) - 0.5 for edge in (outline.first_edge, outline.second_edge))
    return (
        replace(outline, first_edge=first, second_edge=second),
        replace(
            strip, frame_x=(strip.frame_x + 0.5) * along - 0.5, frame_y=(strip.frame_y + 0.5) * down - 0.5
        ),
    )
