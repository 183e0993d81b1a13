"""Keeps, erases and refiles a study's captures. Templates that were made from them follow."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from fvgui.domain.audit import Action
from fvgui.domain.errors import FvguiError
from fvgui.domain.image import Image, digest_of
from fvgui.domain.person import Finger, FingerId, Person, new_id
from fvgui.domain.sample import Sample, Unusable
from fvgui.domain.study import Capture, check_visit
from fvgui.people import gate
from fvgui.people.policy.enrolment import Selection
from fvgui.people.rebuilding import note_enrolment
from fvgui.people.refiling import Refiled, Refiling
from fvgui.people.review import Review
from fvgui.people.study import Study
from fvgui.people.workspace import Workspace
from fvgui.vault.codec import from_png
from fvgui.vault.sealed_values import SealedBytes

SHORTEST_ID = 6


class VisitTaken(FvguiError):
    """The new number of a visit is in use. The two can exchange numbers, or captures can be moved."""


@dataclass(frozen=True)
class NewCapture:
    """A capture that is not saved yet."""

    capture: Capture
    image: Image
    sample: Sample | Unusable

    @classmethod
    def of(
        cls, image: Image, sample: Sample | Unusable, finger: Finger, visit: int, sensor: str
    ) -> "NewCapture":
        """Makes a capture of an image, with a new id and the present time."""
        if isinstance(sample, Sample):
            quality, flaw = round(float(sample.quality.value), 3), sample.quality.hint
        else:
            quality, flaw = 0.0, sample.hint
        # A folder's name, which is then the sensor's, may hold bytes that are not text.
        sensor = sensor.encode(errors="backslashreplace").decode()
        now, digest = datetime.now(UTC), digest_of(image)
        capture = Capture(new_id(), finger, visit, now, sensor, quality, digest, flaw=str(flaw or ""))
        return cls(capture, image, sample)


class CaptureFiling:
    """Reads and changes a study's captures. Each change is saved whole or not at all."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._disk, self._study = workspace, workspace.disk, Study(workspace)
        self.review = Review(workspace)

    def file(self, capture: Capture) -> SealedBytes:
        """The capture's encrypted PNG file."""
        return self._disk.image(capture.id)

    def image(self, capture: Capture) -> Image:
        """Reads the capture's image."""
        return from_png(self.file(capture).read())

    def locate(self, ids: Collection[str]) -> list[tuple[Person, Capture]]:
        """Finds each capture, with its person. The start of an id will do."""
        everyone, located = self._disk.all_captures(), {}
        for start in (each.strip().lower() for each in ids):
            found = [
                (person_id, capture)
                for person_id, captures in everyone.items()
                for capture in captures
                if capture.id.startswith(start)
            ]
            if len(start) < SHORTEST_ID or len(found) > 1:
                raise FvguiError(f"{start!r} is too short to name one capture.")
            person_id, capture = found[0] if found else ("", None)
            if not (capture and (person := self._disk.person_with(person_id))):
                raise FvguiError(f"No capture has the id {start!r}. It may have been erased.")
            located[capture.id] = person, capture
        return list(located.values())

    def keep(self, person_id: str, new: NewCapture, instead_of: Capture | None = None) -> Capture:
        """Saves a placement of a visit. It enrols nothing, since more placements may follow."""
        with self._refiling() as refiling:
            person = self._person(person_id)
            if instead_of:
                refiling.remove(person, instead_of, Action.DISCARDED)
            refiling.add(person, new.capture, Action.CAPTURED, new.sample, new.image)
        return refiling.done.captures[new.capture.id]

    def enrol(self, person_id: str, finger: Finger, samples: Mapping[str, Sample]) -> Refiled:
        """Enrols a finger from its captures. `samples` has those that are at hand, by their ids."""
        with self._refiling() as refiling:
            refiling.samples |= samples
            refiling.enrol(self._person(person_id), finger)
        return refiling.done

    def import_finger(
        self, name: str, images: Sequence[NewCapture], selection: Selection | None = None
    ) -> Refiled:
        """Keeps one finger's imported images, and enrols it if need be. If that is refused, none is kept."""
        with self._refiling(is_import=True) as refiling:
            refiling.selection = selection
            person = gate.owner_named(self._disk, name)
            for new in images:
                refiling.add(person, new.capture, Action.IMPORTED, new.sample, new.image)
            refiling.enrol(person, images[0].capture.finger)
        return refiling.done

    def delete(self, ids: Collection[str]) -> Refiled:
        """Erases captures, and takes their images out of any template."""
        with self._refiling() as refiling:
            for person, capture in self.locate(ids):
                refiling.remove(person, capture, Action.DISCARDED)
        return refiling.done

    def move(
        self,
        ids: Collection[str],
        name: str | None = None,
        finger: Finger | None = None,
        visit: int | None = None,
    ) -> Refiled:
        """Files captures under another person, finger or visit. What is not given stays."""
        if visit is not None:
            check_visit(visit)
        with self._refiling() as refiling:
            for giver, capture in self.locate(ids):
                taker = giver if name is None else self._study.get(name).person
                moved = replace(capture, finger=finger or capture.finger, visit=visit or capture.visit)
                if (taker.id, moved) == (giver.id, capture):
                    raise FvguiError(
                        "The capture is filed there already. Give another person, finger or visit."
                    )
                if (place := FingerId(taker.id, moved.finger)) != FingerId(giver.id, capture.finger):
                    # The doubt was about where it lay. It is compared again where it now lies.
                    comparison = None if capture.resembles == place else capture.comparison
                    moved = replace(moved, doubt="", comparison=comparison, is_approved=False)
                    refiling.enrol(taker, moved.finger)
                if taker.id != giver.id:
                    # The giver must have consent too, or a move would free images that may not be exported.
                    refiling.transfer(gate.check(giver), taker)
                refiling.remove(giver, capture, Action.MOVED_CAPTURE)
                refiling.add(taker, moved, Action.MOVED_CAPTURE)
        return refiling.done

    def renumber(self, name: str, visit: int, new_number: int, *, exchange: bool = False) -> None:
        """Gives a visit another number. With `exchange`, a visit that has that number gets the old one."""
        check_visit(new_number)
        with self._refiling() as refiling:
            found, numbers = self._study.get(name), {visit: new_number, new_number: visit}
            visits = {each.visit for each in found.captures}
            if visit not in visits:
                raise FvguiError(f"{found.person.name} has no capture in visit {visit}.")
            if new_number == visit:
                raise FvguiError(f"That is visit {visit} already.")
            if new_number in visits and not exchange:
                raise VisitTaken(f"{found.person.name} has a visit {new_number} already.")
            for capture in (each for each in found.captures if each.visit in numbers):
                refiling.revise(found.person, replace(capture, visit=numbers[capture.visit]))
            if excused := tuple((finger, numbers.get(each, each)) for finger, each in found.person.excused):
                refiling.edit.put(replace(found.person, excused=excused))
            refiling.edit.note(f"renumbered visit {visit} as {new_number}", found.person.id)

    def approve(self, ids: Collection[str]) -> None:
        """Takes captures off the list to review. Their doubts stay on record."""
        with self._refiling() as refiling:
            for person, capture in self.locate(ids):
                refiling.revise(person, replace(capture, is_approved=True))
                refiling.edit.note("approved a capture", person.id, capture.finger)

    def _person(self, person_id: str) -> Person:
        if person := self._disk.person_with(person_id):
            return person
        raise gate.NotAllowed("This person has been erased.")

    @contextmanager
    def _refiling(self, *, is_import: bool = False) -> Iterator[Refiling]:
        with self._workspace.changing(creates=is_import) as edit:
            yield (refiling := Refiling(self._workspace, edit, is_import))
            refiling.finish()
        for finger, sample in refiling.first_samples.items():
            note_enrolment(self._workspace, finger, sample)
