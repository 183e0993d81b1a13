"""Erases fingers and corrects their labels."""

from fvgui.domain.errors import FvguiError
from fvgui.domain.person import Finger, Label, name_key
from fvgui.workflow.people.records import Records


class NameTaken(FvguiError):
    """Merging is a choice of its own, because each person's fingers would then verify as the other."""


def delete(records: Records, person: str, finger: Finger | None) -> list[Label]:
    with records.writing(guest=records.is_guest(person)):
        labels = records.enrolled(person, finger).labels
        records.delete(labels)
    return labels


def rename(records: Records, person: str, new_name: str, *, merge: bool) -> list[Label]:
    """The labels that the person had."""
    with records.writing(guest=records.is_guest(person)):
        labels = records.enrolled(person).labels
        taken = [] if name_key(new_name) == name_key(person) else records.of_person(new_name).labels
        if taken:
            new_name = taken[0].person
            if records.is_guest(new_name) != records.is_guest(person):
                raise FvguiError("A guest and someone in the vault cannot share a name.")
            if not merge:
                raise NameTaken(f"Someone named {new_name} is already enrolled.")
            if shared := {label.finger for label in labels} & {label.finger for label in taken}:
                raise FvguiError(
                    f"Both have a {min(shared).words} finger enrolled. Delete one of them first."
                )
        records.move({label: Label(new_name, label.finger) for label in labels})
    return labels


def relabel(records: Records, label: Label, finger: Finger) -> Label:
    with records.writing(guest=records.is_guest(label.person)):
        [label] = records.enrolled(label.person, label.finger).labels
        new = Label(label.person, finger)
        if records.of_person(label.person, finger).labels:
            raise FvguiError(f"{new} is already enrolled. Delete or relabel that one first.")
        records.move({label: new})
    return new
