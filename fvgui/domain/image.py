"""A frame as the layers pass it: one grey channel, 8 or 16 bits."""

import hashlib
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Image = NDArray[Any]
"""Rows × columns of uint8 or uint16."""


_PILE_UP = 0.005
"""The share of a frame at its brightest or darkest value, from which that is where the sensor clips."""
_VIDEO_BLACK = 16 / 256
"""Where video's black lies, as a share of the full range."""
_LEAST_WHITE = 0.85
"""The lowest white, as a share of the full range. Video ends at 235, and some sensors subtract a black."""


@dataclass(frozen=True)
class Levels:
    """A sensor's range of grey values, as one frame shows it. Stuck pixels, rows and columns are ignored."""

    black: int
    white: int
    is_clipped: bool
    """The frame reaches its white, which is then certain. A dark 12-bit frame looks like a 10-bit one."""
    is_blank: bool

    def share(self, values: Array) -> Array:
        """Scales grey values of any shape so that black is 0 and white is 1."""
        return (values - np.float32(self.black)) / (self.white - self.black)


def levels_of(image: Image) -> Levels:
    """Estimates the sensor's black and white levels from one frame."""
    step = 1 + max(image.shape) // 200
    sparse = image[::step, ::step]
    # A stuck row and a stuck column are too few to reach these ranks.
    spared = min(sum(sparse.shape), sparse.size // 20)
    ranks = [spared, sparse.size - 1 - spared]
    darkest, brightest = np.sort(sparse, axis=None, kind="stable")[ranks].tolist()

    def is_limit(level: int, beyond: Array) -> bool:
        """Whether pixels pile up at this level, with hardly any beyond it."""
        return int((sparse == level).sum()) > max(_PILE_UP * sparse.size, 4 * int(beyond.sum()))

    bits = 8 if image.dtype == np.uint8 else max(8, brightest.bit_length())
    is_clipped = brightest >= _LEAST_WHITE * 2**bits and is_limit(brightest, sparse > brightest)
    even_bits = bits + bits % 2  # Sensors have 8, 10, 12, 14 or 16.
    white = brightest if is_clipped else 2**even_bits - 1
    is_video = darkest == _VIDEO_BLACK * 2 ** white.bit_length() and is_limit(darkest, sparse < darkest)
    black = darkest if is_video else 0
    return Levels(black, white, is_clipped, is_blank=darkest == brightest)


def white_level(image: Image) -> int:
    """The brightest value that the sensor can give. Sensors often keep 10 to 14 bits in 16."""
    return levels_of(image).white


def unstuck(image: Image) -> Image:
    """Caps 16-bit values at twice the white level.

    A pixel that is stuck at 65535 in 10-bit data would otherwise outshine its whole neighbourhood.
    """
    return image if image.dtype == np.uint8 else np.minimum(image, min(65535, 2 * white_level(image)))


def digest_of(image: Image) -> str:
    """A short hash of the pixels, which recognises the very same image again."""
    return hashlib.sha256(image.tobytes()).hexdigest()[:16]


class BriefRepr:
    """Gives a dataclass a repr of one line, with each array as its shape."""

    def __repr__(self) -> str:
        def describe(value: object) -> str:
            if isinstance(value, np.ndarray):
                return "×".join(map(str, value.shape))
            return f"{value:.3g}" if isinstance(value, float) else repr(value)

        shown = (
            f"{name} {describe(value)}"
            for name in getattr(self, "__dataclass_fields__", ())
            if isinstance(value := getattr(self, name), np.ndarray | float | int)
        )
        return f"<{type(self).__name__}: {', '.join(shown)}>"
