"""What the engine makes of one frame, stage by stage."""

from collections.abc import Callable
from dataclasses import dataclass, field, fields, replace
from enum import StrEnum
from functools import cached_property
from typing import Generic, TypeVar

import numpy as np

from fvgui.domain.arrays import Bits, Bytes, Codes, Floats, Mask
from fvgui.domain.image import Array, BriefRepr, Image

STRIP_SHAPE = (64, 128)
"""Pixels around and along the finger, once it is unwrapped."""
CELL = 2
"""The side, in strip pixels, of the square that one descriptor stands for."""
GRID_SHAPE = (STRIP_SHAPE[0] // CELL, STRIP_SHAPE[1] // CELL)
PLACES_SHAPE = (8, 16)
Value = TypeVar("Value")


class Hint(StrEnum):
    """The one thing to change for a better image, in the words that the user reads."""

    NO_FINGER = "Place a finger on the sensor"
    TOO_BRIGHT = "Too bright"
    TOO_DARK = "Too dark"
    HOLD_STILL = "Hold still"
    MOVE_IN = "Move the finger further in"
    CENTRE = "Move the finger to the middle"
    TOO_CLOSE = "Move the finger away from the camera"
    ONE_FINGER = "Show one finger only"
    NO_VEINS = "Check the light and the focus"


@dataclass(frozen=True)
class Unusable:
    """A frame that yields no features. It leads to a retry, never to a decision."""

    hint: Hint
    reason: str


@dataclass(frozen=True, eq=False, repr=False)
class Outline(BriefRepr):
    """The finger's two long edges in the frame.

    Each edge is points × 2, as (x, y) frame pixels. Point i of one edge faces point i of the other.
    """

    first_edge: Floats
    second_edge: Floats
    has_edges: bool
    """False if neither edge is in view, as in an image already cut to a region. Both are then a guess."""
    presence: float
    """The finder's logit that this shape is a finger."""
    stretch: float = 1.0
    """How much the frame draws the finger out along its length, as when a cut region has been resized."""

    @cached_property
    def width(self) -> float:
        """The finger's mean width, in frame pixels."""
        return float(np.hypot(*(self.second_edge - self.first_edge).T).mean())


@dataclass(frozen=True, eq=False, repr=False)
class Strip(BriefRepr):
    """The finger's surface, unwrapped. Every array but `radius` has `STRIP_SHAPE`."""

    brightness: Floats
    """float32, where 1 is the brightest part of the finger."""
    inside: Mask
    """True where the strip shows finger."""
    frame_x: Floats
    frame_y: Floats
    """Where in the frame each pixel came from."""
    radius: Floats
    """float32 per column: half the finger's width, in columns. 0 where it is not known."""
    frame_length: int
    """The frame's longer side, in pixels."""


@dataclass(frozen=True, eq=False, repr=False)
class Pattern(BriefRepr):
    """A sensor's marks, as they lie in one frame."""

    shading: Floats
    """The logarithm of the share of light that passes, over the whole frame at a reduced size."""
    share: float
    """From 0 to 1: how much of the detail on a finger is the marks'."""
    imprints: int
    """How many imprints it was learned from."""
    needs_cleaning: bool


class Deferred(Generic[Value]):
    """A value that is worked out when it is first called for."""

    def __init__(self, make: Callable[[], Value]) -> None:
        self._make: Callable[[], Value] | None = make

    def __call__(self) -> Value:
        if make := self._make:
            self._value, self._make = make(), None
        return self._value


@dataclass(frozen=True, eq=False, repr=False)
class Features(BriefRepr):
    """All that matching needs of an image or a template."""

    bits: Bits
    """A binary descriptor per cell, packed: `GRID_SHAPE` × bytes."""
    confidence: Bytes
    """`GRID_SHAPE` of uint8: how much each cell's descriptor counts. 0 outside the finger."""
    veins: Bytes
    """`STRIP_SHAPE` of uint8: the probability of vein, 255 for certain."""
    radius: Floats
    """One float32 per column, as `Strip.radius`."""
    contrast: Codes
    """`STRIP_SHAPE` of int8: log brightness less its local mean, on a scale that is finest near 0."""
    imprints: Bytes
    """One uint8: how many imprints gave the pattern that was divided out, or 0 if none was."""
    places: Floats
    """`PLACES_SHAPE` × (x, y) of float32: where each part of `contrast` lay, in lengths of its frame."""
    turned: "Deferred[Features] | None" = field(default=None, repr=False)
    """The same finger end for end. A template has none: it is the probe that turns."""

    @cached_property
    def shown(self) -> float:
        """The mean confidence, from 0 to 1."""
        return float(self.confidence.mean()) / 255

    @property
    def arrays(self) -> dict[str, Array]:
        """Every array, by its field's name."""
        return {name: getattr(self, name) for name in FEATURE_ARRAYS}

    def one_way(self) -> "Features":
        """The features without `turned`, so that only this direction is matched."""
        return replace(self, turned=None) if self.turned else self


FEATURE_ARRAYS = [each.name for each in fields(Features) if each.name != "turned"]


class Loss(StrEnum):
    """What has taken an image's finer veins, in the words that the user reads."""

    BLUR = "It is too blurred to tell. Check the focus, and clean the lens."
    COMPRESSION = "It is too compressed to tell. Save it as PNG, or at a higher JPEG quality."


@dataclass(frozen=True)
class Quality:
    """How good an image is for matching, and what would make it better."""

    value: float
    """From 0 to 1. Better images make fewer match errors."""
    hint: Hint | None
    is_good: bool
    """Good enough for a template to learn from."""
    is_usable: bool = True
    """Its veins stand out from the noise well enough for a comparison."""
    loss: Loss | None = None
    """Such an image may still match. If it does not, that says little about the finger."""


@dataclass(frozen=True, eq=False)
class Sample:
    """A frame in which a finger was found."""

    image: Image
    outline: Outline
    strip: Strip
    features: Features
    quality: Quality
    fingerprint: str
    """Identifies the engine that made it. Its features mean nothing to any other engine."""
    pattern: Pattern | None = None
    """The sensor's marks that were divided out of the strip. `image` still has them."""

    def __repr__(self) -> str:
        height, width = self.image.shape
        return f"<Sample of {width}×{height} pixels, quality {self.quality.value:.2f}>"


class Obstacle(StrEnum):
    """What keeps a pulse from being seen, in the words that the user reads."""

    UNSTEADY_LIGHT = (
        "None can be told from the changes in the light. Shield the sensor from lamps and daylight, "
        "and turn off the camera's own automatic exposure."
    )
    NOISE = "None can be told from the camera's noise. Add light, or lengthen the exposure."
    COMPRESSION = "This video's compression can erase one. Record it as MJPEG, or without loss."


@dataclass(frozen=True, eq=False, repr=False)
class Pulse(BriefRepr):
    """What a placement's newest seconds show of life. It is never stored, and holds no heart rate."""

    wave: Floats
    """One value for each 1/30 s: the share of the light that the blood in the finger takes."""
    logit: float
    """The log odds of a living finger."""
    obstacle: Obstacle | None = None
    """What would hide a pulse, or could pass for one."""
    progress: float = 0.0
    """From 0 towards 1, for drawing: how near it is to counting as a pulse."""
