"""Changes one matching setting at a time, and measures each value on the same pairs."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial

import numpy as np
from msgspec import structs

from fvgui.datasets.layouts import DataSetError
from fvgui.datasets.progress import SILENT, Progress
from fvgui.datasets.survey import Survey
from fvgui.domain.image import Array
from fvgui.domain.match import Fusion, Patches
from fvgui.engine.calibration import fit_patch_thresholds
from fvgui.engine.pipeline import Engine
from fvgui.evaluation.labels import check_labels
from fvgui.evaluation.metrics import Scores
from fvgui.evaluation.pairs import PairSpace, seeded_choice, union
from fvgui.evaluation.plan import genuine_pairs
from fvgui.evaluation.reading import read_images
from fvgui.evaluation.scoring import PATCH_PAIRS, Comparer, score_with_settings
from fvgui.evaluation.sweeps import Sweep, Trial
from fvgui.evaluation.workers import Workers, default_processes

STUDY_RATE = 1e-3
"""The false-match rate at which the patch paper quotes its FNMR."""


@dataclass(frozen=True)
class TrialRates:
    eer: float
    fnmr: float | None
    """At `STUDY_RATE`, where the pairs are enough to say."""
    auc: float


@dataclass(frozen=True, eq=False)
class Sweeps:
    """What a study found: the rates of each trial."""

    survey: Survey
    sweeps: tuple[Sweep, ...]
    outcomes: Mapping[Trial, TrialRates]
    genuine: int
    impostors: int
    seed: int
    model_hash: str
    unusable: dict[str, str]


def run_study(
    engine: Engine,
    survey: Survey,
    sweeps: tuple[Sweep, ...],
    genuine_count: int,
    impostor_count: int,
    seed: int = 0,
    progress: Progress = SILENT,
    processes: int | None = None,
) -> Sweeps:
    """Measures each trial of the sweeps on the same pairs.

    The people form two halves and no pair crosses them, so each half is tested with the other's fit.
    """
    space = PairSpace.of_images(survey)
    people = int(space.people.max()) + 1
    halves = np.random.default_rng(seed).permutation(people) % 2
    genuine = seeded_choice(genuine_pairs(survey, space), genuine_count, seed)
    drawn = space.impostors(3 * max(impostor_count, 2 * PATCH_PAIRS), seed)
    within = drawn[np.equal(*(halves[owners] for owners in space.owners(drawn)))]
    impostor = seeded_choice(within, impostor_count, seed)
    if not len(genuine) or not len(impostor):
        raise DataSetError("A study needs genuine pairs, and impostor pairs within one half of the people.")
    keys = union(genuine, impostor)
    is_genuine, key_halves = np.isin(keys, genuine), halves[space.owners(keys)[0]]

    trials = list(dict.fromkeys(trial for sweep in sweeps for trial in sweep.trials.values()))
    outcomes = {}
    with Workers(engine, processes or default_processes(len(survey.entries)), progress) as workers:
        check_labels(workers, survey)
        comparer = Comparer(workers, space, read_images(workers, survey.entries))
        needs_fit = any(trial.settings.fusion == Fusion.FIXED_FAR for trial in trials)
        patches = _patches_by_half(comparer, within, halves, seed) if needs_fit else []
        for number, trial in enumerate(trials, 1):
            scores = _score(comparer, trial, keys, key_halves, patches, f"Trial {number} of {len(trials)}")
            rates = Scores(scores[is_genuine], scores[~is_genuine])
            outcomes[trial] = TrialRates(rates.eer(), rates.fnmr_at(STUDY_RATE), rates.auc())
    unusable = comparer.features.intake.unusable
    return Sweeps(survey, sweeps, outcomes, len(genuine), len(impostor), seed, engine.model_hash, unusable)


def _patches_by_half(comparer: Comparer, impostor: Array, halves: Array, seed: int) -> list[list[Patches]]:
    of_pairs = halves[comparer.space.owners(impostor)[0]]
    patches = [
        comparer.patches(seeded_choice(impostor[of_pairs == half], PATCH_PAIRS, seed)) for half in (0, 1)
    ]
    if not all(any(len(one.scores) for one in half) for half in patches):
        raise DataSetError(
            "Fixed-FAR thresholds are fitted on other people than they are tested on, and this set has too "
            "few for two halves. Add people, or leave out the sweeps fusion and fixed-far."
        )
    return patches


def _score(
    comparer: Comparer, trial: Trial, keys: Array, halves: Array, patches: list[list[Patches]], stage: str
) -> Array:
    calibration = comparer.workers.engine.calibration
    if trial.settings.fusion != Fusion.FIXED_FAR:
        return comparer.scores(keys, stage, partial(score_with_settings, trial.settings, calibration))
    scores = np.empty(len(keys))
    for half in (0, 1):
        fitted = structs.replace(
            calibration, patch_thresholds=fit_patch_thresholds(patches[1 - half], trial.patch_far)
        )
        scorer = partial(score_with_settings, trial.settings, fitted)
        scores[halves == half] = comparer.scores(keys[halves == half], stage, scorer)
    return scores
