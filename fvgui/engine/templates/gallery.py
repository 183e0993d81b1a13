"""Picks, from many fingers, the few that are worth a full comparison."""

from collections.abc import Sequence

import numpy as np

from fvgui.domain.image import Array
from fvgui.domain.sample import Features
from fvgui.engine.matching.search import halved
from fvgui.engine.parameters import ShortlistParameters

_CHUNK = 1024


class Gallery:
    """Keeps a 1 KB sketch of each finger. One matrix product tries the probe on them all, at every shift."""

    def __init__(self, features: Sequence[Features], parameters: ShortlistParameters) -> None:
        self._count, self._parameters = len(features), parameters
        if self._count > parameters.shortlist:
            self._sketches = np.stack([_sketch(finger, parameters) for finger in features])

    def shortlist(self, probe: Features) -> Array:
        length = self._parameters.shortlist
        if self._count <= length:
            return np.arange(self._count)
        return np.sort(np.argpartition(-self.likeness(probe), length)[:length])

    def likeness(self, probe: Features) -> Array:
        ways = [probe, probe.turned()] if probe.turned else [probe]
        shifted = np.concatenate([_at_every_shift(halved(way), self._parameters) for way in ways])
        shifted = shifted / np.maximum(np.linalg.norm(shifted, axis=1, keepdims=True), 1)
        chunks = (self._sketches[start : start + _CHUNK] for start in range(0, self._count, _CHUNK))
        return np.concatenate([(chunk.astype(np.float32) @ shifted.T).max(axis=1) for chunk in chunks])


def _sketch(features: Features, parameters: ShortlistParameters) -> Array:
    cells = halved(features)[:, 1 :: parameters.shortlist_stride].ravel()
    scale = parameters.shortlist_spread * len(cells) ** 0.5 / max(float(np.linalg.norm(cells)), 1)
    most = np.iinfo(np.int8).max
    return np.clip(cells * scale, -most, most).astype(np.int8)


def _at_every_shift(cells: Array, parameters: ShortlistParameters) -> Array:
    """A row for each roll, slide and stretch: the cells that would then face a sketch's."""
    rows, columns, _ = cells.shape
    shifts = np.arange(-parameters.shortlist_shifts, parameters.shortlist_shifts + 1)
    sketched = np.arange(1, columns, parameters.shortlist_stride)
    stretched = sketched + np.outer(
        parameters.shortlist_stretches, sketched - (columns - 1) / 2
    ).round().astype(int)
    along = (stretched + shifts[:, None, None]).reshape(-1, len(sketched))
    around = np.arange(rows) + shifts[:, None]
    # Whatever lies off the strip reads the zeros that are added at its far sides.
    padded = np.pad(cells, ((0, 1), (0, 1), (0, 0)))
    facing = padded[around.clip(-1, rows)[:, None, :, None], along.clip(-1, columns)[:, None]]
    return facing.reshape(len(around) * len(along), -1)
