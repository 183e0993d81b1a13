"""Erases a finger, or all of a person who withdraws."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from functools import cache

from fvgui.domain.audit import AuditEntry
from fvgui.domain.person import Finger, FingerId, Label, Person, clean_name
from fvgui.domain.receipt import Receipt
from fvgui.domain.record import RecordSummary
from fvgui.domain.study import Capture, Captures
from fvgui.people.comparing import Comparer
from fvgui.people.register import is_left_empty
from fvgui.people.templates import image_digests
from fvgui.people.upkeep import Upkeep
from fvgui.people.workspace import Workspace
from fvgui.vault.errors import DamagedFile, DamagedRecord, NotEnrolled
from fvgui.vault.store import Edit, Store


class Erasing:
    """Erases people and fingers from one store."""

    def __init__(self, workspace: Workspace, upkeep: Upkeep, store: Store) -> None:
        self._workspace, self._upkeep, self._store = workspace, upkeep, store

    def withdraw(self, name: str) -> Receipt:
        """Erases all that is kept of a person, and bars their name from lists, imports and merges."""
        store = self._store
        self._person(name)
        self._upkeep.finish()
        with store.writing():
            person, edit = self._person(name), Edit()
            [receipt] = self.add_withdrawals(edit, [person])
            edit.erasures = store.erasures().with_withdrawal(person, receipt.time, receipt.digests)
            store.commit(edit)
        self._workspace.forget()
        return receipt

    def delete_finger(self, name: str, finger: Finger) -> Receipt:
        """Erases one finger with its captures.

        Someone who is not in the study is erased with their last finger.
        """
        store = self._store
        self._person(name, finger)
        self._upkeep.finish()
        with store.writing():
            person, edit = self._person(name, finger), Edit()
            labels, captures = store.fingers_of(person, finger).labels, store.captures(person.id)
            staying = tuple(each for each in captures if each.finger is not finger)
            if not labels and staying == captures and not self._is_logged(person, finger):
                raise NotEnrolled(f"{Label(person.name, finger)} is not enrolled {store.place}.")
            edit.erased_fingers.add(FingerId(person.id, finger))
            edit.captures[person.id] = staying
            if is_left_empty(store, edit, person):
                edit.erased_people[person.id] = person
            edit.note("erased a finger")
            receipt = self._receipt(person, labels, len(captures) - len(staying), self._copies())
            store.commit(edit)
        self._workspace.forget()
        return replace(receipt, finger=finger)

    def erase_everyone(self) -> None:
        """Erases everyone, and remembers no withdrawal. It is meant for guests."""
        if people := self._store.people():
            self._upkeep.finish()
            self._store.commit(Edit(erased_people={each.id: each for each in people}))
            self._workspace.forget()

    def add_withdrawals(self, edit: Edit, people: Collection[Person]) -> list[Receipt]:
        """Adds to an edit the erasure of these people, and of their fingers that are filed under others."""
        store, receipts = self._store, []
        edit.erased_people |= {each.id: each for each in people}
        copies = self._copies() if people else []
        for person in people:
            captures: Captures = ()
            with suppress(DamagedFile):
                captures = store.captures(person.id)
            fingers, misfiled = store.fingers_of(person), self._add_misfiled(edit, person)
            digests = {each.digest for each in (*captures, *misfiled)} | set(self._digests(fingers.cards))
            receipt = self._receipt(person, fingers.labels, len(captures), copies)
            receipts.append(replace(receipt, misfiled=len(misfiled), digests=frozenset(digests)))
            edit.note("erased a person")
        return receipts

    def _add_misfiled(self, edit: Edit, person: Person) -> list[Capture]:
        """Adds the erasure of this person's images that are filed under others, and returns them."""
        store, found = self._store, []

        @cache
        def fingers() -> tuple[Comparer, tuple[RecordSummary, ...]]:
            """Loads the model and the templates, which most erasures can do without."""
            comparer = Comparer(self._workspace)
            return comparer, self._upkeep.brought_up_to_date(store.fingers_of(person), comparer.engine).cards

        def is_theirs(capture: Capture) -> bool:
            if capture.resembles and capture.resembles.person_id == person.id:
                return True
            if not capture.is_suspect:
                return False
            # They may have been enrolled only after it was captured.
            comparer, summaries = fingers()
            return comparer.matches_any(capture, summaries)

        for other, captures in (store.all_captures() | edit.captures).items():
            if other not in edit.erased_people:
                staying = tuple(each for each in captures if not is_theirs(each))
                if len(staying) < len(captures):
                    edit.captures[other] = staying
                    found += [each for each in captures if each not in staying]
        return found

    def _digests(self, summaries: Iterable[RecordSummary]) -> Iterator[str]:
        for summary in summaries:
            with suppress(DamagedRecord):
                yield from image_digests(self._store.load(summary.finger_id)).values()

    def _person(self, name: str, finger: Finger | None = None) -> Person:
        if person := self._store.person_to_erase(name := clean_name(name)):
            return person
        raise NotEnrolled(f"{Label(name, finger) if finger else name} is not enrolled {self._store.place}.")

    def _is_logged(self, person: Person, finger: Finger) -> bool:
        """Whether the log of changes names the finger, as it does after its file was removed by hand."""
        entries = filter(None, self._store.audit())
        return any((each.person_id, each.finger) == (person.id, finger) for each in entries)

    def _copies(self) -> list[AuditEntry]:
        """The logged backups and exports, newest first, without any entry that names this vault itself."""
        entries = filter(None, self._store.audit())
        return [each for each in entries if each.holds and each.path != str(self._workspace.path)]

    def _receipt(
        self, person: Person, labels: list[Label], captures: int, copies: list[AuditEntry]
    ) -> Receipt:
        newest: dict[str | None, AuditEntry] = {}
        for copy in copies:
            if person.id in copy.holds:
                newest.setdefault(copy.path, copy)
        operator = self._workspace.disk.entry("").operator
        return Receipt(
            person, datetime.now(UTC), operator, self._workspace.path, labels, captures, list(newest.values())
        )
