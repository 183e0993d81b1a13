"""What a sensor's pattern is learned from."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fvgui.domain.arrays import Codes, Floats
from fvgui.domain.person import FingerId
from fvgui.domain.sample import Features

OFF_FINGER = -128


@dataclass(frozen=True, eq=False)
class Imprint:
    """One frame's fine shading, on the sensor's own pixels.

    What the imprints of many different fingers share comes from the sensor, such as dirt on its glass.
    """

    size: tuple[int, int]
    """The frame's shorter and longer side. Frames of one size may come from one sensor."""
    detail: Codes
    """Rows × columns of int8 contrast, coded as in `Features`, with the frame's longer side across.

    It is `OFF_FINGER` where there is no finger.
    """
    sketch: Floats
    """A small float16 copy of `detail`, for quickly finding imprints with the same marks."""
    features: Features | None
    """Tells whether two imprints show one finger. None if stored in a shape that is no longer used."""
    fingerprint: str
    """Identifies the engine that made `features`."""
    owner: FingerId | None = None
    """The finger that was enrolled from this frame. None for a probe's, which is never stored."""
    peers: int = 0
    """How many imprints of other fingers showed the same marks when this one was kept."""

    @cached_property
    def unit_sketch(self) -> Floats:
        """The sketch as a flat float32 vector of length 1."""
        sketch = self.sketch.astype(np.float32).ravel()
        return sketch / max(float(np.linalg.norm(sketch)), 1e-6)
