"""Builds a template from a finger's samples, and improves it with accepted probes."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

import cv2
import numpy as np

from fvgui.domain.image import Array
from fvgui.domain.sample import CELL, GRID_SHAPE, Features
from fvgui.domain.template import Template, TemplateKind
from fvgui.engine.describing.features import pack, unpack
from fvgui.engine.matching.matcher import laid_together
from fvgui.engine.parameters import ScoreParameters
from fvgui.engine.templates import weighting


def similarity(a: Features, b: Features, parameters: ScoreParameters) -> float:
    """The share of equal bits in the overlap, at the best alignment."""
    moving, sources, _ = laid_together(a, b, parameters)
    overlap = (a.confidence > 0) & (_moved(moving.confidence, sources) > 0)
    return weighting.share_of_equal_bits(unpack(a.bits), unpack(_moved(moving.bits, sources)), overlap)


def generate(
    samples: Sequence[Features],
    others: Sequence[Features],
    parameters: ScoreParameters,
    kind: TemplateKind = TemplateKind.WEIGHTED,
) -> Template:
    weights, anchor = sample_weights(
        kind,
        _similarities_among(samples, parameters),
        _similarities_to(samples, others, parameters),
        parameters,
    )
    return _fused(samples, weights, anchor, parameters)


def sample_weights(
    kind: TemplateKind, among: Array, to_others: Array, parameters: ScoreParameters
) -> tuple[Array, int]:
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
    members = [enrolled.features, *probes]
    weights = weighting.improvement_weights(
        _similarities_among(members, parameters),
        _similarities_to(members, others, parameters),
        enrolled.sample_count,
        parameters,
    )
    return replace(
        _fused(members, weights, 0, parameters, anchor_shares=enrolled.shares),
        sample_count=enrolled.sample_count,
    )


def _similarities_among(members: Sequence[Features], parameters: ScoreParameters) -> Array:
    among = np.eye(len(members))
    for i, j in combinations(range(len(members)), 2):
        among[i, j] = among[j, i] = similarity(members[i], members[j], parameters)
    return among


def _similarities_to(
    members: Sequence[Features], others: Sequence[Features], parameters: ScoreParameters
) -> Array:
    return np.array(
        [
            [similarity(member, other, parameters) for other in others[: parameters.others_sampled]]
            for member in members
        ]
    )


def _fused(
    members: Sequence[Features],
    weights: Array,
    anchor: int,
    parameters: ScoreParameters,
    anchor_shares: Array | None = None,
) -> Template:
    base = members[anchor]
    used = np.flatnonzero(weights).tolist()
    aligned = [base if index == anchor else _warped_onto(base, members[index], parameters) for index in used]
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
        imprints=np.array(min(member.imprints for member in members)),
    )
    return Template(features, shares.astype(np.float32), tuple(weights.tolist()), len(members))


def _warped_onto(fixed: Features, other: Features, parameters: ScoreParameters) -> Features:
    """The other's features on the fixed finger's grid, so that they can be summed cell by cell."""
    moving, sources, _ = laid_together(fixed, other, parameters)
    # Each pixel moves as its cell does.
    within_cell = np.indices(fixed.veins.shape, np.float32)[::-1].transpose(1, 2, 0) % CELL
    pixel_sources = CELL * sources.repeat(CELL, axis=0).repeat(CELL, axis=1) + within_cell
    return replace(
        fixed,
        bits=_moved(moving.bits, sources),
        confidence=_moved(moving.confidence, sources),
        veins=cv2.remap(moving.veins, pixel_sources[..., 0], pixel_sources[..., 1], cv2.INTER_LINEAR),
        turned=None,
    )


def _moved(cells: Array, sources: Array) -> Array:
    return cv2.remap(cells, sources[..., 0], sources[..., 1], cv2.INTER_NEAREST)


def _by_cell(pixels: Array) -> Array:
    rows, columns = GRID_SHAPE
    return pixels.reshape(rows, CELL, columns, CELL).transpose(0, 2, 1, 3).reshape(rows, columns, -1)


def _by_pixel(cells: Array) -> Array:
    rows, columns = GRID_SHAPE
    return cells.reshape(rows, columns, CELL, CELL).transpose(0, 2, 1, 3).reshape(rows * CELL, -1)
