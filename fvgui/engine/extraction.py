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
_CLEARLY_CUT = 1.9
"""No camera's whole frame is this oblong."""


def extract(image: Image, network: Network) -> Sample | Unusable:
    height, width = image.shape
    oblong = max(height, width) / min(height, width)
    if min(height, width) < _FEWEST_PIXELS or oblong > _MOST_OBLONG:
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
    quality = judge(image, outline, strip, float(features.smear))
    if presence >= _least_presence(outline, radius, oblong) and quality.value >= _LEAST_QUALITY:
        return Sample(image, outline, strip, features, quality)
    if quality.hint is Hint.TOO_BRIGHT and _tapers(radius):
        return Unusable(Hint.TOO_BRIGHT, "No veins can be seen: the image is too bright")
    if quality.hint is Hint.SMEARED and _tapers(radius):
        return Unusable(
            Hint.NO_FINGER, "No veins can be seen: if a finger is there, clean the sensor's glass"
        )
    return Unusable(Hint.NO_FINGER, "No finger with veins was found")


def _least_presence(outline: Outline, radius: Array, oblong: float) -> float:
    """The less the shape speaks for a finger, the surer the network must be of its texture."""
    is_cut = not outline.has_edges and oblong >= _CLEARLY_CUT
    return -2.0 if is_cut or _tapers(radius) else 1.5


def _tapers(radius: Array) -> bool:
    """A finger's edges are never parallel, as those of a ruler or an empty sensor's window are."""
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
