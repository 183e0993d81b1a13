"""Puts a new finger on file."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from fvgui.domain.person import Label
from fvgui.domain.record import Card
from fvgui.domain.sample import Sample, Unusable
from fvgui.domain.template import Template
from fvgui.domain.verdict import Origin
from fvgui.workflow.people.images import store_image
from fvgui.workflow.people.records import Records
from fvgui.workflow.people.search import Index, Ranking
from fvgui.workflow.people.templates import Templates
from fvgui.workflow.policy.enrolment import BehindMarks, EnrolmentRefused, Selection, select_samples
from fvgui.workflow.policy.learning import enrol_finger
from fvgui.workflow.policy.thresholds import accept_threshold

SAMPLES_SEARCHED = 3


class AlreadyEnrolled(EnrolmentRefused):
    def __init__(self, label: Label) -> None:
        super().__init__(f"{label} is already enrolled.")
        self.label = label


class DuplicateFinger(EnrolmentRefused):
    def __init__(self, label: Label) -> None:
        super().__init__(f"This finger is already enrolled as {label}.")
        self.label = label


@dataclass(frozen=True)
class Enrolment:
    card: Card
    template: Template
    kept: tuple[int, ...]
    """Which of the offered samples `template.weights` belong to."""
    left_out: Mapping[int, str]

    def __repr__(self) -> str:
        return f"<Enrolment of {self.card.label}, kept {list(self.kept)}, left out {dict(self.left_out)}>"


def find_duplicate(
    templates: Templates, index: Index, label: Label, samples: Sequence[Sample]
) -> Label | None:
    """Another label under which this finger is on file."""
    cards = templates.brought_up_to_date(templates.records.everyone(quick=True)).cards
    if not cards:
        return None
    probes = sorted(samples, key=lambda sample: -sample.quality.value)[:SAMPLES_SEARCHED]
    for probe in probes:
        threshold = accept_threshold(templates.engine.calibration, len(cards) * len(probes), anyone=True)
        for score, card in Ranking(
            templates.engine, index.shortlist(cards, probe.features), probe.features
        ).best_first:
            if score >= threshold and card.label.key != label.key:
                return card.label
    return None


def enrol(
    templates: Templates,
    index: Index,
    label: Label,
    offered: Sequence[Sample | Unusable],
    origin: Origin,
    *,
    replace: bool,
    allow_duplicate: bool,
    guest: bool,
) -> Enrolment:
    records = templates.records
    selection = select_samples(templates.engine, offered) if guest else _selected(templates, offered)
    images = [store_image(sample.image, origin.sensor) for sample in selection.samples]
    if not guest:
        records.vault(create=True)
    if not allow_duplicate:
        # The slow first reading of a large vault happens before other writers are shut out.
        templates.brought_up_to_date(records.everyone(quick=True))
    with records.writing(guest=guest):
        label = _free_label(records, label, replace=replace, guest=guest)
        if not allow_duplicate and (other := find_duplicate(templates, index, label, selection.samples)):
            raise DuplicateFinger(other)
        finger = enrol_finger(selection.samples, templates.others(label))
        card = templates.save_new(label, images, finger, guest)
    return Enrolment(card, finger.template, selection.kept, selection.left_out)


def _selected(templates: Templates, offered: Sequence[Sample | Unusable]) -> Selection:
    """Samples that marks hide still show those marks. With them, the vault may know enough to try again."""
    try:
        return select_samples(templates.engine, offered)
    except BehindMarks:
        templates.records.vault(create=True)
    for sample in offered:
        if isinstance(sample, Sample):
            templates.note_glass(sample)
    again = [templates.extract(each.image) if isinstance(each, Sample) else each for each in offered]
    return select_samples(templates.engine, again)


def _free_label(records: Records, label: Label, *, replace: bool, guest: bool) -> Label:
    """The label in the spelling that its person already has."""
    known = records.of_person(label.person).labels
    if not known:
        return label
    label = Label(known[0].person, label.finger)
    if records.is_guest(label.person) != guest:
        holder = "someone in the vault" if guest else "a guest"
        raise EnrolmentRefused(f"The name {label.person} belongs to {holder}. Choose another.")
    if not replace and any(other.finger is label.finger for other in known):
        raise AlreadyEnrolled(label)
    return label
