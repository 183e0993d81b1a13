"""Puts a new finger on file."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from fvgui.domain.person import Label
from fvgui.domain.record import Card, Listing
from fvgui.domain.sample import Sample, Unusable
from fvgui.domain.template import Template
from fvgui.engine.pipeline import Engine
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
from fvgui.people.policy.scoring import A_PRINT, accept_threshold
from fvgui.people.search import Index, Ranking
from fvgui.people.templates import Templates
from fvgui.vault.store import Store

SAMPLES_SEARCHED = 3


@dataclass(frozen=True)
class Enrolment:
    card: Card
    template: Template
    kept: tuple[int, ...]
    """Which of the offered samples `template.weights` belong to."""
    left_out: Mapping[int, str]

    def __repr__(self) -> str:
        return f"<Enrolment of {self.card.label}, kept {list(self.kept)}, left out {dict(self.left_out)}>"


def enrol(
    templates: Templates,
    index: Index,
    everyone: Callable[[], Listing] | None,
    label: Label,
    offered: Sequence[Sample | Unusable],
    sensor: str,
    replace: bool,
) -> Enrolment:
    """`everyone` gives the fingers that this one must not repeat. With None, it may."""
    selection = _selected(templates, [templates.fresh(sample) for sample in offered])
    templates.store.create()
    if everyone:
        everyone()  # The slow first reading of a large vault happens before other writers are shut out.
    with templates.store.writing():
        label = free_label(templates.store, label, replace)
        if everyone:
            _refuse_duplicate(templates.engine, index, everyone().cards, label, selection.samples)
        card, template = templates.enrol(label, selection.samples, sensor)
        templates.store.note("enrolled", label.person, label.finger)
    return Enrolment(card, template, selection.kept, selection.left_out)


def add_samples(templates: Templates, label: Label, offered: Sequence[Sample | Unusable]) -> Enrolment:
    """Each must pass as a further placement of the first enrolment would, so no other finger can join."""
    with templates.store.writing():
        record = templates.load(label)
        samples, added, left_out = templates.enrolled_samples(record), dict[int, Sample](), dict[int, str]()
        check_sample_count(len(samples) + len(offered))
        for index, sample in enumerate(map(templates.fresh, offered)):
            objection = objection_to(templates.engine, sample, samples)
            if objection := objection or objection_to(templates.engine, sample, list(added.values())):
                left_out[index] = objection
            elif isinstance(sample, Sample):
                added[index] = sample
        if not added:
            raise EnrolmentRefused(f"No image could be added to {record.card.label}.", left_out)
        record = templates.extend(record, samples, list(added.values()))
        templates.store.note("added samples", record.card.label.person, label.finger)
    assert record.enrolment
    return Enrolment(record.card, record.enrolment, tuple(added), left_out)


def free_label(store: Store, label: Label, replace: bool) -> Label:
    """The label in the spelling that its person already has."""
    known = store.of_person(label.person).labels
    label = Label.parse(known[0].person if known else label.person, label.finger, label.is_guest)
    if not replace and any(other.finger is label.finger for other in known):
        raise AlreadyEnrolled(label)
    return label


def _refuse_duplicate(
    engine: Engine, index: Index, cards: Sequence[Card], label: Label, samples: Sequence[Sample]
) -> None:
    probes = sorted(samples, key=lambda sample: -sample.quality.value)[:SAMPLES_SEARCHED]
    for probe in probes if cards else ():
        threshold = accept_threshold(engine, len(cards) * len(probes), anyone=True)
        ranking = Ranking(engine, index.shortlist(cards, probe.features), probe.features)
        if ranking.matches.probe_is_print.any():
            raise TryAgain(A_PRINT)
        for score, card in ranking.best_first:
            if score >= threshold and card.label.key != label.key:
                raise DuplicateFinger(card.label)


def _selected(templates: Templates, offered: Sequence[Sample | Unusable]) -> Selection:
    """Samples that marks hide still show those marks. With them, the vault may know enough to try again."""
    try:
        return select_samples(templates.engine, offered)
    except BehindMarks:
        templates.store.create()
    for sample in offered:
        if isinstance(sample, Sample):
            templates.note_glass(sample)
    again = [templates.extract(each.image) if isinstance(each, Sample) else each for each in offered]
    return select_samples(templates.engine, again)
