"""Finds a method by its name, and puts the shipped one behind the same protocol as the others."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from fvgui.baselines.method import Method, Retry, middle_shifts, outcomes
from fvgui.baselines.miura import EXTRACTORS, ClassicBaseline
from fvgui.baselines.own import OwnMethod, class_from_file
from fvgui.baselines.vein_maps import VeinMaps
from fvgui.domain.errors import FvguiError
from fvgui.domain.image import Array
from fvgui.domain.record import Reference
from fvgui.domain.sample import Features, Sample
from fvgui.domain.template import TemplateKind
from fvgui.domain.verdict import Cause
from fvgui.engine.pipeline import Engine
from fvgui.evaluation.options import METHODS, SHIPPED, VEIN_MAPS, MethodChoice
from fvgui.people.policy import cohort
from fvgui.people.policy.learning import enrol_finger, learn
from fvgui.people.policy.scoring import accept_threshold, behind_marks, cause_of, match_references

_RETRIES = {Cause.PRINT: Retry.PRINT, Cause.MARKS: Retry.MARKS, Cause.POOR_IMAGE: Retry.POOR_IMAGE}


@dataclass(frozen=True, eq=False)
class _Side(Reference):
    """An image or a template, with what else a decision on it takes into account."""

    is_degraded: bool = False
    cohort: Sequence[Features] = ()


class ShippedMethod(Method):
    """The product's own path, as `compare` and `verify` take it."""

    def __init__(self, engine: Engine) -> None:
        self._engine, self.threshold = engine, accept_threshold(engine)

    def extract(self, sample: Sample) -> _Side:
        return _Side(sample.features, is_degraded=sample.quality.loss is not None)

    def compare(self, references: Sequence[_Side], probe: _Side) -> Array:
        scores, matches = match_references(self._engine, references, probe.current)
        count, registered = len(references), matches.registered
        turned = [each.fixed_is_turned or each.moving_is_turned for each in registered.pairings[:count]]
        threshold = self._engine.calibration.threshold
        is_print, is_marked = matches.is_print, behind_marks(matches, threshold)
        retries = np.empty(count)
        for i, (reference, score) in enumerate(zip(references, scores.tolist(), strict=True)):
            shared = 0.0
            if score >= threshold:
                shared = cohort.shared_score(self._engine, reference.current, probe.current, reference.cohort)
            is_degraded = reference.is_degraded or probe.is_degraded
            cause = cause_of(score, threshold, is_print[i], is_marked[i], is_degraded, shared)
            retries[i] = _RETRIES.get(cause, Retry.NONE)
            if cause is Cause.MARKS:  # So that it counts as refused at the threshold.
                scores[i] -= shared
        return outcomes(scores, middle_shifts(registered.transforms[:count]), np.array(turned), retries)

    def enrol(
        self,
        samples: Sequence[Sample],
        learned: Sequence[Sample],
        others: Sequence[Reference],
        kind: TemplateKind,
    ) -> list[Reference]:
        strangers = [other.current for other in others]
        finger = enrol_finger(samples, strangers, self._engine.parameters, kind)
        for probe in learned:
            finger = learn(finger, probe, strangers)
        return [_Side(finger.reference.current, finger.reference.enrolled, cohort=strangers[: cohort.SIZE])]


def load_method(choice: MethodChoice, engine: Engine) -> Method:
    """Makes the method that a name, a file's class, a class or an object stands for."""
    if not isinstance(choice, str | os.PathLike):
        return OwnMethod(choice)
    name = os.fspath(choice)
    if name == SHIPPED:
        return ShippedMethod(engine)
    if name == VEIN_MAPS:
        return VeinMaps()
    if name in EXTRACTORS:
        return ClassicBaseline(EXTRACTORS[name])
    file, _, own = (name, "", "") if name.lower().endswith(".py") else name.rpartition(":")
    if not file.lower().endswith(".py"):
        raise FvguiError(f"There is no method {name!r}. Choose from: {', '.join(METHODS)}, or FILE.py:CLASS.")
    return OwnMethod(class_from_file(Path(file).expanduser(), own))
