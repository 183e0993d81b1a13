"""strip → features: a binary descriptor and a confidence for each cell, and the vein map."""

from functools import cache, partial
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from fvgui.domain.image import Array
from fvgui.domain.sample import CELL, GRID_SHAPE, STRIP_SHAPE, Deferred, Features, Strip
from fvgui.engine.networks import Network
from fvgui.engine.parameters import BITS, CONTRAST_LEVELS, CONTRAST_UNIT, FeatureParameters

INPUT = (3, *STRIP_SHAPE)
OUTPUTS = {"descriptors": BITS, "confidence": 1, "veins": 1}
PRESENCE, PRESENCE_OUTPUTS = "presence.onnx", {"presence": 1}
_CONTRASTS = (np.sinh(np.arange(256).astype(np.int8) / CONTRAST_LEVELS) * CONTRAST_UNIT).astype(np.float32)


class Describer:
    def __init__(
        self, veins: Network, folder: Path, parameters: FeatureParameters, threads: int | None = None
    ) -> None:
        self.veins, self._parameters = veins, parameters
        self.presence = Network(folder / PRESENCE, INPUT, PRESENCE_OUTPUTS, threads)

    def __call__(self, strip: Strip, imprints: int) -> tuple[Features, float]:
        """The features, and the logit that the strip has a finger's texture."""
        features, planes = describe(self.veins, strip, self._parameters, imprints)
        texture = self.presence.run(planes)[0].item()
        return features, texture if texture >= self._parameters.sure_logit else self.presence.steady_logit(
            planes
        )


def load_vein_network(path: Path, threads: int | None = None, onnx: bytes | None = None) -> Network:
    return Network(path, INPUT, OUTPUTS, threads, onnx)


def describe(
    network: Network, strip: Strip, parameters: FeatureParameters, imprints: int = 0
) -> tuple[Features, Array]:
    """The features, and the network's input. The same finger end for end waits until it is asked for."""
    contrast = _vein_contrast(strip.brightness, strip.inside, parameters)
    planes = _planes(strip.brightness, strip.inside, contrast, parameters)
    shown, coded = _cells_shown(strip, parameters), coded_contrast(contrast)
    backwards = planes[:, ::-1, ::-1], shown[::-1, ::-1], coded[::-1, ::-1], strip.radius[::-1]
    turned = Deferred(partial(_features, network, parameters, imprints, *backwards))
    return _features(network, parameters, imprints, planes, shown, coded, strip.radius, turned), planes


def _features(
    network: Network,
    parameters: FeatureParameters,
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
        bits=_packed_planes(
            centred(descriptors, weights, lengthwise_window(parameters.centring_reach), parameters) > 0
        ),
        confidence=np.round(255 * weights).astype(np.uint8),
        veins=np.round(255 / 2 * (1 + np.tanh(veins / 2)) * (planes[2] > 0)).astype(np.uint8),
        radius=np.ascontiguousarray(radius),
        contrast=np.ascontiguousarray(contrast),
        imprints=np.array(imprints, np.uint8),
        turned=turned,
    )


def network_input(brightness: Array, inside: Array, parameters: FeatureParameters) -> Array:
    """Three planes: contrast relative to its surroundings, contrast as it is, and the brightness."""
    return _planes(brightness, inside, _vein_contrast(brightness, inside, parameters), parameters)


def _vein_contrast(brightness: Array, inside: Array, parameters: FeatureParameters) -> Array:
    """Log brightness less its local mean: negative on veins, and 0 outside the finger."""
    mask = inside.astype(np.float32)
    logarithm = np.log(brightness + np.float32(parameters.strip_black))
    lighting = _blur(logarithm * mask, parameters.lighting_sigma, parameters) / (
        _blur(mask, parameters.lighting_sigma, parameters) + np.float32(1e-6)
    )
    return (logarithm - lighting) * mask


def _planes(brightness: Array, inside: Array, contrast: Array, parameters: FeatureParameters) -> Array:
    local = _blur(np.abs(contrast), parameters.contrast_sigma, parameters) + np.float32(
        parameters.faintest_contrast
    )
    relative = 2 * np.tanh(contrast / (parameters.relative_vein * local))
    return np.array(
        [relative, np.tanh(contrast / parameters.plain_vein), (brightness + 0.5) * inside], np.float32
    )


def coded_contrast(contrast: Array) -> Array:
    most = np.iinfo(np.int8).max
    return np.rint(np.arcsinh(contrast / CONTRAST_UNIT) * CONTRAST_LEVELS).clip(-most, most).astype(np.int8)


def decoded_contrast(coded: Array) -> Array:
    return cv2.LUT(coded.view(np.uint8), _CONTRASTS)


@cache
def lengthwise_window(reach: int) -> Array:
    """Columns × columns: 1 where two cells lie within `reach` of each other."""
    return (np.abs(np.subtract.outer(*[np.arange(GRID_SHAPE[1])] * 2)) <= reach).astype(np.float32)


def centred(descriptors: Any, weights: Any, lengthwise: Any, parameters: FeatureParameters) -> Any:
    """Less most of what stays the same along the finger. Training passes tensors, the window as one too."""
    share = parameters.centring / (weights @ lengthwise + parameters.centring_floor)
    sums = (descriptors * weights).reshape(-1, len(lengthwise)) @ lengthwise
    return descriptors - sums.reshape(descriptors.shape) * share


def pack(bits: Array) -> Array:
    return np.packbits(np.ascontiguousarray(bits).ravel()).reshape(*bits.shape[:2], -1)


def _packed_planes(bits: Array) -> Array:
    """`pack` for bits × rows × columns. Eight cells at a time is far quicker than transposing first."""
    words = bits.view(np.uint64).reshape(BITS // 8, 8, -1) << np.arange(8, dtype=np.uint64)[::-1, None]
    return cv2.merge(list(np.bitwise_or.reduce(words, axis=1).view(np.uint8).reshape(-1, *GRID_SHAPE)))


def unpack(packed: Array) -> Array:
    return np.unpackbits(packed).view(bool).reshape(*packed.shape[:2], -1)


def _cells_shown(strip: Strip, parameters: FeatureParameters) -> Array:
    """Inside the finger, and not deep in a burnt-out area."""
    darkest_near = cv2.erode(
        strip.brightness, np.ones((parameters.burnt_side, parameters.burnt_side), np.uint8)
    )
    is_inside = strip.inside[::CELL, ::CELL] & strip.inside[CELL - 1 :: CELL, CELL - 1 :: CELL]
    return is_inside & (darkest_near[::CELL, ::CELL] <= parameters.burnt_level)


def _blur(plane: Array, sigma: float, parameters: FeatureParameters) -> Array:
    size = 2 * round(parameters.blur_reach * sigma) + 1
    return cv2.GaussianBlur(plane, (size, size), sigma, borderType=cv2.BORDER_REFLECT)
