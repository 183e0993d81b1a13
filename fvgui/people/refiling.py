"""One change to people's captures, with all that follows from it: templates, comparisons and the gate."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from fvgui.domain.image import Image
from fvgui.domain.person import Finger, FingerId, Label, Person
from fvgui.domain.record import Record, StoredImage
from fvgui.domain.sample import Sample, Unusable
from fvgui.domain.study import OTHER_FINGER, Capture, CaptureKind
from fvgui.people import gate
from fvgui.people.comparing import Comparer, summary_of
from fvgui.people.enrol import Enrolling, after
from fvgui.people.policy.enrolment import MAX_SAMPLES, EnrolmentRefused, TryAgain, objection_to
from fvgui.people.register import is_left_empty
from fvgui.people.templates import image_digests, png_of, to_png
from fvgui.people.upkeep import Upkeep
from fvgui.people.workspace import Workspace
from fvgui.vault.store import Edit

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
    """The reason for each imported image that the gate refused, by id."""
    remarks: list[str] = field(default_factory=list)
    """What became of templates, in words."""


class Refiling:
    """Gathers the change, and then commits it. The caller holds the vault's lock."""

    def __init__(self, workspace: Workspace, enrolling: Enrolling, upkeep: Upkeep) -> None:
        self._workspace, self._enrolling, self._upkeep = workspace, enrolling, upkeep
        self._disk, self._comparer = workspace.disk, Comparer(workspace)
        self._templates = workspace.templates(workspace.disk, self._comparer.engine)
        self.edit, self._done = Edit(), Refiled()
        self.samples: dict[str, Sample | Unusable] = {}
        self._people: dict[str, Person] = {}
        self._lists: dict[str, dict[str, Capture]] = {}
        self._images: dict[str, bytes] = {}
        self._arrived: dict[FingerId, list[str]] = {}
        self._left: dict[FingerId, set[str]] = {}
        """The digests of the captures that each finger gives up."""
        self._to_enrol: dict[FingerId, bool] = {}
        """The fingers to enrol, and whether each has shown a pulse."""
        self._first_samples: dict[FingerId, Sample] = {}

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
        self.note(action, person, capture.finger)

    def remove(self, person: Person, capture: Capture, action: str) -> None:
        """Takes a capture from a person. Unless it is added elsewhere, its image is erased."""
        if stored := self._captures_by_id(person).pop(capture.id, None):
            self._left.setdefault(FingerId(person.id, stored.finger), set()).add(stored.digest)
            self.note(action, person, stored.finger)

    def refuse(self, capture: Capture, reason: str) -> None:
        """Reports an imported image as not kept."""
        self._done.not_kept[capture.id] = reason

    def revise(self, person: Person, capture: Capture) -> None:
        """Stores a capture's new facts, and leaves the templates as they are."""
        self._captures_by_id(person)[capture.id] = capture

    def transfer(self, giver: Person, taker: Person) -> None:
        """Records that images go from one person to another."""
        self.edit.transfers.add((giver.id, taker.id))
        self.edit.put(self.edit.people.get(taker.id, taker).with_images_of(giver))

    def enrol(self, person: Person, finger: Finger, *, has_pulse: bool = False) -> None:
        """Enrols the finger from its captures, unless it is enrolled."""
        self._captures_by_id(person)
        self._to_enrol[FingerId(person.id, finger)] = has_pulse

    def note(self, action: str, person: Person, finger: Finger) -> None:
        """Adds an action for the log of changes, once."""
        if (action, person.id, finger) not in self.edit.actions:
            self.edit.note(action, person.id, finger)

    def commit(self, *, is_import: bool = False) -> Refiled:
        """Updates the templates and comparisons, and saves the whole change.

        If an enrolment is refused, an import fails. Any other change is saved all the same, with a remark.
        """
        # All templates give up their images first, or a moved finger would be refused as its own duplicate.
        for finger in self._left.keys() | self._arrived.keys():
            self._update_template(finger)
        for finger, has_pulse in self._to_enrol.items():
            try:
                self._enrol(finger, has_pulse)
            except EnrolmentRefused as refusal:
                if is_import:
                    raise
                self._done.remarks.append(f"{self._label(finger)} is captured, but not enrolled. {refusal}")
        self._compare_arrivals(is_import)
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
        if is_import and not self._images:
            return self._done
        self._disk.commit(edit)
        if self._left:
            self._workspace.forget()
        for finger, sample in self._first_samples.items():
            self._upkeep.note_samples(self._disk, [sample], finger)
        return self._done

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
            self._done.remarks.append(
                f"The template of {self._label(finger)} had no image left, and is erased."
            )
            self._to_enrol.setdefault(finger, False)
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
        if gate.objection_to(self._people[finger.person_id]):
            joining = ()
        for capture in joining:
            sample = self._sample(capture)
            is_welcome = len(samples) < MAX_SAMPLES and not objection_to(
                self._templates.engine, sample, samples
            )
            if is_welcome and isinstance(sample, Sample):
                samples.append(sample)
                images.append(StoredImage(png_of(sample), capture.sensor, capture.time))
        if has_lost or len(images) > len(record.enrolled_images):
            self.edit.save(self._templates.rebuilt(replace(record, enrolled_images=tuple(images)), samples))
            self._done.remarks.append(f"The template of {self._label(finger)} was made again.")
            self._first_samples[finger] = samples[0]

    def _enrol(self, finger: FingerId, has_pulse: bool) -> None:
        person, edit = self._people[finger.person_id], self.edit
        was_enrolled = self._disk.fingers_of(person, finger.finger).labels and finger not in edit.unenrolled
        offered = _for_enrolment(self._captures_of(finger))
        if was_enrolled or finger in edit.records or not offered or gate.objection_to(person):
            return
        selection = self._enrolling.select(self._disk, list(map(self._sample, offered)))
        if not has_pulse and all(offered[index].needs_pulse for index in selection.kept):
            raise TryAgain(NO_PULSE)
        record = self._enrolling.add_to(
            edit, self._templates, person, finger.finger, selection.samples, offered[0].sensor
        )
        self._done.enrolled.append(record.summary.label)
        self._done.remarks.append(f"{record.summary.label} is enrolled from its captures.")
        self._done.not_in_template |= {
            offered[index].id: reason for index, reason in selection.left_out.items()
        }
        self._first_samples[finger] = selection.samples[0]
        arrived = self._arrived.setdefault(finger, [])
        arrived += [each.id for each in offered if each.id not in arrived]

    def _compare_arrivals(self, is_import: bool) -> None:
        if not self._arrived:
            return
        summaries = after(self.edit, self._upkeep.all_fingers(self._comparer.engine).cards)
        for finger, ids in self._arrived.items():
            captures, own = self._lists[finger.person_id], summary_of(finger, summaries)
            compared = [
                self._comparer.compared(captures[each], self._sample(captures[each]), own, summaries)
                for each in ids
            ]
            undoubted = [each for each in compared if not each.doubt]
            if is_import and own and undoubted and all(each.is_suspect for each in undoubted):
                raise EnrolmentRefused(f"{own.label} is enrolled, and none of these images matches it.")
            for capture in compared:
                if (objection := self._objection_of_resembled(capture, finger, is_import)) is None:
                    captures[capture.id] = self._done.captures[capture.id] = capture
                elif is_import and capture.id in self._images:
                    del captures[capture.id], self._images[capture.id]
                    self.refuse(capture, objection)
                else:
                    raise gate.NotAllowed(objection)

    def _objection_of_resembled(self, capture: Capture, place: FingerId, is_import: bool) -> str | None:
        """Why a new image cannot be kept, if it shows the finger of someone who has not consented."""
        if capture.id not in self._images or not capture.is_suspect:
            return None
        if capture.resembles is None:
            if is_import and capture.doubt == OTHER_FINGER:
                return "It was found to be someone else's finger, and they are not in this vault."
            return None
        if capture.resembles.person_id == place.person_id:
            return None
        if self._workspace.guests.person_with(capture.resembles.person_id):
            return "This is a guest's finger, and nothing of a guest is stored."
        other = self._disk.person_with(capture.resembles.person_id)
        objection = other and gate.objection_to(other)
        return f"This is someone else's finger, and cannot be kept. {objection}" if objection else None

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
            self.samples[capture.id] = self._comparer.sample_of(capture)
        return self.samples[capture.id]

    def _label(self, finger: FingerId) -> Label:
        return Label(self._people[finger.person_id].name, finger.finger)


def _for_enrolment(captures: Sequence[Capture]) -> list[Capture]:
    """Those of one finger's captures that its template is made from: the first visit's, unless doubted."""
    sound = [each for each in captures if not each.doubt and each.kind is not CaptureKind.LEARNED]
    first = min((each.visit for each in sound), default=0)
    return [each for each in sound if each.visit == first][:MAX_SAMPLES]
