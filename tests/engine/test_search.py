"""The searches and the patch sums, beside slow and obvious versions of them."""

from dataclasses import replace
from itertools import product

import cv2
import numpy as np
import pytest

from fvgui.domain.match import MatchSettings
from fvgui.engine.describing.features import unpack
from fvgui.engine.matching.coarse import halved
from fvgui.engine.matching.patches import patch_layout, score_patches
from fvgui.engine.matching.search import rigid_peaks, search, search_plan
from fvgui.engine.parameters import DEFAULTS
from tests.fingers import image

SETTINGS = MatchSettings(roll_range=8, slide_range=8)
SHIFTS = range(-4, 5)


@pytest.fixture(scope="module")
def pairs(engine):
    first, again, other = (engine.extract(image(*each)).features for each in [(1, 0), (1, 1), (2, 0)])
    return [(first, again), (first, other), (again, first), (other, first)]


def plain_correlations(fixed, moving, stretch=0.0, twist=0.0):
    """Rolls × slides. Each part of the fixed finger moves as the bend moves its middle."""
    first, second = (cells / np.linalg.norm(cells) for cells in (halved(fixed), halved(moving)))
    second, found = np.pad(second, ((16, 16), (16, 16), (0, 0))), np.zeros((len(SHIFTS), len(SHIFTS)))
    for (i, roll), (j, slide), start in product(enumerate(SHIFTS), enumerate(SHIFTS), range(0, 32, 4)):
        middle = start + 2 - 16
        top, left = roll + round(twist * middle), start + slide + round(stretch * middle)
        if -2 <= left < 30:
            facing = second[16 + top : 32 + top, 16 + left : 20 + left]
            overlap = (1 - abs(roll) / 16) * (1 - abs(slide) / 32)
            found[i, j] += (first[:, start : start + 4] * facing).sum() / overlap**0.5
    return found


def test_the_search_finds_what_trying_every_bend_and_shift_finds(pairs):
    plan, found = search_plan(DEFAULTS), search(pairs, MatchSettings(roll_range=20, slide_range=8), DEFAULTS)
    for row in 0, 2:
        tried = [
            plain_correlations(*pairs[row], *bend) * preference
            for bend, preference in zip(plan.bends, plan.preference, strict=True)
        ]
        best = max(tried, key=np.max)
        assert found.peaks[row] == pytest.approx(best.max(), abs=1e-3)
        assert found.shift_scores[row, 6:-6] == pytest.approx(best, abs=1e-3)


def test_a_pair_is_searched_alike_in_any_batch(pairs):
    together = search(pairs, SETTINGS, DEFAULTS)
    for row, pair in enumerate(pairs):
        assert search([pair], SETTINGS, DEFAULTS).transforms[0] == pytest.approx(
            together.transforms[row], abs=0.05
        )


@pytest.mark.parametrize("scale", DEFAULTS.cut_scales)
def test_a_region_that_was_cut_at_another_scale_is_laid_on_its_finger(pairs, scale):
    finger, linear, middle = pairs[0][0], np.diag(scale), np.array([31.5, 15.5])
    to_region = np.column_stack([linear, middle - linear @ middle])
    bits, confidence = (
        cv2.warpAffine(cells, to_region, (64, 32), flags=cv2.INTER_NEAREST)
        for cells in (finger.bits, finger.confidence)
    )
    region = replace(finger, bits=bits, confidence=confidence, radius=0 * finger.radius)
    [transform] = search([(finger, region)], SETTINGS, replace(DEFAULTS, sure_of_cut=1)).transforms
    assert transform[:, :2] == pytest.approx(linear)
    assert transform @ (63.5, 31.5, 1) == pytest.approx((63.5, 31.5), abs=1)


def test_the_rigid_peak_is_that_of_a_plain_correlation_if_it_reads_all_waves(pairs):
    expected = [plain_correlations(*pair).max() for pair in pairs]
    all_waves = replace(DEFAULTS, rigid_wavelength=2.01)
    assert rigid_peaks(pairs, SETTINGS, all_waves) == pytest.approx(expected, abs=0.01)


@pytest.mark.parametrize("reach", [0, 1])
def test_a_patch_scores_the_weighted_agreement_of_its_cells(pairs, reach):
    layout, (down, along) = patch_layout(MatchSettings(), DEFAULTS), (2, 3)
    transforms = np.array([[[1.0, 0, 2 * along], [0, 1, 2 * down]]] * len(pairs))
    grid, _ = score_patches(pairs, transforms, layout, reach, DEFAULTS)
    for (row, (fixed, moving)), patch in product(enumerate(pairs), (0, 17, 24)):
        (x, y), (width, height), (right, lower) = layout.corners[patch], layout.size, grid.shifts[row, patch]
        ours = np.s_[y : y + height, x : x + width]
        top, left = y + down + lower, x + along + right
        theirs = np.s_[top : top + height, left : left + width]
        weights = fixed.confidence[ours] / 255 * moving.confidence[theirs] / 255
        agreement = 2 * (unpack(fixed.bits)[ours] == unpack(moving.bits)[theirs]).mean(axis=2) - 1
        assert grid.weights[row, patch] == pytest.approx(weights.mean(), abs=1e-4)
        mean = np.average(agreement, weights=weights)
        odds = DEFAULTS.agreement_gain * abs(mean) / (1 - abs(mean))
        assert grid.scores[row, patch] == pytest.approx(np.sign(mean) * odds / (1 + odds), abs=1e-4)
