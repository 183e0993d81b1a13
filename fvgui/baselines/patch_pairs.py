"""Registers two fingers and cuts their patch pairs, for the patch paper's network and for its training."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import combinations

import cv2
import numpy as np

from fvgui.domain.image import Array
from fvgui.domain.match import MatchSettings, Registration
from fvgui.domain.sample import CELL, STRIP_SHAPE, Strip
from fvgui.engine.correlation import Correlator
from fvgui.engine.matching.outlines import outline_slide
from fvgui.engine.parameters import DEFAULTS

INPUT_SHAPE = (24, 40)
"""Every patch is scaled to these rows and columns."""
CANDIDATES = 3
"""The network scores so many global shifts. Scoring all would take 400 times as long."""
THRESHOLD_GRID = (3, 3)
"""Fixed-FAR thresholds are fitted at so many places around and along the finger."""
INPUT = (2, 1, INPUT_SHAPE[0] * INPUT_SHAPE[1])
OUTPUTS = {"logits": 1, "thresholds": THRESHOLD_GRID[0]}
"""The stored network takes both sides × any number of pairs × a patch's pixels."""

_IMAGES_PER_FINGER = 12
"""More of one finger teach little, and their pairs would grow as the square."""
_IMPOSTORS_PER_GENUINE = 3
_THRESHOLD_PAIRS = 2000
_STRIP_SIZE = np.array(STRIP_SHAPE[::-1])
_INPUT_SIZE = np.array(INPUT_SHAPE[::-1])
_LIGHTING_SIGMA, _CONTRAST_SIGMA = 4.0, 6.0
"""In strip pixels. Broader shading is taken off, and contrast is evened out over such surroundings."""
_FAINTEST_CONTRAST = 0.002
_BLACK = 0.03
_LENGTHWISE_WINDOW, _LENGTHWISE_SHARE = (31, 1), 0.5
"""What stays the same along the finger counts by half in the correlation, since all fingers have some."""
_PEAK_WINDOW = np.ones((5, 5), np.uint8)
_LEAST_OVERLAP = (16, 16)
_DIRECTIONS = np.array([(x, y) for x in (0, -1, 1) for y in (0, -1, 1) if x or y])


@dataclass(frozen=True, eq=False)
class ScaledFinger:
    """One strip, ready to be cut."""

    picture: Array
    """Its contrast, scaled so that a patch has `INPUT_SHAPE`, inside a margin of zeros."""
    spectrum: Array
    """For the correlation that proposes shifts."""
    box: Array
    """The first and the last (x, y) of the finger, in strip pixels."""
    radius: Array


@dataclass(frozen=True, eq=False)
class Example:
    """Two fingers to learn from, and the shifts at which the network is shown them."""

    reference: ScaledFinger
    probe: ScaledFinger
    shifts: Array


Examples = tuple[list[Example], list[Example]]
"""Impostor pairs, and genuine pairs."""


class PatchCutter:
    """Cuts patches of one size and overlap. Places and shifts are (x, y) in strip pixels."""

    def __init__(self, settings: MatchSettings) -> None:
        self._is_icp = settings.registration == Registration.ICP
        self.size = CELL * np.array([settings.patch_width, settings.patch_height])
        self._scaled_size = (_STRIP_SIZE * _INPUT_SIZE / self.size).round().astype(int)
        self._scale = self._scaled_size / _STRIP_SIZE
        self._margin = _INPUT_SIZE // 2
        step = np.maximum(self.size * (1 - settings.overlap), CELL)
        counts = 1 + np.floor((_STRIP_SIZE - self.size) / step + 0.5).astype(int)
        self.positions = _spread(*counts.tolist())
        """Each patch's place in the area that both fingers show, from 0 to 1."""
        self.moves = CELL * settings.local_range * _DIRECTIONS
        """Local registration tries these eight."""

        # Veins run lengthwise, so the correlation needs only every second column.
        rows, columns = STRIP_SHAPE[0], STRIP_SHAPE[1] // CELL
        roll = min(CELL * settings.roll_range, rows - _LEAST_OVERLAP[0])
        slide = min(settings.slide_range, columns - _LEAST_OVERLAP[1])
        self._correlator = Correlator((rows + roll, columns + slide), (roll, slide))
        overlap = np.outer(1 - abs(self._correlator.downs) / rows, 1 - abs(self._correlator.alongs) / columns)
        self._gains = (overlap**-0.5).astype(np.float32)

    def scaled(self, brightness: Array, inside: Array, radius: Array) -> ScaledFinger:
        """Prepares a strip."""
        contrast = _contrast(brightness, inside)
        shrinks = (self._scale <= 1).all()
        method = cv2.INTER_AREA if shrinks else cv2.INTER_LINEAR
        picture = cv2.resize(contrast, self._scaled_size.tolist(), interpolation=method)
        halved = (contrast[:, ::2] + contrast[:, 1::2]) / 2
        halved -= _LENGTHWISE_SHARE * cv2.blur(halved, _LENGTHWISE_WINDOW)
        left, top, width, height = cv2.boundingRect(inside.astype(np.uint8))
        return ScaledFinger(
            np.pad(picture, self._margin[::-1, None]).astype(np.float16),
            self._correlator.spectrum(halved / max(float(np.linalg.norm(halved)), 1e-6)),
            np.array([(left, top), (left + width, top + height)]),
            radius,
        )

    def shifts(self, reference: ScaledFinger, probe: ScaledFinger) -> Array:
        """The shifts from the reference to the probe that the network chooses among.

        ICP gives one, from the outlines. Global registration gives the highest peaks of the correlation.
        """
        if self._is_icp:
            return np.array([(outline_slide(reference.radius, probe.radius, DEFAULTS), 0.0)])
        correlations = self._correlator.sums(reference.spectrum, probe.spectrum) * self._gains
        peaks = np.flatnonzero(correlations >= cv2.dilate(correlations, _PEAK_WINDOW))
        highest = peaks[np.argsort(-correlations.flat[peaks])[:CANDIDATES]]
        rows, columns = np.unravel_index(highest, correlations.shape)
        return np.column_stack([CELL * self._correlator.alongs[columns], self._correlator.downs[rows]])

    def corners(self, reference: ScaledFinger, probe: ScaledFinger, shifts: Array, positions: Array) -> Array:
        """Shifts × positions × (x, y): where the reference's patches start, so as to lie inside both fingers.

        If the fingers share less than a patch, it is centred on what they share.
        """
        first = np.maximum(reference.box[0], probe.box[0] - shifts)[:, None]
        room = np.minimum(reference.box[1], probe.box[1] - shifts)[:, None] - first - self.size
        return first + room * np.where(room > 0, positions, 0.5)

    def pairs(self, reference: ScaledFinger, probe: ScaledFinger, corners: Array, shifts: Array) -> Array:
        """2 × patches × `INPUT_SHAPE`: the reference's patches at `corners`, and the probe's, shifted."""
        # Each is rounded by itself, so that all of one shift's pairs lie alike.
        starts = (corners * self._scale).round().astype(int) + self._margin
        starts, moved = np.broadcast_arrays(starts, starts + (shifts * self._scale).round().astype(int))
        return np.array([_cut(reference.picture, starts), _cut(probe.picture, moved)], np.float32)


def labelled_examples(cutter: PatchCutter, strips: Sequence[Sequence[Strip]]) -> Examples:
    """Pairs from the images of two or more fingers. A genuine pair lies at the first proposed shift."""
    random = np.random.default_rng(0)
    fingers = [
        [cutter.scaled(each.brightness, each.inside, each.radius) for each in one[:_IMAGES_PER_FINGER]]
        for one in strips
    ]
    genuine = [
        Example(first, second, cutter.shifts(first, second)[:1])
        for images in fingers
        for first, second in combinations(images, 2)
    ]
    impostors = []
    for _ in range(_IMPOSTORS_PER_GENUINE * len(genuine)):
        two = (fingers[number] for number in random.choice(len(fingers), 2, replace=False))
        first, second = (images[random.integers(len(images))] for images in two)
        impostors.append(Example(first, second, cutter.shifts(first, second)))
    return impostors, genuine


def fixed_far_logits(
    logits_of: Callable[[Array], Array], cutter: PatchCutter, impostors: Sequence[Example], patch_far: float
) -> Array:
    """For each place of `THRESHOLD_GRID`, the logit that the share `patch_far` of impostor patches exceed."""
    positions, logits = _spread(*THRESHOLD_GRID[::-1]), []
    for example in impostors[:_THRESHOLD_PAIRS]:
        fingers, shift = (example.reference, example.probe), example.shifts[:1]
        logits.append(logits_of(cutter.pairs(*fingers, cutter.corners(*fingers, shift, positions), shift)))
    return np.quantile(logits, 1 - patch_far, axis=0).reshape(THRESHOLD_GRID)


def _spread(along: int, around: int) -> Array:
    """So many even places, each as (x, y) from 0 to 1."""
    axes = (np.linspace(0, 1, count) if count > 1 else np.array([0.5]) for count in (along, around))
    return np.stack(np.meshgrid(*axes), axis=-1).reshape(-1, 2)


def _cut(picture: Array, starts: Array) -> Array:
    lefts, tops = np.maximum(
        np.minimum(starts.reshape(-1, 2), picture.shape[::-1] - _INPUT_SIZE), 0
    ).T.tolist()
    rows, columns = INPUT_SHAPE
    return np.array([picture[y : y + rows, x : x + columns] for x, y in zip(lefts, tops, strict=True)])


def _contrast(brightness: Array, inside: Array) -> Array:
    """From −1 on the darkest veins to 1, whatever the lighting. It is 0 outside the finger."""
    mask = inside.astype(np.float32)
    logarithm = np.log(brightness + np.float32(_BLACK))
    lighting = _blur(logarithm * mask, _LIGHTING_SIGMA) / (_blur(mask, _LIGHTING_SIGMA) + np.float32(1e-6))
    contrast = (logarithm - lighting) * mask
    return np.tanh(contrast / (2 * (_blur(np.abs(contrast), _CONTRAST_SIGMA) + _FAINTEST_CONTRAST)))


def _blur(plane: Array, sigma: float) -> Array:
    size = 2 * round(2.5 * sigma) + 1
    return cv2.GaussianBlur(plane, (size, size), sigma, borderType=cv2.BORDER_REFLECT)
