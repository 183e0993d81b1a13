"""Shines light through a procedural finger."""

import cv2
import numpy as np

from fvgui.domain.image import Array
from fvgui.synthetic.anatomy import DEGREES_PER_ROW, MAP_SHAPE, Anatomy

# How fast each layer crosses the view as the finger rolls, relative to the middle veins.
_SKIN_SPEED = 1.08
_VEIN_SPEEDS = (1.04, 1.0, 0.86)
_BUILD_SPEED = 0.85
_BONE_SPEED = 0.45


def layers_in_view(
    finger: Anatomy, around: Array, along: Array, roll: float
) -> tuple[list[Array], Array, Array]:
    """The vein layers, skin and bones, seen at `around` degrees from the camera and at map column `along`."""

    def seen(layer: Array, speed: float) -> Array:
        rows = MAP_SHAPE[0] / 2 + (around / speed + roll) / DEGREES_PER_ROW
        x, y = along.astype(np.float32), rows.astype(np.float32)
        return cv2.remap(layer, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)

    veins = [seen(layer, speed) for layer, speed in zip(finger.veins, _VEIN_SPEEDS, strict=True)]
    return (
        veins,
        seen(finger.skin, _SKIN_SPEED) + seen(finger.build, _BUILD_SPEED),
        seen(finger.bones, _BONE_SPEED),
    )
