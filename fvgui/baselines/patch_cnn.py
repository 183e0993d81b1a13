"""Patch-based verification with a network that reads a pair of patches.

T. Arican, "Optimization of A Patch-Based Finger Verification with a Convolutional Neural Network",
University of Twente. docs/papers.md lists where this departs from it.
"""

import hashlib
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from importlib.util import find_spec

import numpy as np

from fvgui.assets import asset
from fvgui.baselines.method import PatchScores
from fvgui.baselines.patch_pairs import (
    INPUT,
    OUTPUTS,
    THRESHOLD_GRID,
    PatchCutter,
    ScaledFinger,
    fixed_far_logits,
    labelled_examples,
)
from fvgui.baselines.settings import DEFAULT_PATCH_FAR, Settings
from fvgui.domain.errors import FvguiError
from fvgui.domain.image import Array
from fvgui.domain.match import Fusion, MatchSettings, Registration
from fvgui.domain.sample import Sample, Strip
from fvgui.engine.networks import Network
from fvgui.engine.pipeline import FoundFinger

MODEL = "patch-cnn.onnx"
SETTINGS = MatchSettings(20, 40, 0.7, Fusion.MEAN, Registration.GLOBAL, roll_range=12, slide_range=12)
"""The patch is the paper's best, as a share of the finger."""
STEPS = 400
_VOTE = 0.5
_PATH = asset(f"models/{MODEL}")
_trained: dict[object, bytes] = {}
"""Networks by all that went into them. Most of a study's trials differ only in how they use one."""


class PatchCnn:
    """Registers a pair, scores its patch pairs with the network, and fuses their scores."""

    needs_network = False

    def __init__(
        self,
        fusion: Fusion = SETTINGS.fusion,
        patch: tuple[int, int] = (SETTINGS.patch_height, SETTINGS.patch_width),
        overlap: float = SETTINGS.overlap,
        registration: Registration = SETTINGS.registration,
        global_range: tuple[int, int] = (SETTINGS.roll_range, SETTINGS.slide_range),
        local_range: int = SETTINGS.local_range,
        patch_far: float = DEFAULT_PATCH_FAR,
        steps: int = STEPS,
    ) -> None:
        settings = Settings(fusion, patch, overlap, registration, global_range, local_range)
        self._settings = settings.applied_to(SETTINGS)
        self._cutter = PatchCutter(self._settings)
        self._patch_far, self._steps = patch_far, steps
        self._onnx: bytes | None = None
        self._fixed_far: Array = _network(None).run(np.zeros(INPUT, np.float32))[1]

    def fit(self, fingers: Sequence[Sequence[Sample]]) -> None:
        """Trains the network further, on patches of this size, and fits the fixed-FAR thresholds."""
        if not any(len(samples) > 1 for samples in fingers):
            raise FvguiError("Training needs a finger with two usable images.")
        strips = [[sample.strip for sample in samples] for samples in fingers]
        if self._steps:
            self._onnx = self._trained_on(strips)
        if self._settings.fusion == Fusion.FIXED_FAR:
            impostors, _ = labelled_examples(self._cutter, strips)
            self._fixed_far = fixed_far_logits(self._logits, self._cutter, impostors, self._patch_far)

    def extract(self, sample: Sample | FoundFinger) -> ScaledFinger:
        return self._cutter.scaled(sample.strip.brightness, sample.strip.inside, sample.strip.radius)

    def score(self, reference: ScaledFinger, probe: ScaledFinger) -> float:
        return float(self.score_many([reference], probe)[0][0])

    def score_many(self, references: Sequence[ScaledFinger], probe: ScaledFinger) -> tuple[Array, Array]:
        _, shifts, scores = map(np.array, zip(*(self._patches(r, probe) for r in references), strict=True))
        counted = scores if self._settings.fusion == Fusion.MEAN else scores > self._thresholds()
        return counted.mean(axis=1), shifts.mean(axis=1)

    def local_scores(self, reference: ScaledFinger, probe: ScaledFinger) -> PatchScores:
        corners, shifts, scores = self._patches(reference, probe)
        sizes = np.broadcast_to(self._cutter.size, corners.shape)
        in_probe, in_reference = (np.hstack([each, sizes]) for each in (corners + shifts, corners))
        return PatchScores(in_probe, in_reference, scores, self._thresholds())

    def _patches(self, reference: ScaledFinger, probe: ScaledFinger) -> tuple[Array, Array, Array]:
        """Each patch's corner in the reference, its shift to the probe, and its score."""
        cutter = self._cutter

        def scores_at(corners: Array, shifts: Array) -> Array:
            logits = self._logits(cutter.pairs(reference, probe, corners, shifts[:, None]))
            return _probability(logits).reshape(len(shifts), -1)

        shifts = cutter.shifts(reference, probe)
        corners = cutter.corners(reference, probe, shifts, cutter.positions)
        scores = scores_at(corners, shifts)
        best = scores.mean(axis=1).argmax()
        shifts, scores = shifts[[best]], scores[[best]]
        if self._settings.registration == Registration.LOCAL:
            moved = shifts + cutter.moves
            shifts, scores = np.vstack([shifts, moved]), np.vstack([scores, scores_at(corners[best], moved)])
        return corners[best], shifts[scores.argmax(axis=0)], scores.max(axis=0)

    def _logits(self, pairs: Array) -> Array:
        return _network(self._onnx).run(pairs.reshape(INPUT[0], -1, INPUT[2]))[0]

    def _thresholds(self) -> Array | float:
        if self._settings.fusion != Fusion.FIXED_FAR:
            return _VOTE
        columns, rows = (self._cutter.positions * np.subtract(THRESHOLD_GRID[::-1], 1)).round().astype(int).T
        return _probability(self._fixed_far[rows, columns])

    def _trained_on(self, fingers: list[list[Strip]]) -> bytes:
        """The pairs are registered by ICP if that is all that the network will get, and else globally."""
        if not (find_spec("torch") and find_spec("onnx")):
            raise FvguiError(
                "Training patch-cnn needs PyTorch. In fvgui's source folder, run: pip install '.[train]'. "
                "Or keep the shipped network with --steps 0."
            )
        from fvgui.training.patch_cnn import trained_further

        settings = replace(
            SETTINGS, patch_height=self._settings.patch_height, patch_width=self._settings.patch_width
        )
        if self._settings.registration == Registration.ICP:
            settings = replace(settings, registration=Registration.ICP)
        digests = [hashlib.sha256(b"".join(each.brightness.tobytes() for each in one)) for one in fingers]
        key = settings, self._steps, *(digest.digest() for digest in digests)
        if key not in _trained:
            cutter = PatchCutter(settings)
            _trained[key] = trained_further(_PATH, cutter, labelled_examples(cutter, fingers), self._steps)
        return _trained[key]


@lru_cache(maxsize=2)
def _network(onnx: bytes | None) -> Network:
    """The shipped network, or a trained one. The method holds only its bytes, which can be pickled."""
    return Network(_PATH, INPUT, OUTPUTS, onnx=onnx)


def _probability(logits: Array) -> Array:
    return (1 + np.tanh(logits.astype(float) / 2)) / 2
