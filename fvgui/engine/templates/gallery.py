"""Picks, from many fingers, the few that are worth a full comparison."""

from collections.abc import Sequence

import numpy as np

from fvgui.domain.image import Array
from fvgui.domain.sample import Features
from fvgui.engine.matching.search import halved
from fvgui.engine.parameters import (
    SHORTLIST,
    SHORTLIST_SHIFTS,
    SHORTLIST_SPREAD,
    SHORTLIST_STRETCHES,
    SHORTLIST_STRIDE,
)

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
        ways = [probe, probe.turned()] if probe.turned else [probe]
        shifted = np.concatenate([_at_every_shift(halved(way)) for way in ways])
        shifted = shifted / np.maximum(np.linalg.norm(shifted, axis=1, keepdims=True), 1)
        chunks = (self._sketches[start : start + _CHUNK] for start in range(0, self._count, _CHUNK))
        return np.concatenate([(chunk.astype(np.float32) @ shifted.T).max(axis=1) for chunk in chunks])


def _sketch(features: Features) -> Array:
    cells = halved(features)[:, 1::SHORTLIST_STRIDE].ravel()
    scale = SHORTLIST_SPREAD * len(cells) ** 0.5 / max(float(np.linalg.norm(cells)), 1)
    most = np.iinfo(np.int8).max
    return np.clip(cells * scale, -most, most).astype(np.int8)


def _at_every_shift(cells: Array) -> Array:
    """A row for each roll, slide and stretch: the cells that would then face a sketch's."""
    rows, columns, _ = cells.shape
    shifts = np.arange(-SHORTLIST_SHIFTS, SHORTLIST_SHIFTS + 1)
    sketched = np.arange(1, columns, SHORTLIST_STRIDE)
    stretched = sketched + np.outer(SHORTLIST_STRETCHES, sketched - (columns - 1) / 2).round().astype(int)
    along = (stretched + shifts[:, None, None]).reshape(-1, len(sketched))
    around = np.arange(rows) + shifts[:, None]
    # Whatever lies off the strip reads the zeros that are added at its far sides.
    padded = np.pad(cells, ((0, 1), (0, 1), (0, 0)))
    facing = padded[around.clip(-1, rows)[:, None, :, None], along.clip(-1, columns)[:, None]]
    return facing.reshape(len(around) * len(along), -1)
