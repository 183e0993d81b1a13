"""One change to people's captures, with all that follows from it: templates and comparisons."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

import numpy as np

from fvgui.domain.audit import Action
from fvgui.domain.doubt import Doubt
from fvgui.domain.image import Image
from fvgui.domain.person import Finger, FingerId, Label, Person
from fvgui.domain.record import Record
from fvgui.domain.sample import Sample, Unusable
from fvgui.domain.study import Capture, CaptureKind, Comparison
from fvgui.people import gate
from fvgui.people.admission import Admission, Use
from fvgui.people.comparing import features_of
from fvgui.people.enrol import select
from fvgui.people.policy.enrolment import MAX_SAMPLES, EnrolmentRefused, Selection, TryAgain, objection_to
from fvgui.people.register import is_left_empty
from fvgui.people.templates import png_of, store_image
from fvgui.people.workspace import Workspace
from fvgui.vault.codec import image_digests, to_png
from fvgui.vault.edit import Edit

NO_PULSE = "None of its placements has shown a pulse."


@dataclass
class Refiled:
    """What a change to captures did."""

    captures: dict[str, Capture] = field(default_factory=dict)
    """The captures that were added or moved, as they are now, by id."""
    enrolled: list[Label] = field(default_factory=list)
    not_in_template: dict[str, str] = field(default_factory=dict)
    """The reason for each capture that an enrolment did without, by id."""
    not_kept: dict[str, str] = field(default_factory=dict)
    """The reason for each imported image that was not admitted, by id."""
    remarks: list[str] = field(default_factory=list)
    """What became of templates, in words."""


class Refiling:
    """Gathers the change, and then adds it to an edit."""

    def __init__(self, workspace: Workspace, edit: Edit, is_import: bool) -> None:
        """If an enrolment is refused, an import fails. Any other change is made, with a remark."""
        self._workspace, self._disk, self._is_import = workspace, workspace.disk, is_import
        self._admission = Admission(workspace, workspace.disk, edit)
        self._comparer = self._admission.comparer
        self._templates = workspace.templates(workspace.disk, self._comparer.engine)
        self.edit, self.done = edit, Refiled()
        self.samples: dict[str, Sample | Unusable] = {}
        self.selection: Selection | None = None
        """One that the caller has made ahead, for the finger that it enrols."""
        self._people: dict[str, Person] = {}
        self._lists: dict[str, dict[str, Capture]] = {}
        self._images: dict[str, bytes] = {}
        self._arrived: dict[FingerId, list[str]] = {}
        self._left: dict[FingerId, set[str]] = {}
        """The digests of the captures that each finger gives up."""
        self._to_enrol: list[FingerId] = []
        self._compared: dict[str, Comparison] = {}
        """Of the captures that a new template has, which were admitted with it."""
        self.first_samples: dict[FingerId, Sample] = {}
        """Of each template that is made."""

    def add(
        self,
        person: Person,
        capture: Capture,
        action: str,
        sample: Sample | Unusable | None = None,
        image: Image | None = None,
    ) -> None:
        """Files a capture under a person.

        One that is new to the vault comes with its sample and its image.
        """
        self.revise(person, capture)
        self._arrived.setdefault(FingerId(person.id, capture.finger), []).append(capture.id)
        if sample is not None and image is not None:
            self.samples[capture.id] = sample = self._templates.fresh(sample)
            self._images[capture.id] = png_of(sample) if isinstance(sample, Sample) else to_png(image)
        self.edit.note(action, person.id, capture.finger)

    def remove(self, person: Person, capture: Capture, action: str) -> None:
        """Takes a capture from a person. Unless it is added elsewhere, its image is erased."""
        if stored := self._captures_by_id(person).pop(capture.id, None):
            self._left.setdefault(FingerId(person.id, stored.finger), set()).add(stored.digest)
            self.edit.note(action, person.id, stored.finger)

    def revise(self, person: Person, capture: Capture) -> None:
        """Stores a capture's new facts, and leaves the templates as they are."""
        self._captures_by_id(person)[capture.id] = capture

    def transfer(self, giver: Person, taker: Person) -> None:
        """Records that images go from one person to another."""
        self.edit.transfers.add((giver.id, taker.id))
        self.edit.put(self.edit.people.get(taker.id, taker).with_images_of(giver))

    def enrol(self, person: Person, finger: Finger) -> None:
        """Enrols the finger from its captures, unless it is enrolled."""
        self._captures_by_id(person)
        self._to_enrol.append(FingerId(person.id, finger))

    def finish(self) -> None:
        """Updates the templates and comparisons, and completes the edit."""
        # All templates give up their images first, or a moved finger would be refused as its own duplicate.
        for finger in self._left.keys() | self._arrived.keys():
            self._update_template(finger)
        for finger in dict.fromkeys(self._to_enrol):
            try:
                self._enrol(finger)
            except (EnrolmentRefused, gate.NotAllowed) as refusal:
                if self._is_import:
                    raise
                self.done.remarks.append(f"{self._label(finger)} is captured, but not enrolled. {refusal}")
        for finger, ids in self._arrived.items():
            self._file_arrivals(finger, ids)
        if self._is_import and not self._images:
            raise EnrolmentRefused(next(iter(self.done.not_kept.values())))
        edit = self.edit
        edit.images = list(self._images.items())
        edit.captures = {person_id: tuple(captures.values()) for person_id, captures in self._lists.items()}
        for person in self._people.values():
            is_new = self._disk.person_with(person.id) is None
            is_empty = is_left_empty(self._disk, edit, person)
            if is_new and not is_empty:
                edit.put(person)
            elif is_empty and not is_new:
                edit.erased_people[person.id] = person

    def _update_template(self, finger: FingerId) -> None:
        """Takes out of a template the captures that left, and adds those that joined its visit."""
        captures = self._captures_of(finger)
        gone = self._left.get(finger, set()) - {each.digest for each in captures}
        arrivals = [each for each in _for_enrolment(captures) if each.id in self._arrived.get(finger, ())]
        person = self._people[finger.person_id]
        if not (gone or arrivals) or not self._disk.fingers_of(person, finger.finger).cards:
            return
        record = self._templates.load(finger)
        digests = image_digests(record)
        self._vouch_for(set(digests.values()))
        enrolled, learned = (
            tuple(image for image in images if digests[image] not in gone)
            for images in (record.enrolled_images, record.learned_images)
        )
        has_lost = len(enrolled) + len(learned) < len(digests)
        if has_lost:
            self.edit.unenrolled.add(finger)  # Its imprint may be of an image that is going.
        if not enrolled:
            self.done.remarks.append(
                f"The template of {self._label(finger)} had no image left, and is erased."
            )
            self._to_enrol.append(finger)
            return
        held = {digests[image] for image in enrolled}
        is_of_that_visit = any(each.digest in held for each in _for_enrolment(captures))
        joining = [each for each in arrivals if is_of_that_visit and each.digest not in held]
        if has_lost or joining:
            self._rebuild(
                replace(record, enrolled_images=enrolled, learned_images=learned), joining, has_lost
            )

    def _rebuild(self, record: Record, joining: Sequence[Capture], has_lost: bool) -> None:
        finger, images = record.summary.finger_id, list(record.enrolled_images)
        samples = list(self._templates.enrolled_samples(record))
        for capture in joining[: MAX_SAMPLES - len(samples)]:
            sample = self._sample(capture)
            if isinstance(sample, Sample) and not objection_to(self._templates.engine, sample, samples):
                with suppress(gate.NotAllowed):  # The capture itself is refused later.
                    self._admission.admit(self._people[finger.person_id], finger.finger, [capture.digest])
                    samples.append(sample)
                    images.append(store_image(sample, capture.sensor, capture.time))
        if has_lost or len(images) > len(record.enrolled_images):
            self.edit.save(self._templates.rebuilt(replace(record, enrolled_images=tuple(images)), samples))
            self.done.remarks.append(f"The template of {self._label(finger)} was made again.")
            self.first_samples[finger] = samples[0]

    def _enrol(self, finger: FingerId) -> None:
        person, edit = self._people[finger.person_id], self.edit
        was_enrolled = self._disk.fingers_of(person, finger.finger).labels and finger not in edit.unenrolled
        offered = _for_enrolment(self._captures_of(finger))
        if was_enrolled or finger in edit.records or not offered:
            return
        selection = select(self._workspace, self._templates, list(map(self._sample, offered)), self.selection)
        if all(offered[index].needs_pulse for index in selection.kept):
            raise TryAgain(NO_PULSE)
        record = self._templates.new_record(person, finger.finger, selection, offered[0].sensor)
        self._admission.admit_record(person, record, selection.samples)
        edit.save(record)
        edit.note(Action.ENROLLED, person.id, finger.finger)
        self.done.enrolled.append(record.summary.label)
        self.done.remarks.append(f"{record.summary.label} is enrolled from its captures.")
        self.done.not_in_template |= {
            offered[index].id: reason for index, reason in selection.left_out.items()
        }
        self.first_samples[finger] = selection.samples[0]
        if len(selection.kept) > 1:
            # Each is in the template, so its best score against the others says more than one against that.
            basis, scores = self._comparer.basis(finger, matches=True), np.sort(selection.scores)[:, -2]
            for index, score in zip(selection.kept, scores.tolist(), strict=True):
                self._compared[offered[index].id] = Comparison(basis, round(score, 3), matches=True)
        arrived = self._arrived.setdefault(finger, [])
        arrived += [each.id for each in offered if each.id not in arrived]

    def _file_arrivals(self, finger: FingerId, ids: Sequence[str]) -> None:
        """Compares the captures that come to a finger, and admits those that are new to its person."""
        captures, known = self._lists[finger.person_id], {c.id for c in self._disk.captures(finger.person_id)}
        undoubted = [each for each in ids if not captures[each].doubt]
        for capture in [captures[each] for each in ids]:
            try:
                captures[capture.id] = self.done.captures[capture.id] = self._filed(finger, capture, known)
            except gate.NotAllowed as refusal:
                if not self._is_import:
                    raise
                del captures[capture.id], self._images[capture.id]
                self.done.not_kept[capture.id] = str(refusal)
        if self._is_import and finger in self._comparer.fingers():
            kept = [captures[each] for each in undoubted if each in captures]
            if kept and all(each.is_suspect for each in kept):
                raise EnrolmentRefused(
                    f"{self._label(finger)} is enrolled, and none of these images matches it."
                )

    def _filed(self, place: FingerId, capture: Capture, known: set[str]) -> Capture:
        if comparison := self._compared.get(capture.id):
            return capture.with_comparison(comparison)
        person, veins, found = self._people[place.person_id], features_of([self._sample(capture)]), None
        if capture.id not in known:
            found = self._admission.admit(person, place.finger, [capture.digest], veins, Use.CAPTURE)
        capture = (found or self._comparer.find(place, veins)).noted_on(capture)
        is_unplaced = capture.doubt == Doubt.OTHER_FINGER and capture.is_suspect and not capture.resembles
        if is_unplaced and self._is_import and capture.id not in known:
            raise gate.NotAllowed("It was found to be someone else's finger, and they are not in this vault.")
        return capture

    def _vouch_for(self, digests: set[str]) -> None:
        """Clears `needs_pulse` on these images. They were in a template, so they have passed the check."""
        for captures in self._lists.values():
            captures |= {
                key: replace(c, needs_pulse=False) for key, c in captures.items() if c.digest in digests
            }

    def _captures_by_id(self, person: Person) -> dict[str, Capture]:
        if person.id not in self._lists:
            self._people[person.id] = person
            self._lists[person.id] = {each.id: each for each in self._disk.captures(person.id)}
        return self._lists[person.id]

    def _captures_of(self, finger: FingerId) -> list[Capture]:
        return [each for each in self._lists[finger.person_id].values() if each.finger is finger.finger]

    def _sample(self, capture: Capture) -> Sample | Unusable:
        if capture.id not in self.samples:
            self.samples[capture.id] = self._comparer.sample_of(capture.id)
        return self.samples[capture.id]

    def _label(self, finger: FingerId) -> Label:
        return Label(self._people[finger.person_id].name, finger.finger)


def _for_enrolment(captures: Sequence[Capture]) -> list[Capture]:
    """Those of one finger's captures that its template is made from: the first visit's, unless doubted."""
    sound = [each for each in captures if not each.doubt and each.kind is not CaptureKind.LEARNED]
    first = min((each.visit for each in sound), default=0)
    return [each for each in sound if each.visit == first][:MAX_SAMPLES]
