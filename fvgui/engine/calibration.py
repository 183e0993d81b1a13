"""Reads, writes and fits what a score means."""

import math
from collections.abc import Sequence
from pathlib import Path

import msgspec
import numpy as np
from msgspec import structs

from fvgui.domain.arrays import Floats
from fvgui.domain.calibration import DEFAULT_FALSE_MATCH_RATE, RULE_OF_THREE, Calibration
from fvgui.domain.errors import FvguiError
from fvgui.domain.match import Patches
from fvgui.domain.sample import GRID_SHAPE
from fvgui.files import to_json, write_atomically

_TABLE_SHAPE = (4, 8)
_VOTE_FAR = 0.05
_FEWEST_IN_TAIL = 100


class CalibrationError(FvguiError):
    """A calibration that cannot be read, fitted or used."""

    code = "model"


def load_calibration(path: Path) -> Calibration:
    """Reads a calibration from its JSON file."""
    try:
        calibration = msgspec.json.decode(path.read_bytes(), type=Calibration)
        numbers = (
            calibration.threshold,
            calibration.score_per_decade,
            calibration.false_match_rate,
            calibration.supported_rate,
        )
        if not all(0 < number <= 1 for number in numbers):
            raise ValueError("its threshold, decade and rates must lie between 0 and 1")
        return calibration
    except (OSError, ValueError, msgspec.DecodeError) as error:
        raise CalibrationError(f"Cannot read the calibration {path}: {error}") from error


def save_calibration(calibration: Calibration, path: Path) -> None:
    """Writes a calibration as a JSON file."""
    write_atomically(path, to_json(calibration, indent=1).encode() + b"\n")


def carried_over(stale: Calibration, current: Calibration) -> Calibration:
    """What holds in place of a calibration that was fitted with another engine.

    Its user may count on its strictness, which stays, also at the smaller rates that searches ask for.
    Nothing vouches for it any more where it was looser.
    """
    rate = min(stale.false_match_rate, current.false_match_rate)
    return _stricter(current, stale, rate)


def at_default_rate(calibration: Calibration, before: Calibration) -> Calibration:
    """The calibration at the default false-match rate, or at its own if that is lower.

    One that aims at a higher rate was not measured at the default one, so `before` is its floor.
    """
    rate = DEFAULT_FALSE_MATCH_RATE
    return calibration if calibration.false_match_rate <= rate else _stricter(calibration, before, rate)


def _stricter(first: Calibration, second: Calibration, rate: float) -> Calibration:
    """The first, made at least as strict as both at `rate` and at every smaller one."""
    threshold = max(each.threshold_for(rate) for each in (first, second))
    return structs.replace(
        first,
        threshold=threshold,
        false_match_rate=rate,
        score_per_decade=max(first.score_per_decade, second.score_per_decade),
    )


def fit_calibration(
    impostor_scores: Floats,
    impostor_patches: Sequence[Patches],
    false_match_rate: float,
    patch_far: float = 0.01,
) -> Calibration:
    """Fits the threshold for a false-match rate, and the patches' thresholds, to impostor pairs."""
    count = len(impostor_scores)
    needed = max(math.ceil(RULE_OF_THREE / false_match_rate), 3 * _FEWEST_IN_TAIL)
    if count < needed:
        raise CalibrationError(
            f"A false-match rate of 1 in {1 / false_match_rate:,.0f} needs {needed:,} pairs of different "
            f"fingers, and there are {count:,}. Add fingers, or choose a higher rate."
        )
    # The fitted tail steadies a threshold that rests on few pairs, but may never pass more than were seen.
    fitted, score_per_decade = fit_tail(impostor_scores, false_match_rate)
    observed = np.sort(impostor_scores)[-int(false_match_rate * count)]
    all_scores = np.concatenate([patches.scores for patches in impostor_patches])
    return Calibration(
        threshold=math.ceil(1e4 * max(fitted, observed) + 1e-6) / 1e4,
        false_match_rate=false_match_rate,
        score_per_decade=round(score_per_decade, 4),
        supported_rate=RULE_OF_THREE / count,
        vote_threshold=round(float(np.quantile(all_scores, 1 - _VOTE_FAR)), 4),
        patch_thresholds=fit_patch_thresholds(impostor_patches, patch_far),
    )


def fit_tail(impostor_scores: Floats, false_match_rate: float) -> tuple[float, float]:
    """The threshold for that rate, and the step in score that makes the rate ten times smaller.

    It rests on two ranks alone, because most sets hold a few misfiled images that score like genuine ones.
    """
    descending = np.sort(impostor_scores)[::-1]
    tail = max(_FEWEST_IN_TAIL, len(descending) // 300)
    score_per_decade = max(float(descending[tail // 10] - descending[tail]), 1e-3)
    return float(descending[tail]) + score_per_decade * math.log10(
        tail / len(descending) / false_match_rate
    ), score_per_decade


def fit_patch_thresholds(
    impostor_patches: Sequence[Patches], patch_far: float
) -> tuple[tuple[float, ...], ...]:
    """For each part of the strip, the score that the share `patch_far` of impostor patches there exceeds."""
    scores = np.concatenate([patches.scores for patches in impostor_patches])
    positions = np.concatenate([patches.positions for patches in impostor_patches])
    parts = np.ravel_multi_index(tuple((positions * _TABLE_SHAPE // GRID_SHAPE).T), _TABLE_SHAPE)
    by_part = (scores[parts == part] for part in range(math.prod(_TABLE_SHAPE)))
    table = [np.quantile(part if len(part) else scores, 1 - patch_far) for part in by_part]
    return tuple(map(tuple, np.array(table, float).reshape(_TABLE_SHAPE).round(4).tolist()))
