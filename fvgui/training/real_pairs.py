"""Training pairs from a user's own labelled images, aligned by the model that is to be improved."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from fvgui.datasets.progress import Progress
from fvgui.datasets.survey import FingerImages
from fvgui.domain.image import Array
from fvgui.domain.sample import GRID_SHAPE, Features, Sample, Unusable
from fvgui.engine.describing.features import Reading
from fvgui.engine.matching.registration import laid_together
from fvgui.engine.parameters import DEFAULTS
from fvgui.engine.pipeline import Engine
from fvgui.evaluation.reading import load
from fvgui.synthetic.fields import Random
from fvgui.training.pairs import Pair

_IMAGES_PER_FINGER = 12
"""More of one finger teach little, and their pairs would grow as the square."""
_DOUBT = 0.75
"""A pair under this share of the threshold is mislabelled or misaligned, and would teach the wrong thing."""


@dataclass(frozen=True, eq=False)
class _View:
    planes: Array
    features: Features


FingerPairs = list[tuple[_View, _View]]


def trusted_pairs(engine: Engine, fingers: Sequence[FingerImages], progress: Progress) -> list[FingerPairs]:
    """For each finger that has any, the pairs of its images that the model can align."""
    found = []
    for done, finger in enumerate(fingers):
        progress.report("Aligning the training pairs", done, len(fingers))
        spread = finger.entries[:: -(-len(finger.entries) // _IMAGES_PER_FINGER)]
        samples = (engine.extract(image) for image in map(load, spread) if not isinstance(image, Unusable))
        views = [_view(sample) for sample in samples if isinstance(sample, Sample)]
        least = _DOUBT * engine.calibration.threshold
        found.append(
            [(a, b) for a, b in combinations(views, 2) if engine.scores([a.features], b.features) >= least]
        )
    return [pairs for pairs in found if pairs]


def real_batches(fingers: Sequence[FingerPairs], seed: int, size: int) -> Iterator[list[Pair]]:
    """Endless batches of real pairs. No finger is in one twice, since the others are its negatives."""
    random = np.random.default_rng(seed)
    while True:
        chosen = (fingers[number] for number in random.choice(len(fingers), size, replace=False))
        yield [
            _pair(random, *pairs[random.integers(len(pairs))][:: random.choice((-1, 1))]) for pairs in chosen
        ]


def _view(sample: Sample) -> _View:
    """It is never turned, so that only images that point the same way are paired, cell by cell."""
    planes = Reading.of(sample.strip.brightness, sample.strip.inside, DEFAULTS).planes
    return _View(planes.astype(np.float16), sample.features.one_way())


def _pair(random: Random, first: _View, second: _View) -> Pair:
    origins = (laid_together(second.features, first.features, DEFAULTS)[1] + 0.5) / GRID_SHAPE[::-1] * 2 - 1
    inputs = np.stack([first.planes, second.planes])
    # Real images have no true vein map, so the vein head is held to what it already says.
    veins = np.stack([first.features.veins, second.features.veins]) / 255
    if random.random() < 0.5:
        # A mirrored finger is as good as a new one.
        inputs, veins, origins = inputs[:, :, ::-1], veins[:, ::-1], origins[::-1] * (1, -1)
    return Pair(inputs.astype(np.float32), origins.astype(np.float32), veins)
