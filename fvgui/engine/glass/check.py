"""Asks of a would-be accept whether it shows two different fingers behind the same marks.

Marks cancel in the difference of the aligned pair, and two fingers do not. A network reads that difference
beside what the pair shares, since one finger also differs from itself when it rolls or the light changes.

Marks stay on their pixels. So a pair that agrees just where its frames lie on each other is held to a
stricter limit than one whose finger has moved.
"""

import math
from pathlib import Path

import cv2
import numpy as np

from fvgui.domain.arrays import Floats
from fvgui.domain.sample import CELL, GRID_SHAPE, PLACES_SHAPE, STRIP_SHAPE, Features
from fvgui.engine.arithmetic import arcsinh
from fvgui.engine.describing.features import decoded_contrast
from fvgui.engine.networks import Network
from fvgui.engine.parameters import CONTRAST_UNIT, ScoreParameters

CHECKER = "checker.onnx"
CHECKER_INPUT, CHECKER_OUTPUTS = (6, *STRIP_SHAPE), {"marks": 1}
_SIZE = STRIP_SHAPE[::-1]
_BOTH = 3
"""The plane that says where both show finger."""


class MarkChecker:
    """Runs the network that looks for shared marks in an aligned pair."""

    def __init__(self, folder: Path, parameters: ScoreParameters, threads: int | None = None) -> None:
        self._parameters = parameters
        self._network = Network(folder / CHECKER, CHECKER_INPUT, CHECKER_OUTPUTS, threads)
        self.hash = self._network.hash

    def __call__(self, fixed: Features, moving: Features, sources: Floats) -> float:
        """From 0 to 1: the share of the pair's agreement that is put down to marks."""
        parameters = self._parameters
        planes = pair_planes(fixed, moving, sources, parameters)
        logit = self._network.run(planes)[0].item()
        has_moved = np.interp(movement(fixed, moving, sources, planes[_BOTH]), parameters.moved, (0, 1))
        trust = np.interp(min(fixed.imprints, moving.imprints), parameters.trusted_pattern, (0, 1))
        least = _between(parameters.marks_logit_in_place, parameters.marks_logit, has_moved)
        least = _between(least, parameters.trusted_logit, trust)
        return min(1.0, max(0.0, (logit - least) / parameters.marks_logit_span))


def _between(first: float, second: float, share: float) -> float:
    return float(first + share * (second - first))


def movement(fixed: Features, moving: Features, sources: Floats, both: Floats) -> float:
    """How far apart the matched parts lay in their frames, in lengths of the fixed strip.

    `both` is 1 where both show finger. With none of that, they count as unmoved.
    """
    size = PLACES_SHAPE[::-1]
    partners = (cv2.resize(sources, size) + 0.5) * (PLACES_SHAPE[0] / GRID_SHAPE[0]) - 0.5
    theirs = cv2.remap(moving.places, partners, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    distances = np.sort(np.hypot(*(fixed.places - theirs)[cv2.resize(both, size) > 0].T))
    length = math.dist(fixed.places[0, 0], fixed.places[0, -1])
    return float(distances[len(distances) // 2]) / length if len(distances) else 0.0


def pair_planes(fixed: Features, moving: Features, sources: Floats, parameters: ScoreParameters) -> Floats:
    """The checker's input, 6 × the strip's shape.

    What both show, as it is and relative to its strength; their difference; where both show finger; and the
    veins that both vein maps have, and that only one has.

    `sources` gives, for each cell of the fixed finger, the (x, y) of the moving one's that shows the same.
    """
    moved = cv2.remap(moving.confidence, sources, None, cv2.INTER_NEAREST)
    shared = cv2.erode(cv2.min(cv2.min(fixed.confidence, moved), 1), np.ones((3, 3)), borderValue=(0,))
    both = cv2.resize(shared.astype(np.float32), _SIZE)
    first = decoded_contrast(fixed.contrast)
    second = decoded_contrast(moving.contrast)
    sources = _followed(first, second, cv2.resize(sources, _SIZE) * CELL + (CELL - 1) / 2, both, parameters)
    second, veins = (cv2.remap(each, sources, None, cv2.INTER_LINEAR) for each in (second, moving.veins))
    planes = np.empty(CHECKER_INPUT, np.float32)
    mean = (first + second) * both / 2
    usual = cv2.norm(mean, cv2.NORM_L1) / max(cv2.norm(both, cv2.NORM_L1), 1)
    np.tanh(mean / parameters.plain_vein, out=planes[0])
    np.tanh(mean / (parameters.relative_vein * usual + 1e-6), out=planes[1])
    planes[2] = arcsinh((first - second) * both / CONTRAST_UNIT)
    planes[_BOTH] = both
    planes[4], planes[5] = cv2.min(fixed.veins, veins), cv2.absdiff(fixed.veins, veins)
    planes[4:] *= both / 127
    return planes


def _followed(
    first: Floats, second: Floats, sources: Floats, both: Floats, parameters: ScoreParameters
) -> Floats:
    """`sources` for each pixel, made exact to a fraction of one by a smooth Lucas-Kanade flow.

    Cells are too coarse: a strong mark that is one pixel off leaves more than a faint finger shows.
    """

    blocks = _SIZE[0] // parameters.flow_block, _SIZE[1] // parameters.flow_block

    def pooled(plane: Floats) -> Floats:
        return cv2.GaussianBlur(
            cv2.resize(plane, blocks, interpolation=cv2.INTER_AREA), (3, 3), parameters.flow_sigma
        )

    along, down = (cv2.Sobel(first, -1, x, y, scale=1 / 8) * both for x, y in ((1, 0), (0, 1)))
    xx, xy, yy = pooled(along * along), pooled(along * down), pooled(down * down)
    damping = parameters.flow_damping * float((xx + yy).mean()) + 1e-12
    xx, yy = xx + damping, yy + damping
    for _ in range(parameters.flow_rounds):
        gap = first - cv2.remap(second, sources, None, cv2.INTER_LINEAR)
        x, y = pooled(along * gap), pooled(down * gap)
        flow = cv2.merge([yy * x - xy * y, xx * y - xy * x]) / (xx * yy - xy * xy)[..., None]
        sources = sources + cv2.resize(flow.clip(-parameters.flow_reach, parameters.flow_reach), _SIZE)
    return sources
