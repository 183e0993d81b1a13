"""Brings a labelled folder into a vault."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from fvgui.capture.images import ImageFileError, natural_order
from fvgui.datasets.pool import IMAGES_WORTH_A_PROCESS, Pool
from fvgui.datasets.progress import SILENT, Cancelled, Progress
from fvgui.datasets.survey import FingerImages, ImageFile, Survey
from fvgui.domain.doubt import Doubt
from fvgui.domain.errors import FvguiError
from fvgui.domain.image import Image, digest_of
from fvgui.domain.imprint import Imprint
from fvgui.domain.person import Finger, Label, clean_name, name_key
from fvgui.domain.sample import Sample, Unusable
from fvgui.domain.study import MOST_VISITS
from fvgui.domain.verdict import FILE_SENSOR
from fvgui.domain.wording import counted
from fvgui.engine.glass.pattern import Glass
from fvgui.engine.pipeline import Engine
from fvgui.files import FileError
from fvgui.people.captures import NewCapture
from fvgui.people.people import People
from fvgui.people.policy.enrolment import EnrolmentRefused, Selection, select_samples
from fvgui.people.templates import known_pngs, png_of
from fvgui.vault.errors import DamagedFile, DamagedRecord, VaultError

_READERS = 2
"""Processes. Preparing a finger takes twice as long as storing it, which only one can do."""


@dataclass
class Imported:
    enrolled: list[Label] = field(default_factory=list)
    images: int = 0
    known: int = 0
    """Images that the vault had already."""
    left_out: dict[str, str] = field(default_factory=dict)
    """The reason for each file or finger of which nothing was kept."""
    not_in_template: dict[str, str] = field(default_factory=dict)
    """The reason for each file that was kept as a capture, but that its finger's enrolment did without."""
    guessed: dict[str, Label] = field(default_factory=dict)
    """The labels of fingers whose names do not say which they are."""
    is_complete: bool = False

    def __str__(self) -> str:
        counts = f"{counted(len(self.enrolled), 'finger')} and kept {counted(self.images, 'new image')}"
        known = f" The vault had {self.known:,} already." if self.known else ""
        return f"Enrolled {counts}.{known}" + ("" if self.is_complete else " Import again to go on.")


def import_set(people: People, survey: Survey, progress: Progress = SILENT) -> Imported:
    """Enrols each finger from its first visit, and keeps its images as captures. Cancelling loses nothing."""
    job = _Import(people, survey)
    # Images that matched another finger come last, when it can be told whose they are.
    parts = [_part(finger, is_other) for is_other in (False, True) for finger in survey.fingers]
    parts = [each for each in parts if each.entries]
    readers = _READERS if len(survey.entries) >= _READERS * IMAGES_WORTH_A_PROCESS else 1
    with suppress(Cancelled), Pool(people.engine, readers, progress, job.reader_for) as pool:
        progress.report("Importing fingers", 0, len(parts))
        # Each finger gets the marks as they are when it is queued, so that no result depends on timing.
        readings = pool.results(_Reader.read, ((finger, job.marks()) for finger in parts))
        for count, (finger, read) in enumerate(zip(parts, readings, strict=True), 1):
            try:
                job.add(finger, read)
            except (DamagedFile, DamagedRecord) as damage:
                job.done.left_out[finger.name] = str(damage)
            except (FileError, VaultError):
                raise
            except FvguiError as error:
                job.done.left_out[finger.name] = str(error)
            progress.report("Importing fingers", count, len(parts))
        job.done.is_complete = True
    return job.done


def _part(finger: FingerImages, is_other: bool) -> FingerImages:
    return replace(
        finger,
        entries=tuple(each for each in finger.entries if (each.doubt == Doubt.OTHER_FINGER) == is_other),
    )


@dataclass
class _ReadFinger:
    """One finger's files, once they are read."""

    images: dict[str, tuple[ImageFile, Image]] = field(default_factory=dict)
    """The distinct ones, by their digests."""
    samples: dict[str, Sample | Unusable] = field(default_factory=dict)
    """Of those that the vault does not have yet."""
    pngs: dict[Sample, bytes] = field(default_factory=dict)
    left_out: dict[str, str] = field(default_factory=dict)
    selection: Selection | None = None
    """From the first visit's samples, if the finger is likely to be enrolled from those."""


@dataclass(frozen=True)
class _Reader:
    """Prepares fingers for the vault. It changes nothing, so any process may run it."""

    visits: dict[str, int]
    held: frozenset[str]
    """The digests of the vault's images."""
    enrolled: set[tuple[str, Finger, bool]]
    engine: Engine
    progress: Progress

    def read(self, job: tuple[FingerImages, Sequence[Imprint]]) -> _ReadFinger:
        """Reads, extracts and compares one finger's images, behind the marks that the imprints show."""
        finger, imprints = job
        found, glass = _ReadFinger(), Glass(imprints)
        for entry in finger.entries:
            self.progress.check()
            try:
                image = entry.read()
            except ImageFileError as error:
                found.left_out[entry.name] = error.cause
                continue
            if found.images.setdefault(digest := digest_of(image), (entry, image))[0] is not entry:
                found.left_out[entry.name] = Doubt.REPEATED.words
            elif digest not in self.held:
                found.samples[digest] = self.engine.extract(image, glass)
        found.pngs = {each: png_of(each) for each in found.samples.values() if isinstance(each, Sample)}
        if found.samples and (name_key(finger.spelling), finger.finger, False) not in self.enrolled:
            visits = {digest: self.visits[found.images[digest][0].visit] for digest in found.samples}
            first = [found.samples[digest] for digest in visits if visits[digest] == min(visits.values())]
            with suppress(EnrolmentRefused):  # The vault finds the same, and says why.
                found.selection = select_samples(self.engine, first)
        return found


class _Import:
    """One run of an import, finger by finger."""

    def __init__(self, people: People, survey: Survey) -> None:
        self._people, self.done = people, Imported(left_out=dict(survey.skipped))
        names = sorted({entry.visit for entry in survey.entries}, key=lambda name: natural_order(Path(name)))
        are_numbers = all(name.isdecimal() and 0 < int(name) <= MOST_VISITS for name in names)
        self._visits = {name: int(name) if are_numbers else number for number, name in enumerate(names, 1)}
        self._holders = {
            c.digest: each.person.name for each in people.study.everyone() for c in each.captures
        }
        enrolled = {label.key for label in people.listing().labels}
        self.reader_for = partial(_Reader, self._visits, frozenset(self._holders), enrolled)

    def marks(self) -> Sequence[Imprint]:
        """What a reader must know of the glass, which on a clean one is nothing."""
        glass = self._people.recognition.glass()
        return glass.imprints if glass.marked_sizes(self._people.engine.parameters) else ()

    def add(self, finger: FingerImages, read: _ReadFinger) -> None:
        """Keeps the images that the vault does not have, and enrols the finger if need be."""
        people, done = self._people, self.done
        owner = people.study.owner_named(clean_name(finger.spelling))
        known = {capture.digest: capture.finger for capture in owner.captures}
        done.left_out |= read.left_out
        known_pngs.update(read.pngs)
        images, enrolled = read.images, people.study.enrolled_fingers(owner.person)
        free = (each for each in Finger if each not in enrolled and each not in known.values())
        which = next((known[digest] for digest in images if digest in known), finger.finger) or next(
            free, None
        )
        if which is None:
            raise FvguiError("Its name does not say which finger it is, and this person has ten already.")
        captures = {}
        for digest, (entry, image) in images.items():
            if digest in known:
                done.known += 1
            elif which in enrolled and digest in self._holders:
                # Staff have refiled it since an earlier import.
                done.left_out[entry.name] = f"The vault has this image under {self._holders[digest]}."
            else:
                sample = read.samples.get(digest) or people.extract(image)
                captures[entry.name] = self._capture(entry, image, sample, which)
        if not captures:
            return
        refiled = people.captures.import_finger(owner.person.name, list(captures.values()), read.selection)
        done.images += len(captures) - len(refiled.not_kept)
        done.enrolled += refiled.enrolled
        for name, new in captures.items():
            if reason := refiled.not_kept.get(new.capture.id):
                done.left_out[name] = reason
            elif reason := refiled.not_in_template.get(new.capture.id):
                done.not_in_template[name] = reason
        if finger.finger is None:
            done.guessed[finger.name] = Label(owner.person.name, which)

    def _capture(
        self, entry: ImageFile, image: Image, sample: Sample | Unusable, finger: Finger
    ) -> NewCapture:
        visit, sensor = self._visits[entry.visit], entry.sensor or FILE_SENSOR
        new = NewCapture.of(image, sample, finger, visit, sensor)
        # The review here finds these two again, and neither keeps an image out of a template.
        doubt = "" if entry.doubt in (Doubt.POOR, Doubt.VISIT) else entry.doubt
        capture = replace(new.capture, time=entry.time or new.capture.time, kind=entry.kind, doubt=doubt)
        return replace(new, capture=capture)
