"""What stays in one place on the sensor may be the sensor's own: a smear, a scratch, its pattern of noise.

One image shows about how smeared the glass is, but not which lines are the smears. They match themselves
only where both images were matched at the same pixels, so agreement there must exceed what they could give.
"""

import cv2
import numpy as np

from fvgui.domain.image import Array
from fvgui.domain.sample import STRIP_SHAPE, Features, Strip
from fvgui.engine.brightness import WORKING_LENGTH
from fvgui.engine.patches import PatchGrid

_SPACING = 8
"""Strip pixels between the places that are kept."""
_PLACES = STRIP_SHAPE[1] // _SPACING, STRIP_SHAPE[0] // _SPACING
_SAME_PLACE = 0.011
"""In frame lengths. Marks that lie further apart no longer agree."""
_PER_SMEAR = 1.2
_LEAST, _MOST = 0.2, 0.9
"""The least is for marks that look so like veins that the network misses them."""


def frame_places(strip: Strip) -> Array:
    """For a strip of the working frame."""
    places = [cv2.resize(place, _PLACES) for place in (strip.frame_x, strip.frame_y)]
    return (np.dstack(places) + 0.5) / WORKING_LENGTH


def glass_allowance(fixed: Features, moving: Features, transform: Array, grid: PatchGrid) -> float:
    """The agreement that is put down to the sensor: 0 unless patches were matched at the same pixels."""
    support = grid.weights * np.maximum(grid.scores, 0)
    middles, matched = grid.layout.middles[:, :2], grid.matched_middles(transform)
    apart = np.square(_place(fixed, middles) - _place(moving, matched)).sum(axis=1)
    unmoved = float(support @ np.exp(apart * (-0.5 / _SAME_PLACE**2))) / max(float(support.sum()), 1e-9)
    smear = float(fixed.smear + moving.smear) / 2
    return unmoved * min(_MOST, max(_LEAST, _PER_SMEAR * smear))


def _place(features: Features, pixels: Array) -> Array:
    where = ((pixels[None] + 0.5) / _SPACING - 0.5).astype(np.float32)
    found = cv2.remap(features.places, where, np.empty(0), cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    return found[0]
