"""Fits what a score means to the user's own sensor."""

from dataclasses import dataclass

import numpy as np
from msgspec import structs

from fvgui.datasets.layouts import DataSetError
from fvgui.datasets.progress import SILENT, Progress
from fvgui.datasets.survey import Survey
from fvgui.domain.calibration import Calibration
from fvgui.domain.wording import percent
from fvgui.engine.calibration import fit_calibration, fit_tail
from fvgui.engine.pipeline import Engine
from fvgui.evaluation.labels import check_labels
from fvgui.evaluation.methods import PATCH_PAIRS
from fvgui.evaluation.metrics import Scores, pairs_needed
from fvgui.evaluation.misfiled import misfiled_images, twin_fingers, twin_reasons
from fvgui.evaluation.options import DEFAULT_IMPOSTORS
from fvgui.evaluation.pairs import PairSpace, seeded_choice
from fvgui.evaluation.reading import read_images
from fvgui.evaluation.scoring import Comparer
from fvgui.evaluation.workers import Workers, default_processes

MIN_FINGERS = 20
"""Many images of a few fingers make many pairs, but show only a few of the ways that fingers can be alike."""
_MARGIN = 5
"""Where the set has them, this many times the fewest pairs that support the rate."""
_ENOUGH_PAIRS = 2_000_000


@dataclass(frozen=True, eq=False)
class Fit:
    """A fitted calibration, with the scores that it rests on."""

    calibration: Calibration
    scores: Scores
    """Its genuine pairs include those with an unusable image; its impostor pairs do not."""
    unusable: dict[str, str]
    misfiled: dict[str, str]
    """Their pairs count as impostors, and so raise the threshold."""


def calibrate(
    engine: Engine,
    survey: Survey,
    false_match_rate: float,
    patch_far: float,
    seed: int = 0,
    progress: Progress = SILENT,
    processes: int | None = None,
) -> Fit:
    """Fits the thresholds to a set's impostor scores, or refuses a set that is too small for the rate."""
    space, needed = PairSpace.of_images(survey), pairs_needed(false_match_rate)
    _check_size(len(survey.fingers), space.impostor_count, false_match_rate)
    wanted = max(DEFAULT_IMPOSTORS, min(_MARGIN * needed, _ENOUGH_PAIRS), 2 * needed)
    genuine, impostor = space.genuine(), space.impostors(wanted, seed)
    with Workers(engine, processes or default_processes(len(survey.entries)), progress) as workers:
        check_labels(workers, survey)
        comparer = Comparer(workers, space, read_images(workers, survey.entries))
        # A pair that cannot match would vouch for a rate that it never put to the test.
        impostor = impostor[comparer.usable(impostor)]
        fingers = {f for f, probe in zip(space.probe_fingers, comparer.features.probes, strict=True) if probe}
        _check_size(len(fingers), len(impostor), false_match_rate)
        keys = np.concatenate([genuine, impostor])
        all_scores = comparer.scores(keys)
        patches = comparer.patches(seeded_choice(impostor, PATCH_PAIRS, seed))
    scores = Scores(*np.split(all_scores, [len(genuine)]))
    calibration = fit_calibration(scores.impostor, patches, false_match_rate, patch_far)
    calibration = structs.replace(calibration, fingerprint=engine.fingerprints.scores)
    is_accepted = all_scores >= engine.strict.threshold
    fitted, score_per_decade = fit_tail(scores.impostor, false_match_rate)
    if (
        twins := twin_fingers(survey, space, keys, is_accepted)
    ) and calibration.threshold > fitted + score_per_decade:
        first = " ".join(next(iter(twin_reasons(twins).items())))
        raise DataSetError(
            f"The scores contradict the labels: {first}. That would raise the "
            f"threshold to {calibration.threshold:.2f}, so nothing was applied. File each finger once."
        )
    misfiled = misfiled_images(survey, space, keys[is_accepted])
    return Fit(calibration, scores, comparer.features.intake.unusable, misfiled)


def _check_size(fingers: int, pairs: int, rate: float) -> None:
    if fingers < MIN_FINGERS or pairs < pairs_needed(rate):
        raise DataSetError(
            f"The set is too small for a false-match rate of {percent(rate)}. "
            f"That needs {pairs_needed(rate):,} usable impostor pairs from {MIN_FINGERS} or more fingers; "
            f"the set has {pairs:,} from {fingers:,}. "
            + ("Add fingers." if fingers < MIN_FINGERS else "Add fingers, or choose a higher rate.")
        )
