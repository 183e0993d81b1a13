"""The wide line detector: a pixel is vein if most of the disc around it is brighter.

B. Huang, Y. Dai, R. Li, D. Tang and W. Li, "Finger-vein authentication based on wide line detector and
pattern normalization", International Conference on Pattern Recognition, 2010.
"""

import cv2
import numpy as np

from fvgui.domain.image import Array


def wide_line(image: Array, mask: Array, radius: int, contrast: float) -> Array:
    """Finds the veins, as a boolean image. `image` and `mask` are rows × columns.

    A neighbour within `radius` counts as brighter if it is so by more than `contrast`.
    """
    rows, columns = image.shape
    padded = cv2.copyMakeBorder(image, radius, radius, radius, radius, cv2.BORDER_REPLICATE)
    offsets = np.arange(-radius, radius + 1)
    disc = np.argwhere(np.add.outer(offsets**2, offsets**2) <= radius**2).tolist()
    # In the flattened image each neighbour is one contiguous slice, which is several times quicker.
    flat, width = padded.ravel(), padded.shape[1]
    length, centre = (rows - 1) * width + columns, radius * width + radius
    limit = flat[centre : centre + length] + np.float32(contrast)
    brighter = np.zeros(rows * width, np.min_scalar_type(len(disc)))
    counts = brighter[:length]
    for top, left in disc:
        start = top * width + left
        counts += (flat[start : start + length] > limit).view(np.uint8)
    return mask & (brighter.reshape(rows, width)[:, :columns] >= len(disc) // 2)
