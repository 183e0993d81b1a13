"""Refuses a set whose scores contradict its labels wholesale, and works out the pattern that would fit."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fvgui.datasets.layouts import FINGER_FIELDS, DataSetError, pattern_layout, split_names
from fvgui.datasets.survey import FingerImages, ImageFile, Survey
from fvgui.domain.image import Array
from fvgui.evaluation.pairs import PairSpace, seeded_choice, union
from fvgui.evaluation.reading import read_images
from fvgui.evaluation.scoring import Comparer
from fvgui.evaluation.workers import Workers
from fvgui.people.policy.scoring import DOUBT_DECADES

_FINGERS_TRIED, _IMAGES_TRIED = 20, 12
_STAGE = "Checking the labels"


def check_labels(workers: Workers, survey: Survey) -> None:
    """Raises an error if the scores contradict the labels wholesale.

    It tries some fingers' images against each other, and the first of them against every other finger.
    """
    tried = seeded_choice(np.arange(len(survey.fingers)), _FINGERS_TRIED, 0)
    sample = replace(survey, fingers=tuple(_sampled(f, n, n in tried) for n, f in enumerate(survey.fingers)))
    space, entries = PairSpace.of_images(sample), sample.entries
    starts = space.probe_fingers.searchsorted(np.arange(len(survey.fingers)))
    keys = union(space.genuine(), space.keys(*np.meshgrid(starts[tried], starts)))
    comparer = Comparer(workers, space, read_images(workers, entries, stage=_STAGE))
    keys = keys[comparer.usable(keys) & np.not_equal(*space.sides(keys))]
    outcomes, strict = comparer.outcomes(keys, _STAGE), workers.engine.strict
    scores, retries = outcomes["score"], outcomes["retry"].astype(bool)
    alike = scores >= strict.threshold
    unlike = ~retries & (scores < strict.threshold - DOUBT_DECADES * strict.score_per_decade)
    pairs, fingers = np.column_stack(space.sides(keys)), np.column_stack(space.fingers(keys))
    is_genuine = fingers[:, 0] == fingers[:, 1]

    twins = fingers[alike & ~is_genuine]
    doubled = len(np.intersect1d(twins, tried))
    # One sitting only: a finger may truly look unlike itself on another day or sensor.
    sittings = np.unique([f"{entry.visit}/{entry.sensor}" for entry in entries], return_inverse=True)[1]
    is_judged = is_genuine & np.equal(*sittings[pairs.T])
    judged = [rows for finger in tried if (rows := is_judged & (fingers[:, 0] == finger)).any()]
    is_clear = (
        np.median([0, *comparer.features.intake.qualities.values()]) >= workers.engine.parameters.good_quality
    )
    mixed = [rows for rows in judged if _is_several(pairs[rows & alike], unlike[rows].mean(), is_clear)]
    if doubled >= max(len(tried) / 4, min(3, len(tried))):
        first, second = (survey.fingers[number].name for number in twins[0])
        cause = (
            f"{doubled} of {len(tried)} fingers tried match another finger, as {first} matches {second}. "
            "One finger seems to be filed under several names"
        )
    elif len(mixed) >= max(2, len(judged) / 2):
        first, second = (entries[number].name for number in pairs[mixed[0] & unlike][0])
        cause = (
            f"in {len(mixed)} of {len(judged)} fingers tried, images are as unlike as strangers', such as "
            f"{first} and {second}. Several fingers seem to be filed as one"
        )
        if not alike.any():
            cause += ", or the model does not see their veins"
    else:
        return
    pattern = likely_pattern(entries, pairs[alike], pairs[unlike])
    advice = f"The likely pattern is {pattern}" if pattern else "Sort the files, or give a pattern that fits"
    raise DataSetError(f"The scores contradict the labels in {survey.folder}: {cause}. {advice}")


def likely_pattern(entries: Sequence[ImageFile], alike: Array, unlike: Array) -> str | None:
    """Builds a pattern from the words that matching images' paths share, and that tell the others apart.

    `alike` and `unlike` are pairs × 2, as places in `entries`.
    """
    split = split_names([entry.name for entry in entries])
    if not len(alike) or not len(unlike) or len({tuple(parts[1::2]) for parts in split}) > 1:
        return None
    parts = np.array(split)
    words = ["*" if len(set(column)) > 1 else str(column[0]) for column in parts.T]
    varying = [place for place, word in enumerate(words) if word == "*"]
    naming = [place for place in varying if np.equal(*parts[alike.T, place]).mean() >= 0.9]
    others = [place for place in varying if place not in naming]

    def confused(places: list[int]) -> int:
        return int(np.equal(*parts[:, places][unlike.T]).all(axis=1).sum())

    for place in reversed(naming.copy()):
        if confused(fewer := [other for other in naming if other != place]) == confused(naming):
            naming = fewer
    fields = FINGER_FIELDS.get(len(naming))
    if fields is None:
        return None
    # A folder that varies within one finger is a visit.
    visits = [place for place in others if "/" in words[place:]]
    for place, name in zip(naming + visits, [*fields, "visit"], strict=False):
        words[place] = f"{{{name}}}"
    return _if_fitting("".join(words), entries, unlike)


def _if_fitting(pattern: str, entries: Sequence[ImageFile], unlike: Array) -> str | None:
    try:
        layout = pattern_layout(pattern)
    except DataSetError:
        return None
    names = np.array([found.finger if (found := layout.identify(entry.path)) else "" for entry in entries])
    return pattern if all(names) and np.equal(*names[unlike.T]).mean() < 0.02 else None


def _sampled(finger: FingerImages, seed: int, is_tried: bool) -> FingerImages:
    others = seeded_choice(np.arange(1, len(finger.entries)), _IMAGES_TRIED - 1, seed) if is_tried else ()
    return replace(finger, entries=tuple(finger.entries[number] for number in (0, *others)))


def _is_several(alike: Array, share_unlike: float, is_clear: bool) -> bool:
    """A poor sensor also leaves pairs unlike, but not in groups that match within, nor if they are clear."""
    groups: list[set[int]] = []
    for pair in map(set, alike.tolist()):
        groups = [g for g in groups if not g & pair] + [pair.union(*(g for g in groups if g & pair))]
    return bool(share_unlike >= 0.4 if len(groups) > 1 else is_clear and share_unlike >= 0.9)
