"""The grid of binary descriptors, and the forms of it that matching works on."""

from dataclasses import dataclass
from typing import Any
from weakref import WeakKeyDictionary

import cv2
import numpy as np

from fvgui.domain.image import Array
from fvgui.domain.sample import CELL, GRID_SHAPE, Features, Strip
from fvgui.engine.icp import Edge, straight_edge

BITS = 32
COARSE_BITS = 8
"""The leading bits are trained to work alone at half resolution."""
COARSE_SHAPE = (GRID_SHAPE[0] // 2, GRID_SHAPE[1] // 2)
_CENTRING = 0.7
LENGTHWISE = (np.abs(np.subtract.outer(*[np.arange(GRID_SHAPE[1])] * 2)) <= 15).astype(np.float32)
_BURNT, _BURNT_AREA = 0.995, np.ones((9, 9), np.uint8)
_SIGNS = np.unpackbits(np.arange(256, dtype=np.uint8)[:, None], axis=1).astype(np.float32) * 2 - 1


def centred(descriptors: Any, weights: Any, lengthwise: Any) -> Any:
    """Less most of what stays the same along the finger. Training passes tensors, `LENGTHWISE` as one too.

    Where noise or blur hides the veins, all fingers get much the same descriptor, and would match on it.
    """
    return descriptors - (descriptors * weights) @ lengthwise * (_CENTRING / (weights @ lengthwise + 1e-3))


def binarised(descriptors: Array, weights: Array) -> Array:
    """The packed signs of bits × rows × columns."""
    return pack((centred(descriptors, weights, LENGTHWISE) > 0).transpose(1, 2, 0))


def pack(bits: Array) -> Array:
    return np.packbits(np.ascontiguousarray(bits).ravel()).reshape(*bits.shape[:2], -1)


def unpack(packed: Array) -> Array:
    return np.unpackbits(packed, axis=2).astype(bool)


def cells_shown(strip: Strip) -> Array:
    """Inside the finger, and not deep in a burnt-out area, where every finger looks the same."""
    is_burnt = cv2.erode(strip.brightness, _BURNT_AREA)[::CELL, ::CELL] > _BURNT
    return strip.inside[::CELL, ::CELL] & strip.inside[CELL - 1 :: CELL, CELL - 1 :: CELL] & ~is_burnt


def halved(features: Features) -> Array:
    """Rows × columns × `COARSE_BITS` at half resolution: signs times confidence, summed over four cells."""
    signs = _SIGNS.take(features.bits[:, :, : COARSE_BITS // 8], axis=0).reshape(*GRID_SHAPE, COARSE_BITS)
    signs *= features.confidence[:, :, None]
    rows = signs[::2] + signs[1::2]
    return rows[:, ::2] + rows[:, 1::2]


def strided(array: Array, shape: tuple[int, ...], steps: tuple[int, ...]) -> Array:
    """Overlapping windows on a contiguous array. Ten times quicker to set up than NumPy's own helpers."""
    return np.ndarray(shape, array.dtype, array, 0, [step * array.itemsize for step in steps])


@dataclass(frozen=True, eq=False)
class Coarse:
    """What coarse and global registration need of one finger."""

    edge: Edge | None
    cells: Array
    norm: float
    shown: float
    """The mean confidence, from 0 to 1."""
    spectrum: Array
    """The share of the cells' power at each spatial frequency."""
    precedence: tuple[float, bytes]
    """Orders fingers by how much they show, with no ties."""


_coarse_forms: WeakKeyDictionary[Features, Coarse] = WeakKeyDictionary()


def coarse(features: Features) -> Coarse:
    """Computed once, and kept as long as the features are."""
    form = _coarse_forms.get(features)
    if form is None:
        cells = halved(features)
        norm, shown = max(float(np.linalg.norm(cells)), 1), float(features.confidence.mean()) / 255
        precedence = shown, features.bits[GRID_SHAPE[0] // 2].tobytes()
        form = Coarse(straight_edge(features.radius), cells, norm, shown, _spectrum(cells), precedence)
        _coarse_forms[features] = form
    return form


def _spectrum(cells: Array) -> Array:
    power = np.square(np.abs(np.fft.rfft2(cells.transpose(2, 0, 1)))).sum(axis=0).ravel()
    return power / max(float(power.sum()), 1)
