"""Corrects who is who: names, and which finger is whose."""

import difflib
from collections.abc import Mapping
from dataclasses import replace

from fvgui.domain.consent import joined_history
from fvgui.domain.errors import FvguiError
from fvgui.domain.person import Finger, FingerId, Label, Person, clean_name, name_key
from fvgui.domain.study import Capture
from fvgui.people import gate
from fvgui.people.study import name_order
from fvgui.people.workspace import Workspace, enrolled
from fvgui.vault.errors import NotEnrolled
from fvgui.vault.store import Edit, Store


class NameTaken(FvguiError):
    """Someone else has the new name.

    Joining the two must be asked for, because each one's fingers would then verify as the other.
    """


class Register:
    """Renames people and relabels fingers, in one store."""

    def __init__(self, workspace: Workspace, store: Store) -> None:
        self._workspace, self._store = workspace, store

    def names(self) -> list[str]:
        """Everyone's name, sorted."""
        return sorted((each.name for each in self._store.people()), key=name_order)

    def is_on_file(self, name: str) -> bool:
        return self._store.person(name) is not None

    def similar_names(self, name: str) -> list[str]:
        """The names on file of which this one may be a mistyping."""
        names = {name_key(each): each for each in self.names()}
        return [names[key] for key in difflib.get_close_matches(name_key(name), names)]

    def rename(self, name: str, new_name: str, *, merge: bool = False) -> None:
        """Renames a person. With `merge`, they are joined with someone who already has the new name."""
        store, new_name = self._store, clean_name(new_name)
        on_file(store, name)
        with store.writing():
            person, other, edit = on_file(store, name), store.person(new_name), Edit()
            if other is None:
                readmitted = gate.newcomer(store, new_name, in_person=True).readmitted_after
                edit.put(replace(person, name=new_name, readmitted_after=readmitted))
            elif other.id == person.id:
                edit.put(replace(person, name=new_name))
            elif merge:
                self._join(edit, person, other)
            else:
                raise NameTaken(f"Someone named {other.name} is already on file.")
            edit.note("joined two people" if edit.joined else "renamed", (other or person).id)
            store.commit(edit)
        self._workspace.forget()

    def move(self, label: Label, finger: Finger, name: str | None = None) -> Label:
        """Gives an enrolled finger another label, with its captures. A name that is not on file is added."""
        store = self._store
        enrolled(store, label.person, label.finger)
        with store.writing():
            giver, edit = enrolled(store, label.person, label.finger)[0], Edit()
            taker = store.person(name or giver.name) or gate.newcomer(store, name or "", in_person=True)
            if taken := store.fingers_of(taker, finger).labels:
                raise FvguiError(f"{taken[0]} is already enrolled. Swap the two, or delete that one first.")
            edit.put(taker)
            self._move(edit, {FingerId(giver.id, label.finger): FingerId(taker.id, finger)}, giver, taker)
            edit.note("relabelled" if taker.id == giver.id else "moved a finger", taker.id, finger)
            if is_left_empty(store, edit, giver):
                edit.joined[giver.id] = taker.id
            store.commit(edit)
        self._workspace.forget()
        return store.label(taker, finger)

    def swap(self, first: Label, second: Label) -> None:
        """Exchanges the labels of two enrolled fingers, with their captures."""
        if first.key == second.key or first.is_guest != second.is_guest:
            raise FvguiError("A swap needs two different fingers, both in the vault or both of guests.")
        store = self._store
        enrolled(store, first.person, first.finger)
        with store.writing():
            one, other = (enrolled(store, each.person, each.finger)[0] for each in (first, second))
            here, there, edit = FingerId(one.id, first.finger), FingerId(other.id, second.finger), Edit()
            self._move(edit, {here: there, there: here}, one, other)
            for each in (here, there):
                edit.note("swapped labels", each.person_id, each.finger)
            store.commit(edit)
        self._workspace.forget()

    def _join(self, edit: Edit, giver: Person, taker: Person) -> None:
        store = self._store
        given, had = ({label.finger for label in store.fingers_of(each).labels} for each in (giver, taker))
        if shared := given & had:
            raise FvguiError(f"Both have a {min(shared).words} finger enrolled. Delete one of them first.")
        edit.put(both := joined(taker, giver))
        edit.joined[giver.id] = taker.id
        if given or store.captures(giver.id):
            gate.check(both)
        self._refile(
            edit, {FingerId(giver.id, each): FingerId(taker.id, each) for each in Finger}, giver, both
        )

    def _move(self, edit: Edit, moves: Mapping[FingerId, FingerId], one: Person, other: Person) -> None:
        if one.id != other.id:
            # The giver too, or a move would free images that may not be learned from or exported.
            gate.check(one)
            gate.check(other)
            people = {one.id: one, other.id: other}
            for old, new in moves.items():
                edit.transfers.add((old.person_id, new.person_id))
                edit.put(people[new.person_id].with_images_of(people[old.person_id]))
        self._refile(edit, moves, one, other)

    def _refile(self, edit: Edit, moves: Mapping[FingerId, FingerId], *involved: Person) -> None:
        """Adds the records and the captures under their new labels."""
        store, people = self._store, {each.id: each for each in involved}
        edit.moved |= moves
        for old, new in moves.items():
            if store.fingers_of(people[old.person_id], old.finger).labels:
                edit.save(
                    store.load(old).relabelled(store.label(people[new.person_id], new.finger), new.person_id)
                )
        before = store.all_captures() | {each: store.captures(each) for each in people}
        lists: dict[str, list[Capture]] = {each: [] for each in before}
        for person_id, captures in before.items():
            for capture in captures:
                place = moves.get(old := FingerId(person_id, capture.finger), old)
                moved = capture if place == old else replace(capture, finger=place.finger)
                lists[place.person_id].append(moved.after_moves(moves))
        edit.captures |= {each: tuple(new) for each, new in lists.items() if tuple(new) != before[each]}


def on_file(store: Store, name: str) -> Person:
    """Finds a person by name, or raises `NotEnrolled`."""
    if person := store.person(name := clean_name(name)):
        return person
    raise NotEnrolled(f"{name} is not enrolled {store.place}.")


def joined(person: Person, other: Person) -> Person:
    """Joins two records of one person. Where their notes differ, the first one's stay."""
    return replace(
        person.with_handovers(other.handovers),
        is_participant=person.is_participant or other.is_participant,
        consents=joined_history(person.consents, other.consents),
        notes=person.notes | {key: note for key, note in other.notes.items() if key not in person.notes},
        other_ids=tuple(dict.fromkeys(each for each in person.other_ids + other.ids if each != person.id)),
    )


def is_left_empty(store: Store, edit: Edit, person: Person) -> bool:
    """Whether the edit leaves nothing of someone who is not in the study, so that their record can go."""
    fingers = {FingerId(person.id, label.finger) for label in store.fingers_of(person).labels}
    fingers = (fingers - edit.fingers_gone - edit.moved.keys()) | edit.records.keys()
    captures = edit.captures.get(person.id, store.captures(person.id))
    return not (person.is_participant or captures or any(each.person_id == person.id for each in fingers))
