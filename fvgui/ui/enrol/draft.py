"""The images of an enrolment that is not saved yet. The functions run on a worker."""

from dataclasses import dataclass, replace
from pathlib import Path

from fvgui.capture.images import ImageFileError, read_image
from fvgui.domain.sample import Sample
from fvgui.ui.pictures import Picture, frame_picture
from fvgui.ui.stills import image_paths
from fvgui.ui.wording import shares
from fvgui.workflow.live.enrolment import Placements
from fvgui.workflow.people.enrol import Enrolment
from fvgui.workflow.people.registry import Registry
from fvgui.workflow.policy.enrolment import check_sample_count

_PROBLEMS_NAMED = 3


@dataclass(frozen=True, eq=False)
class Entry:
    name: str
    picture: Picture | None = None
    sample: Sample | None = None
    problem: str = ""
    """Why it is left out, with its name."""
    share: str = ""
    """Its weight in the finished template."""


def read_entries(registry: Registry, paths: list[Path], so_far: int) -> list[Entry]:
    files = image_paths(paths)
    check_sample_count(so_far + len(files))
    return [_read_entry(registry, path) for path in files]


def _read_entry(registry: Registry, path: Path) -> Entry:
    try:
        image = read_image(path)
    except ImageFileError as error:
        return Entry(path.name, problem=f"{path.name}: {error.cause}.")
    found = registry.extract(image)
    if isinstance(found, Sample):
        return Entry(path.name, frame_picture(image, found.outline), found)
    return Entry(path.name, frame_picture(image), problem=f"{path.name}: {found.reason}")


def placed_entries(placements: Placements) -> list[Entry]:
    return [
        Entry(f"Placement {number}", frame_picture(sample.image), sample)
        for number, sample in enumerate(placements.samples, 1)
    ]


def with_outcome(entries: list[Entry], enrolment: Enrolment) -> list[Entry]:
    """Each entry with its weight, or with the reason that it was left out."""
    offered = [index for index, entry in enumerate(entries) if entry.sample]
    result = list(entries)
    for kept, share in zip(enrolment.kept, shares(enrolment.template.weights), strict=True):
        result[offered[kept]] = replace(entries[offered[kept]], share=share)
    for left_out, reason in enrolment.left_out.items():
        entry = entries[offered[left_out]]
        result[offered[left_out]] = replace(entry, problem=f"{entry.name}: {reason}")
    return result


def left_out_text(entries: list[Entry]) -> str:
    lines = [f"Left out {entry.problem}" for entry in entries if entry.problem]
    if len(lines) > _PROBLEMS_NAMED + 1:
        more = len(lines) - _PROBLEMS_NAMED
        lines[_PROBLEMS_NAMED:] = [f"And {more} more. Point at a sample to see why."]
    return "\n".join(lines)
