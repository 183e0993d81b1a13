"""Fine-tunes a model on the user's images, and measures it on people whom it has not seen."""

import tempfile
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import torch
from msgspec import structs

from fvgui.datasets.layouts import DataSetError
from fvgui.datasets.progress import Progress
from fvgui.datasets.survey import Survey
from fvgui.domain.calibration import Calibration
from fvgui.engine.calibration import save_calibration
from fvgui.engine.pipeline import Engine
from fvgui.evaluation.evaluate import evaluate
from fvgui.evaluation.metrics import Scores
from fvgui.evaluation.options import Options
from fvgui.training.chance import BATCHES, fit_chance
from fvgui.training.fit import BATCH, fit, pair_losses
from fvgui.training.onnx_file import load_model, save_model
from fvgui.training.pairs import synthetic_batches
from fvgui.training.real_pairs import real_batches, trusted_pairs

_RATE = 1e-3
_SYNTHETIC_PAIRS = 4
"""In each batch, so that the model keeps ignoring dirt and keeps working on other sensors."""
_TAIL = 0.999


@dataclass(frozen=True, eq=False)
class FineTuning:
    """What fine-tuning gave: the held-out people's scores before and after."""

    trained_fingers: int
    tested_fingers: int
    before: Scores
    after: Scores
    calibration: Calibration


def split_by_person(survey: Survey, seed: int) -> tuple[Survey, Survey]:
    """Half of the people to train on, and the others to test on."""
    people = sorted({finger.person or finger.name for finger in survey.fingers})
    trained = {people[index] for index in np.random.default_rng(seed).permutation(len(people))[::2]}
    first, second = (
        replace(survey, fingers=tuple(f for f in survey.fingers if ((f.person or f.name) in trained) == side))
        for side in (True, False)
    )
    return first, second


def fine_tune(
    engine: Engine,
    survey: Survey,
    output: Path,
    steps: int,
    seed: int,
    progress: Progress,
    processes: int | None,
) -> FineTuning:
    """Trains the vein network further, and writes it to `output` with its calibration."""
    model = load_model(engine)
    training, testing = split_by_person(survey, seed)
    fingers = trusted_pairs(engine, training.fingers, progress)
    if min(len(fingers), len(testing.fingers)) < BATCH:
        raise DataSetError(
            f"Training needs {BATCH} fingers with two matching images each, and as many of other people to "
            f"test on. {survey.folder} gives {len(fingers)} and {len(testing.fingers)}."
        )
    options = Options(searches=0, seed=seed)
    before = evaluate(engine, testing, options, progress, processes).scores

    torch.manual_seed(seed)
    sources = zip(real_batches(fingers, seed, BATCH), synthetic_batches(seed, _SYNTHETIC_PAIRS), strict=False)
    losses = pair_losses(model.veins, (real + synthetic for real, synthetic in sources))
    fit(model.veins, losses, steps, _RATE, lambda step, _: progress.report("Training", step, steps))
    fit_chance(model, seed, min(steps, BATCHES))

    with tempfile.TemporaryDirectory() as scratch:
        trial = Path(scratch, "model.onnx")
        save_model(model, trial)
        tuned = Engine(trial, engine.calibration)
        after = evaluate(tuned, testing, options, progress, processes).scores
    calibration = structs.replace(
        _raised(engine.calibration, before, after), fingerprint=tuned.fingerprints.scores
    )
    save_calibration(calibration, output.with_suffix(".json"))
    save_model(model, output)
    return FineTuning(len(fingers), len(testing.fingers), before, after, calibration)


def _raised(calibration: Calibration, before: Scores, after: Scores) -> Calibration:
    """The threshold rises as far as the impostors did. It never falls: that takes `fvgui calibrate`."""
    earlier, later = (float(np.quantile(scores.impostor, _TAIL)) for scores in (before, after))
    return structs.replace(
        calibration, threshold=round(calibration.threshold * max(1, later / max(earlier, 1e-9)), 4)
    )
