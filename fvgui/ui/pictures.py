"""Turns the engine's arrays into colour pictures. No Qt, so any thread may call it."""

from dataclasses import dataclass

import cv2
import numpy as np

from fvgui.domain.image import Array, Image, white_level
from fvgui.domain.match import Match
from fvgui.domain.sample import Features, Outline, Sample
from fvgui.engine.views import HEAT_RANGE, heat_strip, onto_frame, onto_probe

# Orange and blue stay apart for every kind of colour blindness, and add up to white.
TEMPLATE_COLOUR = (255, 130, 10)
PROBE_COLOUR = (20, 140, 255)
AGREEMENT_COLOUR = (255, 255, 255)
HEAT_COLOURS: Array = cv2.applyColorMap(np.arange(256, dtype=np.uint8)[None], cv2.COLORMAP_VIRIDIS)[
    0, :, ::-1
]
"""256 × RGB, spread evenly over `HEAT_RANGE`."""

LONGEST_SIDE = 640
"""A frame is drawn no larger than this, so that a big sensor costs no more than a small one."""
_LAYER_SIDE = 320
"""Veins and heat hold no finer detail than the strip, so they are laid out small and then enlarged."""


@dataclass(frozen=True, eq=False)
class Picture:
    pixels: Array
    """Rows × columns × RGB of uint8."""
    edges: tuple[Array, ...] = ()
    """Lines to draw over it, each as (x, y) pixels."""


def grey_pixels(image: Image) -> Array:
    """RGB of a frame of any depth, or of a float map from 0 to 1."""
    white = 1.0 if image.dtype.kind == "f" else white_level(image)
    return cv2.cvtColor(cv2.convertScaleAbs(image, alpha=255 / white), cv2.COLOR_GRAY2RGB)


def paint_veins(pixels: Array, template_veins: Array, probe_veins: Array) -> Array:
    """Dims `pixels` and lights two vein maps (0 to 255; NaN counts as 0) on it. Agreement is white."""
    light = cv2.add(_vein_light(template_veins, TEMPLATE_COLOUR), _vein_light(probe_veins, PROBE_COLOUR))
    return cv2.max(cv2.convertScaleAbs(pixels, alpha=0.5), cv2.resize(light, pixels.shape[1::-1]))


def _vein_light(veins: Array, colour: tuple[int, int, int]) -> Array:
    # Doubtful pixels would tint the whole finger, so only the likelier part of the range shows.
    ramp = np.clip((np.arange(256) - 80) / 140, 0, 1)[:, None, None] * colour
    return cv2.applyColorMap(np.fmax(veins, 0).astype(np.uint8), ramp.astype(np.uint8))


def paint_heat(pixels: Array, scores: Array, opacity: float = 0.72) -> Array:
    """Lays patch scores (NaN where there is none) over `pixels`, on the fixed scale."""
    low, high = HEAT_RANGE
    size = pixels.shape[1::-1]
    levels = cv2.convertScaleAbs(np.fmax(scores - low, 0), alpha=255 / (high - low))
    heat = cv2.applyColorMap(levels, np.ascontiguousarray(HEAT_COLOURS[:, None]))
    cover = np.isfinite(scores) * np.uint8(255 * opacity)
    # Fades inwards, which hides the steps of a slanted border.
    cover = cv2.cvtColor(cv2.blur(cv2.erode(cover, np.ones((3, 3), np.uint8)), (3, 3)), cv2.COLOR_GRAY2RGB)
    # Weighted before it is enlarged, so that the colour of "no score" cannot bleed in at the border.
    heat = cv2.resize(cv2.multiply(heat, cover, scale=1 / 255), size)
    return cv2.add(heat, cv2.multiply(pixels, cv2.resize(~cover, size), scale=1 / 255))


def frame_picture(image: Image, outline: Outline | None = None) -> Picture:
    shape = _fitted(image, LONGEST_SIDE)
    small = image if shape == image.shape else cv2.resize(image, shape[::-1], interpolation=cv2.INTER_AREA)
    edges = (outline.first_edge, outline.second_edge) if outline and outline.has_edges else ()
    return Picture(grey_pixels(small), tuple(edge * (shape[1] / image.shape[1]) for edge in edges))


def match_pictures(probe: Sample, reference: Features, match: Match) -> tuple[Picture, Picture]:
    """The registration overlay and the heatmap, both on the probe's frame."""
    frame = frame_picture(probe.image, probe.outline)
    shape = _fitted(probe.image, _LAYER_SIDE)
    aligned = onto_probe(reference.veins, match.alignment.transform)
    veins = (onto_frame(strip, probe, shape) for strip in (aligned, probe.features.veins))
    return (
        Picture(paint_veins(frame.pixels, *veins), frame.edges),
        Picture(paint_heat(frame.pixels, onto_frame(heat_strip(match), probe, shape))),
    )


def veins_picture(features: Features) -> Picture:
    """The vein map of a template or a sample, unwrapped."""
    veins = cv2.resize(features.veins, None, fx=4, fy=4, interpolation=cv2.INTER_CUBIC)
    return Picture((veins[..., None] * (np.array(TEMPLATE_COLOUR) / 255)).astype(np.uint8))


def _fitted(image: Image, longest_side: int) -> tuple[int, int]:
    scale = min(1.0, longest_side / max(image.shape))
    return max(1, round(image.shape[0] * scale)), max(1, round(image.shape[1] * scale))
