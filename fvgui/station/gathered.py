"""The placements that count so far, and the vein pattern that they make together."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fvgui.domain.image import Array
from fvgui.domain.sample import Sample
from fvgui.engine.pipeline import Engine
from fvgui.engine.views import onto_probe


@dataclass(frozen=True, eq=False)
class Gathered:
    """One finger's placements, oldest first. It is for drawing, and has no say in any template."""

    samples: tuple[Sample, ...] = ()
    layers: tuple[Array, ...] = ()
    """Each sample's veins, moved so that they all lie on each other."""

    @classmethod
    def of(cls, engine: Engine, samples: Sequence[Sample]) -> "Gathered":
        """Lays the samples' veins onto those of the newest."""
        layers = []
        for sample in samples[:-1]:
            match = engine.match(sample.features, samples[-1].features)
            layers.append(onto_probe(sample.features.veins, match.alignment.transform))
        layers += [newest.features.veins for newest in samples[-1:]]
        return cls(tuple(samples), tuple(layers))

    def without_newest(self) -> "Gathered":
        return Gathered(self.samples[:-1], self.layers[:-1])

    @property
    def veins(self) -> Array:
        """The pattern as a strip: what the placements share, and fainter what only some of them show."""
        return (np.mean(self.layers, axis=0) + np.max(self.layers, axis=0)) / 2


NOTHING_GATHERED = Gathered()
