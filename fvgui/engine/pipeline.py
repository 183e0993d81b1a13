"""The engine as the other layers see it: one model and what its scores mean."""

import copy
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from fvgui.assets import asset
from fvgui.domain.calibration import Calibration
from fvgui.domain.image import Array, Image
from fvgui.domain.match import Match, MatchSettings
from fvgui.domain.sample import Features, Sample, Unusable
from fvgui.engine import matching
from fvgui.engine.calibration import load_calibration
from fvgui.engine.extraction import extract
from fvgui.engine.network import Network, runtime_version

__all__ = ["SHIPPED_MODEL", "Engine", "runtime_version"]

SHIPPED_MODEL = asset("models/veins.onnx")
_FEATURES_VERSION = 2
"""Raise this with any change to how features or templates are made. Vaults then rebuild theirs."""


class Engine:
    """Safe to share between threads. A model's calibration is the JSON file of the same name beside it."""

    def __init__(
        self, model: Path | None = None, calibration: Calibration | None = None, threads: int | None = None
    ) -> None:
        self.model_path = model or SHIPPED_MODEL
        self._network = Network(self.model_path, threads)
        self.calibration = calibration or load_calibration(self.model_path.with_suffix(".json"))
        self.device = self._network.device
        self.model_hash = self._network.hash
        self.fingerprint = f"{_FEATURES_VERSION}-{self.model_hash}"

    def with_calibration(self, calibration: Calibration) -> "Engine":
        engine = copy.copy(self)
        engine.calibration = calibration
        return engine

    def extract(self, image: Image) -> Sample | Unusable:
        return extract(image, self._network)

    def match(self, reference: Features, probe: Features, settings: MatchSettings = MatchSettings()) -> Match:
        return matching.match(reference, probe, settings, self.calibration)

    def scores(
        self, references: Sequence[Features], probe: Features, settings: MatchSettings = MatchSettings()
    ) -> Array:
        """The scores that `match` gives, without what it adds for drawing."""
        return np.array(
            [matching.score(reference, probe, settings, self.calibration) for reference in references]
        )
