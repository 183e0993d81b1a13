"""Principal curvature: the gradient's direction spreads out from a vein, however faint that is.

J. H. Choi, W. Song, T. Kim, S.-R. Lee and H. C. Kim, "Finger vein extraction using gradient normalization and
principal curvature", Image Processing: Machine Vision Applications II, SPIE 7251, 2009.
"""

import numpy as np

from fvgui.baselines.filters import above_median, gaussian_derivative
from fvgui.domain.image import Array


def principal_curvature(image: Array, mask: Array, sigma: float, least_gradient: float) -> Array:
    """Finds the veins, as a boolean image. `image` and `mask` are rows × columns.

    A gradient under `least_gradient` of the steepest counts as noise.
    """
    dx, dy = gaussian_derivative(image, sigma, 0, 1), gaussian_derivative(image, sigma, 1, 0)
    steepness = np.sqrt(dx**2 + dy**2)
    scale = (steepness > least_gradient * steepness.max()) / (steepness + np.float32(1e-12))
    dx, dy = dx * scale, dy * scale
    dxx, dxy, dyy = (
        gaussian_derivative(field, sigma / 2**0.5, *orders)
        for field, orders in ((dx, (0, 1)), (dy, (0, 1)), (dy, (1, 0)))
    )
    larger_eigenvalue = (dxx + dyy + np.sqrt((dxx - dyy) ** 2 + 4 * dxy**2)) / 2
    return above_median(mask * larger_eigenvalue)
