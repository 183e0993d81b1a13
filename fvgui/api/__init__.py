"""The names for notebooks and scripts. They run the same code as the window and the commands."""

from fvgui.api.evaluation import evaluate, region, save_stages
from fvgui.api.pictures import compare, extract, load
from fvgui.api.sensor import Sensor, View
from fvgui.api.vault import Vault, open_vault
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
