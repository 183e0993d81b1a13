"""outlines → slide: iterative closest point (ICP), the first level of the patch paper's registration."""

import numpy as np

from fvgui.domain.arrays import Floats
from fvgui.engine.parameters import ScoreParameters


def outline_slide(fixed: Floats, moving: Floats, parameters: ScoreParameters) -> float:
    """The slide that lays one straightened outline on another. Each is the radius at every column, or 0.

    Edges are nearly level, so a point's closest point lies on the other edge's tangent at the same column.
    Each round solves for the slide and a change of width that bring the points onto those tangents.
    """
    slide, known = 0.0, moving.nonzero()[0]
    if len(known) < parameters.icp_fewest_points:
        return slide
    radii = moving[known]
    slopes = np.gradient(radii)
    padded = np.concatenate([[0], fixed, [0]])
    for _ in range(parameters.icp_rounds):
        whole = round(slide)
        facing = padded.take(known - whole + 1, mode="clip")
        is_faced = facing > 0
        if (count := np.count_nonzero(is_faced)) < parameters.icp_fewest_points:
            break
        gap, slope = (radii - facing)[is_faced], slopes[is_faced]
        lean = slope - slope.sum() / count
        slide = whole - (float(lean @ gap) + parameters.icp_damping * whole) / (
            float(lean @ lean) + parameters.icp_damping
        )
    return slide
