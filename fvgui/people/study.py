"""A lab's study: its plan, who takes part, and their consent."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from enum import Enum
from pathlib import Path

from fvgui.capture.images import natural_order
from fvgui.domain.consent import ConsentDecision, ConsentSource, ConsentState, overturns, time_after
from fvgui.domain.errors import FvguiError
from fvgui.domain.person import Finger, Person, clean_name, name_key, new_id
from fvgui.domain.study import Participation, Plan
from fvgui.domain.wording import counted
from fvgui.people import gate
from fvgui.people.participant_file import ListedPerson
from fvgui.people.workspace import Workspace
from fvgui.vault.edit import Edit
from fvgui.vault.errors import DamagedFile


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

    def __init__(self, workspace: Workspace) -> None:
        self._store, self._changing = workspace.disk, workspace.changing
        self.losses, self.erasures = workspace.disk.damage, workspace.disk.erasures
        self.damaged_fingers = workspace.disk.damaged_fingers

    def plan(self) -> Plan:
        """The vault's plan, or the default one."""
        return self._store.plan() or Plan()

    def set_plan(self, plan: Plan) -> None:
        with self._changing(creates=True) as edit:
            edit.plan = plan
            edit.note("changed the plan")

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

    def owner_named(self, name: str) -> Participation:
        """The person under whom imported images may be filed. They need not be on file yet."""
        person = gate.owner_named(self._store, name)
        return Participation(person, self._store.captures(person.id))

    def enrolled_fingers(self, person: Person) -> set[Finger]:
        return {label.finger for label in self._store.fingers_of(person).labels}

    def everyone(self) -> list[Participation]:
        """Everyone of whom the vault holds anything, sorted by name."""
        captures = self._store.all_captures()
        people = sorted(self._store.people(), key=lambda each: name_order(each.name))
        return [Participation(person, captures.get(person.id, ())) for person in people]

    def roster(self) -> list[Participation]:
        """The people of the study's table: the participants, and anyone else who has captures."""
        return [each for each in self.everyone() if each.person.is_participant or each.captures]

    def is_on_file(self, person_id: str) -> bool:
        return self._store.person_with(person_id) is not None

    def preview(self, listed: Sequence[ListedPerson]) -> list[ListOutcome]:
        """What `add` would do."""
        return [self._outcome(each) for each in listed]

    def add(self, listed: Sequence[ListedPerson]) -> list[ListOutcome]:
        """Adds and updates participants. A list's no always holds, and its yes never undoes a later no."""
        with self._changing(creates=True) as edit:
            outcomes = self.preview(listed)
            for outcome in outcomes:
                if outcome.person and outcome.person != self._store.person_with(outcome.person.id):
                    edit.put(outcome.person)
                    if outcome.effect is ListEffect.TAKEN_BACK:
                        edit.note("took back consent", outcome.person.id)
            if edit.people:
                edit.note(f"added or updated {counted(len(edit.people), 'participant')}")
        return outcomes

    def give_consent(self, name: str, day: date, *, may_be_new: bool = False) -> Person:
        """Records a yes. It is the one way to readmit a participant who withdrew."""
        if day > date.today():
            raise FvguiError(f"The consent of {day} lies in the future.")
        store = self._store
        if store.person(name) is None and not (may_be_new or self.has_withdrawn(name)):
            self.get(name)
        with self._changing(creates=True) as edit:
            if (person := store.person(name)) is None:
                person = Person(new_id(), clean_name(name))
                if withdrawals := store.erasures().against(person):
                    person = person.readmitted(withdrawals[-1].time)
                    edit.note("readmitted", person.id)
            return self._record(edit, person, ConsentState.GIVEN, day, "recorded consent")

    def refuse_consent(self, name: str) -> Person:
        """Records a no. Their images stay, but none is added, learned from or exported."""
        with self._changing() as edit:
            person = self._person(name)
            state = _state_after_no(person)
            action = "recorded a refusal" if state is ConsentState.REFUSED else "took back consent"
            return self._record(edit, person, state, date.today(), action)

    def has_withdrawn(self, name: str) -> bool:
        """Whether someone of this name withdrew and has not come back."""
        return self._store.person(name) is None and bool(self._store.erasures().against(Person("", name)))

    def set_notes(self, name: str, notes: Mapping[str, str]) -> None:
        """Replaces all of a person's notes. Empty ones are dropped."""
        with self._changing() as edit:
            person = self._person(name)
            stripped = {heading.strip(): note.strip() for heading, note in notes.items()}
            edit.put(replace(person, notes={key: note for key, note in stripped.items() if key and note}))
            edit.note("changed notes", person.id)

    def excuse(self, name: str, finger: Finger, visit: int) -> None:
        """Lets a visit count as complete without this finger."""
        with self._changing() as edit:
            person = self._person(name)
            edit.put(replace(person, excused=tuple(dict.fromkeys([*person.excused, (finger, visit)]))))
            edit.note(f"excused a finger from visit {visit}", person.id, finger)

    def end_excuses(self, name: str) -> None:
        """Makes all of a person's excused fingers due again."""
        with self._changing() as edit:
            person = self._person(name)
            edit.put(replace(person, excused=()))
            edit.note("asked for the excused fingers again", person.id)

    def _person(self, name: str) -> Person:
        """As `get`, but a damaged list of captures is no obstacle."""
        return self._store.person(name) or self.get(name).person

    def _record(self, edit: Edit, person: Person, state: ConsentState, day: date, action: str) -> Person:
        edit.put(person := _with_decision(person, self._decision(person, state, day, ConsentSource.STAFF)))
        edit.note(action, person.id)
        return person

    def _decision(
        self, person: Person, state: ConsentState, day: date, source: ConsentSource
    ) -> ConsentDecision:
        time = time_after(each.recorded_at for each in person.consents)
        return ConsentDecision(state, day, time, self._store.entry("").operator, source)

    def _outcome(self, listed: ListedPerson) -> ListOutcome:
        try:
            old = self._store.person(listed.name) or gate.newcomer(self._store, listed.name)
        except (gate.Withdrawn, DamagedFile) as refusal:
            return ListOutcome(listed.name, ListEffect.LEFT_OUT, None, str(refusal))
        new = replace(old, is_participant=True, notes=old.notes | listed.notes)
        source = ConsentSource.LIST if listed.day else ConsentSource.UNDATED_LIST
        if listed.consents and old.consent is not ConsentState.GIVEN:
            yes = self._decision(old, ConsentState.GIVEN, listed.day or date.today(), source)
            if old.consents and not overturns(yes, old.consents[-1]):
                detail = f"{gate.objection_to(old)} The list's yes is not later."
                return ListOutcome(old.name, ListEffect.KEPT_NO, new, detail)
            new = _with_decision(new, yes)
        elif listed.consents is False and old.consent in (ConsentState.GIVEN, ConsentState.NOT_ASKED):
            new = _with_decision(new, self._decision(old, _state_after_no(old), date.today(), source))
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
