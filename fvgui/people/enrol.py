"""Puts a new finger on file."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from fvgui.domain.person import Finger, FingerId, Label, Person
from fvgui.domain.record import Record, RecordSummary
from fvgui.domain.sample import Sample, Unusable
from fvgui.domain.template import Template
from fvgui.domain.verdict import FILE_SENSOR, FROM_FILES, Origin
from fvgui.people import gate
from fvgui.people.policy.enrolment import (
    AlreadyEnrolled,
    BehindMarks,
    DuplicateFinger,
    EnrolmentRefused,
    Selection,
    TryAgain,
    check_sample_count,
    objection_to,
    select_samples,
)
from fvgui.people.policy.scoring import A_PRINT
from fvgui.people.templates import Templates, store_image
from fvgui.people.upkeep import Upkeep
from fvgui.people.workspace import Workspace, enrolled
from fvgui.vault.store import Edit, Store

SAMPLES_SEARCHED = 3


@dataclass(frozen=True)
class Enrolment:
    """What an enrolment saved, and which samples it left out."""

    summary: RecordSummary
    template: Template
    kept: tuple[int, ...]
    """Which of the offered samples `template.weights` belong to."""
    left_out: Mapping[int, str]

    def __repr__(self) -> str:
        return f"<Enrolment of {self.summary.label}, kept {list(self.kept)}, left out {dict(self.left_out)}>"


class Enrolling:
    """Enrols fingers, and adds samples to them."""

    def __init__(self, workspace: Workspace, upkeep: Upkeep) -> None:
        self._workspace, self._upkeep = workspace, upkeep

    def check_free(self, label: Label, replace: bool) -> Person:
        """Refuses at once what `enrol` would refuse after five placements, or gives the person."""
        store = self._workspace.store_of(label)
        person = gate.admit(store, label.person, in_person=True)
        if not replace and (taken := store.fingers_of(person, label.finger).labels):
            raise AlreadyEnrolled(taken[0])
        return person

    def enrol(
        self,
        label: Label,
        samples: Sequence[Sample | Unusable],
        origin: Origin = FROM_FILES,
        *,
        replace: bool = False,
        allow_duplicate: bool = False,
    ) -> Enrolment:
        """Builds a template from those samples that match each other, and saves it."""
        templates = self._workspace.templates(store := self._workspace.store_of(label))
        gate.admit(store, label.person, in_person=True)
        self._upkeep.finish()
        if label.is_guest:
            # They may have tried the sensor before, which left an imprint of their finger.
            self._workspace.disk.forget_probes()
        selection = self.select(store, samples)
        store.create()
        if not allow_duplicate:
            # The slow first reading of a large vault happens before other writers are shut out.
            self._upkeep.all_fingers(templates.engine)
        with store.writing():
            person, edit = self.check_free(label, replace), Edit()
            if store.person_with(person.id) is None:
                edit.put(person)
            record = self.add_to(
                edit, templates, person, label.finger, selection.samples, origin.sensor, allow_duplicate
            )
            store.commit(edit)
        self._upkeep.note_samples(store, selection.samples[:1], record.summary.finger_id)
        assert record.enrolment
        return Enrolment(record.summary, record.enrolment, selection.kept, selection.left_out)

    def add_samples(self, label: Label, offered: Sequence[Sample | Unusable]) -> Enrolment:
        """Adds samples to an enrolment. Each must match it, so that no other finger can join."""
        templates = self._workspace.templates(store := self._workspace.store_of(label))
        enrolled(store, label.person, label.finger)
        with store.writing():
            person = gate.check(enrolled(store, label.person, label.finger)[0])
            record = templates.load(FingerId(person.id, label.finger))
            samples, added, left_out = (
                templates.enrolled_samples(record),
                dict[int, Sample](),
                dict[int, str](),
            )
            check_sample_count(len(samples) + len(offered))
            for index, sample in enumerate(map(templates.fresh, offered)):
                objection = objection_to(templates.engine, sample, samples)
                if objection := objection or objection_to(templates.engine, sample, list(added.values())):
                    left_out[index] = objection
                elif isinstance(sample, Sample):
                    added[index] = sample
            if not added:
                raise EnrolmentRefused(f"No image could be added to {record.summary.label}.", left_out)
            images = (
                *record.enrolled_images,
                *(store_image(each, FILE_SENSOR) for each in added.values()),
            )
            record = templates.rebuilt(replace(record, enrolled_images=images), [*samples, *added.values()])
            edit = Edit()
            edit.save(record)
            edit.note("added samples", person.id, label.finger)
            store.commit(edit)
        assert record.enrolment
        return Enrolment(record.summary, record.enrolment, tuple(added), left_out)

    def select(self, store: Store, offered: Sequence[Sample | Unusable]) -> Selection:
        """The samples that an enrolment keeps."""
        templates = self._workspace.templates(store)
        offered = [templates.fresh(sample) for sample in offered]
        try:
            return select_samples(templates.engine, offered)
        except BehindMarks:
            store.create()
        # Samples that marks hide still show those marks. With them, the vault may know enough to try again.
        self._upkeep.note_samples(store, [each for each in offered if isinstance(each, Sample)])
        again = [templates.extract(each.image) if isinstance(each, Sample) else each for each in offered]
        return select_samples(templates.engine, again)

    def add_to(
        self,
        edit: Edit,
        templates: Templates,
        person: Person,
        finger: Finger,
        samples: Sequence[Sample],
        sensor: str,
        allow_duplicate: bool = False,
    ) -> Record:
        """Adds a new enrolment to an edit, in place of any that the finger has."""
        own = FingerId(person.id, finger)
        if not allow_duplicate:
            summaries = after(edit, self._upkeep.all_fingers(templates.engine).cards)
            self._refuse_duplicate(
                templates, [summary for summary in summaries if summary.finger_id != own], samples
            )
        if templates.store.fingers_of(person, finger).labels:
            edit.unenrolled.add(own)
        edit.save(record := templates.new_record(person, finger, samples, sensor))
        edit.note("enrolled", person.id, finger)
        return record

    def _refuse_duplicate(
        self, templates: Templates, summaries: Sequence[RecordSummary], samples: Sequence[Sample]
    ) -> None:
        """Searches for the best few samples, and raises an error if the finger is on file."""
        searcher = self._workspace.searcher(templates.engine)
        probes = sorted(samples, key=lambda sample: -sample.quality.value)[:SAMPLES_SEARCHED]
        for probe in probes:
            ranking = searcher.rank(summaries, probe.features)
            if ranking.matches.probe_is_print.any():
                raise TryAgain(A_PRINT)
            if duplicate := ranking.found(len(probes)):
                raise DuplicateFinger(duplicate.label)


def after(edit: Edit, summaries: Sequence[RecordSummary]) -> list[RecordSummary]:
    """The summaries as they will be once the edit is committed."""
    changed = edit.fingers_gone | edit.moved.keys() | edit.records.keys()
    staying = [summary for summary in summaries if summary.finger_id not in changed] if changed else summaries
    return [*staying, *(record.summary for record in edit.records.values())]
