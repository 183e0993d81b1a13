"""The formulas of "A Template Generation and Improvement Approach for Finger-Vein Recognition".

Information 10(4), 145, 2019, doi:10.3390/info10040145.
"""

import numpy as np

from fvgui.domain.arrays import Bits, Floats, Mask
from fvgui.engine.parameters import FeatureParameters

_CHANCE = 0.5
"""The similarity of unrelated bits. It stands in for other fingers where there are none."""


def share_of_equal_bits(first: Bits, second: Bits, overlap: Mask) -> float:
    """The paper's d, for aligned cells × packed bits."""
    compared = 8 * first.shape[-1] * np.count_nonzero(overlap)
    differing = np.bitwise_count(first ^ second).reshape(overlap.size, -1).compress(overlap.ravel(), axis=0)
    return 1 - int(differing.sum()) / compared if compared else _CHANCE


def own_similarity(among: Floats) -> Floats:
    """Each sample's mean similarity to the finger's other samples. A lone sample has 1."""
    count = len(among)
    return (among.sum(axis=1) - among.diagonal()) / (count - 1) if count > 1 else np.ones(1)


def generation_weights(among: Floats, to_others: Floats, parameters: FeatureParameters) -> Floats:
    """W for each sample, from its similarity to the other samples and to other fingers."""
    other = to_others.mean(axis=1) if to_others.size else _CHANCE
    return parameters.alpha * own_similarity(among) + (1 - parameters.alpha) * (1 - other)


def improvement_weights(
    among: Floats, to_others: Floats, sample_count: int, parameters: FeatureParameters
) -> Floats:
    """W for the enrolled template, which comes first, and for each kept probe.

    With the template among the probes, the paper's formulas are those of generation. Its weight then
    counts once for each of its samples, or two probes would outvote the whole enrolment.
    """
    weights = generation_weights(among, to_others, parameters)
    weights[0] *= sample_count
    return weights


def weighted_mean(values: Floats, shown: Floats | Mask, weights: Floats) -> Floats:
    """T before binarising, from samples × cells × bits. A sample counts as far as it shows each cell."""
    counts = (shown * weights.reshape(-1, *[1] * (shown.ndim - 1)))[..., None].astype(np.float32)
    total = counts.sum(axis=0)
    return np.where(total > 0, (values * counts).sum(axis=0) / np.maximum(total, 1e-12), _CHANCE)


def binarise(shares: Floats, on_tie: Mask) -> Mask:
    """The bits that most of the weight speaks for. An even split takes its bit from `on_tie`."""
    return np.where(np.abs(shares - _CHANCE) < 1e-6, on_tie, shares > _CHANCE)
