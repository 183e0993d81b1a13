"""Puts a new finger on file."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from fvgui.domain.audit import Action
from fvgui.domain.image import digest_of
from fvgui.domain.person import FingerId, Label
from fvgui.domain.record import RecordSummary
from fvgui.domain.sample import Sample, Unusable
from fvgui.domain.template import Template
from fvgui.domain.verdict import FILE_SENSOR, FROM_FILES, Origin
from fvgui.people import gate
from fvgui.people.admission import Admission, Use
from fvgui.people.comparing import features_of
from fvgui.people.policy.enrolment import (
    AlreadyEnrolled,
    BehindMarks,
    EnrolmentRefused,
    Selection,
    check_sample_count,
    objection_to,
    select_samples,
)
from fvgui.people.rebuilding import note_enrolment
from fvgui.people.search import reference_of
from fvgui.people.templates import Templates, store_image
from fvgui.people.workspace import Workspace, enrolled


@dataclass(frozen=True)
class Enrolment:
    """What an enrolment saved, and which samples it left out."""

    summary: RecordSummary
    template: Template
    kept: tuple[int, ...]
    """Which of the offered samples `template.weights` belong to."""
    left_out: Mapping[int, str]
    veins_differ: bool = False
    """It replaced an enrolment that showed other veins."""

    def __repr__(self) -> str:
        return f"<Enrolment of {self.summary.label}, kept {list(self.kept)}, left out {dict(self.left_out)}>"


class Enrolling:
    """Enrols fingers, and adds samples to them."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def enrol(
        self,
        label: Label,
        samples: Sequence[Sample | Unusable],
        origin: Origin = FROM_FILES,
        *,
        add: bool = False,
        replace: bool = False,
        only_if_same: bool = False,
        allow_duplicate: bool = False,
    ) -> Enrolment:
        """Builds a template from those samples that match each other, and saves it.

        With `add`, they join the enrolment on file. `only_if_same` lets only the same veins replace one.
        """
        workspace = self._workspace
        templates = workspace.templates(store := workspace.store_of(label))
        if add:
            return self._add(templates, label, samples)
        gate.owner_named(store, label.person, in_person=True)
        selection = select(workspace, templates, samples)
        with workspace.changing(store, creates=True) as edit:
            person = gate.owner_named(store, label.person, in_person=True)
            admission, place = Admission(workspace, store, edit), FingerId(person.id, label.finger)
            taken, veins_differ = store.fingers_of(person, label.finger), False
            if taken.cards and place in admission.comparer.fingers():
                known = [reference_of(templates.load(place).summary).current]
                veins_differ = not admission.comparer.shows(features_of(selection.samples), known)
            if taken.labels and (not replace or (veins_differ and only_if_same)):
                raise AlreadyEnrolled(taken.labels[0], veins_differ)
            record = templates.new_record(person, label.finger, selection, origin.sensor)
            use = Use.DUPLICATE if allow_duplicate else Use.TEMPLATE
            admission.admit_record(person, record, selection.samples, use)
            if taken.labels:
                edit.unenrolled.add(place)
            if store.person_with(person.id) is None:
                edit.put(person)
            edit.save(record)
            edit.note(Action.ENROLLED, person.id, label.finger)
        note_enrolment(workspace, place, selection.samples[0])
        assert record.enrolment
        return Enrolment(record.summary, record.enrolment, selection.kept, selection.left_out, veins_differ)

    def _add(self, templates: Templates, label: Label, offered: Sequence[Sample | Unusable]) -> Enrolment:
        """Each sample must match the enrolment, so that no other finger can join."""
        store, engine, added, left_out = templates.store, templates.engine, dict[int, Sample](), {}
        with self._workspace.changing(store) as edit:
            person, _ = enrolled(store, label.person, label.finger)
            record = templates.load(FingerId(person.id, label.finger))
            samples = templates.enrolled_samples(record)
            check_sample_count(len(samples) + len(offered))
            for index, sample in enumerate(map(templates.fresh, offered)):
                if isinstance(sample, Unusable):
                    left_out[index] = sample.reason
                elif doubt := objection_to(engine, sample, samples) or objection_to(
                    engine, sample, [*added.values()]
                ):
                    left_out[index] = doubt.words
                else:
                    added[index] = sample
            new, admission = list(added.values()), Admission(self._workspace, store, edit)
            digests = [digest_of(each.image) for each in new]
            admission.admit(person, label.finger, digests, features_of(new), Use.DUPLICATE)
            if not new:
                raise EnrolmentRefused(f"No image could be added to {record.summary.label}.", left_out)
            images = *record.enrolled_images, *(store_image(each, FILE_SENSOR) for each in new)
            edit.save(record := templates.rebuilt(replace(record, enrolled_images=images), [*samples, *new]))
            edit.note("added samples", person.id, label.finger)
        assert record.enrolment
        return Enrolment(record.summary, record.enrolment, tuple(added), left_out)


def select(
    workspace: Workspace,
    templates: Templates,
    offered: Sequence[Sample | Unusable],
    ready: Selection | None = None,
) -> Selection:
    """The samples that an enrolment keeps. `ready` is taken if it was made from these very samples."""
    offered = [templates.fresh(sample) for sample in offered]
    if ready and ready.offered == offered:
        return ready
    try:
        return select_samples(templates.engine, offered)
    except BehindMarks:
        # Samples that marks hide still show those marks. With them, enough may be known to try again.
        for sample in (each for each in offered if isinstance(each, Sample)):
            workspace.keep_in_memory(sample)
    again = [workspace.extract(each.image) if isinstance(each, Sample) else each for each in offered]
    return select_samples(templates.engine, again)
