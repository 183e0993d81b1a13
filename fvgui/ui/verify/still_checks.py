"""Decides one image file. It runs on a worker."""

from dataclasses import dataclass, field
from pathlib import Path

from fvgui.capture.images import read_image
from fvgui.domain.errors import FvguiError
from fvgui.domain.sample import Sample
from fvgui.domain.verdict import Claim, Origin, Verdict
from fvgui.ui.pictures import Drawing, frame_picture, match_drawing
from fvgui.workflow.people.registry import Registry


@dataclass(frozen=True)
class StillCheck:
    drawing: Drawing = field(default_factory=Drawing)
    verdict: Verdict | None = None
    problem: str = ""


def check_still(registry: Registry, path: Path, claim: Claim, learn: bool) -> StillCheck:
    image = read_image(path)
    probe = registry.extract(image)
    drawing = Drawing(frame_picture(image, probe.outline if isinstance(probe, Sample) else None))
    try:
        verdict = registry.decide(probe, claim, Origin(detail=str(path)), learn=learn)
    except FvguiError as error:
        return StillCheck(drawing, problem=str(error))
    if isinstance(verdict.probe, Sample) and verdict.reference and verdict.match:
        drawing = match_drawing(verdict.probe, verdict.reference, verdict.match)
    return StillCheck(drawing, verdict)
