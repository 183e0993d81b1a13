"""Decides what another vault adds to this one. Where the two conflict, it guesses nothing and says so."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from fvgui.domain.audit import ORIGIN, AuditEntry
from fvgui.domain.consent import joined_history
from fvgui.domain.person import Finger, FingerId, Label, Person, name_key
from fvgui.domain.receipt import Receipt
from fvgui.domain.record import Listing, RecordSummary
from fvgui.domain.study import Capture
from fvgui.domain.wording import counted
from fvgui.people import gate
from fvgui.people.comparing import Comparer
from fvgui.people.erasing import Erasing
from fvgui.people.policy.scoring import accept_threshold
from fvgui.people.register import joined
from fvgui.people.search import reference_of
from fvgui.people.upkeep import Upkeep
from fvgui.people.workspace import Workspace
from fvgui.vault.disk_store import DiskStore
from fvgui.vault.store import Edit


@dataclass
class MergeReport:
    """What a merge did, or in a preview would do."""

    added: list[str] = field(default_factory=list)
    """The names of the people who are new here."""
    captures: int = 0
    fingers: int = 0
    gains: dict[str, str] = field(default_factory=dict)
    """In words, the images that each person gains, by name."""
    updated: list[str] = field(default_factory=list)
    """In words, each change to the consent or the notes of someone who was here."""
    erased: list[Receipt] = field(default_factory=list)
    """A receipt for each person who is erased here because they withdrew at the other station."""
    left_out: list[str] = field(default_factory=list)
    conflicts: list[str] = field(default_factory=list)
    changes_something: bool = False

    @property
    def summary(self) -> str:
        """What is added, such as "2 new people, 4 templates and 20 captures"."""
        counts = (
            (len(self.added), "new person", "new people"),
            (self.fingers, "template"),
            (self.captures, "capture"),
        )
        parts = [counted(*each) for each in counts if each[0]] or ["no person and no image"]
        *others, last = parts
        return f"{', '.join(others)} and {last}" if others else last

    @property
    def lines(self) -> list[tuple[str, str]]:
        """All that staff must know, each line with its kind."""
        lines = []
        for receipt in self.erased:
            erased = f"{receipt.person.name} withdrew at the other station, which erases them here."
            lines += [("Withdrawal", text) for text in (erased, *receipt.warnings)]
        lines += [("Conflict", text) for text in self.conflicts]
        lines += [("Left out", text) for text in self.left_out]
        lines += [("Change", text) for text in self.updated]
        return lines


@dataclass
class _Pairing:
    """One of their people, and what becomes of them here."""

    theirs: Person
    ours: Person
    """Their record here, or the other vault's if they are new."""
    barred: set[Finger] = field(default_factory=set)
    """Their fingers that are in conflict."""
    summaries: list[RecordSummary] = field(default_factory=list)
    """Their templates that this vault lacks."""


class MergePlan:
    """Works out a merge, and writes nothing. `make` fills `edit`, `new_images` and `report`.

    "Ours" and "here" mean this vault. "Theirs" and "there" mean the backup.
    """

    def __init__(
        self, workspace: Workspace, upkeep: Upkeep, theirs: DiskStore, their_fingers: Listing
    ) -> None:
        self._ours, self._theirs, self._comparer = workspace.disk, theirs, Comparer(workspace)
        self._erasing, self._upkeep = Erasing(workspace, upkeep, workspace.disk), upkeep
        self.edit, self.report, self.new_images = Edit(), MergeReport(), list[str]()
        self.report.left_out += map(str, [*their_fingers.damaged, *theirs.damaged_files()])
        self._their_summaries: dict[str, list[RecordSummary]] = {}
        for summary in their_fingers.cards:
            self._their_summaries.setdefault(summary.person_id, []).append(summary)
        self._erasures = self._ours.erasures().joined(theirs.erasures())
        self._pairings: dict[str, _Pairing] = {}
        """By the id that they have there."""
        self._paired: set[str] = set()
        """The ids that those people have here."""

    def make(self, backup: AuditEntry, on_progress: Callable[[int, int], object]) -> None:
        """Plans the whole merge. `backup` is the audit entry for the file that is merged."""
        edit = self.edit
        self._withdraw()
        self._index_ours()
        people = self._theirs.people()
        # Those who are known by their id first, so that nobody else takes their record by its name.
        people.sort(key=lambda each: (not any(key in self._by_id for key in each.ids), name_key(each.name)))
        for count, person in enumerate(people):
            on_progress(count, len(people))
            self._pair(person)
        self._add_images()
        self._add_people()
        self._add_copies([*filter(None, self._theirs.audit()), replace(backup, holds=tuple(self._pairings))])
        self._add_plan()
        edit.erasures = self._erasures if self._erasures != self._ours.erasures() else None
        changes = (
            edit.people,
            edit.erased_people,
            edit.captures,
            self.report.fingers,
            edit.erasures,
            edit.plan,
        )
        self.report.changes_something = any(changes) or bool(edit.copies)
        edit.note("merged a backup")

    def _withdraw(self) -> None:
        """Erases here everyone who withdrew there."""
        leaving = [
            (each, found[-1]) for each in self._ours.people() if (found := self._erasures.against(each))
        ]
        receipts = self._erasing.add_withdrawals(self.edit, [person for person, _ in leaving])
        origin = next((each.path for each in self._theirs.audit() if each and each.action == ORIGIN), None)
        for receipt, (person, withdrawal) in zip(receipts, leaving, strict=True):
            # They may have another name, id or image here.
            self._erasures = self._erasures.with_withdrawal(person, withdrawal.time, receipt.digests)
            self.report.erased.append(
                replace(receipt, copies=[e for e in receipt.copies if e.path != origin])
            )

    def _index_ours(self) -> None:
        gone = self.edit.erased_people
        self._people = {each.id: each for each in self._ours.people() if each.id not in gone}
        self._by_id = {key: each.id for each in self._people.values() for key in each.ids}
        self._by_name = {name_key(each.name): each.id for each in self._people.values()}
        listing = self._upkeep.brought_up_to_date(self._ours.all_fingers(), self._comparer.engine)
        self._summaries = [summary for summary in listing.cards if summary.person_id not in gone]
        self._by_finger = {summary.finger_id: summary for summary in self._summaries}
        self._by_enrolment = {summary.enrolment_id: summary for summary in self._summaries}
        self._with_fingers = {summary.person_id for summary in self._summaries}

    def _pair(self, theirs: Person) -> None:
        """Finds who one of their people is here, by id or else by name."""
        if withdrawals := self._erasures.against(theirs):
            day = withdrawals[-1].time.astimezone().date()
            self.report.left_out.append(f"{theirs.name} withdrew on {day}. The backup still holds them.")
            return
        known = {self._by_id[key] for key in theirs.ids if key in self._by_id}
        namesake = self._by_name.get(name_key(theirs.name))
        if len(known) > 1:
            names = " and ".join(sorted(self._people[each].name for each in known))
            self._leave_out(theirs, known, f"{names} are one person there, and two here.")
        elif not known and namesake in self._paired:
            self._leave_out(theirs, set(), f"The {theirs.name} who is here has another name there.")
        else:
            our_id = next(iter(known)) if known else namesake
            self._compare(theirs, self._people[our_id] if our_id else None, is_confirmed=bool(known))

    def _compare(self, theirs: Person, ours: Person | None, *, is_confirmed: bool) -> None:
        """Pairs two records, unless their fingers tell against it. `is_confirmed` is for a shared id."""
        pairing, conflicts = _Pairing(theirs, ours or theirs), []
        for summary in self._their_summaries.get(theirs.id, ()):
            own = self._by_finger.get(FingerId(pairing.ours.id, summary.label.finger))
            if summary.enrolment_id in self._erasures.ids and summary.enrolment_id not in self._by_enrolment:
                self.report.left_out.append(f"The template of {summary.label} was erased here.")
            elif conflict := self._conflict(summary, own):
                conflicts.append(conflict)
                pairing.barred.add(summary.label.finger)
            elif own:
                is_confirmed = True
            else:
                pairing.summaries.append(summary)
        if ours and not is_confirmed and (doubt := self._doubt_of_name(pairing, conflicts)):
            self._leave_out(theirs, {ours.id}, doubt)
            return
        self.report.conflicts += [f"{each} That finger is left out." for each in conflicts]
        if ours:
            self._people[ours.id] = joined(ours, theirs)
            self._compare_notes(ours, theirs)
        self._pairings[theirs.id] = pairing
        self._paired.add(pairing.ours.id)
        self._people.setdefault(pairing.ours.id, theirs)

    def _conflict(self, summary: RecordSummary, own: RecordSummary | None) -> str | None:
        """Why their template cannot be added, if it cannot. `own` is ours under the same label."""
        probe, engine = reference_of(summary).current, self._comparer.engine
        if own and own.enrolment_id == summary.enrolment_id:
            return None
        if own and self._comparer.score(probe, own)[0] >= accept_threshold(engine):
            return None
        same = self._by_enrolment.get(summary.enrolment_id) or self._comparer.search(probe, self._summaries)
        if same:
            return f"One finger has two names: {same.label} here, and {summary.label} there."
        return f"One name has two fingers: {own.label} here does not match the one there." if own else None

    def _doubt_of_name(self, pairing: _Pairing, conflicts: Sequence[str]) -> str | None:
        """Why two records that share only a name may be two people."""
        ours, theirs = pairing.ours, pairing.theirs
        if any(FingerId(ours.id, finger) in self._by_finger for finger in pairing.barred):
            return " ".join(conflicts)
        # A study gives each person one name. Elsewhere, each of two people would verify as the other.
        if (
            pairing.summaries
            and ours.id in self._with_fingers
            and not (ours.is_participant or theirs.is_participant)
        ):
            return f"One name has two fingers: {ours.name} has none in common here and there."
        return None

    def _leave_out(self, theirs: Person, maybe: set[str], conflict: str) -> None:
        """Reports one of their people as left out. If they said no, that holds for everyone in `maybe`."""
        self.report.conflicts.append(f"{conflict} Their {theirs.name} is left out.")
        for person_id in maybe:
            ours = self._people[person_id]
            consents = joined_history(ours.consents, theirs.consents)
            if consents and not consents[-1].is_given:
                self._people[ours.id] = replace(ours, is_participant=True, consents=consents)

    def _compare_notes(self, ours: Person, theirs: Person) -> None:
        for key, note in theirs.notes.items():
            if ours.notes.get(key, note) != note:
                both = f"{ours.notes[key]!r} here, and {note!r} there"
                self.report.conflicts.append(f"The note {key!r} of {ours.name} is {both}. Ours stays.")

    def _add_images(self) -> None:
        lists = self._ours.all_captures() | self.edit.captures
        here, records = {each.id for captures in lists.values() for each in captures}, []
        for pairing in self._pairings.values():
            person = self._people[pairing.ours.id]
            own = self.edit.captures.get(person.id, self._ours.captures(person.id))
            digests = {each.digest for each in own}
            new = [
                each
                for each in self._theirs.captures(pairing.theirs.id)
                if each.id not in here and each.digest not in digests and each.finger not in pairing.barred
            ]
            if (objection := gate.objection_to(person)) and (new or pairing.summaries):
                self.report.left_out.append(f"{objection} Their images are left out.")
                continue
            if kept := self._admitted(person, new):
                self.edit.captures[person.id] = (*own, *kept)
                self.new_images += [each.id for each in kept]
            # Such a template would bring back an image that was erased.
            tainted = {each.finger for each in new if self._was_erased(each, person)}
            summaries = [summary for summary in pairing.summaries if summary.label.finger not in tainted]
            records += [(summary, person) for summary in summaries]
            counts = [
                counted(len(some), kind)
                for some, kind in ((summaries, "template"), (kept, "capture"))
                if some
            ]
            if counts:
                self.report.gains[person.name] = " and ".join(counts)
        self.report.captures, self.report.fingers = len(self.new_images), len(records)
        self._gaining = {person.id for _, person in records} | self.edit.captures.keys()
        self.edit.merged_records = (
            self._theirs.load(summary.finger_id).relabelled(
                Label(person.name, summary.label.finger), person.id
            )
            for summary, person in records
        )

    def _admitted(self, person: Person, captures: Sequence[Capture]) -> list[Capture]:
        """Those of a person's new captures that were not erased, and show nobody who is barred."""
        kept, erased = [], 0
        for capture in captures:
            other = capture.resembles
            if self._was_erased(capture, person):
                erased += 1
            elif other is None or self._theirs.person_with(other.person_id) is None:
                kept.append(capture)
            elif (pairing := self._pairings.get(other.person_id)) and not gate.objection_to(
                self._people[pairing.ours.id]
            ):
                kept.append(capture.after_moves({other: replace(other, person_id=pairing.ours.id)}))
            else:
                self.report.left_out.append(
                    f"A capture of {person.name} shows the finger of someone who is left out."
                )
        if erased:
            self.report.left_out.append(
                f"{counted(erased, 'capture')} of {person.name} had been erased here."
            )
        return kept

    def _was_erased(self, capture: Capture, person: Person) -> bool:
        return capture.id in self._erasures.ids or self._erasures.bars_image(capture.digest, person)

    def _add_people(self) -> None:
        for person in self._people.values():
            before = self._ours.person_with(person.id)
            if person == before or not (before or person.is_participant or person.id in self._gaining):
                continue
            self.edit.put(person)
            if before is None:
                self.report.added.append(person.name)
                continue
            if person.consent is not before.consent:
                self.edit.note(f"merged consent: {person.consent.words}", person.id)
                self.report.updated.append(f"{person.name}: consent {person.consents[-1]}.")
            if notes := person.notes.keys() - before.notes.keys():
                self.report.updated.append(f"{person.name}: new notes on {', '.join(sorted(notes))}.")

    def _add_copies(self, entries: Sequence[AuditEntry]) -> None:
        """Logs their exports and backups, so that a withdrawal here lists those too."""
        known = {(each.path, held) for each in self._ours.audit() if each for held in each.holds}
        ids = {key: each.ours.id for key, each in self._pairings.items()}
        ids = {key: own for key, own in ids.items() if own in self.edit.people or self._ours.person_with(own)}
        for entry in entries:
            holds = {
                ids[each] for each in entry.holds if each in ids and (entry.path, ids[each]) not in known
            }
            known |= {(entry.path, each) for each in holds}
            if holds:
                self.edit.copies.append(replace(entry, person_id=None, holds=tuple(sorted(holds))))

    def _add_plan(self) -> None:
        ours, theirs = self._ours.plan(), self._theirs.plan()
        if ours is None:
            self.edit.plan = theirs
        elif theirs and theirs != ours:
            self.report.conflicts.append("The other station has another plan. Ours stays.")
