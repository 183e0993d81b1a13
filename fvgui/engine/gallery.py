"""Picks, from many fingers, the few that are worth a full comparison."""

from collections.abc import Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from fvgui.domain.image import Array
from fvgui.domain.sample import Features
from fvgui.engine.cells import COARSE_BITS, COARSE_SHAPE, halved

SHORTLIST = 90
_ROLLS, _SLIDES = 7, 7
_CHUNK = 1024


class Gallery:
    """Keeps a 1 KB sketch of each finger. One matrix product tries the probe on them all, at every shift."""

    def __init__(self, features: Sequence[Features]) -> None:
        self._count = len(features)
        if self._count > SHORTLIST:
            self._sketches = np.stack([_sketch(finger) for finger in features])

    def shortlist(self, probe: Features) -> Array:
        if self._count <= SHORTLIST:
            return np.arange(self._count)
        return np.sort(np.argpartition(-self.likeness(probe), SHORTLIST)[:SHORTLIST])

    def likeness(self, probe: Features) -> Array:
        padded = np.pad(halved(probe), ((_ROLLS, _ROLLS), (_SLIDES, _SLIDES), (0, 0)))
        windows = sliding_window_view(padded, (*COARSE_SHAPE, COARSE_BITS))[:, :, 0, :, 1::4]
        shifted = windows.reshape(-1, self._sketches.shape[1])
        shifted = shifted / np.maximum(np.linalg.norm(shifted, axis=1, keepdims=True), 1)
        chunks = (self._sketches[start : start + _CHUNK] for start in range(0, self._count, _CHUNK))
        return np.concatenate([(chunk.astype(np.float32) @ shifted.T).max(axis=1) for chunk in chunks])


def _sketch(features: Features) -> Array:
    """Veins run lengthwise, so every fourth column is enough. Every row is needed."""
    cells = halved(features)[:, 1::4].ravel()
    scale = 40 * len(cells) ** 0.5 / max(float(np.linalg.norm(cells)), 1)
    return np.clip(cells * scale, -127, 127).astype(np.int8)
