"""The one protocol by which evaluation knows a method, be it the shipped one, a baseline or an analyst's."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import Any

import numpy as np

from fvgui.domain.image import Array
from fvgui.domain.sample import STRIP_SHAPE, Sample
from fvgui.domain.template import TemplateKind
from fvgui.engine.parameters import DEFAULTS

DEGREES_PER_ROW = 2 * DEFAULTS.half_angle / STRIP_SHAPE[0]
STRIP_MIDDLE = (np.array(STRIP_SHAPE[::-1]) - 1) / 2
"""The strip's middle, as (x, y)."""
OUTCOME = np.dtype([("score", "f8"), ("retry", "u1"), ("roll", "f2"), ("overlap", "f2"), ("turned", "?")])
"""The result of one pair.

`roll` (degrees), `overlap` (the share of the strip in both) and `turned` (one finger lay end for end)
describe the best alignment. A method that aligns nothing leaves the first two NaN.
"""


class Retry(IntEnum):
    """Why a pair's answer is a retry."""

    NONE = 0
    NOTHING_TO_COMPARE = 1
    MARKS = 2
    PRINT = 3
    POOR_IMAGE = 4


@dataclass(frozen=True, eq=False)
class PatchScores:
    """A pair's local scores, for a method that cuts patches. Each array has one row for each patch."""

    probe_boxes: Array
    reference_boxes: Array
    """Patches × (x, y, width, height), as `probe_boxes` is, in pixels of the unwrapped fingers."""
    scores: Array
    """From 0 to 1."""
    thresholds: Array | float = 0.5
    """What a patch must exceed to vote."""


class Method(ABC):
    """Turns images into features, and features into scores.

    Features may be any picklable value, since they travel between processes.
    """

    threshold: float | None = None
    """The score from which it accepts, if it is calibrated."""
    needs_network = True
    """If False, `extract` may be given a `FoundFinger`, which is a `Sample` without the `features`."""
    settings: Mapping[str, Any]
    """Each of the `Settings` that it has, with its value."""
    can_fit: bool
    state: Any
    """All that `fit` changes. Another process is given this, and does not train again."""

    @abstractmethod
    def fit(self, fingers: Sequence[Sequence[Sample]]) -> None:
        """Learns from the samples of some training fingers."""

    @abstractmethod
    def extract(self, sample: Sample) -> Any:
        """Computes one image's features."""

    @abstractmethod
    def compare(self, references: Sequence[Any], probe: Any) -> Array:
        """Scores a probe against references, as one `OUTCOME` each. A higher score is more alike.

        Each reference comes from `extract` or `enrol`.
        """

    @abstractmethod
    def enrol(
        self, samples: Sequence[Sample], learned: Sequence[Sample], others: Sequence[Any], kind: TemplateKind
    ) -> list[Any]:
        """Makes the references of one finger. A probe's score is its mean score against them.

        `others` are other fingers' features.
        """


def outcomes(
    scores: Array, shifts: Array | None = None, turned: Array | bool = False, retry: Array | int = Retry.NONE
) -> Array:
    """Packs each pair's score and alignment into an `OUTCOME` array.

    `shifts` is pairs × (x, y): how many strip pixels the alignment moves the strip's middle.
    """
    found = np.empty(len(scores), OUTCOME)
    slide, roll = np.full((2, 1), np.nan) if shifts is None else np.abs(shifts).T
    found["score"], found["retry"], found["turned"] = scores, retry, turned
    found["roll"] = roll * DEGREES_PER_ROW
    found["overlap"] = (1 - slide / STRIP_SHAPE[1]).clip(0) * (1 - roll / STRIP_SHAPE[0]).clip(0)
    return found


def middle_shifts(transforms: Array) -> Array:
    """How far each of pairs × 2 × 3 affine maps moves the strip's middle, as pairs × (x, y)."""
    return transforms @ (*STRIP_MIDDLE, 1) - STRIP_MIDDLE
