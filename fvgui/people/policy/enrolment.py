"""Which samples an enrolment keeps. Two different fingers must never end up in one template."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from fvgui.domain.calibration import Calibration
from fvgui.domain.doubt import Doubt
from fvgui.domain.errors import FvguiError
from fvgui.domain.image import Array
from fvgui.domain.person import Label
from fvgui.domain.sample import Sample, Unusable
from fvgui.engine.describing.duplicates import is_same_picture
from fvgui.engine.glass.pattern import Glass, imprint_of
from fvgui.engine.matching.registration import Pairing, as_laid
from fvgui.engine.matching.search import Pair
from fvgui.engine.pipeline import Engine
from fvgui.engine.templates.building import Laid
from fvgui.people.policy.scoring import DOUBT_DECADES, behind_marks, print_objection

MAX_SAMPLES = 100
OTHER_VEINS = "These veins differ from the enrolled ones, so this may be another finger or another person."


class EnrolmentRefused(FvguiError):
    """An enrolment that was not made. `left_out` gives the reason for each image, by its place."""

    def __init__(self, message: str, left_out: Mapping[int, str] | None = None) -> None:
        super().__init__(message)
        self.left_out = left_out or {}


class AlreadyEnrolled(EnrolmentRefused):
    """This label is taken."""

    def __init__(self, label: Label, veins_differ: bool = False) -> None:
        super().__init__(f"{label} is already enrolled." + (f" {OTHER_VEINS}" if veins_differ else ""))
        self.label, self.veins_differ = label, veins_differ


class DuplicateFinger(EnrolmentRefused):
    """This finger is enrolled under another label."""

    def __init__(self, label: Label) -> None:
        super().__init__(f"This finger is already enrolled as {label}.")
        self.label = label


class TryAgain(EnrolmentRefused):
    """Nothing speaks against the enrolment, but these images cannot tell. The answer is a retry."""


class BehindMarks(TryAgain):
    """Marks on the glass hide whether the images show one finger."""


@dataclass(frozen=True)
class Selection:
    """The samples that an enrolment keeps, and why it left out the others."""

    offered: Sequence[Sample | Unusable]
    kept: tuple[int, ...]
    """The places of the samples that are kept."""
    left_out: Mapping[int, str]
    """The reason for each of the others."""
    scores: Array
    """Those of `samples` against each other."""
    laid: Mapping[Pair, Laid]
    """Each pair as it was registered, which the template uses again."""

    @property
    def samples(self) -> list[Sample]:
        return [each for each in (self.offered[index] for index in self.kept) if isinstance(each, Sample)]


def check_sample_count(count: int) -> None:
    """Raises `EnrolmentRefused` for too few or too many images."""
    if not 1 <= count <= MAX_SAMPLES:
        raise EnrolmentRefused(f"An enrolment takes 1 to {MAX_SAMPLES} images, not {count}.")


def select_samples(engine: Engine, offered: Sequence[Sample | Unusable]) -> Selection:
    """Chooses the samples to enrol: the largest group that match each other.

    It raises `EnrolmentRefused` unless they are a majority of the distinct, usable samples.
    """
    check_sample_count(len(offered))
    distinct: dict[int, Sample] = {}
    left_out: dict[int, str] = {}
    for index, sample in enumerate(offered):
        if isinstance(sample, Unusable):
            left_out[index] = sample.reason
        elif _repeats(engine, sample, distinct.values()):
            left_out[index] = Doubt.REPEATED.words
        else:
            distinct[index] = sample
    if not distinct:
        raise TryAgain("No image shows a usable finger.", left_out)
    # Every image is one more chance for what shows no veins, such as a photo of skin, to pass for a finger.
    if (unusable := sum(isinstance(sample, Unusable) for sample in offered)) > len(distinct):
        raise TryAgain(
            f"{unusable} of the {len(offered)} images show no usable finger, so the others cannot be "
            "trusted. Check that the sensor shows veins in near-infrared light, and take them again.",
            left_out,
        )

    scores, is_print, laid = _compared(engine, list(distinct.values()))
    # Prints are left out first, or enough of them would outvote the finger that they copy.
    left_out |= {
        index: Doubt.PRINT.words for index, flagged in zip(distinct, is_print, strict=True) if flagged
    }
    distinct = {index: sample for index, sample in distinct.items() if index not in left_out}
    if not distinct:
        raise TryAgain(Doubt.PRINT.words, left_out)
    indices, scores = list(distinct), scores[np.ix_(~is_print, ~is_print)]
    group = largest_agreeing_group(scores, engine.strict)
    kept = tuple(indices[i] for i in group)
    if 2 * len(kept) <= len(distinct):
        first, *others = distinct.values()
        if any(_share_marks(engine, sample, [first]) for sample in others):
            raise BehindMarks(
                "Marks on the sensor's glass hide whether these images show one finger. "
                "Clean the glass and take them again.",
                left_out,
            )
        raise EnrolmentRefused(
            f"No majority of the {len(distinct)} distinct samples match each other. "
            "They may show different fingers; take them again.",
            left_out,
        )
    left_out |= {index: Doubt.MISMATCHED.words for index in indices if index not in kept}
    return Selection(offered, kept, dict(sorted(left_out.items())), scores[np.ix_(group, group)], laid)


def objection_to(engine: Engine, sample: Sample, so_far: Sequence[Sample]) -> Doubt | None:
    """Why `sample` cannot join an enrolment in progress, or None if it can."""
    if not so_far:
        return None
    if _repeats(engine, sample, so_far):
        return Doubt.REPEATED
    matches = engine.matches([earlier.features for earlier in so_far], sample.features)
    if objection := print_objection(matches):
        return objection
    if _agrees(matches.scores, engine.strict):
        return None
    return Doubt.MARKS if _share_marks(engine, sample, so_far) else Doubt.MISMATCHED


def largest_agreeing_group(scores: Array, calibration: Calibration) -> list[int]:
    """The indices of the largest group of samples that match each other, from their n×n scores."""
    orders = [np.arange(len(scores)), *np.argsort(-scores, axis=1, kind="stable")]
    # One group grows in the order given, as a live enrolment does, and one around each sample.
    groups = []
    for first, *rest in orders:
        group = [int(first)]
        for index in rest:
            if _agrees(scores[index, group], calibration):
                group.append(int(index))
        groups.append(sorted(group))
    return max(groups, key=lambda group: (len(group), scores[np.ix_(group, group)].sum()))


def _agrees(scores: Array, calibration: Calibration) -> bool:
    """Whether a sample may join a group, given its score against each member.

    Matching one member is not enough, or a picture that resembles two fingers would link them.
    """
    threshold = calibration.threshold
    matches_half = 2 * np.count_nonzero(scores >= threshold) >= len(scores)
    return bool(matches_half and scores.min() >= threshold - DOUBT_DECADES * calibration.score_per_decade)


def _share_marks(engine: Engine, sample: Sample, others: Sequence[Sample]) -> bool:
    """Whether marks on the glass may be why the samples neither clearly match nor clearly differ."""
    matches = engine.matches([other.features for other in others], sample.features)
    threshold = engine.strict.threshold
    differing = (other for other, score in zip(others, matches.scores, strict=True) if score < threshold)
    if behind_marks(matches, threshold).any():
        return True
    if sample.pattern:
        return False
    glass = Glass(imprint_of(other, engine.parameters) for other in differing)
    return bool(glass.alike(imprint_of(sample, engine.parameters), engine.parameters))


def _repeats(engine: Engine, sample: Sample, earlier: Iterable[Sample]) -> bool:
    return any(is_same_picture(sample, other, engine.parameters) for other in earlier)


def _compared(engine: Engine, samples: Sequence[Sample]) -> tuple[Array, Array, dict[Pair, Laid]]:
    """Returns the n×n scores, for each sample whether it is a print of another, and each pair as it lies."""
    features = [sample.features for sample in samples]
    scores, is_print = np.eye(len(features)), np.zeros(len(features), bool)
    laid: dict[Pair, Laid] = {}
    for i in range(1, len(features)):
        matches = engine.matches(features[:i], features[i])
        scores[i, :i] = scores[:i, i] = matches.scores
        is_print[:i] |= matches.reference_is_print
        is_print[i] |= matches.probe_is_print.any()
        pairs = (Pairing.of(each, features[i]).pair for each in features[:i])
        laid |= zip(pairs, as_laid(matches.registered, engine.parameters), strict=True)
    return scores, is_print, laid
