"""Estimates a sensor's fixed pattern from the imprints of different fingers, and divides it out.

No pattern belongs to a sensor for good. Each frame gets that of the imprints which share its marks, so it
follows glass that gets dirty or is cleaned, and a file from elsewhere gets none.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from weakref import WeakKeyDictionary

import cv2
import numpy as np

from fvgui.domain.arrays import Codes, Floats
from fvgui.domain.image import Image
from fvgui.domain.imprint import OFF_FINGER, Imprint
from fvgui.domain.sample import Pattern, Sample
from fvgui.engine.describing.features import coded_contrast, decoded_contrast
from fvgui.engine.glass.shifts import Marks, moved, moved_by_pixels, shift_between
from fvgui.engine.parameters import FeatureParameters

_FLIPS = np.s_[:, :], np.s_[::-1, :], np.s_[:, ::-1], np.s_[::-1, ::-1]
"""A frame may be turned or mirrored after it leaves the sensor. Two flips make that of their indices' XOR."""


def imprint_of(sample: Sample, parameters: FeatureParameters) -> Imprint:
    """The fine shading of a sample's frame inside its finger, on the sensor's own pixels."""
    image, outline = sample.image, sample.outline
    logarithm = _logarithm(image, parameters.detail_length, parameters)
    middle = (outline.first_edge + outline.second_edge) / 2
    half = (outline.second_edge - outline.first_edge) / 2
    corners = np.concatenate(
        [middle - parameters.imprint_width * half, (middle + parameters.imprint_width * half)[::-1]]
    )
    corners = corners[:, ::-1] if _is_upright(image) else corners
    mask = np.zeros(logarithm.shape, np.float32)
    cv2.fillPoly(mask, [np.rint(corners * (logarithm.shape[1] / max(image.shape))).astype(np.int32)], (1,))
    detail = coded_contrast(
        logarithm
        - _blur(logarithm * mask, parameters.detail_sigma) / (_blur(mask, parameters.detail_sigma) + 1e-6)
    )
    detail[mask == 0] = OFF_FINGER
    small = _logarithm(image, parameters.sketch_length, parameters)
    sketch = _sketch(small, parameters) * cv2.erode(
        cv2.resize(mask, small.shape[::-1]).round(),
        np.ones((3, 3)),
        iterations=parameters.sketch_margin,
        borderValue=(0,),
    )
    return Imprint(
        size_of(image), detail, sketch.astype(np.float16), sample.features.one_way(), sample.fingerprint
    )


def size_of(image: Image) -> tuple[int, int]:
    """A frame's shorter and longer side, which no quarter turn changes."""
    return min(image.shape), max(image.shape)


def divided(image: Image, pattern: Pattern, share: float = 1.0) -> Floats:
    """The image, as floats, with `share` of the pattern divided out."""
    return image * cv2.resize(
        np.exp(-share * pattern.shading), image.shape[::-1], interpolation=cv2.INTER_CUBIC
    )


def painted_share(sample: Sample, pattern: Pattern, parameters: FeatureParameters) -> float:
    """How much of the strip's detail is the pattern's negative, and so was never in the frame."""
    strip, scale = sample.strip, pattern.shading.shape[1] / sample.image.shape[1]
    x, y = ((place + 0.5) * scale - 0.5 for place in (strip.frame_x, strip.frame_y))
    shading = cv2.remap(pattern.shading, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    left, taken = (
        np.subtract(*(_blur(plane, sigma) for sigma in parameters.painted_band))[strip.inside]
        for plane in (np.log(strip.brightness + np.float32(parameters.strip_black)), shading)
    )
    return float(-left @ taken / (left @ left + 1e-9))


class Glass:
    """What some imprints, oldest first, tell of their sensors. It is safe to share between threads."""

    def __init__(self, imprints: Iterable[Imprint] = ()) -> None:
        self.imprints = tuple(imprints)

    def marked_sizes(self, parameters: FeatureParameters) -> set[tuple[int, int]]:
        """The frame sizes at which enough imprints share marks to give a pattern."""
        return {each.size for each in self.imprints if each.peers + 1 >= parameters.fewest_peers}

    def pattern_in(self, image: Image, parameters: FeatureParameters) -> Pattern | None:
        """The known marks that lie in a frame.

        None for a frame on clean glass, and for one with marks that too few imprints share.
        """
        if size_of(image) not in self.marked_sizes(parameters):
            return None
        sensor = self._sensors[size_of(image)]
        peers = sensor.peers(
            _sketch(_logarithm(image, parameters.sketch_length, parameters), parameters), parameters
        )
        if len(peers) < parameters.fewest_peers:
            return None
        # The very closest imprints may be this finger's own. One further down stands for the marks alone.
        typical, flip = peers[parameters.fewest_peers - 1]
        members = dict(sensor.peers(typical.sketch.astype(np.float32), parameters))
        if len(members) < parameters.fewest_peers:
            return None
        # Laid on the newest, so that one estimate serves every frame behind these marks.
        newest = [each for each in reversed(sensor.imprints) if each in members][: parameters.most_peers]
        first = members[newest[0]]
        return _fitted(
            image,
            sensor.estimate(tuple((each, members[each] ^ first) for each in newest), parameters),
            flip ^ first,
            parameters,
        )

    def alike(self, imprint: Imprint, parameters: FeatureParameters) -> list[Imprint]:
        """The others that show the same marks at the same pixels, or else the same finger."""
        sensor = self._sensors.get(imprint.size)
        peers = sensor.peers(imprint.sketch.astype(np.float32), parameters, narrowly=False) if sensor else []
        return [other for other, _ in peers if other is not imprint]

    @cached_property
    def _sensors(self) -> dict[tuple[int, int], "_Sensor"]:
        sizes = {imprint.size for imprint in self.imprints}
        return {size: _Sensor([each for each in self.imprints if each.size == size]) for size in sizes}


class _Sensor:
    """The imprints of one size."""

    def __init__(self, imprints: list[Imprint]) -> None:
        self.imprints = imprints
        self._sketches = np.stack([imprint.unit_sketch for imprint in imprints])
        self._masks = (self._sketches != 0).astype(np.float32)
        self.estimate = lru_cache(maxsize=4)(_estimate)

    def peers(
        self, sketch: Floats, parameters: FeatureParameters, narrowly: bool = True
    ) -> list[tuple[Imprint, int]]:
        """The imprints that correlate with a sketch, best first, each with the flip that lays it on that.

        Where marks were added over time, `narrowly` keeps to those that have about as many.
        """
        rows, columns = sketch.shape
        flipped = np.array([sketch[flip] for flip in _FLIPS])
        padded = np.zeros((len(_FLIPS), rows + 2, columns + 2), np.float32)
        padded[:, 1:-1, 1:-1] = flipped
        shifted = np.lib.stride_tricks.sliding_window_view(padded, (rows, columns), (1, 2))
        products = (shifted.reshape(-1, sketch.size) @ self._sketches.T).reshape(
            len(_FLIPS), -1, len(self.imprints)
        )
        energies = np.square(flipped).reshape(len(_FLIPS), -1) @ self._masks.T
        correlations = products.max(axis=1) / np.sqrt(energies + 1)
        best = correlations.max(axis=0)
        order = np.argsort(-best, kind="stable")
        least = max(
            parameters.alike, parameters.peer_share * best[order[: parameters.fewest_peers][-1]] * narrowly
        )
        return [(self.imprints[i], int(correlations[:, i].argmax())) for i in order[best[order] >= least]]


@dataclass(frozen=True, eq=False)
class _Estimate:
    shading: Floats
    known: Floats
    """1 where both halves of the imprints show finger."""
    imprints: int


def _estimate(members: tuple[tuple[Imprint, int], ...], parameters: FeatureParameters) -> _Estimate:
    """The mean of the imprints, laid on the first, and shrunk towards 0 where two halves of them disagree."""
    guide = _marks_of(*members[0], parameters)
    shifts = (shift_between(guide, _marks_of(imprint, flip, parameters)) for imprint, flip in members)
    details = [
        moved_by_pixels(imprint.detail[_FLIPS[flip]], shift, OFF_FINGER)
        for (imprint, flip), shift in zip(members, shifts, strict=True)
    ]
    (first, in_first), (second, in_second) = (
        _typical(details[::2], parameters),
        _typical(details[1::2], parameters),
    )
    known = in_first * in_second
    halves: list[Floats] = [first * known, second * known]
    shading = np.zeros_like(known)
    for sigma in (*parameters.mark_bands, None):
        rest = [_blur(half, sigma) if sigma else 0 * half for half in halves]
        one, other = (half - broad for half, broad in zip(halves, rest, strict=True))
        band, window = (one + other) / 2, 2 * (sigma or parameters.detail_sigma)
        kept = (_blur(one * other, window) / (_blur(band * band, window) + 1e-9)).clip(0, 1)
        shading += kept * band
        halves = rest
    # It fades out beyond what is known, or its border would be a mark of its own.
    beyond = _blur(shading * known, parameters.mark_bands[-1]) / np.maximum(
        _blur(known, parameters.mark_bands[-1]), parameters.fade_cover
    )
    return _Estimate(np.where(known > 0, shading, beyond), known, len(members))


_marks: WeakKeyDictionary[Imprint, dict[tuple[int, FeatureParameters], Marks]] = WeakKeyDictionary()


def _marks_of(imprint: Imprint, flip: int, parameters: FeatureParameters) -> Marks:
    """They are kept as long as the imprint is, since each rebuilt template needs an estimate of its own."""
    known = _marks.setdefault(imprint, {})
    if (flip, parameters) not in known:
        detail = np.ascontiguousarray(imprint.detail[_FLIPS[flip]])
        fine = _fine(decoded_contrast(detail) * (detail != OFF_FINGER), parameters)
        known[flip, parameters] = Marks(fine, parameters)
    return known[flip, parameters]


def _typical(details: list[Codes], parameters: FeatureParameters) -> tuple[Floats, Floats]:
    """A mean that outliers cannot pull far from the median, and 1 where any of them shows finger."""
    ordered = _sorted(details)
    shown = [detail != OFF_FINGER for detail in details]
    count = np.sum(shown, axis=0, dtype=np.int16)
    # What is off the finger sorts first, so the middle of the rest is counted from the end.
    low, high = (
        np.take_along_axis(ordered, len(details) - 1 - np.maximum(count - fewer, 0)[None] // 2, axis=0)[0]
        for fewer in (0, 1)
    )
    median = (decoded_contrast(low) + decoded_contrast(high)) / 2
    pulls = sum(
        (decoded_contrast(each) - median).clip(-parameters.outlier, parameters.outlier) * on
        for each, on in zip(details, shown, strict=True)
    )
    return median + pulls / np.maximum(count, 1), np.asarray(count > 0, np.float32)


def _sorted(planes: list[Codes]) -> Codes:
    """The planes, sorted pixel by pixel. Swapping whole planes is far quicker than many tiny sorts."""
    stack = np.stack(planes)
    for turn in range(len(stack)):
        lower, upper = stack[turn % 2 : -1 : 2], stack[turn % 2 + 1 :: 2]
        lower[:], upper[:] = np.minimum(lower, upper), np.maximum(lower, upper)
    return stack


def _fitted(image: Image, estimate: _Estimate, flip: int, parameters: FeatureParameters) -> Pattern | None:
    """The estimate, moved onto this frame's marks and scaled to them. Some may have been wiped off."""
    shading, known = (np.ascontiguousarray(each[_FLIPS[flip]]) for each in (estimate.shading, estimate.known))
    seen = _without_lighting(
        _logarithm(image, parameters.detail_length, parameters), parameters.mark_bands[-1]
    )
    planes = np.tanh(seen / parameters.plain_vein), _fine(shading, parameters)
    shift = shift_between(*(Marks(plane, parameters) for plane in planes))
    shading, known = moved(shading, shift), moved(known, shift)
    marks = _without_lighting(shading, parameters.mark_bands[-1])
    # Least squares, in which the finger's edges and darkest veins count for little.
    weights = (
        known / (1 + np.minimum(np.square(seen - marks), np.square(seen)) / parameters.plain_vein**2) ** 2
    )
    agreement, energy = (
        _blur(weights * marks * seen, parameters.gain_sigma),
        _blur(weights * marks * marks, parameters.gain_sigma),
    )
    gain = float(agreement.sum()) / (float(energy.sum()) + 1e-9)
    share = gain * float(agreement.sum()) / (float((weights * seen * seen).sum()) + 1e-9)
    if gain < parameters.least_gain or share < parameters.least_share:
        return None
    usual = float(energy.mean())
    shading *= ((agreement + gain * usual) / (energy + usual) / parameters.full_gain).clip(0, 1)
    shading = np.ascontiguousarray(shading.T) if _is_upright(image) else shading
    return Pattern(shading, min(1.0, share), estimate.imprints, share >= parameters.dirty_share)


def _without_lighting(plane: Floats, sigma: float) -> Floats:
    """Twice over, since once leaves the curve of a lamp's glow, which all frames share."""
    once = plane - _blur(plane, sigma)
    return once - _blur(once, sigma)


def _fine(plane: Floats, parameters: FeatureParameters) -> Floats:
    """Detail at the scale of veins, with edges and highlights held down."""
    return np.tanh(_without_lighting(plane, parameters.mark_bands[-1]) / parameters.plain_vein)


def _sketch(small: Floats, parameters: FeatureParameters) -> Floats:
    return np.tanh(_without_lighting(small, parameters.sketch_sigma) / parameters.sketch_contrast)


def _is_upright(image: Image) -> bool:
    return image.shape[0] > image.shape[1]


def _logarithm(image: Image, length: int, parameters: FeatureParameters) -> Floats:
    """Of the frame on its side, at most `length` long."""
    shrink = min(1.0, length / max(image.shape))
    rows, columns = (max(1, round(side * shrink)) for side in image.shape)
    small = cv2.resize(image.astype(np.float32), (columns, rows), interpolation=cv2.INTER_AREA)
    small = cv2.transpose(small) if _is_upright(image) else small
    return np.log(small + np.float32(parameters.detail_black * small.max() + 1e-6))


def _blur(plane: Floats, sigma: float) -> Floats:
    """A wide blur is made at a reduced size, which is far quicker."""
    shrink = 2 ** int(math.log2(max(1, sigma / 2)))
    if shrink == 1:
        return cv2.GaussianBlur(plane, (0, 0), sigma, borderType=cv2.BORDER_REFLECT)
    size = max(1, plane.shape[1] // shrink), max(1, plane.shape[0] // shrink)
    small = _blur(cv2.resize(plane, size, interpolation=cv2.INTER_AREA), sigma / shrink)
    return cv2.resize(small, plane.shape[::-1])
