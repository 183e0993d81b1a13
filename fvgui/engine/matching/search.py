"""features → alignment: the best roll, slide, stretch and twist of the whole finger, at half resolution."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from weakref import WeakKeyDictionary

import cv2
import numpy as np

from fvgui.domain.image import Array
from fvgui.domain.match import MatchSettings
from fvgui.domain.sample import CELL, GRID_SHAPE, STRIP_SHAPE, Features
from fvgui.engine.parameters import COARSE_BITS, ScoreParameters

STEP = 2 * CELL
"""Strip pixels per step of the search."""
_ROWS, _COLUMNS = GRID_SHAPE[0] // 2, GRID_SHAPE[1] // 2
_MIDDLE = (STRIP_SHAPE[1] - 1) / 2


def _fourier(frequencies: int, length: int, period: int) -> Array:
    """At these sizes a matrix product is quicker than the FFT."""
    return np.exp(-2j * np.pi / period * np.outer(range(frequencies), range(length))).astype(np.complex64)


_AROUND, _ALONG = _fourier(_ROWS, _ROWS, _ROWS), _fourier(_COLUMNS // 2 + 1, _COLUMNS, _COLUMNS)
_NEIGHBOURS = np.array([-np.eye(2), np.eye(2)], int)[..., None]
_UNIT = np.iinfo(np.int16).max // 2
"""Correlations are summed as 16-bit integers, in which this stands for 1."""
_SIGNS = np.unpackbits(np.arange(256, dtype=np.uint8)[:, None], axis=1).astype(np.float32) * 2 - 1


@dataclass(frozen=True, eq=False)
class Coarse:
    """What the search needs of one finger."""

    waves: Array
    """Frequencies around the finger × columns × bits, of the halved cells scaled to unit length."""
    spectrum: Array
    """The share of the cells' power at each spatial frequency."""


@dataclass(frozen=True, eq=False)
class Search:
    """Every array but the last two has one entry for each pair."""

    transforms: Array
    """From the fixed strip's pixels to the moving one's."""
    peaks: Array
    shift_scores: Array
    """The correlation at each roll and slide, at the best stretch and twist."""
    rolls: Array
    slides: Array


def halved(features: Features) -> Array:
    """Rows × columns × `COARSE_BITS` at half resolution: signs times confidence, summed over four cells."""
    return halved_cells(features.bits, features.confidence)


def halved_cells(bits: Array, confidence: Array) -> Array:
    """The same for any even number of rows and columns, and for many fingers along a first axis."""
    signs = _SIGNS.take(bits[..., : COARSE_BITS // 8], axis=0).reshape(*confidence.shape, COARSE_BITS)
    signs *= confidence.astype(np.float32)[..., None]
    rows = signs[..., ::2, :, :] + signs[..., 1::2, :, :]
    return rows[..., ::2, :] + rows[..., 1::2, :]


class SearchPlan:
    """What follows from the parameters: the parts, the bends that move them, and the frequencies."""

    def __init__(self, parameters: ScoreParameters) -> None:
        self.part, self.parts = parameters.part, _COLUMNS // parameters.part
        self.lead = self.part // 2
        """A part is tried in as many places as there are columns, starting this far before the first."""
        sizes = [sign * size for size in parameters.bend_sizes for sign in (-1, 1)]
        self.bends = np.array(
            [
                (0.0, 0.0),
                *((size, 0.0) for size in sizes),
                *((0.0, size) for size in sizes),
                *((stretch, twist) for stretch in sizes[:2] for twist in sizes[:2]),
            ]
        )
        self.preference = 1 - parameters.bend_cost * np.abs(self.bends).sum(axis=1)
        middles = (np.arange(self.parts) + 0.5) * self.part - _COLUMNS / 2
        self.moves = np.multiply.outer(middles, self.bends).round().astype(int)
        """Parts × bends × (along, around), in steps."""
        self.furthest_move = int(self.moves.max())
        self.period = 2 * _ROWS - parameters.least_overlap[0]
        """Rows, with enough zeros that no roll wraps round."""
        self.frequencies = self.period // 2 + 1
        self._forward = _fourier(self.frequencies, _ROWS, self.period)
        self._forms: WeakKeyDictionary[Features, Coarse] = WeakKeyDictionary()

    def coarse(self, features: Features) -> Coarse:
        """Computed once, and kept as long as the features are."""
        form = self._forms.get(features)
        if form is None:
            cells = halved(features)
            cells /= max(float(np.linalg.norm(cells)), 1)
            plane = (cells.transpose(0, 2, 1).reshape(-1, _COLUMNS) @ _ALONG.T).reshape(_ROWS, -1)
            power = np.square(np.abs(_AROUND @ plane)).reshape(_ROWS, COARSE_BITS, -1).sum(axis=1).ravel()
            waves = np.zeros((self.frequencies, _COLUMNS + self.part, COARSE_BITS), np.complex64)
            around = self._forward @ cells.reshape(_ROWS, -1)
            waves[:, self.lead : self.lead + _COLUMNS] = around.reshape(-1, *cells.shape[1:])
            form = self._forms[features] = Coarse(waves, power / max(float(power.sum()), 1e-9))
        return form


search_plan = cache(SearchPlan)


def strided(array: Array, shape: tuple[int, ...], steps: tuple[int, ...]) -> Array:
    """Overlapping windows on a contiguous array. Ten times quicker to set up than NumPy's own helpers."""
    return np.ndarray(shape, array.dtype, array, 0, [step * array.itemsize for step in steps])


def search(
    fixed: Sequence[Features],
    moving: Sequence[Features],
    settings: MatchSettings,
    parameters: ScoreParameters,
) -> Search:
    """One side holds a single finger, which is tried on all of the other side at once."""
    rolls = min(settings.roll_range // 2, _ROWS - parameters.least_overlap[0])
    slides = min(settings.slide_range // 2, _COLUMNS - parameters.least_overlap[1])
    plan = search_plan(parameters)
    starts, gains, inverse = _candidates(plan, rolls, slides)
    table = _part_scores(plan, fixed, moving, inverse, slides)
    count, row = table.shape[-1], table[0].size
    places = table.size // count - 2 * rolls * row // count - 2 * slides
    windows = strided(table, (places, 2 * rolls + 1, (2 * slides + 1) * count), (count, row, 1))
    sums = windows[starts[0]]
    for part in starts[1:]:
        sums += windows[part]
    scores = cv2.transpose(sums.reshape(-1, count)).reshape(count, *gains.shape).astype(np.float32)
    scores *= gains

    pairs = np.arange(count)
    bend, roll, slide = np.unravel_index(scores.reshape(count, -1).argmax(axis=1), gains.shape)
    surfaces = scores[pairs, bend]
    stretch, twist = plan.bends[bend].T
    transforms = np.zeros((count, 2, 3))
    transforms[:, 0, 0], transforms[:, 1, 0], transforms[:, 1, 1] = 1 + stretch, twist, 1
    # Where between the steps the peak lies, by a parabola through its neighbours in each direction.
    at, last = np.array([slide, roll]), np.array([[2 * slides], [2 * rolls]])
    nearby = np.minimum(np.maximum(at + _NEIGHBOURS, 0), last)
    before, after = surfaces[pairs, nearby[..., 1, :], nearby[..., 0, :]]
    peaks = surfaces[pairs, roll, slide]
    between = 0.5 * (after - before) / np.maximum(2 * peaks - before - after, 1e-9) * ((at > 0) & (at < last))
    transforms[:, :, 2] = STEP * (at + between - last / 2).T - plan.bends[bend] * _MIDDLE
    shifts = (STEP * np.arange(-reach, reach + 1) for reach in (rolls, slides))
    return Search(transforms, peaks, surfaces, *shifts)


def _part_scores(
    plan: SearchPlan, fixed: Sequence[Features], moving: Sequence[Features], inverse: Array, slides: int
) -> Array:
    """Rolls × parts × places × pairs, in a margin of zeros for what is not tried.

    A roll is a shift around the finger, so one matrix product for each frequency serves all rolls.
    """
    if len(moving) == 1:
        products = _correlations(_places(plan, moving), _parts(plan, fixed), -1j, inverse).swapaxes(1, 2)
    else:
        products = _correlations(_parts(plan, fixed), _places(plan, moving), 1j, inverse)
    margin, count = slides + plan.furthest_move, products.shape[-1]
    table = np.zeros(
        (len(inverse) + 2 * plan.furthest_move, plan.parts, _COLUMNS + 2 * margin, count), np.int16
    )
    table[plan.furthest_move : -plan.furthest_move, :, margin:-margin] = products
    return table


def _parts(plan: SearchPlan, fingers: Sequence[Features]) -> Array:
    """Frequencies × parts × fingers × a part's waves."""
    cut = [
        plan.coarse(each)
        .waves[:, plan.lead : plan.lead + _COLUMNS]
        .reshape(plan.frequencies, plan.parts, 1, -1)
        for each in fingers
    ]
    return np.concatenate(cut, axis=2)


def _places(plan: SearchPlan, fingers: Sequence[Features]) -> Array:
    """The same for every place where a part can lie."""
    shape = plan.frequencies, _COLUMNS, 1, plan.part * COARSE_BITS
    steps = (_COLUMNS + plan.part) * COARSE_BITS, COARSE_BITS, 0, 1
    return np.concatenate([strided(plan.coarse(each).waves, shape, steps) for each in fingers], axis=2)


def _correlations(one: Array, many: Array, quarter_turn: complex, inverse: Array) -> Array:
    """Rolls × the one's windows × the many's windows × fingers.

    Read as pairs of reals, a·b is the real part of conj(a)·b, and a quarter turn gives the imaginary part.
    """
    frequencies, windows, _, size = one.shape
    both = np.concatenate([one, one * np.complex64(quarter_turn)], axis=1).reshape(frequencies, -1, size)
    products = both.view(np.float32) @ many.reshape(frequencies, -1, size).view(np.float32).mT
    rolled = inverse @ products.reshape(2 * frequencies, -1)
    return rolled.astype(np.int16).reshape(len(inverse), windows, *many.shape[1:3])


@lru_cache(maxsize=32)
def _candidates(plan: SearchPlan, rolls: int, slides: int) -> tuple[Array, Array, Array]:
    """Where each part's window starts in the table at each bend; each sum's gain; the way back to rolls."""
    part, margin = np.arange(plan.parts)[:, None], slides + plan.furthest_move
    place = margin + plan.lead + part * plan.part - slides + plan.moves[..., 0]
    starts = ((plan.furthest_move + plan.moves[..., 1]) * plan.parts + part) * (_COLUMNS + 2 * margin) + place

    # A mean over a small overlap is noisy, so it is weighed by the overlap's root.
    roll, slide = np.ogrid[-rolls : rolls + 1, -slides : slides + 1]
    overlap = (1 - np.abs(roll) / _ROWS) * (1 - np.abs(slide) / _COLUMNS)
    gains = plan.preference[:, None, None] / np.sqrt(overlap) / _UNIT

    frequencies = np.arange(plan.frequencies)
    has_twin = (frequencies > 0) & (2 * frequencies < plan.period)
    waves = np.exp(2j * np.pi / plan.period * roll * frequencies) * (1 + has_twin) * _UNIT / plan.period
    return starts, gains.astype(np.float32), waves.conj().astype(np.complex64).view(np.float32)


def outline_slide(fixed: Array, moving: Array, parameters: ScoreParameters) -> float:
    """Iterative closest point on two straightened outlines, given as the radius at each column or 0.

    Edges are nearly level, so a point's closest point lies on the other edge's tangent at the same column.
    Each round solves for the slide and a change of width that bring the points onto those tangents.
    """
    slide, known = 0.0, np.flatnonzero(moving)
    if len(known) < parameters.icp_fewest_points:
        return slide
    slopes = np.gradient(moving[known])
    for _ in range(parameters.icp_rounds):
        whole = round(slide)
        facing = np.pad(fixed, len(fixed))[(known - whole + len(fixed)).clip(0, 3 * len(fixed) - 1)]
        if np.count_nonzero(facing) < parameters.icp_fewest_points:
            break
        gap, slope = (moving[known] - facing)[facing > 0], slopes[facing > 0]
        lean = slope - slope.mean()
        slide = whole - (float(lean @ gap) + parameters.icp_damping * whole) / (
            float(lean @ lean) + parameters.icp_damping
        )
    return slide
