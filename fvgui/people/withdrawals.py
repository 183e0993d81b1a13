"""Applies what another vault knows of withdrawals and copies. A merge and a restore both need it."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from datetime import datetime

from fvgui.domain.audit import AuditEntry
from fvgui.domain.consent import ConsentSource
from fvgui.domain.erasure import Erasures, Withdrawal
from fvgui.domain.person import Person
from fvgui.domain.receipt import Receipt
from fvgui.people.erasing import Erasing
from fvgui.people.workspace import Workspace
from fvgui.vault.disk_store import DiskStore
from fvgui.vault.edit import Edit


class Withdrawals:
    """The withdrawals of this vault and of others, and the people in all of them who may have ended one."""

    def __init__(self, workspace: Workspace, others: Collection[DiskStore], theirs: Erasures) -> None:
        self._workspace, self._before = workspace, workspace.disk.erasures()
        self.erasures = self._before.joined(theirs)
        earlier = set(self._before.withdrawals)
        self._news = Erasures(tuple(each for each in theirs.withdrawals if each not in earlier))
        self._records: dict[str, list[tuple[DiskStore, Person]]] = {}
        for store in (workspace.disk, *others):
            for person in store.people():
                for key in (*person.ids, *person.name_digests):
                    self._records.setdefault(key, []).append((store, person))

    def against(self, person: Person) -> list[Withdrawal]:
        """Those that bar a person from coming in, oldest first."""
        standing = self.erasures.against(person, [each for _, each in self._records_of(person)])
        # Enrolling them again is all that someone who was never in the study needs.
        return [each for each in standing if each.was_participant or not self._came_since(each, person)]

    def apply(self, edit: Edit) -> tuple[list[Receipt], list[str]]:
        """Erases those who have surely withdrawn. It gives their receipts, and a warning for each doubt."""
        erasing, receipts, doubts = Erasing(self._workspace, edit), [], []
        edit.erasures = self.erasures
        for person in self._workspace.disk.people():
            standing, sure = self.against(person), self.erasures.identifying(person)
            if due := [each for each in standing if each in sure and not self._came_since(each, person)]:
                leaving = replace(person, is_participant=person.is_participant or due[-1].was_participant)
                if person.id not in edit.erased_people:
                    receipts.append(erasing.withdraw(leaving, due[-1].time))
            elif days := [each.day for each in standing if each.was_participant]:
                doubts.append(
                    f"{person.name} may be the participant who withdrew on {days[-1]}, but was renamed, or "
                    "has come again since. They stay here. Withdraw them, or record their consent again."
                )
        if self._news.withdrawals:
            receipts += erasing.erase_barred_images(self._news)
        if edit.erasures == self._before:
            edit.erasures = None
        return receipts, doubts

    def is_back(self, person: Person) -> bool:
        """Whether a withdrawal of theirs is new to this vault, and has been ended already."""
        return bool(self._news.identifying(person)) and not self.against(person)

    def successors_of(self, person: Person, store: DiskStore) -> list[Person]:
        """A person's records in another vault: by their id, or as someone who was readmitted there."""
        theirs = self.erasures.naming(person)
        found = {each.id: each for source, each in self._records_of(person) if source is store}.values()
        return [each for each in found if person.id in each.ids or any(w.is_ended_by(each) for w in theirs)]

    def _records_of(self, person: Person) -> list[tuple[DiskStore, Person]]:
        """Every record that shares an id or a name with this one."""
        return [found for key in (*person.ids, *person.name_digests) for found in self._records.get(key, ())]

    def _came_since(self, withdrawal: Withdrawal, person: Person) -> bool:
        """Whether the person enrolled a finger, or staff recorded their consent, after the withdrawal."""
        times: list[datetime] = []
        for store, record in self._records_of(person):
            times += [summary.enrolled_at for summary in store.fingers_of(record).cards]
            yeses = (each for each in record.consents if each.is_given and each.source is ConsentSource.STAFF)
            times += [each.recorded_at for each in yeses]
        return any(time > withdrawal.time for time in times)


def unknown_copies(ours: DiskStore, log: Iterable[AuditEntry], ids: dict[str, str]) -> Iterator[AuditEntry]:
    """Another vault's exports and backups, for our receipts. `ids` has our id for each of theirs."""
    logged = filter(None, ours.audit())
    known = {(key, held) for each in logged for key in (each.path, each.time) for held in each.holds}
    for entry in log:
        holds = {ids[each] for each in entry.holds if each in ids}
        if holds := {each for each in holds if known.isdisjoint([(entry.path, each), (entry.time, each)])}:
            known |= {(entry.path, each) for each in holds}
            yield replace(entry, person_id=None, holds=tuple(sorted(holds)))
