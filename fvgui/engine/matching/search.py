"""features → alignment: the best roll, slide, stretch and twist of the whole finger, at half resolution.

The fixed finger is cut into a few parts along its length, and each part is correlated with the moving
finger at every roll and place. A bend (a stretch, a twist or both) moves each part by its own amount, so its
score is a sum of entries of that one table. A cut region's size is only a guess, so where its fit is in
doubt, it gets a table for each of a few scales. The tests have the same search as plain loops.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import chain
from weakref import WeakKeyDictionary

import cv2
import numpy as np

from fvgui.domain.arrays import Floats, Integers, Spectrum
from fvgui.domain.match import MatchSettings
from fvgui.domain.sample import CELL, STRIP_SHAPE, Features
from fvgui.engine.arithmetic import strided
from fvgui.engine.correlation import fourier, real_inverse
from fvgui.engine.matching.coarse import COLUMNS, ROWS, halved, rescaled
from fvgui.engine.parameters import COARSE_BITS, ScoreParameters

STEP = 2 * CELL
"""Strip pixels per step of the search."""
Pair = tuple[Features, Features]
"""The fixed finger and the moving one."""

_MIDDLE = (np.array(STRIP_SHAPE[::-1]) - 1) / 2
_SEARCHED_TOGETHER = 32
"""More pairs would not fit the processor's cache."""
_NEIGHBOURS = np.array([-np.eye(2), np.eye(2)], int)[..., None]
_UNIT = np.iinfo(np.int16).max // 2
"""Correlations are summed as 16-bit integers, in which this stands for 1."""


@dataclass(frozen=True, eq=False)
class Search:
    """What the global search found. Every array but the last two has one entry for each pair."""

    transforms: Floats
    """From the fixed strip's pixels to the moving one's."""
    peaks: Floats
    shift_scores: Floats
    """The correlation at each roll and slide, at the best stretch and twist."""
    rolls: Integers
    slides: Integers


class SearchPlan:
    """What follows from the parameters: the parts, the bends that move them, and the frequencies."""

    def __init__(self, parameters: ScoreParameters) -> None:
        self.part, self.parts = parameters.part, COLUMNS // parameters.part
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
        middles = (np.arange(self.parts) + 0.5) * self.part - COLUMNS / 2
        self.moves = np.multiply.outer(middles, self.bends).round().astype(int)
        """Parts × bends × (along, around), in steps."""
        self.furthest_move = int(self.moves.max())
        self.periods = 2 * ROWS - parameters.least_overlap[0], 2 * COLUMNS - parameters.least_overlap[1]
        """Rows and columns, with enough zeros that no roll or slide wraps round."""
        self.frequencies = self.periods[0] // 2 + 1
        self.around = fourier(np.arange(self.frequencies), np.arange(ROWS), self.periods[0])
        highest = int(self.periods[1] / parameters.rigid_wavelength)
        self.long_waves = np.arange(-highest, highest + 1)
        self.along = fourier(self.long_waves, np.arange(COLUMNS), self.periods[1])
        self._forms: WeakKeyDictionary[Features, Coarse] = WeakKeyDictionary()

    def coarse(self, features: Features) -> "Coarse":
        """A finger's coarse form. It is computed once, and kept as long as the features are."""
        form = self._forms.get(features)
        if form is None:
            form = self._forms[features] = Coarse(halved(features), self)
        return form


search_plan = cache(SearchPlan)


class Coarse:
    """One finger's halved cells, scaled to unit length, as the waves that the searches multiply."""

    def __init__(self, cells: Floats, plan: SearchPlan) -> None:
        cells = cells / np.float32(max(cv2.norm(cells.ravel()), 1))
        around = (plan.around @ cells.reshape(ROWS, -1)).reshape(-1, COLUMNS, COARSE_BITS)
        waves = np.zeros((plan.frequencies, COLUMNS + plan.part, COARSE_BITS), np.complex64)
        inner = waves[:, plan.lead : plan.lead + COLUMNS]
        inner[:] = around
        self.parts = inner.reshape(plan.frequencies, plan.parts, 1, -1)
        """Frequencies around the finger × parts × 1 × a part's waves."""
        shape = plan.frequencies, COLUMNS, 1, plan.part * COARSE_BITS
        self.places = strided(waves, shape, (waves[0].size, COARSE_BITS, 0, 1))
        """The same for every place where the other finger's part can lie."""
        by_column = around.transpose(2, 0, 1).reshape(-1, COLUMNS)
        self.long_waves = (by_column @ plan.along.T).reshape(COARSE_BITS, plan.frequencies, -1)
        """Bits × frequencies around × the low frequencies along."""


CoarsePair = tuple[Coarse, Coarse]


def rigid_peaks(pairs: Sequence[Pair], settings: MatchSettings, parameters: ScoreParameters) -> Floats:
    """Each pair's best correlation over rolls and slides alone. It costs a fifth of `search`."""
    grid = _shift_grid(settings, parameters)
    coarse = grid.plan.coarse
    products = np.array(
        [(coarse(fixed).long_waves.conj() * coarse(moving).long_waves).sum(axis=0) for fixed, moving in pairs]
    )
    # One product for all pairs is quicker than one for each.
    by_slide = products.reshape(-1, len(grid.to_slides)) @ grid.to_slides
    by_slide = np.ascontiguousarray(by_slide.reshape(len(pairs), -1, len(grid.slides)).mT).view(np.float32)
    surfaces = by_slide.reshape(-1, by_slide.shape[-1]) @ grid.to_rolls.T
    return (surfaces.reshape(len(pairs), -1) * grid.gains[0].T.ravel()).max(axis=1)


def search(pairs: Sequence[Pair], settings: MatchSettings, parameters: ScoreParameters) -> Search:
    """Finds the scale, bend, roll and slide at which each pair correlates best."""
    grid = _shift_grid(settings, parameters)
    plan = grid.plan
    bend, surfaces = _best_bends([(plan.coarse(fixed), plan.coarse(moving)) for fixed, moving in pairs], grid)
    scales = np.ones((len(pairs), 2))
    rows = _cuts_in_doubt(pairs, surfaces.max(axis=(1, 2)), parameters)
    cells = {pairs[row][1]: halved(pairs[row][1]) for row in rows}
    for scale in parameters.cut_scales if cells else ():
        forms = {moving: Coarse(rescaled(each, *scale), plan) for moving, each in cells.items()}
        tried = [(plan.coarse(pairs[row][0]), forms[pairs[row][1]]) for row in rows]
        for row, its_bend, surface in zip(rows, *_best_bends(tried, grid), strict=True):
            if surface.max() > surfaces[row].max():
                scales[row], bend[row], surfaces[row] = scale, its_bend, surface
    peaks, shifts = _peaks(surfaces)
    transforms = _transforms(scales, plan.bends[bend], STEP * shifts)
    return Search(transforms, peaks, surfaces, STEP * grid.rolls, STEP * grid.slides)


def _cuts_in_doubt(pairs: Sequence[Pair], peaks: Floats, parameters: ScoreParameters) -> list[int]:
    """The places of the pairs that fit only fairly, and in which a finger shows no edge."""
    is_fair = (peaks >= parameters.worth_moving_patches) & (peaks < parameters.sure_of_cut)
    return [row for row in is_fair.nonzero()[0].tolist() if not all(each.radius.any() for each in pairs[row])]


def _transforms(scales: Floats, bends: Floats, shifts: Floats) -> Floats:
    """Pairs × 2 × 3: the bend, the shift and then the scale. Bend and scale leave the middle in place."""
    transforms = np.zeros((len(scales), 2, 3))
    transforms[:, :, :2] = np.eye(2)
    transforms[:, :, 0] += bends
    transforms[:, :, 2] = shifts - bends * _MIDDLE[0] - _MIDDLE
    transforms *= scales[:, :, None]
    transforms[:, :, 2] += _MIDDLE
    return transforms


class _ShiftGrid:
    """The rolls and slides that the settings ask for, and all that follows from them."""

    def __init__(self, settings: MatchSettings, parameters: ScoreParameters) -> None:
        self.plan = plan = search_plan(parameters)
        rolls = min(settings.roll_range // 2, ROWS - parameters.least_overlap[0])
        slides = min(settings.slide_range // 2, COLUMNS - parameters.least_overlap[1])
        self.rolls, self.slides = np.arange(-rolls, rolls + 1), np.arange(-slides, slides + 1)
        self.to_rolls = real_inverse(self.rolls, plan.periods[0])
        self.to_slides = fourier(plan.long_waves, -self.slides, plan.periods[1]) / plan.periods[1]
        # A mean over a small overlap is noisy, so it is weighed by the overlap's root.
        overlap = np.outer(1 - np.abs(self.rolls) / ROWS, 1 - np.abs(self.slides) / COLUMNS)
        self.gains = (plan.preference[:, None, None] / np.sqrt(overlap)).astype(np.float32)
        """Bends × rolls × slides."""
        self.margins = plan.furthest_move, slides + plan.furthest_move
        """The zeros around the table, in rolls and in places, for what a bend moves out of it."""
        self.table_shape = len(self.rolls) + 2 * self.margins[0], plan.parts, COLUMNS + 2 * self.margins[1]
        part = np.arange(plan.parts)[:, None]
        roll = self.margins[0] + plan.moves[..., 1]
        place = self.margins[1] + plan.lead + part * plan.part - slides + plan.moves[..., 0]
        self.starts = np.ravel_multi_index((roll, part, place), self.table_shape)
        """Parts × bends: the part's entry in the table at the first roll and slide."""


_shift_grid = lru_cache(maxsize=32)(_ShiftGrid)


def _batches(pairs: Sequence[CoarsePair]) -> Iterator[list[int]]:
    """The pairs' places, in batches that share a finger, as a probe's pairs do."""
    uses, groups = Counter(chain.from_iterable(pairs)), defaultdict(list)
    for i, (fixed, moving) in enumerate(pairs):
        groups[(fixed, None) if uses[fixed] >= uses[moving] else (None, moving)].append(i)
    for group in groups.values():
        count = math.ceil(len(group) / _SEARCHED_TOGETHER)
        yield from (group[i::count] for i in range(count))


def _best_bends(pairs: Sequence[CoarsePair], grid: _ShiftGrid) -> tuple[Integers, Floats]:
    """Each pair's best bend, and its correlations at that bend, as pairs × rolls × slides."""
    bend = np.empty(len(pairs), int)
    surfaces = np.empty((len(pairs), *grid.gains[0].shape), np.float32)
    for batch in _batches(pairs):
        bend[batch], surfaces[batch] = _best_in_batch([pairs[i] for i in batch], grid)
    return bend, surfaces


def _best_in_batch(pairs: Sequence[CoarsePair], grid: _ShiftGrid) -> tuple[Integers, Floats]:
    table, count = _part_scores(pairs, grid), len(pairs)
    shape = grid.starts.max() + 1, len(grid.rolls), len(grid.slides) * count
    windows = strided(table, shape, (count, table[0].size, 1))
    sums = windows[grid.starts[0]]
    for starts in grid.starts[1:]:
        sums += windows[starts]
    scores = cv2.transpose(sums.reshape(-1, count)).reshape(count, *grid.gains.shape) * grid.gains
    bend = scores.reshape(count, -1).argmax(axis=1) // grid.gains[0].size
    return bend, scores[np.arange(count), bend] / _UNIT


def _part_scores(pairs: Sequence[CoarsePair], grid: _ShiftGrid) -> Integers:
    """The table: rolls × parts × places × pairs. The pairs share their fixed or their moving finger."""
    fixed, moving = zip(*pairs, strict=True)
    if len(set(fixed)) == 1:
        scores = _correlations(fixed[0].parts, [each.places for each in moving], 1j, grid)
    else:
        scores = _correlations(moving[0].places, [each.parts for each in fixed], -1j, grid).swapaxes(1, 2)
    table = np.zeros((*grid.table_shape, len(pairs)), np.int16)
    table[grid.margins[0] : -grid.margins[0], :, grid.margins[1] : -grid.margins[1]] = scores
    return table


def _correlations(
    one: Spectrum, others: Sequence[Spectrum], quarter_turn: complex, grid: _ShiftGrid
) -> Integers:
    """Rolls × the one finger's windows × the others' windows × the others.

    A roll is a shift around the finger, so one matrix product for each frequency serves all rolls. Read as
    pairs of reals, a·b is the real part of conj(a)·b, and a quarter turn gives the imaginary part.
    """
    frequencies, windows, _, size = one.shape
    many = np.concatenate(others, axis=2)
    both = np.concatenate([one, one * np.complex64(quarter_turn)], axis=1).reshape(frequencies, -1, size)
    products = both.view(np.float32) @ many.reshape(frequencies, -1, size).view(np.float32).mT
    rolled = grid.to_rolls * _UNIT @ products.reshape(2 * frequencies, -1)
    return rolled.astype(np.int16).reshape(len(rolled), windows, *many.shape[1:3])


def _peaks(surfaces: Floats) -> tuple[Floats, Floats]:
    """Each surface's peak, and its (slide, roll) from the middle. A parabola places it between the steps."""
    count, rolls, slides = surfaces.shape
    pairs, (roll, slide) = np.arange(count), np.divmod(surfaces.reshape(count, -1).argmax(axis=1), slides)
    at, last = np.array([slide, roll]), np.array([[slides - 1], [rolls - 1]])
    nearby = np.minimum(np.maximum(at + _NEIGHBOURS, 0), last)
    before, after = surfaces[pairs, nearby[..., 1, :], nearby[..., 0, :]]
    peaks = surfaces[pairs, roll, slide]
    between = 0.5 * (after - before) / np.maximum(2 * peaks - before - after, 1e-9) * ((at > 0) & (at < last))
    return peaks, (at + between - last / 2).T
