"""Lays one finger on another: outlines first, then the whole finger, then each patch."""

from dataclasses import dataclass

import numpy as np

from fvgui.domain.image import Array
from fvgui.domain.match import Doubts, MatchSettings, Registration
from fvgui.domain.sample import Features
from fvgui.engine.cells import coarse
from fvgui.engine.chance import extent, richness
from fvgui.engine.glass import glass_allowance
from fvgui.engine.icp import outline_slide
from fvgui.engine.patches import PatchGrid, score_patches
from fvgui.engine.refinement import refined
from fvgui.engine.search import Search, search

_WORTH_A_CLOSER_LOOK = 0.2
"""Nearly all different fingers agree less, and are settled in half the time."""


@dataclass(frozen=True, eq=False)
class Registered:
    """Each transform leads from the fixed strip's pixels to the moving one's."""

    by_outline: Array
    search: Search
    transform: Array
    grid: PatchGrid
    doubts: Doubts


def register(fixed: Features, moving: Features, settings: MatchSettings) -> Registered:
    first, second = coarse(fixed), coarse(moving)
    slide = outline_slide(first.edge, second.edge)
    by_outline = np.array([[1, 0, slide], [0, 1, 0]])
    found = search(first, second, slide, settings.roll_range, settings.slide_range)
    transform = by_outline if settings.registration is Registration.ICP else found.transform
    reach = settings.local_range if settings.registration is Registration.LOCAL else 0
    grid = score_patches(fixed, moving, transform, settings, reach)
    glass = 0.0
    if grid.agreement > _WORTH_A_CLOSER_LOOK:
        if reach:
            transform, grid = refined(fixed, moving, transform, grid, settings)
        glass = glass_allowance(fixed, moving, transform, grid)
    doubts = Doubts(glass, richness(first, second), extent(first, second, grid))
    return Registered(by_outline, found, transform, grid, doubts)
