"""Lets a stored template learn from an accepted probe, and takes that back."""

from dataclasses import replace

from fvgui.domain.errors import FvguiError
from fvgui.domain.person import Label
from fvgui.domain.record import Card, ChangeKind
from fvgui.domain.sample import Sample
from fvgui.domain.verdict import Verdict
from fvgui.workflow.people.images import store_image
from fvgui.workflow.people.templates import Templates
from fvgui.workflow.policy.learning import MAX_LEARNED, gate_objection, learn, repeat_objection, with_learned


def learn_from(templates: Templates, verdict: Verdict, label: Label, probe: Sample) -> str | None:
    """Why the probe was not learned, or None if it was. The gate asks the record as it is now."""
    with templates.records.writing(guest=templates.records.is_guest(label.person)):
        record = templates.load(label)
        assert record.enrolment is not None
        if verdict.origin.sensor not in record.card.sensors:
            return "A template learns only from the sensor that enrolled it."
        if objection := gate_objection(templates.engine, record.enrolment.features, probe, verdict.searched):
            return objection
        finger = templates.finger(record)
        if objection := repeat_objection(finger, probe):
            return objection
        images = (*record.learned_images, store_image(probe.image, verdict.origin.sensor))[-MAX_LEARNED:]
        finger = learn(finger, probe, templates.others(label))
        templates.save(replace(record, learned_images=images), finger, ChangeKind.LEARNED, verdict.score)
    return None


def undo(templates: Templates, label: Label, steps: int | None) -> Card:
    """Erases the newest learned probes; with None, all of them."""
    if steps is not None and steps < 1:
        raise FvguiError("The number of changes to undo must be at least 1.")
    with templates.records.writing(guest=templates.records.is_guest(label.person)):
        record = templates.load(label)
        if not record.learned_images:
            raise FvguiError(f"{record.card.label} is as it was enrolled. There is nothing to undo.")
        images = record.learned_images[:-steps] if steps else ()
        record = replace(record, learned_images=images, retired=record.retired if images else ())
        finger = templates.finger(record)
        finger = with_learned(finger, finger.learned, templates.others(label))
        return templates.save(record, finger, ChangeKind.UNDONE).card
