"""Builds a template from a finger's samples, and improves it with accepted probes."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import combinations, product

import cv2
import numpy as np
from numpy.typing import NDArray

from fvgui.domain.arrays import Element, Floats
from fvgui.domain.sample import CELL, GRID_SHAPE, STRIP_SHAPE, Features
from fvgui.domain.template import Template, TemplateKind
from fvgui.engine.describing.features import pack, unpack
from fvgui.engine.matching.registration import Pairing, all_laid_together
from fvgui.engine.matching.search import Pair
from fvgui.engine.parameters import ScoreParameters
from fvgui.engine.templates import weighting

Laid = tuple[Features, Floats, float]
"""One finger on another, as `laid_together` gives it."""
_WITHIN_CELL = np.ascontiguousarray(np.indices(STRIP_SHAPE, np.float32)[::-1].transpose(1, 2, 0) % CELL)


def generate(
    samples: Sequence[Features],
    others: Sequence[Features],
    parameters: ScoreParameters,
    kind: TemplateKind = TemplateKind.WEIGHTED,
    known: Mapping[Pair, Laid] | None = None,
) -> Template:
    """Builds a finger's first template. `others` are other fingers, for the weights.

    `known` has the pairs that are registered already.
    """
    laid = _Alignments(samples, others, parameters, known or {})
    weights, anchor = sample_weights(kind, laid.among, laid.to_others, parameters)
    return _fused(laid.on(anchor), weights, anchor)


def sample_weights(
    kind: TemplateKind, among: Floats, to_others: Floats, parameters: ScoreParameters
) -> tuple[Floats, int]:
    """Each sample's weight in a template of that kind, and the sample on which the others are laid."""
    anchor = 0 if kind is TemplateKind.SINGLE else int(weighting.own_similarity(among).argmax())
    if kind is TemplateKind.WEIGHTED:
        return weighting.generation_weights(among, to_others, parameters), anchor
    return np.ones(len(among)) if kind is TemplateKind.AVERAGE else np.eye(len(among))[anchor], anchor


def improve(
    enrolled: Template, probes: Sequence[Features], others: Sequence[Features], parameters: ScoreParameters
) -> Template:
    """The template from the original enrolment and every probe kept since."""
    if not probes:
        return enrolled
    laid = _Alignments([enrolled.features, *probes], others, parameters, {})
    weights = weighting.improvement_weights(laid.among, laid.to_others, enrolled.sample_count, parameters)
    return replace(_fused(laid.on(0), weights, 0, enrolled.shares), sample_count=enrolled.sample_count)


class _Alignments:
    """A template's members, laid on each other and on some other fingers."""

    def __init__(
        self,
        members: Sequence[Features],
        others: Sequence[Features],
        parameters: ScoreParameters,
        known: Mapping[Pair, Laid],
    ) -> None:
        self._members, self._parameters = members, parameters
        self._laid = dict(known)
        others = others[: parameters.others_sampled]
        pairs = {(i, j): _as_matched(members[i], members[j]) for i, j in combinations(range(len(members)), 2)}
        self._lay([*pairs.values(), *product(members, others)])
        self.among = np.eye(len(members))
        """Members × members: their similarities."""
        for (i, j), pair in pairs.items():
            self.among[i, j] = self.among[j, i] = self._similarity(*pair)
        self.to_others = np.array([[self._similarity(each, other) for other in others] for each in members])
        """Members × other fingers."""

    def on(self, anchor: int) -> list[Features]:
        """Every member on the anchor's grid, so that they can be summed cell by cell."""
        base = self._members[anchor]
        self._lay([(base, each) for i, each in enumerate(self._members) if i != anchor])
        return [
            base if i == anchor else _warped(self._laid[base, each]) for i, each in enumerate(self._members)
        ]

    def _lay(self, pairs: Sequence[Pair]) -> None:
        new = [pair for pair in pairs if pair not in self._laid]
        self._laid |= zip(new, all_laid_together(new, self._parameters), strict=True)

    def _similarity(self, fixed: Features, other: Features) -> float:
        moving, sources, _ = self._laid[fixed, other]
        overlap = (fixed.confidence > 0) & (_moved(moving.confidence, sources) > 0)
        return weighting.share_of_equal_bits(fixed.bits, _moved(moving.bits, sources), overlap)


def _as_matched(first: Features, second: Features) -> Pair:
    """In the order in which the matcher registers them. A template cannot turn, so it holds still."""
    return Pairing.of(first, second).pair if first.turned else (first, second)


def _fused(
    members: Sequence[Features], weights: Floats, anchor: int, anchor_shares: Floats | None = None
) -> Template:
    """The weighted mean of members that lie on the anchor's grid."""
    base = members[anchor]
    used = np.flatnonzero(weights).tolist()
    aligned = [members[index] for index in used]
    bits = np.stack([unpack(member.bits) for member in aligned]).astype(np.float32)
    if anchor_shares is not None:
        bits[anchor] = anchor_shares
    confidence = np.stack([member.confidence for member in aligned]).astype(np.float32)
    shares = weighting.weighted_mean(bits, confidence, weights[used])
    veins = weighting.weighted_mean(
        np.stack([_by_cell(member.veins) for member in aligned]), confidence, weights[used]
    )
    mean_confidence = weighting.weighted_mean(confidence[..., None], confidence > 0, weights[used])[..., 0]
    features = Features(
        bits=pack(weighting.binarise(shares, on_tie=unpack(base.bits))),
        confidence=mean_confidence.round().astype(np.uint8),
        veins=_by_pixel(veins).round().astype(np.uint8),
        radius=base.radius,
        # One real picture, so that the check for marks sees what it was trained on.
        contrast=base.contrast,
        places=base.places,
        imprints=np.array(min(member.imprints for member in members)),
    )
    return Template(features, shares.astype(np.float32), tuple(weights.tolist()), len(members))


def _warped(laid: Laid) -> Features:
    """The moving finger's bits, confidence and veins on the fixed finger's grid."""
    moving, sources, _ = laid
    # Each pixel moves as its cell does.
    pixel_sources = (
        CELL * cv2.resize(sources, STRIP_SHAPE[::-1], interpolation=cv2.INTER_NEAREST) + _WITHIN_CELL
    )
    return replace(
        moving,
        bits=_moved(moving.bits, sources),
        confidence=_moved(moving.confidence, sources),
        veins=cv2.remap(moving.veins, pixel_sources, None, cv2.INTER_LINEAR),
        turned=None,
    )


def _moved(cells: NDArray[Element], sources: Floats) -> NDArray[Element]:
    return cv2.remap(cells, sources, None, cv2.INTER_NEAREST)


def _by_cell(pixels: NDArray[Element]) -> NDArray[Element]:
    rows, columns = GRID_SHAPE
    return pixels.reshape(rows, CELL, columns, CELL).transpose(0, 2, 1, 3).reshape(rows, columns, -1)


def _by_pixel(cells: NDArray[Element]) -> NDArray[Element]:
    rows, columns = GRID_SHAPE
    return cells.reshape(rows, columns, CELL, CELL).transpose(0, 2, 1, 3).reshape(rows * CELL, -1)
