"""Asks of a would-be accept whether one of the two shows the other's veins in paper.

Light scatters out at a real finger's sides, so its rim is bright. A print's rim is dark, its detail is
harsher, and its broad shading is the lamp's. Sensors differ in all of these, so each is measured on both
fingers, and a small network weighs them. It can only withhold an accept, so no feature, template or
calibration depends on it, and it has no part in the engine's fingerprint.
"""

from functools import cache
from weakref import WeakKeyDictionary

import cv2
import numpy as np

from fvgui.assets import asset
from fvgui.domain.arrays import Floats, Mask
from fvgui.domain.sample import CELL, GRID_SHAPE, Features
from fvgui.engine.describing.features import decoded_contrast
from fvgui.engine.limits import LIMITS
from fvgui.engine.networks import Network
from fvgui.engine.parameters import FeatureParameters

MEASURES = 14
MODEL, INPUT, OUTPUTS = "prints.onnx", (2, MEASURES), {"paper": 2}
SURE, SUSPECT = LIMITS.print, LIMITS.suspect_print
"""The network's logit for a print, and that from which a pair is accepted but nothing is learned from it."""

_RIMS, _SHOULDERS, _MIDDLE = (np.s_[:3], np.s_[-3:]), (np.s_[3:8], np.s_[-8:-3]), np.s_[10:22]
"""Rows of cells, of which a strip has 32."""
_SIGMAS = (0.8, 2.0, 5.0)
"""In cells. They part fine detail, veins and broad shading."""


def print_logits(fixed: Features, moving: Features, sources: Floats, parameters: FeatureParameters) -> Floats:
    """The log odds that the fixed finger is a print of the moving one, and the other way round.

    `sources` gives, for each cell of the fixed finger, the (x, y) of the moving one's that shows the same.
    """
    return _network().run(pair_measures(fixed, moving, sources, parameters))[0]


def pair_measures(
    fixed: Features, moving: Features, sources: Floats, parameters: FeatureParameters
) -> Floats:
    """The network's input, 2 × `MEASURES`: one row with each of the two fingers as the suspect."""
    first, first_profile = _shading(fixed, parameters)
    second, second_profile = _shading(moving, parameters)
    moved = cv2.remap(moving.confidence, sources, None, cv2.INTER_NEAREST)
    aligned = cv2.remap(second, sources, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    bands = _bands(first, aligned, cv2.min(fixed.confidence, moved) > 0)
    energies = np.vecdot(bands, bands) + 1e-9
    harshness = np.log(energies[0] / energies[1]) / 2
    likeness = np.vecdot(*bands) / np.sqrt(energies[0] * energies[1])
    gap = first_profile - second_profile
    rows = [first_profile, gap, harshness, likeness, second_profile, -gap, -harshness, likeness]
    return np.concatenate(rows, dtype=np.float32).reshape(INPUT)


_shadings: WeakKeyDictionary[Features, tuple[Floats, Floats]] = WeakKeyDictionary()


def _shading(features: Features, parameters: FeatureParameters) -> tuple[Floats, Floats]:
    """The log brightness and its profile. They are kept as long as the features are."""
    if features not in _shadings:
        brightness = log_brightness(features, parameters)
        _shadings[features] = brightness, _profile(brightness, features.confidence > 0)
    return _shadings[features]


def log_brightness(features: Features, parameters: FeatureParameters) -> Floats:
    """The log brightness of each cell, up to a constant.

    Features keep it less its blur, and a cosine transform undoes that.
    """
    contrast = decoded_contrast(features.contrast)
    # Beside something black the contrast was clipped, and what is missing there would spread over the strip.
    is_clipped = features.contrast == -np.iinfo(np.int8).max
    if is_clipped.any():
        side = 2 * round(parameters.blur_reach * parameters.lighting_sigma) + 1
        contrast[cv2.dilate(is_clipped.view(np.uint8), np.ones((side, side), np.uint8)) > 0] = 0
    cells = cv2.resize(contrast, GRID_SHAPE[::-1], interpolation=cv2.INTER_AREA)
    return cv2.idct(cv2.dct(cells) * _unblurring(parameters.lighting_sigma / CELL))


@cache
def _unblurring(sigma: float) -> Floats:
    down, along = (np.pi * np.arange(size) / size for size in GRID_SHAPE)
    kept = -np.expm1(-(sigma**2) / 2 * np.add.outer(down**2, along**2))
    kept[0, 0] = np.inf
    return (1 / kept).astype(np.float32)


def _profile(brightness: Floats, shown: Mask) -> Floats:
    """Against the finger's middle: both rims together, the darker and the brighter one, and the shoulders."""

    def level(*parts: slice) -> float:
        values = np.concatenate([brightness[rows][shown[rows]] for rows in parts])
        # The median, several times quicker than NumPy's own on so few values.
        ordered = np.sort(values if len(values) else brightness[_MIDDLE], axis=None)
        return float((ordered[(len(ordered) - 1) // 2] + ordered[len(ordered) // 2]) / 2)

    return np.array([level(*_RIMS), *sorted(map(level, _RIMS)), level(*_SHOULDERS)]) - level(_MIDDLE)


def _bands(first: Floats, second: Floats, shared: Mask) -> Floats:
    """The two fingers × three bands, from fine to broad × cells. It is 0 where either shows no finger."""
    mask = shared.astype(np.float32)
    down, along = map(_blurs, GRID_SHAPE)
    blurred = down @ np.array([first * mask, second * mask, mask])[:, None] @ along.mT
    bands = (blurred[:2] * (mask / np.maximum(blurred[2], 1e-9))).reshape(2, len(_SIGMAS), -1)
    bands[:, :-1] -= bands[:, 1:]
    bands[:, -1] -= bands[:, -1].sum(axis=1, keepdims=True) / max(mask.sum(), 1) * mask.ravel()
    return bands


@cache
def _blurs(length: int) -> Floats:
    """For each sigma, the matrix that blurs a column. On so few cells that is quicker than a filter."""
    unit = np.eye(length, dtype=np.float32)
    return np.array([cv2.GaussianBlur(unit, (1, 0), sigma) for sigma in _SIGMAS])


@cache
def _network() -> Network:
    return Network(asset(f"models/{MODEL}"), INPUT, OUTPUTS)
