"""Miura's matching of binary vein images, and the four classic extractors as methods that use it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from fvgui.baselines.maximum_curvature import maximum_curvature
from fvgui.baselines.principal_curvature import principal_curvature
from fvgui.baselines.repeated_lines import repeated_lines
from fvgui.baselines.wide_line import wide_line
from fvgui.domain.image import Array
from fvgui.domain.sample import STRIP_SHAPE, Sample
from fvgui.engine.correlation import Correlator
from fvgui.engine.parameters import DEFAULTS
from fvgui.engine.pipeline import FoundFinger

Extractor = Callable[[Array, Array], Array]
"""Takes an image and the finger's mask, both rows × columns, and gives a boolean image of the veins."""

# Lengths are in strip pixels, of which a vein is three to five wide, so they hold for any sensor.
EXTRACTORS: dict[str, Extractor] = {
    "maximum-curvature": partial(maximum_curvature, sigma=2.0),
    "repeated-lines": partial(repeated_lines, profile_width=9, walkers=3000),
    "wide-line": partial(wide_line, radius=5, contrast=0.002),
    "principal-curvature": partial(principal_curvature, sigma=1.3, least_gradient=0.01),
}
REACH = (12, 16)
"""The furthest shift around and along the finger: 25° of roll, and an eighth of the strip."""


@dataclass(eq=False)
class VeinImage:
    """A boolean image of veins, with what matching has worked out from it."""

    veins: Array
    centre: tuple[Array, int] | None = field(default=None, repr=False)
    """The spectrum of its central part and the vein pixels in that, once it has served as a reference."""


class MiuraMatcher:
    """Slides the reference's centre over the probe, to where they have most vein pixels in common.

    The score is their number over the vein pixels of both there, so from 0 to 0.5.
    """

    def __init__(self, shape: tuple[int, int], reach: tuple[int, int]) -> None:
        self._correlator = Correlator(shape, reach)
        self._centre = np.zeros(shape, bool)
        self._centre[reach[0] : -reach[0], reach[1] : -reach[1]] = True
        self._window = self._correlator.spectrum(self._centre)

    def __call__(self, references: Sequence[VeinImage], probe: VeinImage) -> tuple[Array, Array]:
        """Returns one score for each reference, and the shifts as references × (x, y)."""
        correlator, spectrum = self._correlator, self._correlator.spectrum(probe.veins)
        spectra, counts = zip(*map(self._centre_of, references), strict=True)
        in_window = correlator.sums(self._window, spectrum).round()
        common = np.array([correlator.sums(each, spectrum).ravel() for each in spectra]).round()
        rows, columns = np.unravel_index(common.argmax(axis=1), in_window.shape)
        scores = common.max(axis=1).astype(float) / np.maximum(counts + in_window[rows, columns], 1)
        return scores, np.column_stack([correlator.alongs[columns], correlator.downs[rows]])

    def _centre_of(self, reference: VeinImage) -> tuple[Array, int]:
        if reference.centre is None:
            centre = reference.veins & self._centre
            reference.centre = self._correlator.spectrum(centre), int(np.count_nonzero(centre))
        return reference.centre


class ClassicBaseline:
    """One of `EXTRACTORS` on the unwrapped finger."""

    needs_network = False

    def __init__(self, extractor: Extractor) -> None:
        self._extractor, self._match = extractor, MiuraMatcher(STRIP_SHAPE, REACH)

    def extract(self, sample: Sample | FoundFinger) -> VeinImage:
        # Tissue absorbs a share of the light, so in the logarithm a vein is as deep in any lighting.
        brightness = np.log(sample.strip.brightness + np.float32(DEFAULTS.strip_black))
        return VeinImage(self._extractor(brightness, sample.strip.inside))

    def score(self, reference: VeinImage, probe: VeinImage) -> float:
        return float(self._match([reference], probe)[0][0])

    def score_many(self, references: Sequence[VeinImage], probe: VeinImage) -> tuple[Array, Array]:
        return self._match(references, probe)
