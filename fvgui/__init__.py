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
    from fvgui.capture.source import Capabilities, Control, Level, Source, SourceError
    from fvgui.domain.errors import FvguiError
    from fvgui.domain.verdict import Decision

__all__ = [
    "Capabilities",
    "Control",
    "Decision",
    "FvguiError",
    "Level",
    "Sensor",
    "Source",
    "SourceError",
    "Vault",
    "View",
    "compare",
    "evaluate",
    "extract",
    "load",
    "open_vault",
    "region",
    "save_stages",
]


def __getattr__(name: str) -> object:
    """Imports the API on first use, so that a command pays only for what it runs."""
    if name in __all__:
        return getattr(import_module("fvgui.api"), name)
    raise AttributeError(f"module 'fvgui' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
