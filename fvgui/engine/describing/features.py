"""strip → features: a binary descriptor and a confidence for each cell, and the vein map."""

from functools import partial
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from fvgui.domain.image import Array
from fvgui.domain.sample import CELL, GRID_SHAPE, STRIP_SHAPE, Deferred, Features, Strip
from fvgui.engine.networks import Network
from fvgui.engine.parameters import (
    BITS,
    BLUR_REACH,
    BURNT_LEVEL,
    BURNT_SIDE,
    CENTRING,
    CENTRING_FLOOR,
    CENTRING_REACH,
    CONTRAST_LEVELS,
    CONTRAST_SIGMA,
    CONTRAST_UNIT,
    FAINTEST_CONTRAST,
    LIGHTING_SIGMA,
    PLAIN_VEIN,
    RELATIVE_VEIN,
    STRIP_BLACK,
    SURE_LOGIT,
)

INPUT = (3, *STRIP_SHAPE)
OUTPUTS = {"descriptors": BITS, "confidence": 1, "veins": 1}
PRESENCE, PRESENCE_OUTPUTS = "presence.onnx", {"presence": 1}
LENGTHWISE = (np.abs(np.subtract.outer(*[np.arange(GRID_SHAPE[1])] * 2)) <= CENTRING_REACH).astype(np.float32)
_CONTRASTS = (np.sinh(np.arange(256).astype(np.int8) / CONTRAST_LEVELS) * CONTRAST_UNIT).astype(np.float32)


class Describer:
    def __init__(self, veins: Network, folder: Path, threads: int | None = None) -> None:
        self.veins = veins
        self.presence = Network(folder / PRESENCE, INPUT, PRESENCE_OUTPUTS, threads)

    def __call__(self, strip: Strip, imprints: int) -> tuple[Features, float]:
        """The features, and the logit that the strip has a finger's texture."""
        features, planes = describe(self.veins, strip, imprints)
        texture = self.presence.run(planes)[0].item()
        return features, texture if texture >= SURE_LOGIT else self.presence.steady_logit(planes)


def load_vein_network(path: Path, threads: int | None = None, onnx: bytes | None = None) -> Network:
    return Network(path, INPUT, OUTPUTS, threads, onnx)


def describe(network: Network, strip: Strip, imprints: int = 0) -> tuple[Features, Array]:
    """The features, and the network's input. The same finger end for end waits until it is asked for."""
    contrast = _vein_contrast(strip.brightness, strip.inside)
    planes = _planes(strip.brightness, strip.inside, contrast)
    shown, coded = _cells_shown(strip), coded_contrast(contrast)
    backwards = planes[:, ::-1, ::-1], shown[::-1, ::-1], coded[::-1, ::-1], strip.radius[::-1]
    turned = Deferred(partial(_features, network, imprints, *backwards))
    return _features(network, imprints, planes, shown, coded, strip.radius, turned), planes


def _features(
    network: Network,
    imprints: int,
    planes: Array,
    shown: Array,
    contrast: Array,
    radius: Array,
    turned: Deferred[Features] | None = None,
) -> Features:
    descriptors, [confidence], [veins] = network.run(np.ascontiguousarray(planes))
    weights = confidence * shown
    return Features(
        bits=_packed_planes(centred(descriptors, weights, LENGTHWISE) > 0),
        confidence=np.round(255 * weights).astype(np.uint8),
        veins=np.round(255 / 2 * (1 + np.tanh(veins / 2)) * (planes[2] > 0)).astype(np.uint8),
        radius=np.ascontiguousarray(radius),
        contrast=np.ascontiguousarray(contrast),
        imprints=np.array(imprints, np.uint8),
        turned=turned,
    )


def network_input(brightness: Array, inside: Array) -> Array:
    """Three planes: contrast relative to its surroundings, contrast as it is, and the brightness."""
    return _planes(brightness, inside, _vein_contrast(brightness, inside))


def _vein_contrast(brightness: Array, inside: Array) -> Array:
    """Log brightness less its local mean: negative on veins, and 0 outside the finger."""
    mask = inside.astype(np.float32)
    logarithm = np.log(brightness + np.float32(STRIP_BLACK))
    lighting = _blur(logarithm * mask, LIGHTING_SIGMA) / (_blur(mask, LIGHTING_SIGMA) + np.float32(1e-6))
    return (logarithm - lighting) * mask


def _planes(brightness: Array, inside: Array, contrast: Array) -> Array:
    local = _blur(np.abs(contrast), CONTRAST_SIGMA) + np.float32(FAINTEST_CONTRAST)
    relative = 2 * np.tanh(contrast / (RELATIVE_VEIN * local))
    return np.array([relative, np.tanh(contrast / PLAIN_VEIN), (brightness + 0.5) * inside], np.float32)


def coded_contrast(contrast: Array) -> Array:
    most = np.iinfo(np.int8).max
    return np.rint(np.arcsinh(contrast / CONTRAST_UNIT) * CONTRAST_LEVELS).clip(-most, most).astype(np.int8)


def decoded_contrast(coded: Array) -> Array:
    return cv2.LUT(coded.view(np.uint8), _CONTRASTS)


def centred(descriptors: Any, weights: Any, lengthwise: Any) -> Any:
    """Less most of what stays the same along the finger. Training passes tensors, `LENGTHWISE` as one too."""
    share = CENTRING / (weights @ lengthwise + CENTRING_FLOOR)
    sums = (descriptors * weights).reshape(-1, len(lengthwise)) @ lengthwise
    return descriptors - sums.reshape(descriptors.shape) * share


def pack(bits: Array) -> Array:
    return np.packbits(np.ascontiguousarray(bits).ravel()).reshape(*bits.shape[:2], -1)


def _packed_planes(bits: Array) -> Array:
    """`pack` for bits × rows × columns. Eight cells at a time is far quicker than transposing first."""
    words = bits.view(np.uint64).reshape(BITS // 8, 8, -1) << np.arange(8, dtype=np.uint64)[::-1, None]
    return cv2.merge(list(np.bitwise_or.reduce(words, axis=1).view(np.uint8).reshape(-1, *GRID_SHAPE)))


def unpack(packed: Array) -> Array:
    return np.unpackbits(packed, axis=2).astype(bool)


def _cells_shown(strip: Strip) -> Array:
    """Inside the finger, and not deep in a burnt-out area."""
    darkest_near = cv2.erode(strip.brightness, np.ones((BURNT_SIDE, BURNT_SIDE), np.uint8))
    is_inside = strip.inside[::CELL, ::CELL] & strip.inside[CELL - 1 :: CELL, CELL - 1 :: CELL]
    return is_inside & (darkest_near[::CELL, ::CELL] <= BURNT_LEVEL)


def _blur(plane: Array, sigma: float) -> Array:
    size = 2 * round(BLUR_REACH * sigma) + 1
    return cv2.GaussianBlur(plane, (size, size), sigma, borderType=cv2.BORDER_REFLECT)
