"""Forwards to `fvgui.datasets.layouts` until the last imports have moved."""

from fvgui.datasets.layouts import DataSetError as DataSetError
from fvgui.datasets.layouts import short_name as short_name
