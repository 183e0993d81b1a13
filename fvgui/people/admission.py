"""The one way in. The vault stores no image under a person unless `Admission.admit` has passed it."""

from collections.abc import Collection, Sequence
from enum import Enum, auto
from functools import cached_property

from fvgui.domain.doubt import Doubt
from fvgui.domain.person import Finger, FingerId, Person
from fvgui.domain.record import Record
from fvgui.domain.sample import Features, Sample
from fvgui.people import gate
from fvgui.people.comparing import Comparer, Finding, as_probe, features_of
from fvgui.people.policy.enrolment import DuplicateFinger, TryAgain
from fvgui.people.workspace import Workspace
from fvgui.vault.admitted import Admitted
from fvgui.vault.codec import image_digests
from fvgui.vault.edit import Edit
from fvgui.vault.guest_store import Store


class Use(Enum):
    """What images are admitted for."""

    TEMPLATE = auto()
    DUPLICATE = auto()
    """A template, even if the finger is on file under another label."""
    CAPTURE = auto()
    """A study keeps its hard cases, so a print or another enrolled finger is found out and not refused."""


class Admission:
    """Admits images to one edit."""

    def __init__(self, workspace: Workspace, store: Store, edit: Edit) -> None:
        self._workspace, self._store, self._edit = workspace, store, edit

    @cached_property
    def comparer(self) -> Comparer:
        return Comparer(self._workspace, self._edit)

    def admit(
        self,
        person: Person,
        finger: Finger,
        digests: Collection[str],
        veins: Sequence[Features] = (),
        use: Use = Use.TEMPLATE,
    ) -> Finding | None:
        """Checks consent, withdrawals, prints and duplicates, and lets the edit store these images.

        `veins` stand for all of the images. There are none for an image that shows no finger, or that has
        been matched with a template which was admitted itself.
        """
        gate.check_images(self._edit.erasures or self._store.erasures(), person, digests)
        found = None
        if veins:
            place, is_capture = FingerId(person.id, finger), use is Use.CAPTURE
            found = self.comparer.find(place, veins, always_search=not is_capture)
            if found.is_print and not is_capture:
                raise TryAgain(Doubt.PRINT.words)
            if self._store is self._workspace.disk:
                self._check_owners(found, veins, use)
            if found.others and use is Use.TEMPLATE:
                raise DuplicateFinger(found.others[0].label)
        self._edit.admitted |= {Admitted(person.id, digest) for digest in digests}
        return found

    def admit_record(
        self, person: Person, record: Record, samples: Sequence[Sample] = (), use: Use = Use.TEMPLATE
    ) -> None:
        """Admits a record's images. Its template stands for them, beside any samples that are at hand."""
        veins = [as_probe(record.summary), *features_of(samples)]
        self.admit(person, record.summary.label.finger, image_digests(record).values(), veins, use)

    def _check_owners(self, found: Finding, veins: Sequence[Features], use: Use) -> None:
        """Refuses the finger of anyone whose images may not be stored, whatever name it is given."""
        if use is Use.CAPTURE and any(each.label.is_guest for each in found.others):
            raise gate.NotAllowed("This is a guest's finger, and nothing of a guest is stored.")
        owners = [self._person(each.person_id) for each in found.others]
        if not found.comparison.matches:
            owners += [
                each for each, known in self._only_captured if self.comparer.shows(veins, known, anyone=True)
            ]
        for owner in filter(None, owners):
            if objection := gate.objection_to(owner):
                raise gate.NotAllowed(f"This is someone else's finger, and cannot be kept. {objection}")

    @cached_property
    def _only_captured(self) -> list[tuple[Person, list[Features]]]:
        """The fingers that no search finds, since they have no template, of the people without consent."""
        disk, veins_of = self._workspace.disk, self.comparer.veins_of
        refusing = [
            e for e in disk.people_after(self._edit) if gate.objection_to(e) and disk.sound_captures(e.id)
        ]
        return [(each, known) for each in refusing for known in veins_of(each, with_templates=False).values()]

    def _person(self, person_id: str) -> Person | None:
        return self._edit.people.get(person_id) or self._store.person_with(person_id)
