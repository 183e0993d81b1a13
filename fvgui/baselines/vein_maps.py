"""Binary vein maps, weighted templates and their improvement, after the template paper.

"A Template Generation and Improvement Approach for Finger-Vein Recognition", Information 10(4), 145, 2019.

docs/papers.md lists where it departs from the paper. Maps are correlated: for two that are half vein, the
paper's share of equal pixels is (1 + r) / 2.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np

from fvgui.baselines.method import STRIP_MIDDLE, middle_shifts
from fvgui.domain.image import Array
from fvgui.domain.sample import CELL, GRID_SHAPE, STRIP_SHAPE, Sample
from fvgui.domain.template import TemplateKind
from fvgui.engine.correlation import Correlator
from fvgui.engine.parameters import DEFAULTS
from fvgui.engine.templates import weighting
from fvgui.engine.templates.building import sample_weights

_REACH = (12, 14)
"""The furthest shift around and along the finger, in cells. Maps are correlated at that half resolution."""
_BENDS = np.array(
    [
        np.eye(2),
        *([[stretch, 0], [0, 1]] for stretch in (0.85, 0.92, 1.08, 1.17)),
        *([[1, 0], [0, widening]] for widening in (0.88, 1.13)),
        *([[1, 0], [twist, 1]] for twist in (-0.07, 0.07)),
    ]
)
"""Bends × 2 × 2: the stretches and twists that are tried, since two regions are seldom cut alike."""
_LENGTHWISE_WINDOW, _LENGTHWISE_SHARE = (61, 1), 0.5
"""What stays the same along the finger for so many pixels counts by half, since all fingers have some."""
_LOCAL_WINDOW = (33, 17)
"""Local scores are correlations over so many pixels, along and around the finger."""

_CORRELATOR = Correlator((GRID_SHAPE[0] + _REACH[0], GRID_SHAPE[1] + _REACH[1]), _REACH)
_TRANSFORMS = np.dstack([_BENDS, STRIP_MIDDLE - _BENDS @ STRIP_MIDDLE])
_OVERLAPS = np.outer(1 - abs(_CORRELATOR.downs) / GRID_SHAPE[0], 1 - abs(_CORRELATOR.alongs) / GRID_SHAPE[1])
_GAINS = np.multiply.outer(
    1 - DEFAULTS.bend_cost * abs(_BENDS - np.eye(2)).sum(axis=(1, 2)), _OVERLAPS**-0.5
).astype("f")
"""Bends × downs × alongs: the factor for each correlation.

A bend is one more chance for a stranger, and a small overlap agrees by chance more easily.
"""


@dataclass(frozen=True, eq=False)
class VeinMap:
    """Two boolean images of `STRIP_SHAPE`."""

    veins: Array
    shown: Array
    """Where the finger is in view, and not burnt out."""

    def centred(self) -> Array:
        """The map less its mean, so that its products with another sum to their covariance."""
        veins, shown = self.veins.astype(np.float32), self.shown.astype(np.float32)
        lengthwise = cv2.blur(veins, _LENGTHWISE_WINDOW) / (cv2.blur(shown, _LENGTHWISE_WINDOW) + 1e-3)
        overall = veins.sum() / max(shown.sum(), 1)
        return (veins - _LENGTHWISE_SHARE * lengthwise - (1 - _LENGTHWISE_SHARE) * overall) * shown

    @cached_property
    def spectrum(self) -> Array:
        return _spectrum(self.centred())


class VeinMaps:
    """The template paper's pipeline, on the shipped network's vein maps."""

    def __init__(self, alpha: float = DEFAULTS.alpha) -> None:
        self._parameters = replace(DEFAULTS, alpha=alpha)

    def extract(self, sample: Sample) -> VeinMap:
        probability = sample.features.veins
        shown = (sample.features.confidence > 0).repeat(CELL, axis=0).repeat(CELL, axis=1)
        return VeinMap(shown & (probability > (np.median(probability[shown]) if shown.any() else 0)), shown)

    def score(self, reference: VeinMap, probe: VeinMap) -> float:
        return float(align([reference], probe)[0][0])

    def score_many(self, references: Sequence[VeinMap], probe: VeinMap) -> tuple[Array, Array]:
        correlations, transforms = align(references, probe)
        return correlations, middle_shifts(transforms)

    def local_scores(self, reference: VeinMap, probe: VeinMap) -> Array:
        onto_probe = cv2.invertAffineTransform(align([reference], probe)[1][0])
        first, second = _warped(reference.centred(), onto_probe), probe.centred()
        common, *spreads = (cv2.blur(each, _LOCAL_WINDOW) for each in (first * second, first**2, second**2))
        is_shown = probe.shown & (_warped(reference.shown, onto_probe) > 0.5)
        return np.where(is_shown, common / np.sqrt(np.maximum(spreads[0] * spreads[1], 1e-9)), np.nan)

    def enrol(
        self,
        maps: Sequence[VeinMap],
        learned: Sequence[VeinMap] = (),
        others: Sequence[VeinMap] = (),
        kind: TemplateKind = TemplateKind.WEIGHTED,
    ) -> VeinMap:
        parameters = self._parameters
        others = others[: parameters.others_sampled]
        weights, anchor = sample_weights(
            kind, _similarities(maps, maps), _similarities(maps, others), parameters
        )
        template, shares = _fused(maps, [each.veins for each in maps], weights, anchor)
        if not learned:
            return template
        members = [template, *learned]
        weights = weighting.improvement_weights(
            _similarities(members, members), _similarities(members, others), len(maps), parameters
        )
        return _fused(members, [shares, *(each.veins for each in learned)], weights, 0)[0]


def align(references: Sequence[VeinMap], probe: VeinMap) -> tuple[Array, Array]:
    """Aligns the probe with each reference.

    It returns the best correlations, and references × 2 × 3 maps from each one's pixels to the probe's.
    """
    centred = probe.centred()
    bent = np.array([_spectrum(_warped(centred, transform)) for transform in _TRANSFORMS])
    peaks, places = np.empty(len(references)), np.empty(len(references), int)
    for number, reference in enumerate(references):
        correlations = (_CORRELATOR.sums(reference.spectrum, bent) * _GAINS).ravel()
        places[number] = correlations.argmax()
        peaks[number] = correlations[places[number]]
    bends, rows, columns = np.unravel_index(places, _GAINS.shape)
    shifts = CELL * np.column_stack([_CORRELATOR.alongs[columns], _CORRELATOR.downs[rows]])
    transforms = _TRANSFORMS[bends]
    transforms[:, :, 2:] += _BENDS[bends] @ shifts[:, :, None]
    return peaks.clip(0, 1), transforms


def _similarities(members: Sequence[VeinMap], others: Sequence[VeinMap]) -> Array:
    """Compares maps as the paper does, by their share of equal pixels. The result is members × others."""
    return np.array([(1 + align(others, member)[0]) / 2 for member in members])


def _fused(
    members: Sequence[VeinMap], values: Sequence[Array], weights: Array, anchor: int
) -> tuple[VeinMap, Array]:
    """Lays the members' `values` on the anchor, and returns their weighted mean: binarised, and as it is."""
    base = members[anchor]
    transforms = [_TRANSFORMS[0] if each is base else align([base], each)[1][0] for each in members]
    laid = np.array([_warped(*each) for each in zip(values, transforms, strict=True)])
    shown = np.array([_warped(each.shown, to) > 0.5 for each, to in zip(members, transforms, strict=True)])
    shares = weighting.weighted_mean(laid[..., None], shown, weights)[..., 0]
    is_shown = shown[weights > 0].max(axis=0)
    return VeinMap(weighting.binarise(shares, on_tie=base.veins) & is_shown, is_shown), shares


def _warped(image: Array, transform: Array) -> Array:
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(image.astype(np.float32), transform, STRIP_SHAPE[::-1], flags=flags)


def _spectrum(centred: Array) -> Array:
    cells = cv2.resize(centred, GRID_SHAPE[::-1], interpolation=cv2.INTER_AREA)
    return _CORRELATOR.spectrum(cells / max(float(np.linalg.norm(cells)), 1e-6))
