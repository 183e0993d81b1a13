"""Learns a sensor's marks from one finger as it slides in, where the vault does not know them yet."""

import numpy as np

from fvgui.domain.image import Array
from fvgui.domain.sample import Sample
from fvgui.engine.glass.pattern import Glass
from fvgui.engine.pipeline import Engine
from fvgui.people.policy.imprints import admit, with_admitted
from fvgui.station.brightness import thumbnail

_MOVED = 0.02
"""The spread of the change in log brightness over the frame, from which the finger lies elsewhere."""
_MOST_FRAMES = 12


class SlideInGlass:
    """Learns marks from the frames of one placement, and keeps them in memory alone.

    On clean glass the frames match each other as one finger, which counts once, and so make no pattern.
    """

    def __init__(self) -> None:
        self._own = Glass()
        self._scene: Array | None = None
        self._needs_help, self._knows_marks = True, False

    def glass(self, vaults: Glass) -> Glass:
        """The glass to extract with: the vault's, unless only this placement has shown marks."""
        return self._own if self._needs_help and self._knows_marks else vaults

    def see(self, engine: Engine, sample: Sample) -> None:
        """Keeps the sample's imprint, if the finger has moved since the last one."""
        if sample.pattern and not self._knows_marks:
            self._needs_help = False
        if not self._needs_help or len(self._own.imprints) >= _MOST_FRAMES:
            return
        scene = np.log(thumbnail(sample.image) + 1)
        if self._scene is None or (scene - self._scene).std() > _MOVED:
            self._scene = scene
            self._own = with_admitted(self._own, admit(engine, self._own, sample, is_sliding=True))
            self._knows_marks = bool(self._own.marked_sizes(engine.parameters))
