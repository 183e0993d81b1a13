"""Turns the engine's arrays into colour pictures."""

from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np
from numpy.typing import NDArray

from fvgui.domain.arrays import Bytes, Element, Floats
from fvgui.domain.image import Image, white_level
from fvgui.domain.match import Match
from fvgui.domain.sample import Features, Outline, Sample
from fvgui.engine.views import HEAT_RANGE, in_frame, onto_frame, onto_probe, patch_tiles

# Orange and blue stay apart for every kind of colour blindness, and add up to white.
TEMPLATE_COLOUR = (255, 130, 10)
PROBE_COLOUR = (20, 140, 255)
AGREEMENT_COLOUR = (255, 255, 255)
OUTLINE_COLOUR = "#5fe3c0"
_LEVELS = np.arange(256, dtype=np.uint8)


def _heat_scale() -> Bytes:
    """Viridis, with most of its colours spent above the threshold, where an accept's patches lie.

    It pales at the very top. Its lightness still rises all the way, so it needs no colour vision.
    """
    shares = _LEVELS / 255
    places = np.interp(shares, (0, 0.3, 0.55, 0.88), (0, 50, 130, 255)).astype(np.uint8)
    viridis = cv2.applyColorMap(places, cv2.COLORMAP_VIRIDIS).reshape(256, 3)[:, ::-1]
    pale = np.interp(shares, (0.88, 1), (0, 0.8))[:, None]
    return (viridis * (1 - pale) + 255 * pale).round().astype(np.uint8)


HEAT_COLOURS = _heat_scale()
"""256 × RGB, spread evenly over `HEAT_RANGE`."""
ENLARGEMENT = 3
"""Pictures of a strip are this many times its size, so that they stay smooth when zoomed."""
_HEAT_OPACITY = 0.88
_WIDE_PICTURE = 400
_SUBPIXEL_BITS = 4
_GROUT = (24, 26, 32)
_LONGEST_SIDE = 640
"""A frame is drawn no larger than this, so that a big sensor costs no more than a small one."""
_LAYER_SIDE = 320
"""Veins hold no finer detail than the strip, so they are laid out small and then enlarged."""


@dataclass(frozen=True, eq=False)
class Picture:
    """RGB pixels, with what is drawn over them."""

    pixels: Bytes
    """Rows × columns × RGB of uint8."""
    edges: tuple[Floats, ...] = ()
    """Lines to draw over it, each as (x, y) pixels."""


@dataclass(frozen=True)
class Drawing:
    """The two pictures of a presented finger."""

    frame: Picture | None = None
    """With the overlay, where there is a match."""
    heatmap: Picture | None = None


def grey_pixels(image: Image) -> Bytes:
    """RGB of a frame of any depth, or of a float map from 0 to 1."""
    white = 1.0 if image.dtype.kind == "f" else white_level(image)
    return cv2.cvtColor(cv2.convertScaleAbs(image, alpha=255 / white), cv2.COLOR_GRAY2RGB)


def paint_veins(pixels: Bytes, template_veins: Floats, probe_veins: Floats) -> Bytes:
    """Dims `pixels` and lights two vein maps (0 to 255; NaN counts as 0) on it. Agreement is white."""
    light = cv2.add(_vein_light(template_veins, TEMPLATE_COLOUR), _vein_light(probe_veins, PROBE_COLOUR))
    # A screen blend, which keeps a faint vein's hue on any grey.
    shade = cv2.convertScaleAbs(pixels, alpha=-0.5, beta=255)
    unlit = cv2.resize(cv2.bitwise_not(light), pixels.shape[1::-1])
    return cv2.bitwise_not(cv2.multiply(shade, unlit, scale=1 / 255))


def _vein_light(veins: Floats, colour: tuple[int, int, int]) -> Bytes:
    return cv2.applyColorMap(np.fmax(veins, 0).astype(np.uint8), _vein_ramp(colour))


@cache
def _vein_ramp(colour: tuple[int, int, int]) -> Bytes:
    """Doubtful pixels would tint the whole finger, so only the likelier part of the range shows."""
    return (np.clip((_LEVELS - 80.0) / 140, 0, 1)[:, None, None] * colour).astype(np.uint8)


def heat_colours(scores: Floats) -> Bytes:
    """RGB for each patch score, on the fixed scale."""
    return HEAT_COLOURS[np.interp(scores, HEAT_RANGE, (0, 255)).round().astype(int)]


def paint_patches(pixels: Bytes, tiles: Floats, scores: Floats) -> Bytes:
    """Lays tiles, as patches × 4 corners × (x, y), over dimmed `pixels`. Each has its score's colour."""
    ground = cv2.convertScaleAbs(pixels, alpha=0.55)
    painted = ground.copy()
    corners = (tiles * (1 << _SUBPIXEL_BITS)).round().astype(np.int32)
    for tile, colour in zip(corners, heat_colours(scores).tolist(), strict=True):
        cv2.fillConvexPoly(painted, tile, colour, cv2.LINE_8, _SUBPIXEL_BITS)
    # Each patch may have moved a little by itself, so tiles can touch.
    thickness = 2 if pixels.shape[1] > _WIDE_PICTURE else 1
    cv2.polylines(painted, list(corners), True, _GROUT, thickness, cv2.LINE_AA, _SUBPIXEL_BITS)
    return cv2.addWeighted(painted, _HEAT_OPACITY, ground, 1 - _HEAT_OPACITY, 0)


def frame_picture(image: Image, outline: Outline | None = None) -> Picture:
    """A frame as a picture."""
    shape = _fitted(image, _LONGEST_SIDE)
    edges = (outline.first_edge, outline.second_edge) if outline and outline.has_edges else ()
    # An edge that is out of view is drawn along the frame's border.
    drawn = ((edge * (shape[1] / image.shape[1])).clip(0, (shape[1] - 1, shape[0] - 1)) for edge in edges)
    return Picture(_shrunk(image, shape), tuple(drawn))


def close_up(picture: Picture, sample: Sample) -> Picture:
    """Cuts a picture of the sample's frame to the finger, and lays it down to fill a wide view."""
    outline, scale = sample.outline, picture.pixels.shape[1] / sample.image.shape[1]
    points, room = scale * np.vstack([outline.first_edge, outline.second_edge]), scale * outline.width / 4
    corner = (points.min(axis=0) - room).clip(0).astype(int)
    right, bottom = np.ceil(points.max(axis=0) + room).astype(int)
    pixels, edges = picture.pixels[corner[1] : bottom, corner[0] : right], [e - corner for e in picture.edges]
    if pixels.shape[0] > pixels.shape[1]:
        edges = [np.column_stack([edge[:, 1], pixels.shape[1] - 1 - edge[:, 0]]) for edge in edges]
        pixels = np.rot90(pixels)
    return Picture(pixels.copy(), tuple(edges))


def match_drawing(probe: Sample, reference: Features, match: Match) -> Drawing:
    """Draws a match on the probe's finger: the two vein maps, and the heatmap."""
    frame = frame_picture(probe.image, probe.outline)
    shape = _fitted(probe.image, _LAYER_SIDE)
    strips = onto_probe(reference.veins, match.alignment.transform), probe.features.veins
    # The slight blur rounds off the strip's pixels, which would show as steps once enlarged.
    veins = (onto_frame(cv2.GaussianBlur(strip, (3, 3), 0.6), probe, shape) for strip in strips)
    tiles = patch_tiles(match)
    if len(tiles):
        tiles = in_frame(tiles, probe.strip) * (frame.pixels.shape[1] / probe.image.shape[1])
    return Drawing(
        Picture(paint_veins(frame.pixels, *veins), frame.edges),
        Picture(paint_patches(frame.pixels, tiles, match.patches.scores)),
    )


def enlarged(strip_map: NDArray[Element]) -> NDArray[Element]:
    """A map of the strip at a larger size, for display."""
    return cv2.resize(strip_map, None, fx=ENLARGEMENT, fy=ENLARGEMENT, interpolation=cv2.INTER_CUBIC)


def veins_picture(features: Features, colour: tuple[int, int, int] = TEMPLATE_COLOUR) -> Picture:
    """The vein map of a template or a sample, unwrapped."""
    veins = enlarged(cv2.GaussianBlur(features.veins, (3, 3), 0.6))
    return Picture(cv2.transform(veins, np.array(colour, np.float32)[:, None] / 255))


def _shrunk(image: Image, shape: tuple[int, int]) -> Image:
    return grey_pixels(cv2.resize(image, shape[::-1], interpolation=cv2.INTER_AREA))


def _fitted(image: Image, longest_side: int) -> tuple[int, int]:
    scale = min(1.0, longest_side / max(image.shape))
    return max(1, round(image.shape[0] * scale)), max(1, round(image.shape[1] * scale))
