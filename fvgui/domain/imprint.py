"""What a sensor's pattern is learned from."""

from dataclasses import dataclass

from fvgui.domain.image import Array
from fvgui.domain.person import FingerId
from fvgui.domain.sample import Features

OFF_FINGER = -128


@dataclass(frozen=True, eq=False)
class Imprint:
    """One finger's shading on the sensor's own pixels. What many of them share is the sensor's."""

    size: tuple[int, int]
    """The frame's shorter and longer side. Frames of one size may come from one sensor."""
    detail: Array
    """int8 contrast, coded as in `Features`, of the frame laid on its side. `OFF_FINGER` elsewhere."""
    sketch: Array
    """float16: a small copy of that, by which imprints behind the same marks are found."""
    features: Features | None
    """They tell whether two imprints show one finger. None if stored in a shape that is not used now."""
    fingerprint: str
    """Of the engine that made `features`."""
    owner: FingerId | None = None
    """The finger that was enrolled from this frame. None for a probe, which may be anybody's."""
    peers: int = 0
    """How many imprints of other fingers showed the same marks when this one was kept."""
