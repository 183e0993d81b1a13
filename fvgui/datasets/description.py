"""The README of an exported data set: its sensors, plan, counts and columns."""

import io
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from importlib.metadata import version

import PIL.Image

from fvgui.datasets.survey import DATA_SET_MANIFEST, DATA_SET_PEOPLE
from fvgui.domain.study import Capture, Plan
from fvgui.domain.wording import counted

_COLUMNS = """\
file     The image's path: person/finger/visit-N/number.png. PNG loses nothing.
person   Whose finger it is.
finger   left- or right-, then thumb, index, middle, ring or little.
visit    The visit's number, from 1.
time     When the image was taken or imported, in ISO 8601.
sensor   One of the sensors above.
quality  fvgui's estimate, from 0 to 1. It is 0 where no usable finger was found.
kind     captured: a placement of a visit. enrolled: from an enrolment outside the visits.
         learned: chosen by the matcher after a strong match, so leave it out of error rates.
         The last two count as visit 1.
doubt    Empty, or why fvgui doubts that the image is right, or why it is still to be reviewed."""


@dataclass(frozen=True)
class ExportedImage:
    """One image that an export has written."""

    file: str
    person: str
    capture: Capture
    form: str
    """Its size and depth, in words."""

    @classmethod
    def of(cls, file: str, person: str, capture: Capture, png: bytes, is_simulated: bool) -> "ExportedImage":
        header = PIL.Image.open(io.BytesIO(png))
        form = f"{header.width}×{header.height}, {8 if header.mode == 'L' else 16}-bit grey"
        if is_simulated:
            form += ", simulated, of synthetic fingers"
        return cls(file, person, capture, form)


def describe(
    images: Sequence[ExportedImage],
    plan: Plan | None,
    notes: Sequence[str],
    pseudonyms: bool,
    recipient: str | None,
) -> str:
    """Writes the README as plain text, in which no name or note can be taken for markup."""
    sections = {
        "Finger-vein images": [
            f"Exported on {date.today()} by fvgui {version('fvgui')}"
            + (f", for {recipient}." if recipient else "."),
            _naming(pseudonyms, recipient),
            "These are biometric data, and they are not encrypted.",
        ],
        "Sensors": [
            f"{sensor}: {counted(count, 'image')}, {form}"
            for (sensor, form), count in Counter((each.capture.sensor, each.form) for each in images).items()
        ],
        "Plan": _plan(plan),
        "Counts": _counts(images),
        f"Columns of {DATA_SET_MANIFEST}": [_COLUMNS],
    }
    if notes:
        sections[f"Columns of {DATA_SET_PEOPLE}"] = [f"person, and the lab's own notes: {', '.join(notes)}."]
    return "\n".join(
        f"{title}\n{'-' * len(title)}\n" + "\n".join(lines) + "\n" for title, lines in sections.items()
    )


def _naming(pseudonyms: bool, recipient: str | None) -> str:
    if not pseudonyms:
        return "People have the names or ids that the lab gave them."
    kind = "stay the same in each export for you" if recipient else "were drawn for this export alone"
    return (
        f"People have pseudonyms, which {kind}.\n"
        "If someone withdraws, the lab will tell you which pseudonym to delete."
    )


def _plan(plan: Plan | None) -> list[str]:
    if plan is None:
        return ["These images were not taken to a study's plan."]
    gap = f", at least {counted(plan.gap_days, 'day')} apart" if plan.gap_days else ""
    return [
        f"Fingers: {', '.join(finger.words for finger in plan.fingers)}",
        f"Visits: {plan.visits}{gap}",
        f"Placements of each finger at each visit: {plan.placements}",
    ]


def _counts(images: Sequence[ExportedImage]) -> list[str]:
    def words(some: Sequence[ExportedImage]) -> str:
        people = {each.person for each in some}
        fingers = {(each.person, each.capture.finger) for each in some}
        counts = (
            counted(len(people), "person", "people"),
            counted(len(fingers), "finger"),
            counted(len(some), "image"),
        )
        return ", ".join(counts)

    visits = sorted({each.capture.visit for each in images})
    return [
        f"In all: {words(images)}",
        *(
            f"Visit {visit}: {words([each for each in images if each.capture.visit == visit])}"
            for visit in visits
        ),
        f"Doubted images: {sum(bool(each.capture.doubt) for each in images):,}",
    ]
