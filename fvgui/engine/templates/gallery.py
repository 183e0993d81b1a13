"""Picks, from many fingers, the few that are worth a full comparison.

Each finger is reduced to a sketch of 768 bytes, and the probe is correlated with every sketch at several
rolls, slides and stretches. The tests have the same as plain loops.
"""

from collections.abc import Sequence
from functools import cache

import cv2
import numpy as np

from fvgui.domain.arrays import Floats, Integers
from fvgui.domain.sample import Features
from fvgui.engine.correlation import fourier, real_inverse
from fvgui.engine.matching.coarse import COLUMNS, ROWS, halved
from fvgui.engine.parameters import ShortlistParameters

_CHUNK = 96
"""So many sketches are tried at once. More would not fit the processor's cache."""


def sketch_of(features: Features, parameters: ShortlistParameters) -> bytes:
    """A few columns of the finger's coarse form, as their low frequencies around it, at a common length."""
    waves = _transforms(parameters)[0] @ _smoothed(features, parameters)[:, _columns(parameters)].reshape(
        ROWS, -1
    )
    scale = parameters.shortlist_spread * waves.size**0.5 / max(cv2.norm(waves), 1)
    most = np.iinfo(np.int8).max
    return np.rint(waves * scale).clip(-most, most).astype(np.int8).tobytes()


def shortlist(
    sketches: Sequence[bytes], probe: Features, parameters: ShortlistParameters, most: int = 0
) -> Integers:
    """The places of the sketches that are most like the probe, in rising order. `most` asks for fewer."""
    chosen, (fewest, share) = np.arange(len(sketches)), parameters.second_pass_size
    for search, kept in (
        (parameters.first_pass, max(fewest, round(share * len(sketches)))),
        (parameters.second_pass, most or parameters.shortlist),
    ):
        if len(chosen) > kept:
            best = np.sort(np.argpartition(-likeness(sketches, probe, search, parameters), kept)[:kept])
            chosen, sketches = chosen[best], [sketches[i] for i in best.tolist()]
    return chosen


def likeness(
    sketches: Sequence[bytes],
    probe: Features,
    search: tuple[int, tuple[float, ...]],
    parameters: ShortlistParameters,
) -> Floats:
    """Each sketch's best correlation with the probe. `search` is the step between slides, and the stretches.

    A roll is a shift of the rows, so one matrix product for each frequency serves all rolls.
    """
    views = _views(probe, *search, parameters)
    forward, inverse, is_faced = _transforms(parameters)
    # Frequencies × the real and imaginary part of each view's product × those of a sketch's cells.
    real, imaginary = (forward @ views).reshape(len(views), len(forward) // 2, 2, -1).transpose(2, 1, 0, 3)
    waves = np.block([[real, imaginary], [imaginary, -real]])
    lengths = np.sqrt(np.vecdot(views, views) @ is_faced)
    to_rolls = inverse / np.maximum(lengths, 1)[:, :, None]

    def best(chunk: Sequence[bytes]) -> Floats:
        cells = np.frombuffer(b"".join(chunk), np.int8).reshape(len(chunk), -1)
        products = waves @ cv2.transpose(cells).astype(np.float32).reshape(len(waves), -1, len(chunk))
        rolled = to_rolls @ products.reshape(-1, len(views), len(chunk)).swapaxes(0, 1)
        return rolled.reshape(-1, len(chunk)).max(axis=0)

    return np.concatenate([best(sketches[i : i + _CHUNK]) for i in range(0, len(sketches), _CHUNK)])


def _smoothed(features: Features, parameters: ShortlistParameters) -> Floats:
    """The coarse form, blurred along the finger, so that a slide between two that are tried still fits."""
    return cv2.blur(halved(features), (parameters.shortlist_blur, 1), borderType=cv2.BORDER_CONSTANT)


def _columns(parameters: ShortlistParameters) -> Integers:
    """The columns that a sketch keeps."""
    return np.arange(1, COLUMNS, parameters.shortlist_stride)


def _views(probe: Features, step: int, stretches: Sequence[float], parameters: ShortlistParameters) -> Floats:
    """Views × rows × the cells that face a sketch's row. Each direction, stretch and slide is a view."""
    ways = [probe, probe.turned()] if probe.turned else [probe]
    reach, columns = parameters.shortlist_shifts, _columns(parameters)
    along = np.array(
        [
            columns + slide + np.rint(stretch * (columns - (COLUMNS - 1) / 2)).astype(int)
            for number, stretch in enumerate(stretches, -(len(stretches) // 2))
            for slide in range(-reach, reach + 1)
            # Neighbouring stretches take their slides in turn, like the rows of a brick wall.
            if (slide + number * (step // 2)) % step == 0
        ]
    )
    # Whatever lies off the strip reads the zeros that are added at its far end.
    cells = np.pad([_smoothed(way, parameters) for way in ways], ((0, 0), (0, 0), (0, 1), (0, 0)))
    return cells[:, :, along.clip(-1, COLUMNS)].swapaxes(1, 2).reshape(len(ways) * len(along), ROWS, -1)


@cache
def _transforms(parameters: ShortlistParameters) -> tuple[Floats, Floats, Floats]:
    """Matrices from rows to the real and imaginary part of each frequency, and from those to rolls.

    The third is rows × rolls: 1 where the probe's row faces one of a sketch's.
    """
    reach, count = parameters.shortlist_shifts, parameters.shortlist_frequencies
    rows, rolls, period = (
        np.arange(ROWS),
        np.arange(-reach, reach + 1),
        ROWS + reach,
    )  # So no roll wraps round.
    forward = fourier(rows, np.arange(count), period).view(np.float32).T
    is_faced = np.isin(np.subtract.outer(rows, rolls), rows).astype(np.float32)
    return forward, real_inverse(rolls, period)[:, : 2 * count], is_faced
