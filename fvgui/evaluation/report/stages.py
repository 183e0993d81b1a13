"""A picture of each stage of an inspection."""

from dataclasses import dataclass
from enum import StrEnum

import cv2
import numpy as np

from fvgui.domain.image import Array, Image, white_level
from fvgui.domain.match import Fusion, Match
from fvgui.domain.sample import Sample
from fvgui.engine.pictures import (
    ENLARGEMENT,
    PROBE_COLOUR,
    TEMPLATE_COLOUR,
    Picture,
    close_up,
    enlarged,
    frame_picture,
    grey_pixels,
    heat_colours,
    match_drawing,
    paint_patches,
    paint_veins,
    veins_picture,
)
from fvgui.engine.views import onto_probe, patch_tiles
from fvgui.evaluation.inspection import Inspection

FUSION_NAMES = {Fusion.MEAN: "Mean", Fusion.VOTE: "Vote", Fusion.FIXED_FAR: "Fixed-FAR"}
PATCH_KEY = "Each spot is a patch. Its area is its weight, and a ring is a vote."
_THUMBNAIL_SIDE = 320
_SPOT_SCALE = 2
"""Spots are drawn at twice the size of the other pictures, to keep their rings smooth."""


class Stage(StrEnum):
    """The pictures of an inspection, each with its title."""

    REFERENCE_OUTLINE = "Reference outline"
    REFERENCE_STRIP = "Reference, unwrapped"
    REFERENCE_VEINS = "Reference veins"
    PROBE_OUTLINE = "Probe outline"
    PROBE_STRIP = "Probe, unwrapped"
    PROBE_VEINS = "Probe veins"
    BEFORE = "Before alignment"
    AFTER = "After alignment"
    SHIFTS = "Score over all shifts"
    HEAT = "Patch heatmap"
    PATCHES = "Single patches"
    HEAT_ON_FINGER = "Heatmap on the finger"


@dataclass(frozen=True, eq=False)
class StagePictures:
    """An inspection, with a picture of each stage that it has."""

    inspection: Inspection
    pictures: dict[Stage, Picture]
    """A template has no outline and no strip."""


def draw(inspection: Inspection, earlier: StagePictures | None = None) -> StagePictures:
    """Draws every stage.

    `earlier`, the same pair under other settings, lends the pictures that stay the same.
    """
    reference, probe, match = inspection.reference.features, inspection.probe, inspection.match
    pictures = dict(earlier.pictures) if earlier else _before_matching(inspection)
    strip = pictures[Stage.PROBE_STRIP].pixels
    aligned = onto_probe(reference.veins, match.alignment.transform)
    tiles = (patch_tiles(match) + 0.5) * ENLARGEMENT - 0.5
    pictures |= {
        Stage.AFTER: _overlay(strip, aligned, probe.features.veins),
        Stage.SHIFTS: heat_picture(match.alignment.shift_scores),
        Stage.HEAT: Picture(paint_patches(strip, tiles, match.patches.scores)),
        Stage.PATCHES: _patch_spots(strip, match),
    }
    if on_finger := match_drawing(probe, reference, match).heatmap:
        pictures[Stage.HEAT_ON_FINGER] = close_up(on_finger, probe)
    return StagePictures(inspection, pictures)


def _before_matching(inspection: Inspection) -> dict[Stage, Picture]:
    reference, probe = inspection.reference, inspection.probe
    strip = _strip_pixels(probe)
    pictures = {
        Stage.PROBE_OUTLINE: _outlined(probe),
        Stage.PROBE_STRIP: Picture(strip),
        Stage.PROBE_VEINS: veins_picture(probe.features, PROBE_COLOUR),
        Stage.REFERENCE_VEINS: veins_picture(reference.features, TEMPLATE_COLOUR),
        Stage.BEFORE: _overlay(strip, reference.features.veins, probe.features.veins),
    }
    if reference.sample:
        pictures[Stage.REFERENCE_OUTLINE] = _outlined(reference.sample)
        pictures[Stage.REFERENCE_STRIP] = Picture(_strip_pixels(reference.sample))
    return pictures


def heat_picture(scores: Array) -> Picture:
    """Scores alone, on the heatmap's fixed scale."""
    return Picture(heat_colours(np.nan_to_num(scores)) * np.isfinite(scores)[..., None])


def thumbnail(image: Image) -> Array:
    """RGB of a frame that is laid on its long side, with its contrast stretched."""
    scale = min(1.0, _THUMBNAIL_SIDE / max(image.shape))
    size = [max(1, round(scale * side)) for side in image.shape[::-1]]
    small = cv2.resize(image, size, interpolation=cv2.INTER_AREA).astype(np.float32)
    small = np.ascontiguousarray(np.rot90(small) if size[1] > size[0] else small)
    # A dark or flat image must still look so, so its contrast is at most doubled.
    return grey_pixels((small / max(float(np.percentile(small, 99.5)), white_level(image) / 2)).clip(0, 1))


def _patch_spots(strip: Array, match: Match) -> Picture:
    patches = match.patches
    pixels, scale = cv2.resize(strip // 3, None, fx=_SPOT_SCALE, fy=_SPOT_SCALE), ENLARGEMENT * _SPOT_SCALE
    centres = scale * (patches.probe_boxes[:, :2] + patches.probe_boxes[:, 2:] / 2)
    steps = scale * patches.probe_boxes[:, 2:] * (1 - match.settings.overlap)
    radii = (0.46 * np.sqrt(patches.weights)[:, None] * steps).round().clip(1).astype(int).tolist()
    colours = heat_colours(patches.scores)
    for centre, radius, colour, votes in zip(centres, radii, colours.tolist(), patches.votes, strict=True):
        place = centre.round().astype(int).tolist()
        cv2.ellipse(pixels, place, radius, 0, 0, 360, colour, cv2.FILLED, cv2.LINE_AA)
        if votes:
            cv2.ellipse(
                pixels, place, radius, 0, 0, 360, (255, 255, 255), max(1, min(radius) // 6), cv2.LINE_AA
            )
    return Picture(pixels)


def patch_crops(stages: StagePictures, index: int) -> tuple[Picture, Picture]:
    """Cuts one patch out of the reference and the probe. For a template, both show their veins."""
    pictures, patches = stages.pictures, stages.inspection.match.patches
    if stages.inspection.reference.sample:
        reference, probe = pictures[Stage.REFERENCE_STRIP], pictures[Stage.PROBE_STRIP]
    else:
        reference, probe = pictures[Stage.REFERENCE_VEINS], pictures[Stage.PROBE_VEINS]
    return _crop(reference, patches.reference_boxes[index]), _crop(probe, patches.probe_boxes[index])


def patch_at(boxes: Array, x: float, y: float) -> int | None:
    """Finds the patch over a point whose centre is nearest. `boxes` is patches × (x, y, width, height)."""
    offsets = np.abs(boxes[:, :2] + boxes[:, 2:] / 2 - (x, y)) / boxes[:, 2:]
    over = np.flatnonzero((offsets <= 0.5).all(axis=1))
    return int(over[np.hypot(*offsets[over].T).argmin()]) if len(over) else None


def next_patch(boxes: Array, index: int, step: tuple[int, int]) -> int:
    """The nearest patch in the direction of `step`, or the same one at the border."""
    offsets = (boxes[:, :2] - boxes[index, :2]) / boxes[:, 2:]
    ahead, aside = offsets @ step, np.abs(offsets @ step[::-1])
    candidates = np.flatnonzero(ahead > aside)
    return int(candidates[(ahead + 2 * aside)[candidates].argmin()]) if len(candidates) else index


def _outlined(sample: Sample) -> Picture:
    return close_up(frame_picture(sample.image, sample.outline), sample)


def _overlay(strip: Array, reference_veins: Array, probe_veins: Array) -> Picture:
    return Picture(paint_veins(strip // 2, enlarged(reference_veins), enlarged(probe_veins)))


def _crop(picture: Picture, box: Array) -> Picture:
    """Black where the patch reaches past the strip."""
    x, y, width, height = (ENLARGEMENT * box).tolist()
    shift = np.array([[1.0, 0, -x], [0, 1, -y]])
    return Picture(cv2.warpAffine(picture.pixels, shift, (width, height)))


def _strip_pixels(sample: Sample) -> Array:
    strip = sample.strip
    # The lighting spans far more greys than the veins do, so most of it is taken out.
    shown = strip.brightness / (cv2.GaussianBlur(strip.brightness, (0, 0), 5) + 0.02) ** 0.9
    low, high = np.percentile(shown[strip.inside], (2, 98))
    shown = (0.1 + 0.8 * (shown - low) / max(high - low, 1e-3)) * strip.inside
    return grey_pixels(enlarged(shown.astype(np.float32)).clip(0, 1))
