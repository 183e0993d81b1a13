"""Picks, from many fingers, the few that are worth a full comparison."""

from collections.abc import Sequence

import numpy as np

from fvgui.domain.image import Array
from fvgui.domain.sample import Features
from fvgui.engine.matching.search import halved, halved_cells
from fvgui.engine.parameters import COARSE_BITS, ShortlistParameters

_CHUNK = 256
"""So many sketches are tried at once. More would not fit the processor's cache."""


class Gallery:
    """Keeps a 1 KB sketch of each finger, and tries a probe on them all at every roll, slide and stretch."""

    def __init__(self, features: Sequence[Features], parameters: ShortlistParameters) -> None:
        self._count, self._parameters = len(features), parameters
        starts = range(0, self._count, _CHUNK) if self._count > parameters.shortlist else ()
        self._chunks = [sketches(features[start : start + _CHUNK], parameters) for start in starts]

    def shortlist(self, probe: Features) -> Array:
        length = self._parameters.shortlist
        if self._count <= length:
            return np.arange(self._count)
        return np.sort(np.argpartition(-self.likeness(probe), length)[:length])

    def likeness(self, probe: Features) -> Array:
        """For each sketch, its largest product with the probe's cells that face it, scaled to unit length.

        A roll is a shift of the rows, so one product for each frequency serves all rolls. The test of this
        function has the same in plain terms.
        """
        ways = [probe, probe.turned()] if probe.turned else [probe]
        views = np.concatenate([_slid_and_stretched(halved(way), self._parameters) for way in ways])
        count, rows, _ = views.shape
        rolls = np.arange(-self._parameters.shortlist_shifts, self._parameters.shortlist_shifts + 1)
        forward, inverse = _fourier(rows, rolls)
        # Frequencies × the real and imaginary part of each view's product × those of a sketch's cells.
        real, imaginary = (forward @ views).reshape(count, len(forward) // 2, 2, -1).transpose(2, 1, 0, 3)
        waves = np.block([[real, imaginary], [imaginary, -real]])
        is_faced = (np.arange(rows)[:, None] >= rolls) & (np.arange(rows)[:, None] < rows + rolls)
        lengths = np.sqrt(np.square(views).sum(axis=2) @ is_faced)
        to_rolls = inverse / np.maximum(lengths, 1)[:, :, None]

        def best(chunk: Array) -> Array:
            fingers = chunk.shape[-1]
            sketched = forward @ chunk.reshape(rows, -1).astype(np.float32)
            products = waves @ sketched.reshape(len(waves), -1, fingers)
            rolled = to_rolls @ products.reshape(-1, count, fingers).swapaxes(0, 1)
            return rolled.reshape(-1, fingers).max(axis=0)

        return np.concatenate(list(map(best, self._chunks)))


def sketches(features: Sequence[Features], parameters: ShortlistParameters) -> Array:
    """Rows × cells of a row × fingers, in bytes: some columns of the halved cells, at a common length."""
    bits = np.array([each.bits[:, :, : COARSE_BITS // 8] for each in features])
    confidence = np.array([each.confidence for each in features])
    columns = np.arange(bits.shape[2]).reshape(-1, 2)[1 :: parameters.shortlist_stride].ravel()
    cells = halved_cells(bits.take(columns, axis=2), confidence.take(columns, axis=2))
    flat = cells.reshape(len(features), -1)
    lengths = np.maximum(np.sqrt(np.vecdot(flat, flat)), 1)
    flat *= (parameters.shortlist_spread * flat.shape[1] ** 0.5 / lengths)[:, None]
    most = np.iinfo(np.int8).max
    coded = flat.clip(-most, most).astype(np.int8)
    return np.ascontiguousarray(coded.T).reshape(cells.shape[1], -1, len(features))


def _slid_and_stretched(cells: Array, parameters: ShortlistParameters) -> Array:
    """Slides and stretches × rows × the cells that would then face a sketch's row."""
    rows, columns, _ = cells.shape
    slides = np.arange(-parameters.shortlist_shifts, parameters.shortlist_shifts + 1)
    sketched = np.arange(1, columns, parameters.shortlist_stride)
    stretches = np.outer(parameters.shortlist_stretches, sketched - (columns - 1) / 2).round().astype(int)
    along = (sketched + stretches + slides[:, None, None]).reshape(-1, len(sketched))
    # Whatever lies off the strip reads the zeros that are added at its far end.
    facing = np.pad(cells, ((0, 0), (0, 1), (0, 0)))[:, along.clip(-1, columns)]
    return facing.swapaxes(0, 1).reshape(len(along), rows, -1)


def _fourier(rows: int, rolls: Array) -> tuple[Array, Array]:
    """Matrices from rows to each frequency's real and imaginary part, and from those to rolls."""
    period = rows + int(rolls.max())  # With so many zeros, no roll wraps round.
    frequencies = np.arange(period // 2 + 1)
    has_twin = (frequencies > 0) & (2 * frequencies < period)
    forward, inverse = (
        np.exp(-2j * np.pi / period * np.outer(places, frequencies)) for places in (np.arange(rows), rolls)
    )
    inverse *= (1 + has_twin) / period
    return forward.astype(np.complex64).view(np.float32).T, inverse.astype(np.complex64).view(np.float32)
