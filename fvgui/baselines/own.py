"""An analyst's own class as a method. It has `extract(sample)` and `score(reference, probe)`."""

import hashlib
import math
import os
import pickle
import sys
import traceback
from collections.abc import Callable, Sequence
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from fvgui.baselines.method import Method, outcomes
from fvgui.domain.errors import FvguiError
from fvgui.domain.image import Array
from fvgui.domain.sample import Sample
from fvgui.files import file_errors


class MethodError(FvguiError):
    """A fault in an analyst's own code. The message ends in its traceback, where there is one."""

    code = "method"


class OwnMethod(Method):
    """Runs an analyst's class, and turns its faults into errors that show where they lie."""

    def __init__(self, given: Any) -> None:
        """`given` is a class that takes no arguments, or an object."""
        self._name = (given if isinstance(given, type) else type(given)).__name__
        if lacking := [name for name in ("extract", "score") if not callable(getattr(given, name, None))]:
            raise MethodError(
                f"{self._name} has no {lacking[0]}. It needs extract(sample) and score(reference, probe)."
            )
        self._own = _attempt(f"{self._name}()", given) if isinstance(given, type) else given

    def extract(self, sample: Sample) -> Any:
        features = _attempt(f"{self._name}.extract", self._own.extract, sample)
        _attempt(f"Pickling the result of {self._name}.extract", pickle.dumps, features)
        return features

    def compare(self, references: Sequence[Any], probe: Any) -> Array:
        return outcomes(np.array([self._score(reference, probe) for reference in references]))

    def _score(self, reference: Any, probe: Any) -> float:
        given = _attempt(f"{self._name}.score", self._own.score, reference, probe)
        try:
            score = math.nan if isinstance(given, str) else float(given)
        except (TypeError, ValueError):
            score = math.nan
        if not math.isfinite(score):
            raise MethodError(f"{self._name}.score gave {given!r:.80}. It must give one finite number.")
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


def class_from_file(path: Path, name: str) -> type:
    """Runs a Python file, and returns its class of that name."""
    if found := classes_in(path).get(name):
        return found
    raise MethodError(f"Name a class of {path.name}, as in {path}:{method_names_in(path)[0]}")


def _attempt(what: str, call: Callable[..., Any], *arguments: Any) -> Any:
    """Calls the analyst's code, and turns a failure into a `MethodError` with their part of the traceback."""
    try:
        return call(*arguments)
    except (Exception, SystemExit) as error:
        trace = traceback.TracebackException.from_exception(error)
        trace.stack[:] = [frame for frame in trace.stack if frame.filename != __file__]
        raise MethodError(f"{what} failed.\n{''.join(trace.format()).rstrip()}") from error
