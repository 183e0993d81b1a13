"""The names for notebooks and scripts. They run the same code as the window and the commands."""

from fvgui.api.evaluation import evaluate
from fvgui.api.pictures import compare, extract, load
from fvgui.api.sensor import Sensor
from fvgui.api.vault import Vault, open_vault
from fvgui.domain.errors import FvguiError
from fvgui.domain.verdict import Decision

__all__ = [
    "Decision",
    "FvguiError",
    "Sensor",
    "Vault",
    "compare",
    "evaluate",
    "extract",
    "load",
    "open_vault",
]
