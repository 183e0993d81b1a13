"""Forwards to `fvgui.datasets.progress` until the last imports have moved."""

from fvgui.datasets.progress import SILENT as SILENT
from fvgui.datasets.progress import Progress as Progress
