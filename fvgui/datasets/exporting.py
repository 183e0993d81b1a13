"""Writes a vault's images as a data set that describes itself."""

import hmac
import re
import secrets
import zlib
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from fvgui.capture.demo import DemoSensor
from fvgui.datasets.description import ExportedImage, describe
from fvgui.datasets.progress import SILENT, Progress
from fvgui.datasets.survey import DATA_SET_MANIFEST, DATA_SET_PEOPLE, DATA_SET_README
from fvgui.domain.doubt import Doubt, doubt_words
from fvgui.domain.erasure import Erasures
from fvgui.domain.errors import FvguiError
from fvgui.domain.image import Image, digest_of
from fvgui.domain.person import Handover, Label, Person, clean_name, name_key
from fvgui.domain.sample import Hint, Sample, Unusable
from fvgui.domain.study import Capture, CaptureKind, Participation
from fvgui.domain.wording import counted
from fvgui.files import write_csv
from fvgui.people import gate
from fvgui.people.captures import NewCapture
from fvgui.people.people import People
from fvgui.people.review import Concern
from fvgui.vault.codec import from_png
from fvgui.vault.errors import DamagedFile, DamagedRecord, VaultError

MANIFEST_COLUMNS = "file", "person", "finger", "visit", "time", "sensor", "quality", "kind", "doubt"
_UNSAFE = re.compile(
    r'[<>:"/\\|?*%~@$]|^[._]|\.$|^(?=(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$)).', re.IGNORECASE
)
"""What some file system refuses, reads as a path, or hides."""
_OWN_FILES = {name.casefold() for name in (DATA_SET_MANIFEST, DATA_SET_PEOPLE, DATA_SET_README)}
_LONGEST_FOLDER = 60
_DOUBTS = {
    Concern.OTHER_FINGER: Doubt.OTHER_FINGER,
    Concern.NO_MATCH: Doubt.NO_MATCH,
    Concern.VISIT: Doubt.VISIT,
    Concern.POOR: Doubt.POOR,
}


@dataclass(frozen=True)
class ExportChoice:
    """What an export of a data set holds, and how it names people."""

    people: Collection[str] | None = None
    """Their names. None stands for the participants, or for everyone if the vault has none."""
    visits: Collection[int] | None = None
    notes: Sequence[str] = ()
    """The notes to include, by their headings."""
    pseudonyms: bool = False
    recipient: str | None = None
    """Keeps the pseudonyms the same from one export to the next. Without one, they are drawn anew."""
    everyone: bool = False
    """Also takes the people who are not in the study."""


@dataclass
class Exported:
    """What an export wrote, and what it left out."""

    people: int = 0
    images: int = 0
    left_out: list[str] = field(default_factory=list)
    """In words, each person or capture that may not be exported, and each damaged file."""
    to_review: int = 0
    """How many of the images are on the list to review. The manifest marks them."""
    outsiders: int = 0
    """How many people were not chosen, since they are not in the study."""

    def __str__(self) -> str:
        return f"{counted(self.images, 'image')} of {counted(self.people, 'person', 'people')}"


def note_headings(everyone: Sequence[Participation]) -> list[str]:
    """The headings of all these people's notes."""
    return list(dict.fromkeys(key for each in everyone for key in each.person.notes))


def review_warning(count: int) -> str:
    """Says that so many of the chosen captures are on the list to review."""
    return f"Still to review: {counted(count, 'capture')}. The manifest says why, in its column “doubt”."


def default_people(everyone: Sequence[Participation]) -> list[Participation]:
    """Whom an export holds unless others are chosen: the participants, or everyone if there are none."""
    return [each for each in everyone if each.person.is_participant] or list(everyone)


def export_set(
    people: People,
    folder: Path,
    choice: ExportChoice | None = None,
    progress: Progress = SILENT,
    before: Callable[[Exported], object] = lambda _so_far: None,
) -> Exported:
    """Writes each chosen image once, unencrypted, with a manifest and a README.

    `before` is told what is left out or to be reviewed, before anything is written.
    """
    job = _Export(people, choice or ExportChoice(), progress)
    before(job.done)
    with people.copies.exporting(folder, [each.person.id for each in job.chosen], job.handovers()) as partial:
        for number, each in enumerate(job.chosen, 1):
            progress.check()
            progress.report("Exporting people", number, len(job.chosen))
            job.write_images(each, partial)
        job.write_tables(partial)
    return job.done


class _Export:
    def __init__(self, people: People, choice: ExportChoice, progress: Progress) -> None:
        if choice.recipient is not None and not choice.pseudonyms:
            raise FvguiError("A recipient gets pseudonyms. Choose those too.")
        self._people, self._choice, self.done = people, choice, Exported()
        self._recipient = choice.recipient and clean_name(choice.recipient)
        self._draw = "" if self._recipient else secrets.token_hex(16)
        self._labels: dict[str, list[Label]] = {}
        for summary in people.listing().cards:
            if not summary.label.is_guest:
                self._labels.setdefault(name_key(summary.label.person), []).append(summary.label)
        losses = people.study.losses()
        self.done.left_out += [*losses.warnings, *people.study.damaged_fingers()]
        self._erasures, self._has_engine = Erasures(), False
        try:
            self._erasures = people.study.erasures()
            self._compare_anew(progress)
            self._has_engine = True
        except VaultError as damage:
            self.done.left_out.append(f"{damage} So the images could not all be checked.")
        everyone = people.study.everyone()
        self._notes = _headings_named(choice.notes, note_headings(everyone))
        self.chosen = self._allowed(
            self._asked(everyone), {each.person.id for each in everyone} | losses.people
        )
        flags = people.captures.review.flags(everyone) if self._has_engine else {}
        self._concerns = {
            c.id: flags[c.id].concern for each in self.chosen for c in each.captures if c.id in flags
        }
        self.done.to_review = len(self._concerns)
        self._captured = {each.person.id: {c.digest for c in each.captures} for each in everyone}
        self._shown = {each.person.id: self._shown_name(each.person) for each in self.chosen}
        if choice.pseudonyms:  # The order of the rows and of the files' times must not follow the names.
            self.chosen.sort(key=lambda each: self._shown[each.person.id])
        self._images: list[ExportedImage] = []
        self._sensors: dict[str, str] = {}

    def handovers(self) -> dict[str, list[Handover]]:
        """The pseudonyms to record, by person id, so that a withdrawal can name them."""
        found: dict[str, list[Handover]] = {}
        for each in self.chosen if self._choice.pseudonyms else ():
            new = Handover(self._recipient or "", self._shown[each.person.id], draw=self._draw)
            found.setdefault(each.person.id, []).append(own := self._handover_of(each.person) or new)
            for other in {c.resembles.person_id for c in each.captures if c.resembles} - {each.person.id}:
                found.setdefault(other, []).append(replace(own, is_misfiled=True))
        return found

    def write_images(self, participation: Participation, folder: Path) -> None:
        shown, counts = self._shown[participation.person.id], Counter[str]()
        (folder / _folder_name(shown)).mkdir(mode=0o700)
        for capture, png in self._images_of(participation):
            if self._erasures.bars_image(capture.digest, participation.person):
                name = participation.person.name
                self.done.left_out.append(f"An image of {name}, which is that of a participant who withdrew.")
                continue
            counts[place := f"{_folder_name(shown)}/{capture.finger}/visit-{capture.visit}"] += 1
            is_simulated = capture.sensor == DemoSensor.id
            name = f"{place}/{counts[place]:03}{'-simulated' if is_simulated else ''}.png"
            (folder / place).mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(png)
            sensor = capture.sensor
            if self._choice.pseudonyms:  # A sensor's name may be a path, and a path may name somebody.
                sensor = self._sensors.setdefault(sensor, f"sensor-{len(self._sensors) + 1}")
            self._images.append(
                ExportedImage.of(name, shown, replace(capture, sensor=sensor), png, is_simulated)
            )

    def write_tables(self, folder: Path) -> None:
        self.done.people, self.done.images = len({each.person for each in self._images}), len(self._images)
        rows = map(_manifest_row, self._images)
        # Without the byte-order mark, Excel garbles names outside ASCII.
        write_csv(folder / DATA_SET_MANIFEST, MANIFEST_COLUMNS, rows, encoding="utf-8-sig", private=True)
        if self._notes:
            notes = (
                (self._shown[each.person.id], *(each.person.notes.get(key, "") for key in self._notes))
                for each in self.chosen
            )
            write_csv(
                folder / DATA_SET_PEOPLE, ["person", *self._notes], notes, encoding="utf-8-sig", private=True
            )
        plan = self._people.study.plan() if any(each.person.is_participant for each in self.chosen) else None
        text = describe(self._images, plan, self._notes, self._choice.pseudonyms, self._recipient)
        (folder / DATA_SET_README).write_text(text, "utf-8", "backslashreplace")

    def _compare_anew(self, progress: Progress) -> None:
        """After a merge, say, it is not yet known which captures show somebody else."""
        review = self._people.captures.review
        for number, person_id in enumerate(outdated := review.outdated(), 1):
            progress.check()
            progress.report("Comparing people's captures", number, len(outdated))
            review.compare(person_id)

    def _asked(self, everyone: list[Participation]) -> list[Participation]:
        if self._choice.people is None:
            asked = everyone if self._choice.everyone else default_people(everyone)
            self.done.outsiders = len(everyone) - len(asked)
            return asked
        by_name = {name_key(each.person.name): each for each in everyone}
        named = (by_name.get(name_key(name)) or self._people.study.get(name) for name in self._choice.people)
        return list({each.person.id: each for each in named}.values())

    def _allowed(self, asked: Sequence[Participation], on_file: set[str]) -> list[Participation]:
        """Those who pass the gate and have an image in the chosen visits, each with those captures alone."""
        allowed = {}
        for each in asked:
            captures = tuple(c for c in each.captures if self._is_chosen(c.visit))
            if not (captures or (self._is_chosen(1) and name_key(each.person.name) in self._labels)):
                continue
            if objection := gate.objection_to(each.person):
                self.done.left_out.append(objection)
            else:
                allowed[each.person.id] = replace(each, captures=captures)
        if not allowed:
            reasons = "".join(f" {each}" for each in self.done.left_out)
            if self.done.outsiders:
                reasons += " People outside the study are exported only if chosen, as with --everyone."
            raise FvguiError(f"The vault in {self._people.path} holds no image to export.{reasons}")
        absent = on_file - allowed.keys()
        return [self._without_fingers_of(absent, each) for each in allowed.values()]

    def _without_fingers_of(self, absent: set[str], participation: Participation) -> Participation:
        kept = participation.without_fingers_of(absent)
        if count := len(participation.captures) - len(kept.captures):
            whose = f"{counted(count, 'capture')} of {participation.person.name}"
            self.done.left_out.append(f"{whose}, where the finger is that of someone who is not exported.")
        return kept

    def _is_chosen(self, visit: int) -> bool:
        return self._choice.visits is None or visit in self._choice.visits

    def _images_of(self, participation: Participation) -> Iterator[tuple[Capture, bytes]]:
        """Yields a person's captures with their PNGs, and then any other images of their templates."""
        people, name = self._people, participation.person.name
        for capture in participation.captures:
            concern = self._concerns.get(capture.id)
            if concern in _DOUBTS and (concern is Concern.OTHER_FINGER or not capture.doubt):
                capture = replace(capture, doubt=_DOUBTS[concern])
            try:
                yield capture, people.captures.file(capture).read()
            except DamagedFile as error:
                if (warning := f"A capture of {name}: {error}") not in self.done.left_out:
                    self.done.left_out.append(warning)
        for label in self._labels.get(name_key(name), []) if self._is_chosen(1) else []:
            try:
                record = people.register.record(label)
            except DamagedRecord as error:
                self.done.left_out.append(str(error))
                continue
            for stored in record.images:
                kind = CaptureKind.ENROLLED if stored in record.enrolled_images else CaptureKind.LEARNED
                if digest_of(image := from_png(stored.png)) not in self._captured[participation.person.id]:
                    new = NewCapture.of(image, self._sample(image), label.finger, 1, stored.sensor)
                    yield replace(new.capture, time=stored.time, kind=kind), stored.png

    def _sample(self, image: Image) -> Sample | Unusable:
        return self._people.extract(image) if self._has_engine else Unusable(Hint.NO_FINGER, "")

    def _shown_name(self, person: Person) -> str:
        if not self._choice.pseudonyms:
            return person.name
        if earlier := self._handover_of(person):
            return earlier.pseudonym
        # The id is random and is in no export, so it serves as the key.
        purpose = self._draw or name_key(self._recipient or "")
        return f"pseudonym-{hmac.digest(person.id.encode(), purpose.encode(), 'sha256').hex()[:12]}"

    def _handover_of(self, person: Person) -> Handover | None:
        own = (each for each in person.handovers if self._recipient and not each.is_misfiled)
        return next(
            (each for each in own if name_key(each.recipient) == name_key(self._recipient or "")), None
        )


def _manifest_row(image: ExportedImage) -> tuple[object, ...]:
    """The image's cells under `MANIFEST_COLUMNS`."""
    capture = image.capture
    place = image.file, image.person, capture.finger, capture.visit
    return (
        *place,
        capture.time.isoformat(),
        capture.sensor,
        capture.quality,
        capture.kind,
        doubt_words(capture.doubt),
    )


def _headings_named(asked: Sequence[str], headings: Sequence[str]) -> list[str]:
    found = []
    for text in asked:
        if not (matching := [each for each in headings if name_key(each) == name_key(text)]):
            raise FvguiError(
                f"Nobody has a note called {text!r}. There are: {', '.join(headings) or 'none'}."
            )
        found += matching
    return list(dict.fromkeys(found))


def _folder_name(person: str) -> str:
    """Turns a name into one that every file system takes, with `%` escapes."""
    name = _UNSAFE.sub(lambda found: f"%{ord(found[0]):02X}", person)
    if name.casefold() in _OWN_FILES:
        name = name.replace(".", "%2E")
    if len(name) > _LONGEST_FOLDER:
        name = f"{name[:_LONGEST_FOLDER]}~{zlib.crc32(person.encode()):08x}"
    return name
