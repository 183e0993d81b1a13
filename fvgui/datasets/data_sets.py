"""Between a vault and a data set: importing one, exporting one, and reading a study's captures as one."""

import re
import secrets
import zlib
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from fvgui.capture.demo import DemoSensor
from fvgui.capture.images import ImageFileError, natural_order
from fvgui.datasets.layouts import DataSetError
from fvgui.datasets.progress import SILENT, Progress
from fvgui.datasets.survey import DATA_SET_MANIFEST, FingerImages, ImageFile, Survey
from fvgui.domain.errors import FvguiError
from fvgui.domain.image import Image, digest_of
from fvgui.domain.person import Finger, Label, name_key
from fvgui.domain.sample import Sample
from fvgui.domain.study import MOST_VISITS, Capture
from fvgui.domain.verdict import FILE_SENSOR, FROM_FILES, Claim, Origin
from fvgui.domain.wording import counted
from fvgui.files import FileError, write_csv
from fvgui.people.people import People
from fvgui.people.policy.enrolment import MAX_SAMPLES, REPEATED
from fvgui.people.study import shot
from fvgui.people.templates import pixels_of
from fvgui.vault.errors import VaultError

MANIFEST_COLUMNS = "file", "person", "finger", "visit", "time", "sensor", "quality", "kind", "doubt"
_UNSAFE = re.compile(
    r'[<>:"/\\|?*%~@$]|^[._]|\.$|^(?=(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$)).', re.IGNORECASE
)
"""What some file system refuses, reads as a path, or hides."""
_LONGEST_FOLDER = 60


@dataclass
class Imported:
    enrolled: list[Label] = field(default_factory=list)
    images: int = 0
    known: int = 0
    """Images that the vault had already."""
    left_out: dict[str, str] = field(default_factory=dict)
    """The reason for each file or finger."""
    guessed: dict[str, Label] = field(default_factory=dict)
    """The labels of fingers whose names do not say which they are."""
    is_complete: bool = False

    def __str__(self) -> str:
        counts = f"{counted(len(self.enrolled), 'finger')} and kept {counted(self.images, 'new image')}"
        known = f" The vault had {self.known:,} already." * bool(self.known)
        return f"Enrolled {counts}.{known}" + " Import again to go on." * (not self.is_complete)


def import_set(people: People, survey: Survey, progress: Progress = SILENT) -> Imported:
    """Enrols each finger from its first visit, and keeps every image. Cancelling loses nothing."""
    done = Imported(left_out=dict(survey.skipped))
    names = sorted({entry.visit for entry in survey.entries}, key=lambda name: natural_order(Path(name)))
    are_numbers = all(name.isdecimal() and 0 < int(name) <= MOST_VISITS for name in names)
    visits = {name: int(name) if are_numbers else number for number, name in enumerate(names, 1)}
    for count, finger in enumerate(survey.fingers):
        if progress.is_cancelled():
            return done
        progress.report("Importing fingers", count, len(survey.fingers))
        try:
            _import_finger(people, finger, visits, done)
        except (FileError, VaultError):
            raise
        except FvguiError as error:
            done.left_out[finger.name] = str(error)
    progress.report("Importing fingers", len(survey.fingers), len(survey.fingers))
    done.is_complete = True
    return done


def _import_finger(people: People, finger: FingerImages, visits: dict[str, int], done: Imported) -> None:
    owner = people.study.check_consent(finger.spelling, is_import=True)
    known = {capture.digest: capture.finger for capture in owner.captures}
    images: dict[str, tuple[ImageFile, Image]] = {}
    for entry in finger.entries:
        try:
            image = entry.read()
        except ImageFileError as error:
            done.left_out[entry.name] = error.cause
            continue
        if images.setdefault(digest_of(image), (entry, image))[0] is not entry:
            done.left_out[entry.name] = REPEATED
    enrolled = {label.finger for label in people.labels_of(owner.person)}
    free = (each for each in Finger if each not in enrolled and each not in known.values())
    which = next((known[digest] for digest in images if digest in known), finger.finger) or next(free, None)
    if which is None:
        raise FvguiError("Its name does not say which finger it is, and this person has ten already.")
    label, new = Label(owner.person, which), [digest for digest in images if digest not in known]
    done.known += len(images) - len(new)
    if finger.finger is None and new:
        done.guessed[finger.name] = label
    samples = {digest: people.extract(images[digest][1]) for digest in (new if which in enrolled else images)}
    if (
        which in enrolled
        and new
        and not any(people.judge(each, Claim.of(label), FROM_FILES).accepted for each in samples.values())
    ):
        raise FvguiError(f"{label} is enrolled, and none of these images matches it.")
    shots = []
    for digest in new:
        (entry, image), sample = images[digest], samples[digest]
        quality = sample.quality.value if isinstance(sample, Sample) else 0
        capture, _ = shot(image, which, visits[entry.visit], entry.sensor or FILE_SENSOR, quality)
        shots.append((replace(capture, time=entry.time or capture.time), image))
    if shots:
        people.study.keep(owner.person, shots, is_import=True)
        done.images += len(shots)
    if which not in enrolled and images:
        first = next(iter(images.values()))[0]
        offered = [digest for digest, (entry, _) in images.items() if entry.visit == first.visit][
            :MAX_SAMPLES
        ]
        enrolment = people.enrol(
            label, [samples[digest] for digest in offered], Origin(first.sensor or FILE_SENSOR)
        )
        done.enrolled.append(enrolment.card.label)
        for index, reason in enrolment.left_out.items():
            done.left_out[images[offered[index]][0].name] = f"Kept, but not in the template. {reason}"


def export_set(people: People, folder: Path, pseudonyms: bool = False, progress: Progress = SILENT) -> int:
    """Every image of the vault, once. It gives their number. Pseudonyms are drawn anew each time."""
    names = [each.person for each in people.study.everyone() if each.captures]
    names += [card.label.person for card in people.listing().cards if not card.label.is_guest]
    names = list({name_key(name): name for name in names}.values())
    if not names:
        raise FvguiError(f"The vault in {people.path} holds no image.")
    if pseudonyms:
        secrets.SystemRandom().shuffle(names)
    rows, sensors = [], dict[str, str]()
    with people.exporting(folder, names) as partial:
        for number, person in enumerate(names, 1):
            progress.check()
            progress.report("Exporting people", number, len(names))
            shown, counts = f"P{number:04}" if pseudonyms else person, Counter[str]()
            for capture, png, kind in _images_of(people, person):
                counts[place := f"{_folder_name(shown)}/{capture.finger}/visit-{capture.visit}"] += 1
                name = f"{place}/{counts[place]:03}{'-simulated' * (capture.sensor == DemoSensor.id)}.png"
                (partial / Path(place).parts[0]).mkdir(mode=0o700, exist_ok=True)
                (partial / place).mkdir(parents=True, exist_ok=True)
                (partial / name).write_bytes(png)
                # A sensor's name may be a path, and a doubt may name somebody.
                sensor = sensors.setdefault(
                    capture.sensor, f"sensor-{len(sensors) + 1}" if pseudonyms else capture.sensor
                )
                doubt = "kept anyway" if pseudonyms and capture.doubt else capture.doubt
                rows.append(
                    (
                        name,
                        shown,
                        capture.finger,
                        capture.visit,
                        capture.time.isoformat(),
                        sensor,
                        capture.quality,
                        kind,
                        doubt,
                    )
                )
        write_csv(partial / DATA_SET_MANIFEST, MANIFEST_COLUMNS, rows, encoding="utf-8-sig", private=True)
    return len(rows)


def _images_of(people: People, person: str) -> Iterator[tuple[Capture, bytes, str]]:
    found = people.study.find(person)
    seen = {capture.digest for capture in found.captures} if found else set()
    for capture in found.captures if found else ():
        yield capture, people.study.image(capture).png(), "captured"
    for record in map(people.record, people.labels_of(person)):
        for kind, images in (("enrolled", record.enrolled_images), ("learned", record.learned_images)):
            for stored in images:
                if digest_of(image := pixels_of(stored)) not in seen:
                    sample = people.extract(image)
                    quality = sample.quality.value if isinstance(sample, Sample) else 0
                    capture, _ = shot(image, record.card.label.finger, 1, stored.sensor, quality)
                    yield replace(capture, time=stored.time), stored.png, kind


def _folder_name(person: str) -> str:
    name = _UNSAFE.sub(lambda found: f"%{ord(found[0]):02X}", person)
    return (
        name
        if len(name) <= _LONGEST_FOLDER
        else f"{name[:_LONGEST_FOLDER]}~{zlib.crc32(person.encode()):08x}"
    )


def survey_study(people: People) -> Survey:
    fingers = []
    for owner in people.study.everyone():
        for finger in Finger:
            name = f"{owner.person}/{finger}"
            captures = sorted(
                (each for each in owner.captures if each.finger is finger), key=lambda each: each.visit
            )
            entries = tuple(
                ImageFile(
                    (sealed := people.study.image(each)).path,
                    f"{name}/visit-{each.visit}/{number}",
                    str(each.visit),
                    each.sensor,
                    each.time,
                    sealed,
                )
                for number, each in enumerate(captures, 1)
            )
            fingers += [FingerImages(name, owner.person, entries, owner.person, finger)] * bool(entries)
    if len(fingers) < 2:
        raise DataSetError("The study has captures of fewer than two fingers. Error rates need two or more.")
    return Survey(people.path, "the vault's captures", tuple(fingers), {})
