"""Who is on file, and correcting that: names, and which finger is whose."""

import difflib
from collections.abc import Mapping
from dataclasses import replace

from fvgui.domain.errors import FvguiError
from fvgui.domain.person import Finger, FingerId, Label, Person, clean_name, name_key
from fvgui.domain.record import Record
from fvgui.domain.sample import Features
from fvgui.domain.study import Capture
from fvgui.people import gate
from fvgui.people.admission import Admission
from fvgui.people.policy.enrolment import AlreadyEnrolled
from fvgui.people.search import reference_of
from fvgui.people.study import name_order
from fvgui.people.workspace import Workspace, enrolled, finger_id
from fvgui.vault.codec import image_digests
from fvgui.vault.edit import Edit
from fvgui.vault.errors import NotEnrolled
from fvgui.vault.guest_store import Store


class NameTaken(FvguiError):
    """Someone else has the new name.

    Joining the two must be asked for, because each one's fingers would then verify as the other.
    """


class SimilarName(FvguiError):
    """A name that is not on file is much like one that is, and so may be a slip of the keys."""


class Register:
    """Looks up, renames and relabels the people and fingers of one store."""

    def __init__(self, workspace: Workspace, store: Store) -> None:
        self._workspace, self._store = workspace, store

    def of(self, label: Label) -> "Register":
        """The register that has this finger: the vault's, or the guests'."""
        return Register(self._workspace, self._workspace.store_of(label))

    def record(self, label: Label) -> Record:
        """Loads an enrolled finger, also a guest's, with its images and history."""
        store = self._workspace.store_of(label)
        return store.load(finger_id(store, label))

    def reference(self, label: Label) -> Features:
        """The finger's template, as the present model makes it."""
        store = self._workspace.store_of(label)
        return reference_of(self._workspace.templates(store).load(finger_id(store, label)).summary).current

    def check_free(self, label: Label, replace: bool) -> None:
        """Refuses at once what an enrolment would refuse only after five placements."""
        store = self._workspace.store_of(label)
        person = gate.owner_named(store, label.person, in_person=True)
        if not replace and (taken := store.fingers_of(person, label.finger).labels):
            raise AlreadyEnrolled(taken[0])

    def forget_guests(self) -> None:
        """Erases every guest from memory."""
        with self._workspace.changing(guests := self._workspace.guests) as edit:
            edit.erased_people = {each.id: each for each in guests.people()}

    def names(self) -> list[str]:
        """Everyone's name, sorted."""
        return sorted((each.name for each in self._store.people()), key=name_order)

    def is_on_file(self, name: str) -> bool:
        return self._store.person(name) is not None

    def rename(self, name: str, new_name: str, *, merge: bool = False) -> None:
        """Renames a person. With `merge`, they are joined with someone who already has the new name."""
        store, new_name = self._store, clean_name(new_name)
        with self._workspace.changing(store) as edit:
            if (person := store.person(name := clean_name(name))) is None:
                raise NotEnrolled(f"{name} is not enrolled {store.place}.")
            if (other := store.person(new_name)) is None:
                readmitted = gate.newcomer(store, new_name, in_person=True).readmitted_after
                edit.put(person.renamed(new_name).readmitted(readmitted))
            elif other.id == person.id:
                edit.put(person.renamed(new_name))
            elif merge:
                self._join(edit, person, other)
            else:
                raise NameTaken(f"Someone named {other.name} is already on file.")
            edit.note("joined two people" if edit.joined else "renamed", (other or person).id)
        self._workspace.forget()

    def move(self, label: Label, finger: Finger, name: str | None = None, *, is_new: bool = False) -> Label:
        """Gives an enrolled finger another label, with its captures.

        A name that is not on file is added. If it is much like one that is, `is_new` must confirm it.
        """
        store = self._store
        with self._workspace.changing(store) as edit:
            giver, _ = enrolled(store, label.person, label.finger)
            if (taker := store.person(name or giver.name)) is None:
                taker = gate.newcomer(store, name or "", in_person=True)
                if not is_new:
                    self._check_is_no_slip(taker.name)
            if taken := store.fingers_of(taker, finger).labels:
                raise FvguiError(f"{taken[0]} is already enrolled. Swap the two, or delete that one first.")
            edit.put(taker)
            self._move(edit, {FingerId(giver.id, label.finger): FingerId(taker.id, finger)}, giver, taker)
            edit.note("relabelled" if taker.id == giver.id else "moved a finger", taker.id, finger)
            if is_left_empty(store, edit, giver):
                edit.joined[giver.id] = taker.id
                edit.put(edit.people[taker.id].once_filed_as(giver))
        return store.label(taker, finger)

    def swap(self, first: Label, second: Label) -> None:
        """Exchanges the labels of two enrolled fingers, with their captures."""
        if first.key == second.key or first.is_guest != second.is_guest:
            raise FvguiError("A swap needs two different fingers, both in the vault or both of guests.")
        store = self._store
        with self._workspace.changing(store) as edit:
            one, other = (enrolled(store, each.person, each.finger)[0] for each in (first, second))
            here, there = FingerId(one.id, first.finger), FingerId(other.id, second.finger)
            self._move(edit, {here: there, there: here}, one, other)
            for each in (here, there):
                edit.note("swapped labels", each.person_id, each.finger)

    def _check_is_no_slip(self, name: str) -> None:
        names = {name_key(each): each for each in self.names()}
        if similar := difflib.get_close_matches(name_key(name), names):
            meant = " or ".join(names[key] for key in similar)
            raise SimilarName(f"Nobody called {name} is on file. Did you mean {meant}?")

    def _join(self, edit: Edit, giver: Person, taker: Person) -> None:
        store = self._store
        given, had = ({label.finger for label in store.fingers_of(each).labels} for each in (giver, taker))
        if shared := given & had:
            raise FvguiError(f"Both have a {min(shared).words} finger enrolled. Delete one of them first.")
        edit.put(both := taker.joined(giver))
        edit.joined[giver.id] = taker.id
        self._refile(
            edit, {FingerId(giver.id, each): FingerId(taker.id, each) for each in Finger}, giver, both
        )

    def _move(self, edit: Edit, moves: Mapping[FingerId, FingerId], one: Person, other: Person) -> None:
        if one.id != other.id:
            people = {one.id: one, other.id: other}
            for old, new in moves.items():
                # The giver must have consent too, or a move would free images that may not be exported.
                giver = gate.check(people[old.person_id])
                edit.transfers.add((giver.id, new.person_id))
                edit.put(people[new.person_id].with_images_of(giver))
        self._refile(edit, moves, one, other)

    def _refile(self, edit: Edit, moves: Mapping[FingerId, FingerId], *involved: Person) -> None:
        """Adds the records and the captures under their new labels."""
        store, people = self._store, {each.id: each for each in involved}
        edit.moved |= moves
        for old, new in moves.items():
            taker = people[new.person_id]
            digests = [each.digest for each in store.captures(old.person_id) if each.finger is old.finger]
            if store.fingers_of(people[old.person_id], old.finger).labels:
                edit.save(record := store.load(old).relabelled(store.label(taker, new.finger), taker.id))
                digests += image_digests(record).values()
            if digests and old.person_id != taker.id:  # Their veins were compared when they first came in.
                Admission(self._workspace, store, edit).admit(taker, new.finger, digests)
        before = store.all_captures() | {each: store.captures(each) for each in people}
        lists: dict[str, list[Capture]] = {each: [] for each in before}
        for person_id, captures in before.items():
            for capture in captures:
                place = moves.get(old := FingerId(person_id, capture.finger), old)
                moved = capture if place == old else replace(capture, finger=place.finger)
                lists[place.person_id].append(moved.after_moves(moves))
        edit.captures |= {each: tuple(new) for each, new in lists.items() if tuple(new) != before[each]}


def is_left_empty(store: Store, edit: Edit, person: Person) -> bool:
    """Whether the edit leaves nothing of someone who is not in the study, so that their record can go."""
    fingers = {FingerId(person.id, label.finger) for label in store.fingers_of(person).labels}
    fingers = (fingers - edit.fingers_gone - edit.moved.keys()) | edit.records.keys()
    captures = edit.captures.get(person.id, store.captures(person.id))
    return not (person.is_participant or captures or any(each.person_id == person.id for each in fingers))
