"""The images of an enrolment as the page shows them."""

from dataclasses import dataclass, replace
from pathlib import Path

from fvgui.capture.images import image_paths
from fvgui.datasets.short_names import short_names
from fvgui.domain.sample import Sample
from fvgui.engine.pictures import Picture, frame_picture
from fvgui.people.enrol import Enrolment
from fvgui.people.people import People
from fvgui.station.draft import read_samples

_PROBLEMS_NAMED = 3


@dataclass(frozen=True, eq=False)
class SampleSlot:
    """What one tile of the sample strip shows: an image, and its sample or the reason why it has none."""

    name: str
    picture: Picture | None = None
    sample: Sample | None = None
    problem: str = ""
    """Why it is left out, with its name."""
    caption: str = ""


def read_slots(people: People, paths: list[Path]) -> list[SampleSlot]:
    """Reads image files, and the images in folders, and finds the finger in each. Run it on a worker."""
    files = list(dict.fromkeys(image_paths(paths)))
    return [
        SampleSlot(name, frame_picture(image, found.outline), found)
        if isinstance(found, Sample)
        else SampleSlot(name, frame_picture(image), problem=f"{name}: {found.reason}")
        for name, (image, found) in zip(short_names(files), read_samples(people, files), strict=True)
    ]


def with_outcome(slots: list[SampleSlot], enrolment: Enrolment) -> list[SampleSlot]:
    """Adds to each slot the reason why it was left out, if it was."""
    offered = [index for index, slot in enumerate(slots) if slot.sample]
    result = list(slots)
    for left_out, reason in enrolment.left_out.items():
        slot = slots[offered[left_out]]
        result[offered[left_out]] = replace(slot, problem=f"{slot.name}: {reason}")
    return result


def left_out_text(slots: list[SampleSlot]) -> str:
    """Lists the images that were left out, with their reasons. A long list is cut short."""
    lines = [f"Left out {slot.problem}" for slot in slots if slot.problem]
    if len(lines) > _PROBLEMS_NAMED + 1:
        more = len(lines) - _PROBLEMS_NAMED
        lines[_PROBLEMS_NAMED:] = [f"And {more} more. Point at a sample to see why."]
    return "\n".join(lines)
