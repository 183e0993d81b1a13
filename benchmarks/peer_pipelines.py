"""bob.bio.vein's four baselines, each with the settings of its own pipeline, under fvgui's names for them."""

from importlib import import_module
from pathlib import Path

import numpy as np
from PIL import Image

CONFIGURATIONS = {
    "maximum-curvature": "maximum_curvature",
    "repeated-lines": "repeated_line_tracking",
    "wide-line": "wide_line_detector",
    "principal-curvature": "principal_curvature",
}


class Peer:
    def __init__(self, name: str) -> None:
        pipeline = import_module(f"bob.bio.vein.config.{CONFIGURATIONS[name]}").pipeline
        self.preprocess, self.extract = (step.estimator.instance for _, step in pipeline.transformer.steps)
        self.score = pipeline.biometric_algorithm.score

    def veins(self, image: np.ndarray) -> np.ndarray:
        return self.extract(self.preprocess(image)).astype(bool)


def read_grey(path: Path | str) -> np.ndarray:
    return np.asarray(Image.open(path).convert("L"))
