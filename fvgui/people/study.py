"""A lab's study: its plan, who takes part, and their consent."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime
from enum import Enum
from pathlib import Path

from fvgui.capture.images import natural_order
from fvgui.domain.consent import ConsentDecision, ConsentSource, ConsentState, list_overturns
from fvgui.domain.errors import FvguiError
from fvgui.domain.person import Finger, Person, clean_name, name_key, new_id
from fvgui.domain.study import Participation, Plan
from fvgui.domain.wording import counted
from fvgui.people import gate
from fvgui.people.participant_file import ListedPerson
from fvgui.vault.disk_store import DiskStore
from fvgui.vault.store import Edit


class NotOnFile(FvguiError):
    """The vault has nobody of that name."""


class ListEffect(Enum):
    """What a participant list does to one person."""

    NEW = "new"
    CHANGED = "changed"
    SAME = "no change"
    TAKEN_BACK = "consent taken back"
    KEPT_NO = "stays without consent"
    LEFT_OUT = "left out"


@dataclass(frozen=True)
class ListOutcome:
    """What a participant list does, or would do, to one person."""

    name: str
    effect: ListEffect
    person: Person | None
    """Their record afterwards. None for someone who is left out."""
    detail: str = ""

    @property
    def must_be_told(self) -> bool:
        """Whether the outcome differs from what staff would expect of the list."""
        return self.effect in (ListEffect.TAKEN_BACK, ListEffect.KEPT_NO, ListEffect.LEFT_OUT)


class Study:
    """Reads and changes a vault's plan, participants and consent."""

    def __init__(self, store: DiskStore) -> None:
        self._store = store

    def plan(self) -> Plan:
        """The vault's plan, or the default one."""
        return self._store.plan() or Plan()

    def set_plan(self, plan: Plan) -> None:
        self._store.create()
        self._store.commit(Edit([("changed the plan", None, None)], plan=plan))

    def find(self, name: str) -> Participation | None:
        """A person with their captures, or None if nobody has that name."""
        person = self._store.person(name)
        return Participation(person, self._store.captures(person.id)) if person else None

    def get(self, name: str) -> Participation:
        """A person with their captures. It raises `Withdrawn` or `NotOnFile` if nobody has that name."""
        if found := self.find(name := clean_name(name)):
            return found
        gate.newcomer(self._store, name)  # It raises if they withdrew, which is the better message.
        raise NotOnFile(f"Nobody called {name} is on file {self._store.place}.")

    def admit(self, name: str) -> Participation:
        """The person under whom imported images may be filed. They need not be on file yet."""
        person = gate.admit(self._store, name)
        return Participation(person, self._store.captures(person.id))

    def enrolled_fingers(self, person: Person) -> set[Finger]:
        return {label.finger for label in self._store.fingers_of(person).labels}

    def everyone(self) -> list[Participation]:
        """Everyone of whom the vault holds anything, sorted by name."""
        captures = self._store.all_captures()
        people = sorted(self._store.people(), key=lambda each: name_order(each.name))
        return [Participation(person, captures.get(person.id, ())) for person in people]

    def roster(self) -> list[Participation]:
        """The people of the study's table: everyone but those who have only enrolled fingers."""
        with_fingers = {summary.person_id for summary in self._store.all_fingers(quick=True).cards}
        return [
            each
            for each in self.everyone()
            if each.person.is_participant or each.captures or each.person.id not in with_fingers
        ]

    def damage(self) -> list[str]:
        """A warning for each damaged file of people or captures."""
        return self._store.damaged_files()

    def preview(self, listed: Sequence[ListedPerson]) -> list[ListOutcome]:
        """What `add` would do."""
        return [self._outcome(each) for each in listed]

    def add(self, listed: Sequence[ListedPerson]) -> list[ListOutcome]:
        """Adds and updates participants. A list's no always holds, and its yes never undoes a later no."""
        self._store.create()
        with self._store.writing():
            outcomes, edit = self.preview(listed), Edit()
            for outcome in outcomes:
                if outcome.person and outcome.person != self._store.person_with(outcome.person.id):
                    edit.put(outcome.person)
                    if outcome.effect is ListEffect.TAKEN_BACK:
                        edit.note("took back consent", outcome.person.id)
            if edit.people:
                edit.note(f"added or updated {counted(len(edit.people), 'participant')}")
                self._store.commit(edit)
        return outcomes

    def give_consent(self, name: str, day: date, *, may_be_new: bool = False) -> Person:
        """Records a yes. It is the one way to readmit a participant who withdrew."""
        if day > date.today():
            raise FvguiError(f"The consent of {day} lies in the future.")
        store = self._store
        if store.person(name) is None and not (may_be_new or self.has_withdrawn(name)):
            self.get(name)
        store.create()
        with store.writing():
            edit, person = Edit(), store.person(name)
            if person is None:
                person = Person(new_id(), clean_name(name))
                if withdrawals := store.erasures().against(person):
                    person = replace(person, readmitted_after=max(datetime.now(UTC), withdrawals[-1].time))
                    edit.note("readmitted", person.id)
            return self._record(edit, person, ConsentState.GIVEN, day, "recorded consent")

    def refuse_consent(self, name: str) -> Person:
        """Records a no. Their images stay, but none is added, learned from or exported."""
        self.get(name)
        with self._store.writing():
            person = self.get(name).person
            state = _state_after_no(person)
            action = "recorded a refusal" if state is ConsentState.REFUSED else "took back consent"
            return self._record(Edit(), person, state, date.today(), action)

    def has_withdrawn(self, name: str) -> bool:
        """Whether someone of this name withdrew and has not come back."""
        return self._store.person(name) is None and bool(self._store.erasures().against(Person("", name)))

    def set_notes(self, name: str, notes: Mapping[str, str]) -> None:
        """Replaces all of a person's notes. Empty ones are dropped."""
        with self._store.writing():
            edit, person = Edit(), self.get(name).person
            stripped = {heading.strip(): note.strip() for heading, note in notes.items()}
            edit.put(replace(person, notes={key: note for key, note in stripped.items() if key and note}))
            edit.note("changed notes", person.id)
            self._store.commit(edit)

    def _record(self, edit: Edit, person: Person, state: ConsentState, day: date, action: str) -> Person:
        edit.put(person := _with_decision(person, self._decision(state, day, ConsentSource.STAFF)))
        edit.note(action, person.id)
        self._store.commit(edit)
        return person

    def _decision(self, state: ConsentState, day: date, source: ConsentSource) -> ConsentDecision:
        entry = self._store.entry("")
        return ConsentDecision(state, day, entry.time, entry.operator, source)

    def _outcome(self, listed: ListedPerson) -> ListOutcome:
        try:
            old = self._store.person(listed.name) or gate.newcomer(self._store, listed.name)
        except gate.Withdrawn as refusal:
            return ListOutcome(listed.name, ListEffect.LEFT_OUT, None, str(refusal))
        new = replace(old, is_participant=True, notes=old.notes | listed.notes)
        source = ConsentSource.LIST if listed.day else ConsentSource.UNDATED_LIST
        if listed.consents and old.consent is not ConsentState.GIVEN:
            yes = self._decision(ConsentState.GIVEN, listed.day or date.today(), source)
            if old.consents and not list_overturns(yes, old.consents[-1]):
                detail = f"{gate.objection_to(old)} The list's yes is not later."
                return ListOutcome(old.name, ListEffect.KEPT_NO, new, detail)
            new = _with_decision(new, yes)
        elif listed.consents is False and old.consent in (ConsentState.GIVEN, ConsentState.NOT_ASKED):
            new = _with_decision(new, self._decision(_state_after_no(old), date.today(), source))
            if new.consent is ConsentState.TAKEN_BACK:
                detail = f"The list says no for {old.name}, so their consent is taken back."
                return ListOutcome(old.name, ListEffect.TAKEN_BACK, new, detail)
        if not old.is_participant:
            return ListOutcome(old.name, ListEffect.NEW, new)
        changes = [f"consent {new.consent.words}"] if new.consents != old.consents else []
        changes += [f"{key}: {note}" for key, note in listed.notes.items() if old.notes.get(key) != note]
        return ListOutcome(
            old.name, ListEffect.CHANGED if changes else ListEffect.SAME, new, "; ".join(changes)
        )


def name_order(name: str) -> tuple[str, str]:
    """A sort key for names, which puts P2 before P10."""
    return natural_order(Path(name_key(name).replace("/", " ")))


def _with_decision(person: Person, decision: ConsentDecision) -> Person:
    return replace(person, is_participant=True, consents=(*person.consents, decision))


def _state_after_no(person: Person) -> ConsentState:
    was_given = any(each.is_given for each in person.consents)
    return ConsentState.TAKEN_BACK if was_given else ConsentState.REFUSED
