"""Finds a method by its name, and puts the shipped one behind the same protocol as the others."""

import os
import pickle
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from msgspec import structs

from fvgui.baselines.method import Method, Retry, middle_shifts, outcomes
from fvgui.baselines.miura import EXTRACTORS, ClassicBaseline
from fvgui.baselines.own import ClassMethod, MethodError, classes_in, defaults_of, method_names_in
from fvgui.baselines.patch_cnn import PatchCnn
from fvgui.baselines.settings import DEFAULT_PATCH_FAR, NAMES, Settings
from fvgui.baselines.vein_maps import VeinMaps
from fvgui.domain.errors import FvguiError
from fvgui.domain.image import Array
from fvgui.domain.match import Fusion, MatchSettings
from fvgui.domain.record import Reference
from fvgui.domain.sample import Features, Sample
from fvgui.domain.template import TemplateKind
from fvgui.domain.verdict import Cause
from fvgui.engine.calibration import fit_patch_thresholds
from fvgui.engine.matching.matcher import Matches
from fvgui.engine.parameters import DEFAULTS
from fvgui.engine.pipeline import Engine
from fvgui.evaluation.options import (
    METHODS,
    PATCH_CNN,
    SHIPPED,
    VEIN_MAPS,
    MethodChoice,
    Variant,
    method_name,
)
from fvgui.people.policy import cohort
from fvgui.people.policy.learning import enrol_finger, learn
from fvgui.people.policy.scoring import accept_threshold, behind_marks, cause_of, match_references

PATCH_PAIRS = 3000
"""Impostor pairs enough to fit the fixed-FAR thresholds."""
_USUAL = replace(Settings.of(MatchSettings()), patch_far=DEFAULT_PATCH_FAR, alpha=DEFAULTS.alpha)
_CLASSES = {VEIN_MAPS: VeinMaps, PATCH_CNN: PatchCnn}
_RETRIES = {Cause.PRINT: Retry.PRINT, Cause.MARKS: Retry.MARKS, Cause.POOR_IMAGE: Retry.POOR_IMAGE}


@dataclass(frozen=True, eq=False)
class _Side(Reference):
    """An image or a template, with what else a decision on it takes into account."""

    is_degraded: bool = False
    cohort: Sequence[Features] = ()


class ShippedMethod(Method):
    """The product's own path, as `compare` and `verify` take it.

    Under other matching settings it has no threshold, since that was set for the product's.
    """

    def __init__(self, engine: Engine, settings: Settings = Settings()) -> None:
        self.settings = _USUAL.given | {"alpha": engine.parameters.alpha} | settings.only(_USUAL.given).given
        self.matching = settings.applied_to(MatchSettings())
        self.threshold = accept_threshold(engine) if self.matching == MatchSettings() else None
        self.can_fit = self.matching.fusion == Fusion.FIXED_FAR
        self.state = engine.calibration
        self._engine = engine

    def fit(self, fingers: Sequence[Sequence[Sample]]) -> None:
        """Fits the fixed-FAR thresholds, to patches of this size."""
        random, patches = np.random.default_rng(0), []
        each_time = min(len(fingers) - 1, 30)
        for _ in range(min(PATCH_PAIRS // each_time, sum(map(len, fingers)))):
            chosen = (
                fingers[number] for number in random.permutation(len(fingers))[: each_time + 1].tolist()
            )
            probe, *others = (samples[int(random.integers(len(samples)))].features for samples in chosen)
            matches = self._engine.matches(others, probe, self.matching)
            patches += [matches[number].patches for number in range(each_time)]
        thresholds = fit_patch_thresholds(patches, self.settings["patch_far"])
        self.state = structs.replace(self.state, patch_thresholds=thresholds)

    def extract(self, sample: Sample) -> _Side:
        return _Side(sample.features, is_degraded=sample.quality.loss is not None)

    def matches(self, references: Sequence[Features], probe: Features) -> Matches:
        engine = self._engine.with_calibration(self.state) if self.can_fit else self._engine
        return engine.matches(references, probe, self.matching)

    def compare(self, references: Sequence[_Side], probe: _Side) -> Array:
        if self.threshold is None:
            matches = self.matches([each.current for each in references], probe.current)
            scores, retries = matches.scores, np.where(matches.is_print, Retry.PRINT, Retry.NONE)
        else:
            scores, matches = match_references(self._engine, references, probe.current)
            retries = self._decide(references, probe, scores, matches)
        count, registered = len(references), matches.registered
        turned = [each.fixed_is_turned or each.moving_is_turned for each in registered.pairings[:count]]
        return outcomes(scores, middle_shifts(registered.transforms[:count]), np.array(turned), retries)

    def _decide(self, references: Sequence[_Side], probe: _Side, scores: Array, matches: Matches) -> Array:
        """Gives each pair's `Retry`, and lowers in `scores` what the cohort puts down to the sensor."""
        threshold = self._engine.calibration.threshold
        is_print, is_marked = matches.is_print.tolist(), behind_marks(matches, threshold).tolist()
        retries = np.empty(len(references))
        for i, (reference, score) in enumerate(zip(references, scores.tolist(), strict=True)):
            shared = 0.0
            if score >= threshold:
                shared = cohort.shared_score(self._engine, reference.current, probe.current, reference.cohort)
            is_degraded = reference.is_degraded or probe.is_degraded
            cause = cause_of(score, threshold, is_print[i], is_marked[i], is_degraded, shared)
            retries[i] = _RETRIES.get(cause, Retry.NONE)
            if cause is Cause.MARKS:  # So that it counts as refused at the threshold.
                scores[i] -= shared
        return retries

    def enrol(
        self,
        samples: Sequence[Sample],
        learned: Sequence[Sample],
        others: Sequence[Reference],
        kind: TemplateKind,
    ) -> list[Reference]:
        strangers = [other.current for other in others]
        parameters = replace(self._engine.parameters, alpha=self.settings["alpha"])
        finger = enrol_finger(samples, strangers, parameters, kind)
        for probe in learned:
            finger = learn(finger, probe, strangers)
        return [_Side(finger.reference.current, finger.reference.enrolled, cohort=strangers[: cohort.SIZE])]


class Methods:
    """Makes each variant's method when it is first asked for, by its place. The shipped one is the first."""

    def __init__(self, engine: Engine, variants: Sequence[Variant], fitted: Mapping[int, bytes]) -> None:
        """`fitted` has the pickled `state` of those that were trained in another process."""
        self._engine, self._variants, self._fitted = engine, variants, fitted
        self._made: dict[int, Method] = {}
        # A file is run once for all its variants, or pickle would not know the earlier ones' classes.
        self._classes_in = cache(classes_in)

    def __getitem__(self, key: int) -> Method:
        if key not in self._made:
            method = self._load(self._variants[key])
            if key in self._fitted:
                method.state = pickle.loads(self._fitted[key])
            self._made[key] = method
        return self._made[key]

    def _load(self, variant: Variant) -> Method:
        if variant.features == SHIPPED:
            return ShippedMethod(self._engine, variant.settings)
        return ClassMethod(self._class_of(variant.features), variant.settings)

    def _class_of(self, choice: MethodChoice) -> Any:
        if not isinstance(choice, str | os.PathLike):
            return choice
        name = os.fspath(choice)
        if name in _CLASSES:
            return _CLASSES[name]
        if name in EXTRACTORS:
            return ClassicBaseline(EXTRACTORS[name])
        file, _, own = (name, "", "") if name.lower().endswith(".py") else name.rpartition(":")
        if not file.lower().endswith(".py"):
            raise FvguiError(
                f"There is no method {name!r}. Choose from: {', '.join(METHODS)}, or FILE.py:CLASS."
            )
        if found := self._classes_in(path := Path(file).expanduser()).get(own):
            return found
        raise MethodError(f"Name a class of {path.name}, as in {path}:{method_names_in(path)[0]}")


def load_method(choice: MethodChoice, engine: Engine, settings: Settings = Settings()) -> Method:
    """Makes the method that a name, a file's class, a class or an object stands for."""
    method = Methods(engine, [Variant(choice, settings)], {})[0]
    check_settings(method, Variant(choice, settings))
    return method


def usual_settings(name: str) -> dict[str, Any]:
    """The settings that a method has, with their defaults. A file is not run for this, so it may have any."""
    if name == SHIPPED:
        return _USUAL.given
    if name in _CLASSES:
        return defaults_of(_CLASSES[name], NAMES)
    return {} if name in EXTRACTORS else dict.fromkeys(NAMES)


def check_settings(method: Method, variant: Variant) -> None:
    """Refuses a setting that the method would ignore."""
    if lacking := [name for name in variant.settings.given if name not in method.settings]:
        raise FvguiError(f"{method_name(variant.features)} has no setting {lacking[0].replace('_', '-')}.")


def check_any_can_fit(variants: Sequence[Variant], engine: Engine) -> None:
    """Refuses training fingers that no method would use."""
    if not any(load_method(each.features, engine, each.settings).can_fit for each in variants):
        raise FvguiError(
            f"{method_name(variants[0].features)} does not learn from training fingers. "
            f"{PATCH_CNN} does, as do a class with fit(fingers) and the fusion rule fixed-far."
        )


def variants_of(
    choices: Sequence[MethodChoice], settings: Sequence[Settings], engine: Engine
) -> list[Variant]:
    """Each method under each of the settings. A setting goes to the methods that have it, and one must."""
    names = [load_method(choice, engine).settings for choice in choices]
    found = [Variant(c, each.only(own)) for c, own in zip(choices, names, strict=True) for each in settings]
    if unused := [name for name in settings[0].given if not any(name in own for own in names)]:
        raise FvguiError(f"{method_name(choices[0])} has no setting {unused[0].replace('_', '-')}.")
    return list(dict.fromkeys(found))
