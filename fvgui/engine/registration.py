"""Lays one finger on another: outlines first, then the whole finger, then each patch."""

from dataclasses import dataclass

import numpy as np

from fvgui.domain.image import Array
from fvgui.domain.match import MatchSettings, Registration
from fvgui.domain.sample import Features
from fvgui.engine.cells import coarse
from fvgui.engine.icp import outline_slide
from fvgui.engine.patches import PatchGrid, score_patches
from fvgui.engine.search import Search, search


@dataclass(frozen=True, eq=False)
class Registered:
    """Each transform leads from the fixed strip's pixels to the moving one's."""

    by_outline: Array
    search: Search
    transform: Array
    grid: PatchGrid
    least_shown: float
    """The mean confidence of the finger that shows less."""


def register(fixed: Features, moving: Features, settings: MatchSettings) -> Registered:
    first, second = coarse(fixed), coarse(moving)
    slide = outline_slide(first.edge, second.edge)
    by_outline = np.array([[1, 0, slide], [0, 1, 0]])
    found = search(first, second, slide, settings.roll_range, settings.slide_range)
    transform = by_outline if settings.registration is Registration.ICP else found.transform
    reach = settings.local_range if settings.registration is Registration.LOCAL else 0
    grid = score_patches(fixed, moving, transform, settings, reach)
    return Registered(by_outline, found, transform, grid, min(first.shown, second.shown))
