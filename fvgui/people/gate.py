"""Whether a person's images may be stored, learned from or exported. `Admission` and `Copies` apply it."""

from collections.abc import Iterable

from fvgui.domain.consent import ConsentState
from fvgui.domain.erasure import Erasures, Withdrawal
from fvgui.domain.errors import FvguiError
from fvgui.domain.person import Person, clean_name, new_id
from fvgui.vault.guest_store import Store


class NotAllowed(FvguiError):
    """This person's images may not be stored, learned from or exported."""


class Withdrawn(NotAllowed):
    """Someone of this name withdrew, and has not been readmitted."""

    def __init__(self, name: str, withdrawal: Withdrawal) -> None:
        way_back = "Only recording their consent" if withdrawal.was_participant else "Enrolling them again"
        super().__init__(f"{name} withdrew on {withdrawal.day}. {way_back} readmits them.")


def objection_to(person: Person) -> str | None:
    """Why no image of this person may be stored, learned from or exported. None if it may."""
    if not person.is_participant or person.consent is ConsentState.GIVEN:
        return None
    if person.consent is ConsentState.NOT_ASKED:
        return f"{person.name} has not given consent."
    verb = "refused consent" if person.consent is ConsentState.REFUSED else "took back their consent"
    return f"{person.name} {verb} on {person.consents[-1].day}."


def check(person: Person) -> Person:
    """Returns the person if they pass the gate, and raises `NotAllowed` if not."""
    if objection := objection_to(person):
        raise NotAllowed(objection)
    return person


def check_images(erasures: Erasures, person: Person, digests: Iterable[str]) -> None:
    """Raises `NotAllowed` unless the person passes, and none of the images is of someone who withdrew."""
    check(person)
    if any(erasures.bars_image(digest, person) for digest in digests):
        raise NotAllowed("It is an image of a participant who withdrew.")


def owner_named(store: Store, name: str, *, in_person: bool = False) -> Person:
    """The record under which an image may be stored: the one on file, or a new one that is not saved yet."""
    return check(store.person(name) or newcomer(store, name, in_person=in_person))


def newcomer(store: Store, name: str, *, in_person: bool = False) -> Person:
    """Makes a record for a new name, or raises `Withdrawn` if someone of that name withdrew.

    `in_person` means that staff named this one person, as opposed to a list or an import. That readmits
    someone who was never in the study.
    """
    person = Person(new_id(), clean_name(name))
    withdrawals = store.erasures().against(person)
    if barring := [each for each in withdrawals if each.was_participant or not in_person]:
        raise Withdrawn(person.name, max(barring, key=lambda each: (each.was_participant, each.time)))
    return person.readmitted(withdrawals[-1].time) if withdrawals else person
