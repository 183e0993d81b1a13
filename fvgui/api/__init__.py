"""The names for notebooks and scripts. They run the same code as the window and the commands."""

from fvgui.api.evaluation import evaluate, region, save_stages
from fvgui.api.pictures import compare, extract, load
from fvgui.api.sensor import Sensor, View
from fvgui.api.vault import Vault, open_vault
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
