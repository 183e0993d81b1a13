"""Picks, from many fingers, the few that are worth a full comparison."""

from collections.abc import Sequence

import cv2
import numpy as np

from fvgui.domain.image import Array
from fvgui.domain.sample import Features
from fvgui.engine.matching.coarse import halved, halved_cells
from fvgui.engine.parameters import COARSE_BITS, ShortlistParameters

_CHUNK = 256
"""So many sketches are tried at once. More would not fit the processor's cache."""


class Gallery:
    """Keeps a 1 KB sketch of each finger, and tries a probe on them at every roll, slide and stretch."""

    def __init__(self, features: Sequence[Features], parameters: ShortlistParameters) -> None:
        self._count, self._parameters = len(features), parameters
        if self._count > parameters.shortlist:
            starts = range(0, self._count, _CHUNK)
            self._sketches = np.concatenate([_sketches(features[i : i + _CHUNK], parameters) for i in starts])

    def shortlist(self, probe: Features) -> Array:
        """The places of the fingers that are most like the probe, in rising order."""
        parameters, chosen = self._parameters, np.arange(self._count)
        if self._count <= parameters.shortlist:
            return chosen
        views, in_first_pass = _views(probe, parameters)
        fewest, share = parameters.second_pass
        if self._count > (kept := max(fewest, round(share * self._count))):
            chosen = _highest(_likeness(self._sketches, views[in_first_pass], parameters), kept)
        return chosen[_highest(_likeness(self._sketches[chosen], views, parameters), parameters.shortlist)]

    def likeness(self, probe: Features) -> Array:
        """Of every finger, with no first pass."""
        return _likeness(self._sketches, _views(probe, self._parameters)[0], self._parameters)


def _highest(values: Array, count: int) -> Array:
    return np.sort(np.argsort(-values, kind="stable")[:count])


def _sketches(features: Sequence[Features], parameters: ShortlistParameters) -> Array:
    """Fingers × rows × a row's cells, in bytes: some columns of the halved cells, at a common length."""
    bits = np.array([each.bits[:, :, : COARSE_BITS // 8] for each in features])
    confidence = np.array([each.confidence for each in features])
    columns = np.arange(bits.shape[2]).reshape(-1, 2)[1 :: parameters.shortlist_stride].ravel()
    cells = halved_cells(bits.take(columns, axis=2), confidence.take(columns, axis=2))
    flat = cells.reshape(len(features), -1)
    lengths = np.maximum(np.sqrt(np.vecdot(flat, flat)), 1)
    flat *= (parameters.shortlist_spread * flat.shape[1] ** 0.5 / lengths)[:, None]
    most = np.iinfo(np.int8).max
    return flat.clip(-most, most).astype(np.int8).reshape(*cells.shape[:2], -1)


def _views(probe: Features, parameters: ShortlistParameters) -> tuple[Array, Array]:
    """Views × rows × the cells that then face a sketch's row, and which of them the first pass tries.

    There is one view for each direction, slide and stretch.
    """
    cells = np.array([halved(way) for way in ([probe, probe.turned()] if probe.turned else [probe])])
    ways, rows, columns, _ = cells.shape
    slides = np.arange(-parameters.shortlist_shifts, parameters.shortlist_shifts + 1)[:, None]
    sketched = np.arange(1, columns, parameters.shortlist_stride)
    stretches = np.outer(parameters.shortlist_stretches, sketched - (columns - 1) / 2).round().astype(int)
    along = (sketched + stretches + slides[..., None]).reshape(-1, len(sketched))
    # Whatever lies off the strip reads the zeros that are added at its far end.
    facing = np.pad(cells, ((0, 0), (0, 0), (0, 1), (0, 0)))[:, :, along.clip(-1, columns)]
    # Neighbouring stretches take their slides in turn, like the rows of a brick wall.
    step = parameters.first_pass_step
    in_first_pass = (slides + (np.arange(len(stretches)) - len(stretches) // 2) * (step // 2)) % step == 0
    return facing.swapaxes(1, 2).reshape(ways * len(along), rows, -1), np.tile(in_first_pass.ravel(), ways)


def _likeness(sketches: Array, views: Array, parameters: ShortlistParameters) -> Array:
    """Each sketch's largest product with what faces it of any view at any roll, scaled to unit length.

    A roll is a shift of the rows, so one product for each frequency serves all rolls. The tests have the same
    in plain terms.
    """
    count, rows, _ = views.shape
    rolls = np.arange(-parameters.shortlist_shifts, parameters.shortlist_shifts + 1)
    forward, inverse = _fourier(rows, rolls)
    # Frequencies × the real and imaginary part of each view's product × those of a sketch's cells.
    real, imaginary = (forward @ views).reshape(count, len(forward) // 2, 2, -1).transpose(2, 1, 0, 3)
    waves = np.block([[real, imaginary], [imaginary, -real]])
    is_faced = (np.arange(rows)[:, None] >= rolls) & (np.arange(rows)[:, None] < rows + rolls)
    lengths = np.sqrt(np.square(views).sum(axis=2) @ is_faced)
    to_rolls = inverse / np.maximum(lengths, 1)[:, :, None]

    def best(chunk: Array) -> Array:
        fingers = len(chunk)
        sketched = forward @ cv2.transpose(chunk.reshape(fingers, -1)).reshape(rows, -1).astype(np.float32)
        products = waves @ sketched.reshape(len(waves), -1, fingers)
        rolled = to_rolls @ products.reshape(-1, count, fingers).swapaxes(0, 1)
        return rolled.reshape(-1, fingers).max(axis=0)

    return np.concatenate([best(sketches[i : i + _CHUNK]) for i in range(0, len(sketches), _CHUNK)])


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
