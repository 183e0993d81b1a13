"""Enrol and verify people by the veins in a finger. docs/python-api.md describes these names."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from fvgui.api import (
        Sensor,
        Vault,
        View,
        compare,
        evaluate,
        extract,
        load,
        open_vault,
        region,
        save_stages,
    )
    from fvgui.baselines.method import PatchScores
    from fvgui.capture.source import Capabilities, Control, Level, Mode, Source, SourceError
    from fvgui.domain.errors import FvguiError
    from fvgui.domain.receipt import Receipt
    from fvgui.domain.sample import Sample, Unusable
    from fvgui.domain.verdict import Decision, Verdict
    from fvgui.notebook import Result, Results
    from fvgui.people.enrol import Enrolment

__all__ = [
    "Capabilities",
    "Control",
    "Decision",
    "Enrolment",
    "FvguiError",
    "Level",
    "Mode",
    "PatchScores",
    "Receipt",
    "Result",
    "Results",
    "Sample",
    "Sensor",
    "Source",
    "SourceError",
    "Unusable",
    "Vault",
    "Verdict",
    "View",
    "compare",
    "evaluate",
    "extract",
    "load",
    "open_vault",
    "region",
    "save_stages",
]

__version__: str

# A type checker would take this for a promise of every name, and miss a misspelt one.
if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        """Imports the API on first use, so that a command pays only for what it runs."""
        if name == "__version__":
            return import_module("importlib.metadata").version("fvgui")
        if name in __all__:
            return getattr(import_module("fvgui.api"), name)
        raise AttributeError(f"module 'fvgui' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
