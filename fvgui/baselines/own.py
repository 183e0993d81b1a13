"""A class as a method, through the hooks that docs/own-method.md describes.

An analyst's class and the baselines are run alike.
"""

import hashlib
import inspect
import math
import os
import pickle
import sys
import traceback
from collections.abc import Callable, Collection, Sequence
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from fvgui.baselines.method import Method, PatchScores, outcomes
from fvgui.baselines.settings import NAMES, Settings
from fvgui.domain.errors import FvguiError
from fvgui.domain.image import Array
from fvgui.domain.sample import Sample
from fvgui.domain.template import TemplateKind
from fvgui.files import file_errors


class MethodError(FvguiError):
    """A fault in an analyst's own code. The message ends in its traceback, where there is one."""

    code = "method"


class ClassMethod(Method):
    """Runs a class's hooks, and turns its faults into errors that show where they lie."""

    def __init__(self, given: Any, settings: Settings = Settings()) -> None:
        """`given` is a class, whose constructor is given those settings that it names, or an object."""
        is_class = isinstance(given, type)
        self._name = (given if is_class else type(given)).__name__
        if lacking := [name for name in ("extract", "score") if not _has(given, name)]:
            raise MethodError(
                f"{self._name} has no {lacking[0]}. It needs extract(sample) and score(reference, probe)."
            )
        usual = defaults_of(given, NAMES) if is_class else {}
        chosen = settings.only(usual).given
        self.settings = usual | chosen
        self.state = _attempt(f"{self._name}()", given, **chosen) if is_class else given
        self.needs_network = bool(getattr(given, "needs_network", True))
        self.can_fit = _has(given, "fit")
        self.has_local_scores = _has(given, "local_scores")

    def fit(self, fingers: Sequence[Sequence[Sample]]) -> None:
        self._call("fit", [list(samples) for samples in fingers])

    def extract(self, sample: Sample) -> Any:
        return self._picklable("extract", self._call("extract", sample))

    def compare(self, references: Sequence[Any], probe: Any) -> Array:
        if not _has(self.state, "score_many"):
            return outcomes(
                np.array([self._number("score", self._call("score", r, probe)) for r in references])
            )
        given = self._call("score_many", list(references), probe)
        scores, shifts = given if isinstance(given, tuple) and np.ndim(given[-1]) == 2 else (given, None)
        if np.ndim(scores) != 1 or len(scores) != len(references):
            raise MethodError(f"{self._name}.score_many must give one score for each reference.")
        return outcomes(np.array([self._number("score_many", score) for score in scores]), shifts)

    def enrol(
        self, samples: Sequence[Sample], learned: Sequence[Sample], others: Sequence[Any], kind: TemplateKind
    ) -> list[Any]:
        return self._picklable("enrol", self._references(samples, learned, others, kind))

    def explain(
        self, samples: Sequence[Sample], learned: Sequence[Sample], probe: Sample
    ) -> tuple[float, PatchScores | Array | None]:
        """Scores a probe against one image or one finger's images. The local scores are the best one's."""
        if len(samples) + len(learned) > 1:
            references = self._references(samples, learned, [], TemplateKind.WEIGHTED)
        else:
            references = [self._call("extract", samples[0])]
        features = self._call("extract", probe)
        scores = self.compare(references, features)["score"]
        if not self.has_local_scores:
            return float(scores.mean()), None
        local = self._call("local_scores", references[scores.argmax()], features)
        if not isinstance(local, PatchScores):
            local = _attempt(f"Reading the result of {self._name}.local_scores", np.array, local, np.float32)
            if local.ndim != 2 or not local.size:
                raise MethodError(f"{self._name}.local_scores must give rows × columns of scores.")
        return float(scores.mean()), local

    def _references(
        self, samples: Sequence[Sample], learned: Sequence[Sample], others: Sequence[Any], kind: TemplateKind
    ) -> list[Any]:
        """A class with no rule of its own keeps every sample. Its `enrol` is given only what it names."""
        extras: dict[str, Any] = {
            "learned": [self._call("extract", each) for each in learned],
            "others": others,
            "kind": kind,
        }
        named = defaults_of(self.state.enrol, extras) if _has(self.state, "enrol") else {}
        if kind is TemplateKind.SINGLE and "kind" not in named:
            samples = samples[:1]
        features = [self._call("extract", each) for each in samples]
        if "learned" not in named:
            features += extras["learned"]
        if not _has(self.state, "enrol"):
            return features
        return [self._call("enrol", features, **{name: extras[name] for name in named})]

    def _call(self, hook: str, *arguments: Any, **named: Any) -> Any:
        return _attempt(f"{self._name}.{hook}", getattr(self.state, hook), *arguments, **named)

    def _picklable(self, hook: str, value: Any) -> Any:
        _attempt(f"Pickling the result of {self._name}.{hook}", pickle.dumps, value)
        return value

    def _number(self, hook: str, given: Any) -> float:
        try:
            score = math.nan if isinstance(given, str) else float(given)
        except (TypeError, ValueError):
            score = math.nan
        if not math.isfinite(score):
            raise MethodError(f"{self._name}.{hook} gave {given!r:.80}. It must give one finite number.")
        return score


def classes_in(path: Path) -> dict[str, type]:
    """Runs a Python file anew, and returns the classes that it defines or imports, by name."""
    with file_errors("read", path):
        source, path = path.read_bytes(), path.resolve()
    # Pickle finds a class by its module's name, so that is the same in every process.
    module = ModuleType(f"fvgui_method_{hashlib.sha256(os.fsencode(path)).hexdigest()[:8]}")
    module.__file__, sys.modules[module.__name__] = str(path), module
    if str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))  # For the modules beside it.
    _attempt(path.name, lambda: exec(compile(source, path, "exec", dont_inherit=True), vars(module)))
    return {name: value for name, value in vars(module).items() if isinstance(value, type)}


def method_names_in(path: Path) -> list[str]:
    """The file's classes that could serve as a method."""
    found = [n for n, each in classes_in(path).items() if hasattr(each, "extract") and hasattr(each, "score")]
    if not found:
        raise MethodError(f"{path} has no class with extract(sample) and score(reference, probe).")
    return found


def _has(given: Any, hook: str) -> bool:
    return callable(getattr(given, hook, None))


def defaults_of(call: Callable[..., Any], names: Collection[str]) -> dict[str, Any]:
    """Those of `names` that a function takes, each with its default or None."""
    return {
        name: None if parameter.default is parameter.empty else parameter.default
        for name, parameter in inspect.signature(call).parameters.items()
        if name in names
    }


def _attempt(what: str, call: Callable[..., Any], /, *arguments: Any, **named: Any) -> Any:
    """Calls the analyst's code, and turns a failure into a `MethodError` with their part of the traceback."""
    try:
        return call(*arguments, **named)
    except FvguiError:
        raise
    except (Exception, SystemExit) as error:
        trace = traceback.TracebackException.from_exception(error)
        trace.stack[:] = [frame for frame in trace.stack if frame.filename != __file__]
        raise MethodError(f"{what} failed.\n{''.join(trace.format()).rstrip()}") from error
