"""Forwards to `fvgui.datasets.survey` until the last imports have moved."""

from fvgui.datasets.survey import FingerImages as FingerImages
from fvgui.datasets.survey import ImageFile as ImageFile
from fvgui.datasets.survey import Survey as Survey
from fvgui.datasets.survey import survey_folder as survey_folder
