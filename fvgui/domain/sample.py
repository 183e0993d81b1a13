"""What the engine makes of one frame, stage by stage."""

from dataclasses import dataclass
from enum import StrEnum

from fvgui.domain.image import Array, Image

STRIP_SHAPE = (64, 128)
"""Pixels around and along the finger, once it is unwrapped."""
CELL = 2
"""The side, in strip pixels, of the square that one descriptor stands for."""
GRID_SHAPE = (STRIP_SHAPE[0] // CELL, STRIP_SHAPE[1] // CELL)


class Hint(StrEnum):
    """The one thing to change for a better image, in the words that the user reads."""

    NO_FINGER = "Place a finger on the sensor"
    TOO_BRIGHT = "Too bright"
    TOO_DARK = "Too dark"
    HOLD_STILL = "Hold still"
    MOVE_IN = "Move the finger further in"
    STRAIGHTEN = "Straighten the finger"
    SMEARED = "Clean the sensor's glass"


@dataclass(frozen=True)
class Unusable:
    """A frame that yields no features. It leads to a retry, never to a decision."""

    hint: Hint
    reason: str


@dataclass(frozen=True, eq=False)
class Outline:
    """The finger's two long edges, each as (x, y) frame pixels, point facing point."""

    first_edge: Array
    second_edge: Array
    has_edges: bool
    """False for an image already cut to a region; the edges are then its borders."""


@dataclass(frozen=True, eq=False)
class Strip:
    """The finger's surface, unwrapped. Every array has `STRIP_SHAPE`."""

    brightness: Array
    """float32, where 1 is the brightest part of the finger."""
    inside: Array
    """True where the strip shows finger."""
    frame_x: Array
    frame_y: Array
    """Where in the frame each pixel came from."""


@dataclass(frozen=True, eq=False)
class Features:
    """All that matching needs of an image or a template. Every field is a small array."""

    bits: Array
    """A binary descriptor per cell, packed: `GRID_SHAPE` × bytes."""
    confidence: Array
    """uint8 per cell: how much its descriptor counts. 0 outside the finger."""
    veins: Array
    """uint8 per strip pixel: the probability of vein, 255 for certain."""
    radius: Array
    """float32 per strip column: half the finger's width, in columns. 0 where it is not known."""
    places: Array
    """float32 per 8×8 strip pixels: the (x, y) in the frame that they came from, in frame lengths."""
    smear: Array
    """One float32: the estimated share of the pattern that is marks on the sensor's glass."""


@dataclass(frozen=True)
class Quality:
    value: float
    """From 0 to 1. Better images make fewer match errors."""
    hint: Hint | None
    is_good: bool
    """Good enough for a template to learn from."""


@dataclass(frozen=True, eq=False)
class Sample:
    """A frame in which a finger was found."""

    image: Image
    outline: Outline
    strip: Strip
    features: Features
    quality: Quality
