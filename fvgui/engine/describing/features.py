"""strip → features: a binary descriptor and a confidence for each cell, and the vein map."""

from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from fvgui.domain.arrays import Bits, Codes, Floats, Mask
from fvgui.domain.sample import CELL, GRID_SHAPE, PLACES_SHAPE, STRIP_SHAPE, Deferred, Features, Strip
from fvgui.engine.arithmetic import arcsinh
from fvgui.engine.networks import ModelError, Network
from fvgui.engine.parameters import BITS, CONTRAST_LEVELS, CONTRAST_UNIT, FeatureParameters

INPUT = (3, *STRIP_SHAPE)
OUTPUTS = {"descriptors": BITS, "confidence": 1, "veins": 1}
PRESENCE, PRESENCE_OUTPUTS = "presence.onnx", {"presence": 1}
_CONTRASTS = (np.sinh(np.arange(256).astype(np.int8) / CONTRAST_LEVELS) * CONTRAST_UNIT).astype(np.float32)


@dataclass(frozen=True, eq=False)
class Reading:
    """A strip as the networks read it."""

    contrast: Floats
    """Log brightness less its local mean: negative on veins, and 0 outside the finger."""
    planes: Floats
    """Contrast relative to its surroundings, contrast as it is, and the brightness."""

    @classmethod
    def of(cls, brightness: Floats, inside: Mask, parameters: FeatureParameters) -> "Reading":
        contrast = _vein_contrast(brightness, inside, parameters)
        return cls(contrast, _planes(brightness, inside, contrast, parameters))


class OutdatedModel(ModelError):
    """A vein model of the kind that releases before 0.3.0 trained. Its scores would admit strangers."""


def load_vein_network(path: Path, threads: int | None = None, onnx: bytes | None = None) -> Network:
    """Loads a vein model. `onnx` is the file's content, where the caller has read it."""
    return Network(path, INPUT, OUTPUTS, threads, onnx)


def check_symmetry(network: Network, path: Path) -> None:
    """Refuses a network for which a turned strip does not give what `_end_for_end` makes."""
    planes = np.random.default_rng(0).random(INPUT, np.float32)
    one_way, other_way = (network.run(each)[0] for each in (planes, planes[:, ::-1, ::-1].copy()))
    other_way[1::2] *= -1
    if not np.allclose(one_way, other_way[:, ::-1, ::-1], atol=1e-2):
        raise OutdatedModel(f"{path} was trained for an earlier release. Make a new one with `fvgui train`.")


def describe(
    network: Network, strip: Strip, reading: Reading, parameters: FeatureParameters, imprints: int = 0
) -> Features:
    """The strip's features."""
    descriptors, [confidence], [veins] = network.run(reading.planes)
    weights = confidence * _cells_shown(strip, parameters)
    descriptors = centred(descriptors, weights, lengthwise_window(parameters.centring_reach), parameters)
    features = Features(
        bits=_packed_planes(descriptors > 0),
        confidence=np.round(255 * weights).astype(np.uint8),
        veins=np.round(255 / 2 * (1 + np.tanh(veins / 2)) * strip.inside).astype(np.uint8),
        radius=strip.radius,
        contrast=coded_contrast(reading.contrast),
        imprints=np.array(imprints, np.uint8),
        places=_places(strip),
    )
    return both_ways(features)


def both_ways(features: Features) -> Features:
    """The features as a probe needs them, which may point either way."""
    return replace(features, turned=Deferred(partial(_end_for_end, features)))


def _end_for_end(features: Features) -> Features:
    """What the network would give for the turned strip: the maps turned, with every second bit changed."""
    return replace(
        features,
        bits=features.bits[::-1, ::-1] ^ np.uint8(0b01010101),
        confidence=np.flip(features.confidence).copy(),
        veins=np.flip(features.veins).copy(),
        radius=np.flip(features.radius).copy(),
        contrast=np.flip(features.contrast).copy(),
        places=features.places[::-1, ::-1].copy(),
    )


def _places(strip: Strip) -> Floats:
    x, y = (cv2.resize(each, PLACES_SHAPE[::-1]) for each in (strip.frame_x, strip.frame_y))
    return cv2.merge([x, y]) / np.float32(strip.frame_length)


def _vein_contrast(brightness: Floats, inside: Mask, parameters: FeatureParameters) -> Floats:
    logarithm = np.log(brightness + np.float32(parameters.strip_black))
    if inside.all():
        return logarithm - _blur(logarithm, parameters.lighting_sigma, parameters)
    mask = inside.astype(np.float32)
    lighting = _blur(logarithm * mask, parameters.lighting_sigma, parameters) / (
        _blur(mask, parameters.lighting_sigma, parameters) + np.float32(1e-6)
    )
    return (logarithm - lighting) * mask


def _planes(brightness: Floats, inside: Mask, contrast: Floats, parameters: FeatureParameters) -> Floats:
    local = _blur(np.abs(contrast), parameters.contrast_sigma, parameters) + np.float32(
        parameters.faintest_contrast
    )
    relative = 2 * np.tanh(contrast / (parameters.relative_vein * local))
    return np.array(
        [relative, np.tanh(contrast / parameters.plain_vein), (brightness + 0.5) * inside], np.float32
    )


def coded_contrast(contrast: Floats) -> Codes:
    """Packs a plane of log contrast into int8, in steps that are finest near 0."""
    most = np.iinfo(np.int8).max
    return np.rint(arcsinh(contrast / CONTRAST_UNIT) * CONTRAST_LEVELS).clip(-most, most).astype(np.int8)


def decoded_contrast(coded: Codes) -> Floats:
    """Undoes `coded_contrast`."""
    return cv2.LUT(coded.view(np.uint8), _CONTRASTS)


@cache
def lengthwise_window(reach: int) -> Floats:
    """Columns × columns: 1 where two cells lie within `reach` of each other."""
    return (np.abs(np.subtract.outer(*[np.arange(GRID_SHAPE[1])] * 2)) <= reach).astype(np.float32)


def centred(descriptors: Any, weights: Any, lengthwise: Any, parameters: FeatureParameters) -> Any:
    """Subtracts from bits × rows × columns of descriptors most of what stays the same along the finger.

    Training passes tensors, and the window as one too.
    """
    share = parameters.centring / (weights @ lengthwise + parameters.centring_floor)
    sums = (descriptors * weights).reshape(-1, len(lengthwise)) @ lengthwise
    return descriptors - sums.reshape(descriptors.shape) * share


def pack(bits: Mask) -> Bits:
    """Packs rows × columns × bits of booleans into bytes."""
    return np.packbits(np.ascontiguousarray(bits).ravel()).reshape(*bits.shape[:2], -1)


def _packed_planes(bits: Mask) -> Bits:
    """`pack` for bits × rows × columns. Eight cells at a time is far quicker than transposing first."""
    words = bits.view(np.uint64).reshape(BITS // 8, 8, -1) << np.arange(8, dtype=np.uint64)[::-1, None]
    return cv2.merge(list(np.bitwise_or.reduce(words, axis=1).view(np.uint8).reshape(-1, *GRID_SHAPE)))


def unpack(packed: Bits) -> Mask:
    """Undoes `pack`."""
    return np.unpackbits(packed).view(bool).reshape(*packed.shape[:2], -1)


def _cells_shown(strip: Strip, parameters: FeatureParameters) -> Mask:
    """Inside the finger, and not deep in a burnt-out area."""
    darkest_near = cv2.erode(
        strip.brightness, np.ones((parameters.burnt_side, parameters.burnt_side), np.uint8)
    )
    is_inside = strip.inside[::CELL, ::CELL] & strip.inside[CELL - 1 :: CELL, CELL - 1 :: CELL]
    return is_inside & (darkest_near[::CELL, ::CELL] <= parameters.burnt_level)


def _blur(plane: Floats, sigma: float, parameters: FeatureParameters) -> Floats:
    size = 2 * round(parameters.blur_reach * sigma) + 1
    return cv2.GaussianBlur(plane, (size, size), sigma, borderType=cv2.BORDER_REFLECT)
