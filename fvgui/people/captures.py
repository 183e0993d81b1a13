"""Keeps, erases and refiles a study's captures. Templates that were made from them follow."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from fvgui.domain.errors import FvguiError
from fvgui.domain.image import Image, digest_of
from fvgui.domain.person import Finger, FingerId, Person, new_id
from fvgui.domain.sample import Sample, Unusable
from fvgui.domain.study import Capture, check_visit
from fvgui.people import gate
from fvgui.people.enrol import Enrolling
from fvgui.people.refiling import Refiled, Refiling
from fvgui.people.study import Study
from fvgui.people.templates import from_png
from fvgui.people.upkeep import Upkeep
from fvgui.people.workspace import Workspace
from fvgui.vault.sealed_values import SealedBytes

SHORTEST_ID = 6


class VisitTaken(FvguiError):
    """Two visits can exchange their numbers. To join them, their captures are moved."""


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
        quality, flaw = (
            (sample.quality.value, sample.quality.hint) if isinstance(sample, Sample) else (0, sample.hint)
        )
        # A folder's name, which is then the sensor's, may hold bytes that are not text.
        sensor = sensor.encode(errors="backslashreplace").decode()
        facts = datetime.now(UTC), sensor, round(float(quality), 3), digest_of(image)
        capture = Capture(new_id(), finger, visit, *facts, flaw=str(flaw or ""))
        return cls(capture, image, sample)


class CaptureFiling:
    """Each method that changes something is one commit."""

    def __init__(self, workspace: Workspace, enrolling: Enrolling, upkeep: Upkeep) -> None:
        self._workspace, self._enrolling, self._upkeep = workspace, enrolling, upkeep
        self._disk, self._study = workspace.disk, Study(workspace.disk)

    def file(self, capture: Capture) -> SealedBytes:
        return self._disk.image(capture.id)

    def image(self, capture: Capture) -> Image:
        return from_png(self.file(capture).read())

    def locate(self, ids: Collection[str]) -> list[tuple[Person, Capture]]:
        """Each capture with its person. The start of an id will do."""
        everyone, located = self._disk.all_captures(), {}
        for start in (each.strip().lower() for each in ids):
            found = [
                (key, c) for key, captures in everyone.items() for c in captures if c.id.startswith(start)
            ]
            if len(start) < SHORTEST_ID or len(found) > 1:
                raise FvguiError(f"{start!r} is too short to name one capture.")
            if not (found and (person := self._disk.person_with(found[0][0]))):
                raise FvguiError(f"No capture has the id {start!r}. It may have been erased.")
            located[found[0][1].id] = person, found[0][1]
        return list(located.values())

    def keep(self, person_id: str, shot: NewCapture, instead_of: Capture | None = None) -> Capture:
        """Saves a placement of a visit. It enrols nothing, since more placements may follow."""
        with self._refiling() as refiling:
            person = gate.check(self._person(person_id))
            if instead_of:
                refiling.remove(person, instead_of, "discarded a capture")
            refiling.add(person, shot.capture, "captured", shot.sample, shot.image)
            return refiling.commit().captures[shot.capture.id]

    def enrol(
        self, person_id: str, finger: Finger, samples: Mapping[str, Sample], has_pulse: bool
    ) -> Refiled:
        """Enrols a finger from its captures. `samples` has those that are at hand, by their ids."""
        with self._refiling() as refiling:
            refiling.samples |= samples
            refiling.enrol(gate.check(self._person(person_id)), finger, has_pulse=has_pulse)
            return refiling.commit()

    def bring_in(self, name: str, shots: Sequence[NewCapture]) -> Refiled:
        """Keeps one finger's imported images, and enrols it if need be. If that is refused, none is kept."""
        gate.admit(self._disk, name)
        self._disk.create()
        with self._refiling() as refiling:
            person = gate.admit(self._disk, name)
            for shot in shots:
                if objection := gate.objection_to_image(self._disk, shot.capture.digest, person):
                    refiling.refuse(shot.capture, objection)
                    continue
                refiling.add(person, shot.capture, "imported", shot.sample, shot.image)
            refiling.enrol(person, shots[0].capture.finger)
            return refiling.commit(is_import=True)

    def delete(self, ids: Collection[str]) -> Refiled:
        self.locate(ids)
        self._upkeep.finish()
        with self._refiling() as refiling:
            for person, capture in self.locate(ids):
                refiling.remove(person, capture, "discarded a capture")
            return refiling.commit()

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
        self.locate(ids)
        self._upkeep.finish()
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
                    refiling.transfer(gate.check(giver), gate.check(taker))
                refiling.remove(giver, capture, "moved a capture")
                refiling.add(taker, moved, "moved a capture")
            return refiling.commit()

    def renumber(self, name: str, visit: int, new_number: int, *, exchange: bool = False) -> None:
        """With `exchange`, a visit that has the new number gets the old one."""
        check_visit(new_number)
        self._study.get(name)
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
            refiling.edit.note(f"renumbered visit {visit} as {new_number}", found.person.id)
            refiling.commit()

    def approve(self, ids: Collection[str]) -> None:
        """Takes captures off the list to review. Their doubts stay on record."""
        self.locate(ids)
        with self._refiling() as refiling:
            for person, capture in self.locate(ids):
                refiling.revise(person, replace(capture, is_approved=True))
                refiling.note("approved a capture", person, capture.finger)
            refiling.commit()

    def _person(self, person_id: str) -> Person:
        if person := self._disk.person_with(person_id):
            return person
        raise gate.NotAllowed("This person has been erased.")

    @contextmanager
    def _refiling(self) -> Iterator[Refiling]:
        with self._disk.writing():
            yield Refiling(self._workspace, self._enrolling, self._upkeep)
